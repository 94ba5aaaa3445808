package handlers

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/ui/paths"
)

const threeAlike = "CREATE TABLE a (x INT, y TEXT); CREATE TABLE b (x INT, y TEXT); CREATE TABLE c (x INT, y TEXT); CREATE TABLE d (x INT)"

const dropY = "ALTER TABLE a DROP COLUMN y; ALTER TABLE b DROP COLUMN y; ALTER TABLE c DROP COLUMN y"

func TestAGroupIsOneRowAndOneAction(t *testing.T) {
	s := newScene(t, threeAlike, noDeletionsRule())
	s.scan()
	s.scan(dropY, "ALTER TABLE d ADD COLUMN z TEXT")
	for address, rows := range map[string]string{
		"/": "3 tables d", "/incidents": "3 tables d", "/incidents?breaking=on": "3 tables", "/incidents?q=b": "b",
	} {
		assert.Equal(t, rows, s.editor.get(address).text(".incident-subject > a"), address)
	}
	assert.Contains(t, s.editor.get(paths.Incident(1)).text("main"), "the same in 2 other tables")
	assert.Zero(t, s.as(viewer).get(paths.Group(1)).doc.Find("main form[method=post]").Length())

	page := s.editor.get(paths.Group(1)).submit("Acknowledge all 3", nil)
	assert.Equal(t, "Fail Acknowledged", page.text(".page-header .badge"))
	assert.Equal(t, "y deleted in 3 tables", page.text("h1"))
	assert.Equal(t, "a b c", page.text(".member"))
	s.scan("ALTER TABLE b ADD COLUMN unseen TEXT")
	done := page.submit("Accept all 3", url.Values{"note": {"Planned"}})
	assert.Equal(t, "Accepted 2 incidents.", done.text("#flash"))
	assert.Equal(t, "b", done.text(".incident-subject > a"), "it changed again, and stays open")
	assert.Equal(t, "b d 2 tables", s.editor.get("/incidents?state=all").text(".incident-subject > a"))
	s.crawl("/incidents?state=all")
}

func TestAcceptingOffersTheOtherRules(t *testing.T) {
	s := newScene(t, threeAlike, noDeletionsRule(), checks.Rule{Kind: checks.ChangeRule, Name: "Anything", Warn: []checks.Condition{checks.WhenAnyChanges}})
	s.scan()
	report := s.scan(dropY)
	everywhere := url.Values{"everywhere": {"on"}}
	assert.Contains(t, s.check(report.Results[0]).text(".everywhere"), "“Anything” in Shop")
	assert.Equal(t, "Accepted 1 incident, and 1 under other rules.", s.editor.get(paths.Incident(1)).submit("Accept change", everywhere).text("#flash"))
	assert.Equal(t, "Also accept the same change under “Anything” in Shop (2 tables)", s.editor.get(paths.Group(1)).text(".everywhere"))

	list := s.editor.get("/incidents")
	assert.NotEmpty(t, list.text(".everywhere"))
	assert.Equal(t, http.StatusConflict, list.submit("Accept", url.Values{"incident": {"g1:2"}}).status)
	everywhere.Set("incident", list.labelled("input", "Select group 1, 2 tables").AttrOr("value", ""))
	assert.Equal(t, "Accepted 2 incidents, and 2 under other rules.", list.submit("Accept", everywhere).text("#flash"))
}

func TestAPIActsOnAGroup(t *testing.T) {
	onAPIShops(t, func(t *testing.T, s *apiShop) {
		s.serve()
		s.want(201, "POST /api/datasets/1/rules", `{"assertion": "change for schema", "warn": ["when column add"]}`)
		s.scan()
		s.scan("ALTER TABLE orders ADD note TEXT; ALTER TABLE customers ADD note TEXT")
		groups := listed[api.GroupFinding](s, "/api/incident-groups?state=open")
		require.Len(t, groups, 1)
		assert.Equal(t, "note", groups[0].Changes[0].Column)
		assert.Equal(t, groups[0].IncidentGroup, fetched[api.GroupDetails](s, "/api/incident-groups/1").IncidentGroup)
		assert.Len(t, listed[api.Incident](s, "/api/incidents?group_id=1"), 2)
		assert.Empty(t, listed[api.Incident](s, "/api/incidents?breaking_only=true"))
		assert.Equal(t, 2, fetched[api.Overview](s, "/api/overview").OpenIncidents)

		s.want(422, "POST /api/incidents/accept", `{}`)
		s.want(404, "POST /api/incidents/accept", `{"groups": [{"id": 9}]}`)
		s.want(409, "POST /api/incidents/accept", `{"groups": [{"id": 1, "size": 1}]}`)
		assert.Equal(t, 2, decoded[api.AcknowledgeOutcome](s.want(200, "POST /api/incidents/acknowledge", `{"groups": [{"id": 1}]}`)).Groups[0].Acknowledged)
		assert.Equal(t, 2, decoded[api.AcceptOutcome](s.want(200, "POST /api/incidents/accept", `{"groups": [{"id": 1, "size": 2}]}`)).Accepted)
		s.want(409, "POST /api/incidents/accept", `{"groups": [{"id": 1, "size": 2}]}`)
	})
}
