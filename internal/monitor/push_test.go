package monitor_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/config"
	"schemawatch/internal/jobs"
	"schemawatch/internal/source/dump"
	"schemawatch/models"
)

// push sends shop a dump of an engine that has no reader, and waits for the scan.
func (w *world) push(columns string) models.Scan {
	pushed, err := dump.Read(strings.NewReader(`{"schemawatch_dump": 1, "engine": "snowflake", "tables": [{"name": "orders", "columns": [` + columns + `]}]}`))
	require.NoError(w, err)
	outcome, err := w.Jobs.Push(w.Context(), jobs.PushRequest{Source: shop, Dump: pushed, Actor: "ann"})
	require.NoError(w, err)
	require.Len(w, outcome.Runs, 1)
	return loaded(w.read().Scan(w.finish(outcome.Runs[0]).ScanID))
}

func TestAPushIsScannedAndItsAbsenceIsTold(t *testing.T) {
	const id, total = `{"name": "id", "type": "NUMBER(38,0)"}`, `{"name": "total", "type": "FLOAT"}`
	onBothStores(t, func(w *world) {
		w.watch("['*']", warnAnyFailDelete)
		w.editSource(func(input *config.SourceInput) { input.Connection = dump.Connection(nil) })
		pager := w.pager(checks.Error)
		w.serve()
		assert.Equal(w, checks.Pass, w.push(id+","+total).Status)
		assert.Equal(w, checks.Fail, w.push(id).Status)
		w.pass(25 * time.Hour)
		assert.Equal(w, checks.Pass, w.push(id).Status, "the same dump again is a fresh one")

		// The dataset has no schedule, and is told all the same.
		w.pass(27 * time.Hour)
		require.Eventually(w, func() bool { return w.scanCount() == 4 }, patience, poll)
		assert.Equal(w, models.ByLatePush, w.summary().Recent[3].StartedBy)
		late := w.incidents()[1]
		assert.Equal(w, checks.Error, late.Level)
		assert.Contains(w, w.expect("orders error").Results[0].Detail.Message, "The pushes have stopped")
		require.Eventually(w, func() bool { return len(pager.received()) == 1 }, patience, poll)
		assert.Contains(w, pager.received()[0], "The pushes have stopped")
		stored := loaded(w.read().Source(w.dataset.SourceID))
		assert.Empty(w, loaded(w.read().DatasetsWithoutRunSince(stored.ID, w.Store.Now().Add(-time.Hour))), "so no second run is queued")

		assert.Equal(w, checks.Pass, w.push(id).Status)
		assert.NotEmpty(w, w.incidents()[1].CloseReason)
		assert.Len(w, w.incidents(), 2)
		require.NoError(w, w.Sources.Delete(w.Context(), config.Edit{Actor: "ann"}, stored.ID))
		assert.Empty(w, loaded(w.read().Pushes()))
	})
}
