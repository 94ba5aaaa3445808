package handlers

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/config"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/scan"
	"schemawatch/models"
)

func (s *scene) stored() models.Dataset {
	dataset, err := s.Store.Read(s.t.Context()).Dataset(s.dataset.ID)
	require.NoError(s.t, err)
	return dataset
}

// standings gives each table's newest incident as "open", or why it closed.
func (s *scene) standings() map[string]string {
	found, err := s.Store.Read(s.t.Context()).Incidents(models.IncidentFilter{}, models.Page{Size: 100})
	require.NoError(s.t, err)
	standings := map[string]string{}
	for _, one := range found.Items {
		if standings[one.Table.Name] = string(one.CloseReason); one.Open() {
			standings[one.Table.Name] = "open"
		}
	}
	return standings
}

func TestARealBreakGetsNoRemedy(t *testing.T) {
	t.Parallel()
	s := newScene(t, sceneOrders, noDeletionsRule())
	s.scan()
	s.scan("ALTER TABLE orders DROP total", "ALTER TABLE orders ADD total TEXT")
	s.scan("ALTER TABLE orders DROP total")
	assert.Zero(t, s.editor.get("/incidents/1").doc.Find("#remedies").Length())
}

func TestAGraceIsSetOnceAndLeavesADropOpen(t *testing.T) {
	t.Parallel()
	s := newScene(t, sceneOrders+"; CREATE TABLE other (id INTEGER)", noDeletionsRule())
	s.scan()
	s.scan(dropAll)
	assert.Zero(t, s.as(viewer).get("/incidents/1").doc.Find("#remedies").Length())
	page := s.editor.get("/incidents/1")
	assert.Contains(t, page.text("#remedies"), "This incident stays open")
	assert.NotContains(t, page.text("#remedies"), "rule file")
	s.scan(sceneOrders)
	assert.Contains(t, page.submit("Set a grace of 15m", nil).text("#flash"), "Nothing was saved")

	page = s.editor.get("/incidents/1")
	after := page.submit("Set a grace of 15m", nil)
	assert.Equal(t, "/incidents/1", after.path)
	assert.Zero(t, after.doc.Find("#remedies").Length())
	revision := s.stored().Revision
	assert.Contains(t, page.submit("Set a grace of 15m", nil).text("#flash"), "in place already")
	assert.Equal(t, revision, s.stored().Revision)
	assert.Contains(t, s.as(admin).get("/settings/audit").text("main"), "added grace: 15m")
	assert.Equal(t, checks.Skipped, resultFor(s.scan(dropAll), "orders").Detail.Status)
}

func TestExcludingScratchTablesNamesThemAndTheFile(t *testing.T) {
	t.Parallel()
	s := newScene(t, sceneOrders+"; CREATE TABLE a__dbt_tmp (id INTEGER); CREATE TABLE b__dbt_backup (id INTEGER)", noDeletionsRule())
	file, err := s.Monitor.Files.Export(t.Context())
	require.NoError(t, err)
	apply := config.ApplyRequest{Files: []config.RuleFile{{File: file}}}
	_, err = s.Monitor.Files.Apply(t.Context(), apply)
	require.NoError(t, err)
	s.scan()
	s.scan("DROP TABLE a__dbt_tmp")

	page := s.editor.get("/incidents/1")
	assert.Contains(t, page.text("#remedies"), "which today are b__dbt_backup.")
	assert.Contains(t, page.text("#remedies"), "comes from a rule file")
	page.submit("Exclude dbt's tables", nil)
	assert.Contains(t, page.submit("Exclude dbt's tables", nil).text("#flash"), "in place already")
	assert.Equal(t, map[string]string{"a__dbt_tmp": "no longer watched"}, s.standings())

	_, err = s.Monitor.Files.Apply(t.Context(), apply)
	require.NoError(t, err)
	assert.Equal(t, "*__dbt_tmp*, *__dbt_backup*", rulefile.JoinTables(s.stored().Exclude), "the unchanged file leaves the edit")
}

