package channel

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/spec"
)

func TestAnErrorOfTheWholeScanComesBeforeTheCut(t *testing.T) {
	var events []spec.Event
	for id := range int64(500) {
		events = append(events, changeEvent(id, fmt.Sprint("t", id), checks.Fail))
	}
	whole := spec.Event{Type: spec.Opened, IncidentID: 500, Kind: "read_error", Level: checks.Error}
	events = append(events, whole)

	sorted := worstFirst(events)
	assert.Len(t, sorted, 501)
	assert.Equal(t, []spec.Event{events[0], whole, events[1]}, sorted[:3])
	assert.Equal(t, "Schemawatch: Fail in 500 tables (Shop tables)", title(sampleMessage(events...)))
}

func TestAnIgnoredChangeIsNotCalledBreaking(t *testing.T) {
	change := checks.Change{Kind: checks.ColumnDelete, Column: "_etl", Before: "int", Breaking: true, Ignored: true}
	assert.Equal(t, "_etl deleted (int) · ignored", changeLine(change))
}

func TestASummaryHasNoFullStopBeforeASemicolon(t *testing.T) {
	assert.Equal(t, "The table was dropped; table dropped", oneLine([]string{"The table was dropped.", "table dropped"}))
}
