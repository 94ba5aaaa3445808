package monitor_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/alert"
	"schemawatch/internal/alert/channel"
	"schemawatch/internal/config"
	"schemawatch/internal/incident"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/lib/secret"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
	"schemawatch/internal/test/storetest"
	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

// pager is PagerDuty's end.
type pager struct {
	*receiver
	w    *world
	read int
}

func (w *world) pager(levels ...checks.Status) *pager {
	r := &receiver{status: http.StatusOK}
	server := httptest.NewServer(r)
	w.Cleanup(server.Close)
	values := settings.Values{
		Plain:   map[settings.Key]string{channel.URLKey: server.URL},
		Secrets: map[settings.Key]secret.Text{"routing_key": secret.Text(strings.Repeat("k", 32))},
	}
	var err error
	r.channel, err = w.Channels.Save(w.Context(), config.Edit{Actor: "ann"}, config.ChannelInput{
		Name: fmt.Sprint("on call ", levels), Channel: channel.Config{Kind: channel.PagerDuty, Values: values}, Levels: levels, AllDatasets: true,
	})
	require.NoError(w, err)
	return &pager{receiver: r, w: w}
}

// expect compares the requests since the last call, as "action key", and returns their bodies.
func (p *pager) expect(want ...string) []string {
	p.w.Helper()
	p.w.deliver()
	bodies := p.received()[p.read:]
	p.read += len(bodies)
	var got []string
	for _, body := range bodies {
		var event struct {
			Action string `json:"event_action"`
			Key    string `json:"dedup_key"`
		}
		require.NoError(p.w, json.Unmarshal([]byte(body), &event))
		got = append(got, event.Action+" "+strings.TrimPrefix(event.Key, "schemawatch-"+loaded(p.w.read().InstallationID())+"-"))
	}
	require.Equal(p.w, want, got)
	return bodies
}

// expectEntries compares the open entries as "level table" or "level N tables".
func (w *world) expectEntries(want ...string) []models.IncidentEntry {
	w.Helper()
	entries := loaded(w.read().IncidentEntries(models.IncidentFilter{State: models.OpenState}, models.Page{Size: 100, Rough: true})).Items
	require.Equal(w, want, lists.Map(entries, func(e models.IncidentEntry) string {
		if e.Group == nil {
			return string(e.Level) + " " + e.Table.Name
		}
		return fmt.Sprintf("%s %d tables", e.Level, e.Count())
	}))
	return entries
}

func wholeGroup(entry models.IncidentEntry) incident.Request {
	return incident.Request{Actor: "bo", Groups: []incident.SeenGroup{{ID: entry.GroupID, Size: entry.Group.Size}}}
}

func (w *world) sameTables(columns string, names ...string) {
	for _, name := range names {
		w.table(name, columns)
	}
}

func (w *world) acceptTables(names ...string) {
	for _, one := range w.incidents() {
		if one.Open() && lists.Set(names)[one.Table.Name] {
			require.NoError(w, w.Incidents.Accept(w.Context(), "bo", "", seen(one)))
		}
	}
}

// forTenants runs a statement, in which %[1]s is the schema, for the tenants from one number to another.
func (w *world) forTenants(from, to int, statement string) {
	var script []string
	for n := from; n <= to; n++ {
		script = append(script, fmt.Sprintf(statement, fmt.Sprintf("t%03d", n)))
	}
	w.exec(strings.Join(script, ";"))
}