func TestTreatingTablesAsShardsAcceptsOnlyThoseThatExpired(t *testing.T) {
	t.Parallel()
	s := newScene(t, "CREATE TABLE plans (id INTEGER)", noDeletionsRule())
	for day := 1; day <= 6; day++ {
		s.alter(fmt.Sprintf("CREATE TABLE events_2024010%d (id INTEGER)", day))
	}
	s.scan()
	s.scan("DROP TABLE events_20240101", "DROP TABLE events_20240102", "DROP TABLE events_20240104", "DROP TABLE plans")
	assert.NotContains(t, s.editor.get("/incidents/3").text("#remedies"), "shards", "a gap is a drop")

	page := s.editor.get("/incidents/groups/1")
	assert.Contains(t, page.text("#remedies"), "2 are accepted, and the others stay open")
	page.submit("Treat events_20* as shards", nil)
	assert.Contains(t, page.submit("Treat events_20* as shards", nil).text("#flash"), "in place already")
	s.scan("DROP TABLE events_20240103")
	assert.Equal(t, map[string]string{"events_20240101": "accepted", "events_20240102": "accepted", "events_20240104": "open", "plans": "open"}, s.standings())
}

func TestIgnoringAColumnAcceptsOnlyWhatItExplains(t *testing.T) {
	t.Parallel()
	s := newScene(t, sceneOrders+"; CREATE TABLE a (id INTEGER); CREATE TABLE b (id INTEGER)", noDeletionsRule())
	s.scan()
	const synced = " ADD _fivetran_synced TEXT"
	s.scan("ALTER TABLE a"+synced, "ALTER TABLE b"+synced, "ALTER TABLE orders"+synced, "ALTER TABLE orders DROP total")
	assert.Contains(t, s.editor.get("/incidents/3").text("#remedies"), "This incident stays open.")

	s.editor.get("/incidents/1").follow("Review them together").submit("Ignore _fivetran_*", nil)
	assert.Equal(t, map[string]string{"a": "accepted", "b": "accepted", "orders": "open"}, s.standings())
	assert.Equal(t, checks.Pass, resultFor(s.scan("ALTER TABLE a DROP _fivetran_synced"), "a").Detail.Status)
}

func TestARuleOfALockedTemplateIsOfferedNoEdit(t *testing.T) {
	t.Parallel()
	s := newScene(t, sceneOrders)
	_, err := s.Monitor.Templates.Save(t.Context(), config.Edit{}, 0, noDeletionsRule(), true)
	require.NoError(t, err)
	_, err = s.Monitor.Rules.Save(t.Context(), config.Edit{}, s.dataset.ID, 0, checks.Rule{Template: "SAVED:No deletions"})
	require.NoError(t, err)
	s.scan()
	s.scan("ALTER TABLE orders ADD _sdc_sequence INTEGER")
	assert.Zero(t, s.editor.get("/incidents/1").doc.Find("#remedies").Length())
	assert.Contains(t, s.editor.post("/incidents/1/remedy", url.Values{"agreed": {"made-up"}}).text("#flash"), "Nothing was saved")
}

func TestIgnoringATenantsOwnColumnResolvesItsIncident(t *testing.T) {
	t.Parallel()
	s, db := tenantScene(t, models.Location{Dir: t.TempDir()}, "")
	db.Exec(t, "ALTER TABLE t2.orders ADD tier int")
	s.scan()
	assert.Equal(t, "/runs/1", s.editor.get("/incidents/1").submit("Ignore tier", nil).path)
	statuses := lists.Map(s.scan().Results, func(r scan.Result) checks.Status { return r.Detail.Status })
	assert.Equal(t, []checks.Status{checks.Pass}, lists.Unique(statuses))
	assert.Equal(t, map[string]string{"t2.orders": "resolved"}, s.standings())
}

func TestStragglersAreNotOfferedToIgnoreWhatTheyMissed(t *testing.T) {
	t.Parallel()
	s, db := tenantScene(t, models.Location{Dir: t.TempDir()}, "")
	s.scan()
	for i := 1; i <= 10; i++ {
		db.Exec(t, fmt.Sprintf("ALTER TABLE t%d.orders DROP total", i))
	}
	s.scan()
	page := s.editor.get("/incidents/1")
	assert.Zero(t, page.doc.Find("#remedies").Length())
	group := page.follow("Review them together")
	assert.Zero(t, group.doc.Find("#remedies").Length())
	assert.Contains(t, group.text("main"), "Each table differs from the one that it is compared with, such as t1.orders.")
	assert.Contains(t, group.text("main"), ".orders with t1.orders")
}
