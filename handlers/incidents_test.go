package handlers

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/config"
	"schemawatch/internal/scan"
	"schemawatch/internal/test/storetest"
	"schemawatch/internal/ui/paths"
	"schemawatch/models"
)

func TestAcceptIsRefusedForARevisionThatWasNotSeen(t *testing.T) {
	s := newScene(t, sceneOrders, noDeletionsRule())
	s.scan()
	path := paths.Incident(s.scan("ALTER TABLE orders ADD COLUMN tier INTEGER").Incidents[0].ID)
	seen := s.editor.get(path).submit("Acknowledge", nil)
	assert.Equal(t, "Warn Acknowledged", seen.text(".page-header .badge"))
	s.scan("ALTER TABLE orders DROP COLUMN customer")

	refused := seen.submit("Accept change", url.Values{"note": {"For the loyalty scheme"}})
	assert.Equal(t, http.StatusConflict, refused.status)
	assert.Contains(t, refused.text("[data-problems]"), "now at revision 2, and you saw revision 1")
	assert.Equal(t, "For the loyalty scheme", refused.value("note"))
	assert.Equal(t, "Fail Open", refused.text(".page-header .badge"))
	assert.Equal(t, "Deleted Added", refused.text(".comparison .chip"), "the whole difference")

	accepted, who := refused.submit("Accept change", nil), s.editor.caller.Email
	assert.Equal(t, "Fail Closed: accepted", accepted.text(".page-header .badge"))
	assert.Equal(t, "Accepted by "+who+" Revision 2: Fail Acknowledged by "+who+" Revision 1: Warn", accepted.text(".timeline strong"))
	assert.Equal(t, "For the loyalty scheme", accepted.text(".timeline blockquote"))
	assert.Empty(t, accepted.text("main button[name=do]"))
}

func TestViewersSeeIncidentsAndCannotDealWithThem(t *testing.T) {
	s := newScene(t, sceneOrders, noDeletionsRule())
	s.scan()
	report := s.scan("ALTER TABLE orders DROP COLUMN total")
	visitor, path := s.as(viewer), paths.Incident(report.Incidents[0].ID)
	for _, address := range []string{"/incidents", path, resultPath(report.Results[0])} {
		page := visitor.get(address)
		assert.Contains(t, page.text("main"), "total", address)
		assert.Zero(t, page.doc.Find("main form[method=post]").Length(), address)
	}
	assert.Equal(t, http.StatusForbidden, visitor.post(path, url.Values{"do": {"accept"}, "incident": {"1:1"}}).status)
	assert.Equal(t, "Fail Open", visitor.get(path).text(".page-header .badge"))
}

func TestManyIncidentsAtOnceAndFilters(t *testing.T) {
	s := newScene(t, "CREATE TABLE a (x INT, y TEXT); CREATE TABLE b (x INT, y BLOB); CREATE TABLE c (x INT)", noDeletionsRule())
	s.scan()
	s.scan("ALTER TABLE a DROP COLUMN y; ALTER TABLE b DROP COLUMN y; ALTER TABLE c ADD COLUMN z TEXT")
	page := s.editor.get("/incidents?owner=dana")
	box := func(id int, table string) string {
		return page.labelled("input", fmt.Sprintf("Select incident %d, %s", id, table)).AttrOr("value", "")
	}
	assert.Contains(t, page.submit("Accept", nil).text("[data-problems]"), "Choose at least one incident.")
	assert.Equal(t, http.StatusUnprocessableEntity, page.submit("Accept", url.Values{"incident": {"1"}}).status)

	s.scan("ALTER TABLE b ADD COLUMN w BLOB")
	refused := page.submit("Accept", url.Values{"incident": {box(1, "a"), box(2, "b")}, "note": {"Planned"}})
	assert.Equal(t, http.StatusConflict, refused.status)
	assert.Equal(t, []string{"1:1"}, formValues(refused.doc.Selection)["incident"], "only what is still as seen stays ticked")
	done := refused.submit("Accept", url.Values{"incident": {"1:1", "2:2"}})
	assert.Equal(t, "Accepted 2 incidents.", done.text("#flash"))
	assert.Equal(t, "/incidents?owner=dana", done.path)
	done.submit("Acknowledge", url.Values{"incident": {box(3, "c")}})

	for query, tables := range map[string]string{
		"": "c", "state=nonsense": "c", "state=acknowledged": "c", "state=unacknowledged": "", "state=closed": "b a", "state=all": "c b a",
		"state=all&level=fail": "b a", "state=all&q=A": "a", "tag=finance": "c", "tag=other": "", "owner=kim": "", "dataset=1": "c", "dataset=2": "",
	} {
		assert.Equal(t, tables, s.editor.get("/incidents?"+query).text(".incident-subject a"), query)
	}
}