func TestOneMigrationPagesOnceAndNamesItsStragglers(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.Postgres15(t))
	w.Scanner.PartSize = 300
	onCall, hook := w.pager(alert.Levels()...), w.channel("hook", true, alert.Levels()...)
	w.forTenants(1, 200, "CREATE SCHEMA %[1]s; CREATE TYPE %[1]s.cents AS ENUM ('a'); CREATE TABLE %[1]s.orders (id int, total %[1]s.cents)")
	w.exec("ALTER TABLE t007.orders DROP total, ADD extra int, ADD total t007.cents")
	w.watch(`"t*.orders"`, warnAnyFailDelete)
	w.scan()

	w.forTenants(1, 197, "ALTER TABLE %[1]s.orders DROP total")
	w.scan()
	page := onCall.expect("trigger group-1")[0]
	assert.Contains(t, page, "Fail in 197 tables")
	assert.Contains(t, page, "3 tables of the same name did not change: t198.orders, t199.orders, t200.orders")
	assert.Less(t, len(page), 1500)
	require.Len(t, hook.received(), 1)
	assert.Contains(t, hook.received()[0],
		`"groups":[{"id":1,"incidents":197,"open":197,"stragglers":{"count":3,"tables":["t198.orders","t199.orders","t200.orders"]}}]`)
	group := w.expectEntries("fail 197 tables")[0]

	w.forTenants(198, 198, "ALTER TABLE %[1]s.orders DROP total")
	w.scan()
	onCall.expect("trigger 198")
	assert.Equal(t, spec.Stragglers{Count: 2, Tables: []string{"t199.orders", "t200.orders"}}, loaded(w.read().GroupSummary(1)).Stragglers)

	w.Incidents.BatchSize = 50
	assert.Equal(t, incident.Done{Incidents: 197}, loaded(w.Incidents.AcceptAll(w.Context(), wholeGroup(group))))
	onCall.expect("resolve group-1")
	assert.Len(t, hook.received(), 3, "one message tells of all the batches")
}

func TestOnlyTablesThatLackTheChangeAreStragglers(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, location models.Location) {
		w := newWorld(t, location, testserver.Postgres15(t))
		w.forTenants(1, 9, "CREATE SCHEMA %[1]s; CREATE TABLE %[1]s.orders (id int); CREATE TABLE %[1]s.notes (id int)")
		const migration = "ALTER TABLE %[1]s.orders ADD n serial"
		w.forTenants(1, 1, migration)
		w.watch(`"t*.*"`, warnAnyFailDelete)
		w.scan()

		// The first was migrated earlier, and the second gets something more. The last is left behind.
		w.forTenants(2, 8, migration)
		w.exec("ALTER TABLE t002.orders ADD other int")
		w.forTenants(1, 4, "DROP TABLE %[1]s.notes")
		w.scan()
		entries := w.expectEntries("fail 4 tables", "warn 6 tables", "warn t002.orders")
		assert.Zero(t, entries[0].Group.Stragglers, "four of nine are not most")
		assert.Equal(t, spec.Stragglers{Count: 1, Tables: []string{"t009.orders"}}, entries[1].Group.Stragglers)

		w.forTenants(5, 8, "DROP TABLE %[1]s.notes")
		w.scan()
		entries = w.expectEntries("fail 4 tables", "fail 4 tables", "warn 6 tables", "warn t002.orders")
		assert.Equal(t, []string{"t009.notes"}, entries[0].Group.Stragglers.Tables)
	})
}

func TestAScanPagesFiveTimesAtMost(t *testing.T) {
	onBothStores(t, func(w *world) {
		onCall := w.pager(alert.Levels()...)
		names := strings.Fields("a b c d e f g h")
		w.sameTables("id int", names...)
		w.watch(`"*"`, warnAnyFailDelete)
		w.scan()
		for _, name := range names[:7] {
			w.table(name, "id int, new_"+name+"1 int")
		}
		w.exec("DROP TABLE h")
		w.scan()
		pages := onCall.expect("trigger 8", "trigger 1", "trigger 2", "trigger 3", "trigger rest-4")
		assert.Contains(w, pages[4], "4 more findings in 4 tables")
		assert.Contains(w, pages[4], "new_g1 added")

		w.acceptTables("a", "d", "e", "g")
		onCall.expect("resolve 1")
		w.acceptTables("f")
		onCall.expect("resolve rest-4")
	})
}

