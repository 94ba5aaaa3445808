package monitor_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/alert"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/plan"
	"schemawatch/internal/scan"
	"schemawatch/internal/test/storetest"
	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

// release is a world with a second database, in which migrations are tried first.
type release struct {
	*world
	dev  *testserver.Database
	hook *receiver
	told int
}

const twoTables = "CREATE TABLE orders (id int, total int, note text); CREATE TABLE users (id int, name text)"

// newRelease watches and scans twoTables. Tables is as for ruleFile.
func newRelease(w *world, dev *testserver.Database, tables, rules string) *release {
	r := &release{world: w, dev: dev, hook: w.channel("ops", true, alert.Levels()...)}
	w.exec(twoTables)
	dev.Exec(w, twoTables)
	w.watch(tables, rules)
	w.scan()
	return r
}

func onSQLite(t *testing.T, tables, rules string) *release {
	t.Parallel()
	return newRelease(newWorld(t, models.Location{Dir: t.TempDir()}, testserver.SQLite(t)), testserver.SQLite(t), tables, rules)
}

// plan migrates the second database, and plans how it then differs.
func (r *release) plan(statements ...string) plan.Outcome {
	r.Helper()
	if len(statements) > 0 {
		r.dev.Exec(r, statements...)
	}
	outcome := loaded(r.Plans.Make(r.Context(), "ann", loaded(r.gate().Draft()), plan.Terms{Note: "release 4.2"}))
	if !outcome.Existed {
		assert.Contains(r, r.expectNews(1)[0], `"type":"plan.created"`)
	}
	return outcome
}

func (r *release) gate() scan.Comparison { return r.compare(r.dev.URL, "") }

// expectNews returns the messages since the last call.
func (r *release) expectNews(count int) []string {
	r.Helper()
	r.deliver()
	news := r.hook.received()[r.told:]
	require.Len(r, news, count)
	r.told += count
	return news
}

func (r *release) waiting(id int64) int { return loaded(r.read().Plan(id)).Waiting }

const dropTotal = "ALTER TABLE orders DROP COLUMN total"

func TestAPlannedBreakPassesTheGateAndPagesNobodyOnce(t *testing.T) {
	onBothStores(t, func(w *world) {
		r := newRelease(w, testserver.SQLite(w.T), `"*"`, warnAnyFailDelete)
		pager := w.pager(alert.Levels()...)
		r.dev.Exec(w, dropTotal)
		assert.Equal(w, checks.Fail, r.gate().Status)
		made := r.plan()
		passed := r.gate()
		assert.Equal(w, checks.Pass, passed.Status)
		assert.Equal(w, "Planned: release 4.2.", passed.Tables[0].Verdicts[0].Message)
		assert.Equal(w, &checks.PlanRef{ID: made.ID, Note: "release 4.2"}, passed.Tables[0].Changes[0].Planned)
		again := r.plan()
		assert.True(w, again.Existed)
		assert.Equal(w, made.ID, again.ID)

		w.exec(dropTotal)
		dry := loaded(w.Scanner.DryRun(w.Context(), loaded(scan.LoadTarget(w.read(), w.dataset.ID)), scan.Request{}))
		assert.NotNil(w, dry.Results[0].Detail.Changes[0].Planned)
		assert.Equal(w, 1, r.waiting(made.ID), "a dry run uses nothing up")

		assert.Empty(w, w.expect("orders fail", "users pass").Incidents)
		accepted := w.expectIncidents("change orders fail r1 accepted")[0]
		assert.Equal(w, []string{"plan 1", "release 4.2"}, []string{accepted.ClosedBy, accepted.Note})
		assert.Zero(w, r.waiting(made.ID))
		r.expectNews(0)
		pager.expect()

		w.table("orders", "id int, total int, note text")
		w.scan()
		require.NoError(w, w.Incidents.Accept(w.Context(), "ann", "rolled back", seen(w.incidents()[1])))
		assert.Equal(w, checks.Fail, r.gate().Status, "the plan is used up")
		w.exec(dropTotal)
		w.scan()
		w.expectIncidents("change orders fail r1 accepted", "change orders warn r1 accepted", "change orders fail r1 open")

		audit := loaded(w.read().AuditLog(models.AuditFilter{Search: "plan."}, models.Page{Size: 9})).Items
		assert.Equal(w, []models.AuditAction{"plan.use", "plan.extend", "plan.create"}, lists.Map(audit, func(e models.AuditEntry) models.AuditAction { return e.Action }))
		loaded(w.config.Store.CleanUp(w.Context(), models.Cutoffs{Now: w.Store.Now(), History: w.Store.Now().AddDate(0, 0, 15)}))
		assert.Zero(w, loaded(w.read().Plans(models.PlanFilter{}, models.Page{Size: 1})).Total)
		assert.Zero(w, loaded(w.read().PlannedTables(made.ID, "", models.Page{Size: 1})).Total)
	})
}

