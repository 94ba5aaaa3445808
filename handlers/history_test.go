package handlers

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/ui/paths"
)

func TestChangesAreChartedFilteredAndDownloaded(t *testing.T) {
	s := newScene(t, sceneOrders, noDeletionsRule())
	s.scan()
	assert.Contains(t, s.editor.get("/changes").text(".empty"), "No changes yet")
	s.scan("ALTER TABLE orders DROP COLUMN total")
	last := s.scan(`ALTER TABLE orders ADD COLUMN "=1+1" TEXT`).Scan.StartedAt

	page := s.editor.get("/changes")
	assert.Contains(t, page.text(".card-head"), "2 changes in 30 days, 1 breaking")
	assert.Contains(t, page.text(".chart title"), last.Format("2 Jan"))
	for query, columns := range map[string]string{
		"": "=1+1 total", "breaking=on": "total", "kind=column_add": "=1+1", "q=TOT": "total",
		"q=orders&breaking=on": "total", "q=tot&kind=column_add": "", "dataset=2": "", "table=1": "=1+1 total",
		"to=" + last.Format(time.DateOnly): "=1+1 total", "to=2001-01-01": "", "from=2999-01-01": "", "from=1970-01-01": "=1+1 total",
	} {
		filtered := s.editor.get("/changes?" + query)
		assert.Equal(t, http.StatusOK, filtered.status, query)
		assert.Equal(t, columns, filtered.text("tbody .chip code"), query)
	}
	assert.Contains(t, s.editor.get("/changes?from=yesterday").text("main"), "must be a date")

	file := s.editor.get("/changes?kind=column_add").follow("Download CSV")
	assert.Contains(t, file.header.Get("Content-Disposition"), "changes.csv")
	records, err := csv.NewReader(strings.NewReader(file.body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, records, 2)
	assert.Equal(t, []string{"seen_at", "source", "environment", "table", "kind", "column", "before", "after", "breaking", "reason", "hits"}, records[0][:11])
	assert.Equal(t, []string{"shop", "Prod", "orders", "column_add", "'=1+1", "", "TEXT", "false", "nothing reads it yet", ""}, records[1][1:11])
	require.Equal(t, []string{"made_after", "made_before", "made_at", "role", "application", "statement"}, records[0][14:])
	assert.Regexp(t, `^\d{4}-\S+Z,\d{4}-\S+Z,,,,$`, strings.Join(records[1][14:], ","))
}

func TestTableHistoryAndAnyTwoVersions(t *testing.T) {
	s := newScene(t, sceneOrders, noDeletionsRule())
	id := s.scan().Results[0].TableID
	s.scan("ALTER TABLE orders DROP COLUMN total")
	s.scan("ALTER TABLE orders ADD COLUMN tier INTEGER")

	page := s.editor.get(fmt.Sprintf("/tables/%d", id))
	assert.Equal(t, fmt.Sprint(id), page.text(".table-id pre"))
	assert.Contains(t, page.text(".table-id"), "container_id")
	assert.Equal(t, "Version 3 Version 2 Version 1", page.text(".timeline strong"))
	assert.Equal(t, 1, page.doc.Find(".column-list a").Length(), "only the added column has a version to link to")
	page.labelled("a", "No deletions")

	assert.Equal(t, "Deleted", page.follow("Version 2").text(".comparison .chip"))
	assert.Equal(t, "Version 1", page.follow("Version 1").text(".comparison th"))
	newest := page.follow("Compare versions")
	assert.Equal(t, "Added", newest.text(".comparison .chip"))
	across := newest.submit("Compare", url.Values{"from": {"1"}})
	assert.Equal(t, "Version 1 Version 3 Change", across.text(".comparison th"))
	assert.Len(t, comparisonRows(across.submit("Filter", url.Values{"show": {"changed"}})), 2)
	assert.Equal(t, http.StatusNotFound, s.editor.get(page.path+"/compare?to=99").status)
}

func TestSearchFindsTablesAndColumns(t *testing.T) {
	s := newScene(t, sceneOrders+"; CREATE TABLE customers (id INTEGER); CREATE TABLE parts (id INTEGER)", noDeletionsRule())
	assert.Contains(t, s.editor.get("/tables").text(".empty"), "No table yet")
	s.scan()
	page := s.editor.get("/tables?q=CUSTOMER")
	assert.Equal(t, "customers orders", page.text(".subject a"))
	assert.Contains(t, page.follow("customer").text("#column-2"), "customer")
	assert.Contains(t, s.editor.get("/tables?q=_").text(".empty"), "No table or column matches")
}

func TestAWideTablesColumnsArePagedAndSearched(t *testing.T) {
	names := make([]string, 1600)
	for i := range names {
		names[i] = fmt.Sprintf("c%04d INT", i+1)
	}
	s := newScene(t, "CREATE TABLE wide ("+strings.Join(names, ", ")+")", noDeletionsRule())
	page := s.editor.get(paths.Table(s.scan().Results[0].TableID))
	assert.Equal(t, 100, page.doc.Find(".column-list tbody tr").Length())
	assert.Contains(t, page.text(".page-header"), "1,600 columns")

	next := page.follow("Next")
	assert.Contains(t, next.text(".pagination"), "101–200 of 1,600")
	assert.Equal(t, "Version 1", next.text(".timeline strong"), "the versions keep their own page")
	assert.Equal(t, "1234", next.submit("Filter", url.Values{"column": {" C1234 "}}).text(".column-list td:first-child"))
	assert.Contains(t, page.submit("Filter", url.Values{"column": {"none"}}).text(".empty"), "No column matches")
	for _, position := range []string{"0100", "0101", "1600"} {
		found := s.editor.get("/tables?q=c" + position).follow("c" + position)
		assert.Contains(t, found.text("#column-"+strings.TrimLeft(position, "0")), "c"+position)
	}
}