func TestAGroupsAlertFollowsItsRevisions(t *testing.T) {
	onBothStores(t, func(w *world) {
		onCall, failures := w.pager(alert.Levels()...), w.pager(checks.Fail)
		w.sameTables("id int, x int", "a", "b", "c")
		w.watch(`"*"`, warnAnyFailDelete)
		w.scan()
		w.sameTables("id int, x int, y int", "a", "b", "c")
		w.scan()
		onCall.expect("trigger group-1")
		first := w.expectEntries("warn 3 tables")[0]

		// A second migration of them all joins the alert.
		w.sameTables("id int, x int, y int, z int", "a", "b", "c")
		w.scan()
		onCall.expect("trigger group-1")
		second := w.expectEntries("warn 3 tables")[0]
		_, err := w.Incidents.AcceptAll(w.Context(), wholeGroup(first))
		assert.True(w, problem.Is(err, problem.Stale), "nobody has seen z")

		// One that parts from the rest is news, and accepting the rest leaves it open.
		w.table("b", "id int, y int, z int")
		w.scan()
		onCall.expect("trigger 2")
		failures.expect("trigger 2")
		assert.Equal(w, 2, loaded(w.Incidents.AcceptAll(w.Context(), wholeGroup(second))).Incidents)
		onCall.expect("resolve group-1")
		failures.expect()
		w.expectEntries("fail b")
		assert.Len(w, loaded(w.Queries.GroupDetails(w.Context(), first.GroupID, "", models.Page{Size: 5})).Later.Items, 2)

		// Revised and closed while muted, it still resolves the alert that it had.
		loaded(w.Outbox.Mute(w.Context(), "ann", models.MaintenanceWindow{EndsAt: w.Store.Now().Add(time.Hour)}))
		w.table("b", "id int")
		w.scan()
		w.acceptTables("b")
		w.pass(2 * time.Hour)
		onCall.expect("resolve 2")
		failures.expect("resolve 2")
	})
}

func TestAResolveWaitsForItsTriggerAndARetryNeverReopens(t *testing.T) {
	onBothStores(t, func(w *world) {
		onCall := w.pager(alert.Levels()...)
		w.sameTables("id int", "a", "b")
		w.watch(`"*"`, warnAny)
		w.scan()
		w.sameTables("id int, x int", "a", "b")
		w.scan()
		onCall.answerEach(func(string) int { return http.StatusInternalServerError })
		w.pass(time.Minute)
		onCall.expect()
		w.acceptTables("a", "b")
		onCall.answerEach(func(string) int { return http.StatusOK })
		onCall.expect()
		w.pass(time.Minute)
		onCall.expect("trigger group-1", "resolve group-1")

		w.sameTables("id int, x int, y int", "a", "b")
		w.scan()
		require.NoError(w, w.Outbox.Discard(w.Context(), "ann", 3))
		w.table("b", "id int")
		w.scan()
		w.acceptTables("a")
		onCall.expect("trigger 4", "resolve group-2")
		assert.ErrorContains(w, w.Outbox.Retry(w.Context(), "ann", 3), "not sent again")
	})
}

func TestIncidentsFromBeforeGroupsKeepTheirAlerts(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.sameTables("id int", "a", "b")
		w.watch(`"*"`, warnAny)
		w.scan()
		w.sameTables("id int, x int", "a", "b")
		w.scan()
		for _, old := range w.incidents() {
			old.GroupID, old.AnnouncedGroupID = 0, 0
			require.NoError(w, w.Store.Write(w.Context(), func(tx models.Tx) error { return tx.SaveIncidents(&old) }))
		}
		onCall := w.pager(alert.Levels()...)
		w.sameTables("id int, x int, y int", "a", "b")
		w.scan()
		w.expectEntries("warn b", "warn a")
		w.acceptTables("a")
		onCall.expect("trigger 1", "trigger 2", "resolve 1")
	})
}

