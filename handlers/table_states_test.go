package handlers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/test/storetest"
	"schemawatch/models"
)

func TestATablesPageSaysThatItWasRenamedOrNeverThere(t *testing.T) {
	t.Parallel()
	s, db := tenantScene(t, models.Location{Dir: t.TempDir()}, "")
	db.Exec(t, "DROP TABLE t2.accounts")
	s.scan()
	lacking := s.editor.get("/incidents/1").follow("Table history").text("main")
	assert.Contains(t, lacking, "No scan has found this table")
	assert.NotContains(t, lacking, "No rule covers")

	db.Exec(t, "ALTER TABLE t3.orders RENAME TO sales")
	s.scan()
	renamed := s.editor.get("/incidents/2").follow("Table history").text("main")
	assert.Contains(t, renamed, "Renamed to t3.sales")
	assert.Contains(t, renamed, "Columns before it was renamed")
}

func TestADatasetThatMissesATableIsNotCalledHealthy(t *testing.T) {
	t.Parallel()
	storetest.Each(t, missATable)
}

func missATable(t *testing.T, store models.Location) {
	s, db := tenantScene(t, store, ", grace: 1h")
	s.scan()
	assert.NotContains(t, s.editor.get("/datasets").text("main"), "In its grace")
	db.Exec(t, "DROP TABLE t2.accounts")
	s.scan()
	page := s.editor.get("/datasets")
	assert.NotContains(t, page.text("main"), "Healthy")
	assert.Contains(t, page.follow("In its grace").text("main"), "1 table is missing")

	states := func() models.TableStates {
		states, err := s.Monitor.Store.Read(t.Context()).TableStates()
		require.NoError(t, err)
		return states
	}
	assert.Equal(t, models.TableStates{Healthy: 23, Missing: 1}, states())
	assert.Contains(t, s.editor.get("/").text("main"), "24 tables watched in 1 dataset · 1 table missing, within a grace")
	assert.Regexp(t, `t2\.accounts\s*Missing.*t2\.orders\s*Healthy`, s.editor.get("/datasets/1").text("main"))

	db.Exec(t, "CREATE TABLE t2.accounts (id int)")
	s.scan()
	assert.Equal(t, models.TableStates{Healthy: 24}, states())
	assert.NotContains(t, s.editor.get("/datasets/1").text("main"), "Missing")
}