func TestAnAlertBesideAPlanIsAboutTheUnplannedChangeAtItsOwnLevel(t *testing.T) {
	r := onSQLite(t, `"*"`, warnAnyFailDelete)
	r.plan(dropTotal)
	r.exec(dropTotal, "ALTER TABLE orders ADD extra int", "ALTER TABLE users DROP COLUMN name")
	r.expect("orders fail", "users fail")
	open := r.expectIncidents("change orders fail r1 accepted", "change orders warn r1 open", "change users fail r1 open")[1]
	assert.Equal(r, []string{"column_add extra"}, kinds(open.Detail.Changes))
	assert.NotContains(r, r.expectNews(1)[0], "total")

	r.pass(30 * 24 * time.Hour)
	r.exec("ALTER TABLE orders DROP COLUMN extra")
	r.scan()
	open = r.expectIncidents("change orders fail r1 accepted", "change orders fail r2 open", "change users fail r1 open")[1]
	assert.Empty(r, open.Detail.Changes, "what was planned stays out, though the plan has expired")
}

func TestUndoingTheUnplannedChangeRevertsItsIncident(t *testing.T) {
	r := onSQLite(t, `"*"`, warnAnyFailDelete)
	r.plan(dropTotal)
	r.exec(dropTotal, "ALTER TABLE orders DROP COLUMN note")
	r.scan()
	r.exec("ALTER TABLE orders ADD note text")
	r.scan()
	r.expectIncidents("change orders fail r1 accepted", "change orders fail r1 reverted")
}

func TestAPlanLeavesAnOpenIncidentAsItIs(t *testing.T) {
	r := onSQLite(t, `"*"`, warnAnyFailDelete)
	r.plan(dropTotal, "DROP TABLE users")
	r.exec("ALTER TABLE orders ADD extra int", "ALTER TABLE users ADD extra int")
	r.scan()
	r.expectNews(1)
	r.exec(dropTotal, "DROP TABLE users")
	r.expect("orders fail", "users fail")
	incidents := r.expectIncidents("change orders warn r1 open", "change users warn r1 open", "change orders fail r1 accepted", "change users fail r1 accepted")
	assert.Equal(r, []string{"column_add extra"}, kinds(incidents[0].Detail.Changes))
	assert.Equal(r, []string{"column_add extra"}, kinds(incidents[1].Detail.Changes))
	r.expectNews(0)
}

func TestEveryRuleAndDatasetGetsAPlannedChangeHoweverTheDeployIsCut(t *testing.T) {
	r := onSQLite(t, `"*"`, warnAnyFailDelete+"- {assertion: change for schema, name: second, fail: when breaking change}")
	quick := r.dataset
	r.apply("slow.yaml", ruleFile("orders", warnAnyFailDelete))
	r.scan()
	slow := r.dataset
	r.dataset = quick
	made := r.plan(dropTotal, "ALTER TABLE orders DROP COLUMN note")
	for _, step := range []string{dropTotal, "ALTER TABLE orders DROP COLUMN note"} {
		r.exec(step)
		assert.Empty(r, r.expect("orders fail", "orders fail", "users pass", "users pass").Incidents)
	}
	assert.Zero(r, r.waiting(made.ID))
	r.dataset = slow
	assert.Empty(r, r.expect("orders fail").Incidents)
	r.expectNews(0)
}

func TestARollbackCanBePlannedAgain(t *testing.T) {
	r := onSQLite(t, `"*"`, warnAnyFailDelete)
	r.dev.Exec(r, dropTotal)
	draft := loaded(r.gate().Draft())
	first := r.plan()
	r.exec(dropTotal)
	r.scan()
	assert.True(r, loaded(r.Plans.Make(r.Context(), "ci", draft, plan.Terms{Note: "release 4.2"})).Existed, "a job that is run again after its deploy")

	r.table("orders", "id int, total int, note text")
	r.scan()
	r.expectNews(1)
	assert.NotEqual(r, first.ID, r.plan().ID)
	r.exec(dropTotal)
	assert.Empty(r, r.scan().Incidents)
}

