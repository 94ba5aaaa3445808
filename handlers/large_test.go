package handlers

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/ui/paths"
	"schemawatch/models"
)

func TestALargeDatasetIsPagedAndReplayedOnRequest(t *testing.T) {
	var ddl strings.Builder
	for i := range 1010 {
		fmt.Fprintf(&ddl, "CREATE TABLE t%04d (a int, b int);", i)
	}
	s := newScene(t, "BEGIN;"+ddl.String()+"COMMIT", noDeletionsRule())
	s.scan()
	report := s.scan("ALTER TABLE t0700 DROP COLUMN b")

	tables := s.editor.get(fmt.Sprintf("/datasets/%d?page=15", s.dataset.ID))
	assert.Contains(t, tables.text(".pagination"), "701–750 of 1,010")
	assert.Contains(t, tables.text("tbody tr:first-child"), "t0700 Fail")
	assert.Contains(t, s.editor.get(fmt.Sprintf("/scans/%d", report.Scan.ID)).text(".pagination"), "1–50 of 1,010")
	assert.Contains(t, s.editor.get("/tables?q=t").text(".pagination"), "1–50 of more than 1,000")
	assert.Contains(t, s.editor.get("/tables?q=t&page=20").follow("Next").text(".pagination"), "1,001–1,010 of 1,010")

	require.Len(t, report.Incidents, 1)
	rule := fmt.Sprintf("/rules/%d", report.Incidents[0].RuleID)
	assert.Contains(t, s.editor.get(rule).text("#rule-replay"), "Press Replay")
	assert.Contains(t, s.editor.get(rule).submit("Replay", nil).text("#rule-replay"), "would have failed once")
	assert.Contains(t, s.as(viewer).get(rule).follow("Replay").text("#rule-replay"), "would have failed once")
}

func TestManyDifferentChangesAreAcceptedFromOnePage(t *testing.T) {
	var create, alter strings.Builder
	for i := range 60 {
		fmt.Fprintf(&create, "CREATE TABLE t%d (a int, b%[1]d int);", i)
		fmt.Fprintf(&alter, "ALTER TABLE t%d DROP COLUMN b%[1]d;", i)
	}
	s := newScene(t, create.String(), noDeletionsRule())
	s.scan()
	s.scan(alter.String())
	assert.Contains(t, s.editor.get("/incidents?kind=expectation").text("main"), "No incident matches")

	page := s.editor.get("/incidents?kind=change").follow("Show 1,000 a page").submit("Filter", nil)
	all := page.doc.Find("[name=incident]").Map(func(_ int, box *goquery.Selection) string { return box.AttrOr("value", "") })
	assert.Equal(t, "Accepted 60 incidents.", page.submit("Accept", url.Values{"incident": all}).text("#flash"))
}

func TestManyDatasetsAreSearchedWhenOneIsChosen(t *testing.T) {
	s := newScene(t, sceneOrders, noDeletionsRule())
	for i := range 60 {
		dataset := s.dataset
		dataset.ID, dataset.Name = 0, fmt.Sprintf("Team %02d", i)
		require.NoError(t, s.Store.Write(t.Context(), func(tx models.Tx) error { return tx.SaveDataset(&dataset) }))
	}
	choice := s.editor.get("/rules").follow("Use Schema change - Column addition")
	assert.Contains(t, choice.text(".pagination"), "1–50 of 61")
	found := choice.submit("Filter", url.Values{"q": {"team 59"}}).doc.Find(".choice-tile")
	require.Equal(t, 1, found.Length())
	assert.Contains(t, found.AttrOr("href", ""), "column_add", "the template is kept")

	listed := s.editor.get(paths.Source(s.dataset.SourceID)).follow("51 more datasets")
	assert.Contains(t, listed.text(".pagination"), "1–50 of 61")
}