func TestDeletedThingsLeaveNoDeadLinks(t *testing.T) {
	s := newScene(t, sceneOrders, noDeletionsRule())
	s.scan()
	report := s.scan("ALTER TABLE orders DROP COLUMN total")
	require.NoError(t, s.Monitor.Datasets.Delete(t.Context(), config.Edit{Actor: "test"}, s.dataset.ID))
	require.NoError(t, s.Monitor.Sources.Delete(t.Context(), config.Edit{Actor: "test"}, s.dataset.SourceID))

	pages := s.crawl("/incidents?state=all&dataset=1", "/changes")
	require.Contains(t, pages, resultPath(report.Results[0]))
	for path, page := range pages {
		assert.Zero(t, page.doc.Find(`main a[href*="/watch/datasets/"], main a[href*="/watch/rules/"], main a[href*="/watch/sources/"], [data-run]`).Length(), path)
	}
	assert.Contains(t, pages[paths.Incident(report.Incidents[0].ID)].text(".page-header"), "Closed: no longer watched")
}

func TestHostileTextStaysTextOnEveryPage(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>'"`
	name := func(prefix string) string { return `"` + prefix + strings.ReplaceAll(markup, `"`, `""`) + `"` }
	rule := noDeletionsRule()
	rule.Name = markup
	s := newScene(t, fmt.Sprintf("CREATE TABLE %s (id INT, %s TEXT, kept TEXT DEFAULT %s)", name("t"), name("c"), name("d")), rule)
	s.scan()
	report := s.scan(fmt.Sprintf("ALTER TABLE %s RENAME COLUMN %s TO %s", name("t"), name("c"), name("r\u202e")))
	open := s.crawl("/", "/changes", "/tables?q="+url.QueryEscape(markup))
	closed := s.check(report.Results[0]).submit("Accept", url.Values{"note": {markup}})
	assert.Equal(t, markup, closed.text("blockquote"))
	open["closed"] = closed
	for path, page := range open {
		assert.Zero(t, page.doc.Find("main img, [onerror]").Length(), path)
		assert.NotContains(t, page.text("main"), "\u202e", path)
	}
	assert.Contains(t, open[resultPath(report.Results[0])].text(".comparison"), "c"+markup)
}