func TestAPlanThatIsOverOrInexactDoesNothing(t *testing.T) {
	const retype = "DROP TABLE orders; CREATE TABLE orders (id int, total bigint, note text)"
	for name, deploy := range map[string]func(*release, int64){
		"expired": func(r *release, _ int64) { r.pass(15 * 24 * time.Hour); r.exec(retype) },
		"cancelled": func(r *release, id int64) {
			require.NoError(r, r.Plans.Cancel(r.Context(), "ann", id))
			assert.True(r, problem.Is(r.Plans.Cancel(r.Context(), "ann", id), problem.Stale))
			assert.Equal(r, checks.Warn, r.gate().Status)
			r.exec(retype)
		},
		"another type": func(r *release, _ int64) { r.exec(strings.Replace(retype, "bigint", "text", 1)) },
	} {
		t.Run(name, func(t *testing.T) {
			r := onSQLite(t, `"*"`, warnAny)
			made := r.plan(retype)
			deploy(r, made.ID)
			r.scan()
			r.expectIncidents("change orders warn r1 open")
			assert.Equal(r, 1, r.waiting(made.ID))
		})
	}
}

func TestAPlanCoversDropsAndAddsAfterAGrace(t *testing.T) {
	r := onSQLite(t, `"*", grace: 1h`, "- {assertion: change for schema, fail: [when table add, when table delete]}")
	made := r.plan("DROP TABLE users", "CREATE TABLE fresh (id int)", "CREATE TABLE other (id int)")
	r.exec("DROP TABLE users", "CREATE TABLE fresh (id int)", "CREATE TABLE other (secret text)")
	r.scan()
	r.scan()
	assert.Equal(r, 2, r.waiting(made.ID), "a table that may yet return uses nothing up")
	r.pass(2 * time.Hour)
	r.scan()
	r.expectIncidents("change fresh fail r1 accepted", "change other fail r1 open", "change users fail r1 accepted")
}

func TestAPlanAcceptsNoFailedExpectation(t *testing.T) {
	r := onSQLite(t, "orders", warnAnyFailDelete+"- {assertion: expected schema, fields: total}")
	made := r.plan(dropTotal)
	assert.Equal(r, checks.Fail, r.gate().Status)
	r.exec(dropTotal)
	r.expect("orders fail", "orders skipped")
	assert.Zero(r, r.waiting(made.ID))
	r.scan()
	r.watch("orders", warnAnyFailDelete)
	r.expect("orders fail")
	r.expectIncidents("expectation orders fail r1 no longer watched", "change orders fail r1 accepted")
}

func TestAResumedScanUsesAPlanAndKeepsGroupsApart(t *testing.T) {
	r := onSQLite(t, `"*"`, warnAnyFailDelete)
	for _, name := range []string{"a", "b", "c"} {
		r.table(name, "id int, n int")
		r.dev.Exec(r, "CREATE TABLE "+name+" (id int, n int)")
	}
	r.scan()
	made := r.plan("ALTER TABLE a DROP n", "ALTER TABLE b DROP n")
	r.exec("ALTER TABLE a DROP n", "ALTER TABLE b DROP n", "ALTER TABLE c DROP n")
	r.Scanner.PartSize = 1
	r.interrupt(1)
	assert.Equal(r, 1, r.waiting(made.ID))
	r.scan()
	incidents := r.expectIncidents("change a fail r1 accepted", "change b fail r1 accepted", "change c fail r1 open")
	assert.Equal(r, incidents[0].GroupID, incidents[1].GroupID)
	assert.NotEqual(r, incidents[0].GroupID, incidents[2].GroupID)
	r.expectNews(1)
}