func TestAcceptingAGroupCanBeRepeatedAndReachOtherRules(t *testing.T) {
	onBothStores(t, func(w *world) {
		names := strings.Fields("a b c d e")
		w.sameTables("id int, x int", names...)
		w.apply("other.yaml", ruleFile("[a, b, c], name: other", warnAny))
		other := w.dataset
		w.scan()
		w.watch(`"*"`, warnAnyFailDelete)
		w.scan()
		w.sameTables("id int", names...)
		w.scan()
		w.table("c", "id int, unseen int")
		w.dataset = other
		w.scan()
		group := w.expectEntries("fail 5 tables", "warn c", "warn 2 tables")[0]
		twins := loaded(w.Queries.Group(w.Context(), group.GroupID)).Twins
		require.Len(w, twins, 1)
		assert.Equal(w, []any{"other", 2, "Warn on any changes"}, []any{twins[0].Dataset.Name, twins[0].Count, twins[0].Rule.Spec.Title()})

		request := wholeGroup(group)
		request.Groups[0].Size--
		_, err := w.Incidents.AcceptAll(w.Context(), request)
		assert.ErrorContains(w, err, "you saw 4")

		request, w.Incidents.BatchSize = wholeGroup(group), 2
		assert.Equal(w, 5, loaded(w.Incidents.AcknowledgeAll(w.Context(), request)).Incidents)
		assert.Len(w, loaded(w.read().Acknowledgements(group.ID))[1], 1)

		request.Everywhere = true
		ctx, cancel := context.WithCancel(w.Context())
		writes := 0
		w.onWrite = func() {
			if writes++; writes == 2 {
				cancel()
			}
		}
		_, err = w.Incidents.AcceptAll(ctx, request)
		require.Error(w, err)
		w.onWrite = nil
		assert.Equal(w, 3, loaded(w.Incidents.AcceptAll(w.Context(), request)).Incidents)
		w.expectEntries("warn c")
	})
}

func TestListsPutBreakingFirstAndGroupEveryKind(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.sameTables("id int", "a", "b", "c", "d")
		w.watch(`["*", gone1, gone2]`, warnAny+"- {assertion: expected schema, tables: [c, d], fields: [id, x], level: warn}\n")
		w.scan()
		w.exec("DROP TABLE a")
		w.scan()
		w.table("b", "id int, x int")
		w.scan()
		entries := w.expectEntries("error 2 tables", "warn a", "warn b", "warn 2 tables")
		breaking := loaded(w.read().Incidents(models.IncidentFilter{BreakingOnly: true}, models.Page{Size: 5}))
		assert.Equal(w, 1, breaking.Total)
		_, err := w.Incidents.AcceptAll(w.Context(), wholeGroup(entries[3]))
		assert.ErrorContains(w, err, "cannot be accepted")
	})
}

func TestAScanThatIsTakenOverMakesOneGroup(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.Scanner.PartSize = 1
		onCall := w.pager(alert.Levels()...)
		w.sameTables("id int, x int", "a", "b", "c", "d")
		w.watch(`"*"`, warnAnyFailDelete)
		w.scan()
		w.sameTables("id int", "a", "b", "c", "d")
		w.interrupt(2)
		halfway := w.expectEntries("fail 2 tables")[0]
		w.scan()
		w.expectEntries("fail 4 tables")
		onCall.expect("trigger group-1")
		_, err := w.Incidents.AcceptAll(w.Context(), wholeGroup(halfway))
		assert.ErrorContains(w, err, "you saw 2")
	})
}

func TestRenamesDropsAndUnlikePeersEachMakeAGroup(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.Postgres15(t))
	w.forTenants(1, 6, "CREATE SCHEMA %[1]s; CREATE TABLE %[1]s.orders (id int)")
	w.sameTables("id int", "a", "b", "c", "d")
	w.watch(`["*", "t*.*"]`, `- {assertion: change for schema, tables: "*", fail: when table delete}
- {assertion: same schema, tables: "t*.*", level: warn}
`)
	w.scan()
	w.exec("DROP TABLE a, b", "ALTER TABLE c RENAME TO c2", "ALTER TABLE d RENAME TO d2")
	w.forTenants(5, 6, "ALTER TABLE %[1]s.orders ADD n serial")
	w.scan()
	w.expectEntries("fail 2 tables", "fail 2 tables", "warn 2 tables")
}

func TestCleanUpRemovesOnlyEmptyGroups(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.sameTables("id int, x int", "a", "b", "c")
		w.watch(`"*"`, warnAny)
		w.scan()
		w.sameTables("id int", "a", "b")
		w.table("c", "id int, x int, y int")
		w.scan()
		w.acceptTables("a", "b")
		loaded(w.Store.CleanUp(w.Context(), models.Cutoffs{Now: w.Store.Now(), History: w.Store.Now().Add(time.Hour)}))
		kept := loaded(w.read().IncidentGroups([]int64{1, 2}))
		assert.Equal(w, []int64{2}, lists.Map(kept, func(g models.IncidentGroup) int64 { return g.ID }))
	})
}