func TestAcknowledgeKeepsItsNoteUntilTheNextRevision(t *testing.T) {
	s := newScene(t, sceneOrders, noDeletionsRule())
	s.scan()
	path := paths.Incident(s.scan("ALTER TABLE orders ADD COLUMN tier INTEGER").Incidents[0].ID)
	tooLong := s.editor.get(path).submit("Acknowledge", url.Values{"note": {strings.Repeat("x", 100_000)}})
	assert.Equal(t, http.StatusUnprocessableEntity, tooLong.status)

	page := tooLong.submit("Acknowledge", url.Values{"note": {" Asking billing "}})
	assert.Contains(t, page.text(".incident-now"), "Asking billing")
	assert.Contains(t, s.editor.get(paths.Incidents).text(".standing"), "Asking billing")
	assert.Contains(t, s.as(admin).get(paths.Audit+"?q=acknowledge").text("tbody"), "revision 1: Asking billing")

	s.scan("ALTER TABLE orders DROP COLUMN customer")
	list := s.editor.get(paths.Incidents)
	assert.NotContains(t, list.text("main"), "Asking billing")
	list.submit("Acknowledge", url.Values{"incident": {"1:2"}, "note": {"Rolling back"}})
	accepted := s.editor.get(path).submit("Accept change", nil)
	assert.Equal(t, "Rolling back Asking billing", accepted.text(".timeline blockquote"))
	assert.NotContains(t, accepted.text(".incident-now"), "Rolling back", "it is not the reason for accepting")
}

func TestAnIncidentThatCannotBeAcceptedTakesANoteToo(t *testing.T) {
	s := newScene(t, sceneOrders, fieldsRule("id", "absent"))
	page := s.editor.get(paths.Incident(s.scan().Incidents[0].ID))
	assert.Equal(t, 1, page.doc.Find("input[name=note]").Length())
	assert.Zero(t, page.submit("Acknowledge", nil).doc.Find("input[name=note]").Length())
}

func TestAcceptingAllOfTheLastPageShowsThePageBefore(t *testing.T) {
	var create, alter string
	for i := range pageSize + 2 {
		create += fmt.Sprintf("CREATE TABLE t%d (a INT);", i)
		alter += fmt.Sprintf("ALTER TABLE t%d ADD b%[1]d INT;", i)
	}
	s := newScene(t, "BEGIN;"+create+"COMMIT", noDeletionsRule())
	s.scan()
	s.scan("BEGIN;" + alter + "COMMIT")
	page := s.editor.get("/incidents?owner=dana").follow("Next")
	all := page.doc.Find("[name=incident]").Map(func(_ int, box *goquery.Selection) string { return box.AttrOr("value", "") })

	done := page.submit("Accept", url.Values{"incident": all})
	assert.Equal(t, "/incidents?owner=dana", done.path)
	assert.Equal(t, "Accepted 2 incidents.", done.text("#flash"))
	assert.Equal(t, pageSize, done.doc.Find("[name=incident]").Length())
	assert.Equal(t, paths.Deliveries+"?state=failed", s.editor.get(paths.Deliveries+"?state=failed&page=2").path)
}

func TestHistoryAndCheckSayWhoAcceptedAChangeAndWhy(t *testing.T) {
	storetest.Each(t, func(t *testing.T, data models.Location) {
		twin := noDeletionsRule()
		twin.Name = "Twin"
		s := newSceneOn(t, data, sceneOrders, noDeletionsRule(), twin)
		first := s.scan().Results[0]
		added := s.scan("ALTER TABLE orders ADD tier INT").Results[0]
		quiet := s.scan().Results[0]
		dropped := s.scan("ALTER TABLE orders DROP total").Results[0]
		s.editor.get(paths.Incidents).submit("Accept", url.Values{"incident": {"1:2", "2:2"}, "note": {"For the loyalty scheme"}})
		undone := s.scan("ALTER TABLE orders ADD later INT").Results[0]

		accepted := "Accepted by " + s.editor.caller.Email + " just now · incident 1 For the loyalty scheme"
		for _, result := range []scan.Result{added, dropped} {
			assert.Equal(t, accepted, s.check(result).text(".closing > *"))
		}
		for _, result := range []scan.Result{first, quiet, undone} {
			assert.Empty(t, s.check(result).text(".closing"))
		}
		history := s.editor.get(paths.Table(first.TableID))
		for place, want := range []string{"", accepted, accepted, ""} {
			assert.Equal(t, want, history.text(fmt.Sprintf(".timeline > li:nth-child(%d) .closing > *", place+1)), place)
		}
	})
}