func TestAPlanCoversRenamesAndAColumnThatIsAddedInSteps(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.Postgres15(t))
	r := newRelease(w, testserver.Postgres15(t), `"*"`,
		"- {assertion: change for schema, warn: [when any changes, when table add], fail: [when breaking change, when change breaks writers]}")
	const setNotNull = "ALTER TABLE orders ALTER region SET NOT NULL"
	steps := []string{
		"ALTER TABLE orders RENAME note TO remark; ALTER TABLE orders ADD region text; ALTER TABLE users RENAME TO people; ALTER TABLE people DROP name",
		setNotNull,
	}
	made := r.plan(steps...)
	assert.Equal(t, checks.Pass, r.gate().Status)
	for _, step := range steps {
		w.exec(step)
		report := w.scan()
		assert.Equal(t, checks.Fail, report.Scan.Status)
		assert.Empty(t, report.Incidents)
	}
	assert.Zero(t, r.waiting(made.ID))
	r.expectNews(0)

	w.exec("ALTER TABLE orders ALTER region DROP NOT NULL")
	require.NoError(t, w.Incidents.Accept(t.Context(), "ann", "", seen(w.scan().Incidents[0])))
	w.exec(setNotNull)
	assert.Len(t, w.scan().Incidents, 1, "a step is used once too")
}

func TestAColumnThatRefusesNullsIsNotTheNullableOneThatWasPlanned(t *testing.T) {
	r := onSQLite(t, `"*"`, warnAny)
	r.plan("ALTER TABLE orders ADD region text")
	r.table("orders", "id int, total int, note text, region text NOT NULL")
	r.scan()
	r.expectIncidents("change orders warn r1 open")
}

func TestAPlanIsAnnouncedOnlyToTheChannelsOfItsTables(t *testing.T) {
	r := onSQLite(t, "[orders, users]", warnAnyFailDelete)
	team, other := r.channel("team", false, checks.Fail), r.channel("other", false, checks.Fail)
	all := r.dataset
	r.apply("team.yaml", ruleFile("orders, channels: [team]", warnAny))
	r.dataset = all
	made := r.plan(dropTotal, "DROP TABLE users")
	assert.Contains(r, made.Warnings[0], "names users")
	assert.Contains(r, r.hook.received()[0], `"users"`)
	require.Len(r, team.received(), 1)
	assert.Contains(r, team.received()[0], `"total"`)
	assert.NotContains(r, team.received()[0], "users")
	assert.Empty(r, other.received())
}

func TestAPlanWorksInACopyOfItsStore(t *testing.T) {
	r := onSQLite(t, `"*"`, warnAnyFailDelete)
	made := r.plan(dropTotal, "DROP TABLE users")
	r.exec(dropTotal)
	r.scan()

	copied := newWorld(t, storetest.Postgres(t), r.db)
	require.NoError(t, copied.config.Store.ReplaceWith(t.Context(), r.config.Store))
	copied.dataset = r.dataset
	r.exec("DROP TABLE users")
	copied.scan()
	copied.expectIncidents("change orders fail r1 accepted", "change users fail r1 accepted")
	assert.Equal(t, models.PlanDone, loaded(copied.read().Plan(made.ID)).State(time.Now()))
}

func TestAnAnnouncementIsRetriedOnlyWhileItsPlanWaits(t *testing.T) {
	r := onSQLite(t, `"*"`, warnAnyFailDelete)
	r.dev.Exec(r, dropTotal)
	made := loaded(r.Plans.Make(r.Context(), "ann", loaded(r.gate().Draft()), plan.Terms{Note: "release 4.2"}))
	require.NoError(t, r.Outbox.Discard(t.Context(), "ann", 1))
	require.NoError(t, r.Outbox.Retry(t.Context(), "ann", 1))
	require.NoError(t, r.Outbox.Discard(t.Context(), "ann", 1))
	require.NoError(t, r.Plans.Cancel(t.Context(), "ann", made.ID))
	assert.ErrorContains(t, r.Outbox.Retry(t.Context(), "ann", 1), "plan in that alert is over")
}

func TestAPlanGoesByWhatATypeMeansAndNotByItsSpelling(t *testing.T) {
	r := onSQLite(t, `"*"`, warnAny)
	r.dev.Exec(r, "DROP TABLE orders; CREATE TABLE orders (id BigInt, total bigint, note text)")
	draft := loaded(r.gate().Draft())
	draft.Tables[0].Changes[0].Before, draft.Tables[0].Changes[1].Before = "int", "text"
	loaded(r.Plans.Make(r.Context(), "ann", draft, plan.Terms{Note: "release 4.2"}))
	r.table("orders", "id BIGINT, total bigint, note text")
	assert.Equal(t, []string{"column_type_change total"}, kinds(r.scan().Incidents[0].Detail.Changes))
}
