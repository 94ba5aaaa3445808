package monitor_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/alert"
	"schemawatch/internal/config"
	"schemawatch/internal/scan"
	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

const (
	warnAnyFailBreaking = "- {assertion: change for schema, warn: [when any changes, when table add], fail: when breaking change}\n"
	sameSchema          = "- {assertion: same schema}\n"
)

// onServer runs a story with a receiver that hears of everything. It runs twice, as a large scan is recorded in parts.
func onServer(t *testing.T, server func(testing.TB) *testserver.Database, story func(*world, *receiver)) {
	t.Parallel()
	for name, partSize := range map[string]int{"whole": 0, "in parts": 1} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, models.Location{Dir: t.TempDir()}, server(t))
			w.Scanner.PartSize = partSize
			story(w, w.channel("pager", true, alert.Levels()...))
		})
	}
}

// findings is expect without the passes. It also holds a dry run to the scan.
func (w *world) findings(want ...string) (found []scan.Result) {
	w.Helper()
	dry := loaded(w.Scanner.DryRun(w.Context(), loaded(scan.LoadTarget(w.read(), w.dataset.ID)), scan.Request{}))
	report := w.scan()
	assert.Equal(w, statuses(report), statuses(dry))
	var lines []string
	for i, line := range statuses(report) {
		if report.Results[i].Detail.Status != checks.Pass {
			lines, found = append(lines, line), append(found, report.Results[i])
		}
	}
	require.Equal(w, want, lines)
	return found
}

// replayed lists the hits of the dataset's first rule, oldest first.
func (w *world) replayed() (lines []string) {
	replay := loaded(w.Scanner.Replay(w.Context(), loaded(w.read().Dataset(w.dataset.ID)), w.rules()[0].Spec))
	for _, hit := range replay.Hits {
		lines = append([]string{hit.Table + " " + string(hit.Status)}, lines...)
	}
	return lines
}

func TestANightlyRebuildPagesOnlyIfItComesBackDifferentOrNotAtAll(t *testing.T) {
	onServer(t, testserver.MySQL8, func(w *world, pager *receiver) {
		w.table("daily", "id int, total int")
		w.table("other", "id int")
		w.watch(`["*"], grace: 15m`, warnAnyFailBreaking+"- {assertion: expected schema, fields: [id]}\n")
		w.findings()
		for range 3 {
			w.pass(24 * time.Hour)
			w.exec("DROP TABLE daily")
			missing := w.findings("daily skipped", "daily skipped")
			assert.Contains(w, missing[0].Detail.Message, "missing since")
			w.pass(14 * time.Minute)
			report := w.scan()
			assert.Equal(w, checks.Pass, report.Scan.Status)
			assert.Equal(w, []string{"1 table is missing, within the dataset's grace."}, report.Scan.Messages)
			assert.Equal(w, missing[0].Detail.Message, report.Results[0].Detail.Message)
			w.table("daily", "id int, total int")
			w.findings()
		}
		assert.Empty(w, w.messages(pager))
		assert.Zero(w, loaded(w.read().Changes(models.ChangeFilter{}, models.Page{Size: 1})).Total)

		w.exec("DROP TABLE daily")
		w.findings("daily skipped", "daily skipped")
		w.table("daily", "id int")
		assert.Equal(w, []string{"column_delete total"}, kinds(w.findings("daily fail")[0].Detail.Changes))
		assert.Len(w, w.messages(pager), 1)

		w.exec("DROP TABLE daily")
		w.findings("daily skipped", "daily skipped")
		w.pass(15 * time.Minute)
		w.findings("daily fail")
		w.findings()
		assert.Len(w, w.messages(pager), 2)
		w.pass(time.Minute)
		w.table("daily", "id int")
		w.findings()
		assert.Equal(w, []string{"daily fail", "daily fail"}, w.replayed())
	})
}

func TestANamedTableIsAnErrorOnlyAfterItsGrace(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.table("a", "id int")
		w.watch("[a, never], grace: 1h", "- {assertion: expected schema, fields: [id]}\n")
		w.findings("never error")
		w.exec("DROP TABLE a")
		w.findings("a skipped", "never error")
		w.pass(time.Hour)
		w.findings("a error", "never error")
		w.findings("a error", "never error")
	})
}

func TestAServerScansByItselfWhenAGraceIsOver(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.table("a", "id int")
		w.table("b", "id int")
		w.watch(`["*"], grace: 8h`, warnAnyFailBreaking)
		w.findings()
		w.exec("DROP TABLE a")
		w.findings("a skipped")
		w.watch(`["*"], grace: 15m`, warnAnyFailBreaking)
		w.serve()
		w.pass(15 * time.Minute)
		require.Eventually(w, func() bool { return w.scanCount() == 3 }, patience, poll)
		w.expectIncidents("change a fail r1 open")
		dataset := loaded(w.read().Dataset(w.dataset.ID))
		assert.Nil(w, dataset.GraceEndsAt)
		assert.Equal(w, models.ByGrace, loaded(w.read().Scan(dataset.LastScanID)).StartedBy)
	})
}

func TestARuleThatIsEnabledAgainTakesUpItsGrace(t *testing.T) {
	onServer(t, testserver.SQLite, func(w *world, _ *receiver) {
		w.table("a", "id int")
		w.table("b", "id int")
		w.watch(`["*"], grace: 15m`, warnAnyFailBreaking)
		w.findings()
		w.exec("DROP TABLE a")
		w.findings("a skipped")
		disable := func(disabled bool) {
			rule := w.rules()[0]
			rule.Spec.Disabled = disabled
			loaded(w.Rules.Save(w.Context(), config.Edit{Actor: "ann"}, w.dataset.ID, rule.ID, rule.Spec))
		}
		disable(true)
		w.serve()
		w.pass(15 * time.Minute)
		require.Eventually(w, func() bool { return loaded(w.read().Dataset(w.dataset.ID)).GraceEndsAt == nil }, patience, poll)
		disable(false)
		require.Eventually(w, func() bool { return w.scanCount() == 3 }, patience, poll)
		w.expectIncidents("change a fail r1 open")
	})
}

func TestANewTableCountsAsAddedOnlyAfterItsGrace(t *testing.T) {
	onServer(t, testserver.SQLite, func(w *world, pager *receiver) {
		w.table("old", "id int")
		w.watch(`["*"], grace: 15m`, warnAnyFailBreaking)
		w.findings()
		w.table("kept", "id int")
		w.table("scratch", "id int")
		w.findings()
		w.pass(10 * time.Minute)
		w.exec("DROP TABLE scratch")
		w.findings()
		assert.Empty(w, w.messages(pager))
		w.pass(5 * time.Minute)
		assert.Equal(w, []string{"table_add"}, kinds(w.findings("kept warn")[0].Detail.Changes))
		w.findings()

		w.table("scratch", "id int, a int")
		w.findings()
		w.table("scratch", "id int")
		w.findings("scratch fail")
		w.pass(15 * time.Minute)
		w.findings("scratch warn")
		w.expectIncidents("change kept warn r1 open", "change scratch fail r2 open")
		assert.Equal(w, []string{"kept warn", "scratch warn", "scratch fail"}, w.replayed())
	})
}

func TestAScratchTableWhoseDropWasAcceptedComesAndGoesQuietly(t *testing.T) {
	onServer(t, testserver.SQLite, func(w *world, _ *receiver) {
		for _, name := range []string{"kept", "scratch", "wanted"} {
			w.table(name, "id int")
		}
		w.watch(`["*"]`, warnAnyFailBreaking)
		w.findings()
		w.exec("DROP TABLE scratch", "DROP TABLE wanted")
		w.findings("scratch fail", "wanted fail")
		require.NoError(w, w.Incidents.Accept(w.Context(), "ann", "", seen(w.incidents()[0])))
		w.watch(`["*"], grace: 15m`, warnAnyFailBreaking)

		w.table("scratch", "id int")
		w.table("wanted", "id int")
		w.findings()
		w.exec("DROP TABLE scratch", "DROP TABLE wanted")
		w.findings("wanted skipped")
		w.pass(15 * time.Minute)
		w.findings("wanted fail")
		w.expectIncidents("change scratch fail r1 accepted", "change wanted fail r1 reverted", "change wanted fail r1 open")
	})
}

func TestShardsComeAndExpireQuietlyAndAFaultyOneFails(t *testing.T) {
	onServer(t, testserver.Postgres15, func(w *world, pager *receiver) {
		shard := func(n int, more string) {
			w.exec(fmt.Sprintf("CREATE TABLE events_%d (id serial PRIMARY KEY, day int CHECK (day = %[1]d)%s)", n, more))
		}
		for n := 6; n <= 8; n++ {
			shard(n, ", body text")
		}
		w.watch(`["*"], shards: ["events_*"]`,
			"- {assertion: change for schema, fail: when breaking change,"+
				" warn: [when any changes, when table add, when column default change]}\n")
		w.findings()
		for n := 9; n <= 12; n++ {
			shard(n, ", body text")
			w.exec(fmt.Sprint("DROP TABLE events_", n-3))
			w.findings()
		}
		assert.Empty(w, w.messages(pager))
		assert.Zero(w, loaded(w.read().Changes(models.ChangeFilter{BreakingOnly: true}, models.Page{Size: 1})).Total)

		shard(13, "")
		faulty := w.findings("events_13 fail")[0]
		assert.Equal(w, []string{"column_delete body"}, kinds(faulty.Detail.Changes))
		assert.Equal(w, "events_12", faulty.Detail.Against)
		assert.Equal(w, "The table is a new shard, and differs from events_12.", faulty.Detail.Message)
		assert.Len(w, w.messages(pager), 1)
		w.exec("ALTER TABLE events_13 ADD body text")
		w.findings("events_13 warn")
		w.expectIncidents("change events_13 fail r1 reverted")

		w.exec("DROP TABLE events_11")
		w.findings("events_11 fail")
		w.exec("DROP TABLE events_13")
		w.findings("events_13 fail")
		assert.Equal(w, []string{"events_13 fail", "events_13 warn", "events_11 fail", "events_13 fail"}, w.replayed())
		w.exec("DROP TABLE events_10, events_12")
		w.findings("events_10 fail", "events_12 fail")
	})
}

func (w *world) tenants(count int) {
	for n := 1; n <= count; n++ {
		w.exec(fmt.Sprintf(`CREATE SCHEMA tenant_%d; CREATE TYPE tenant_%[1]d.state AS ENUM ('new');
			CREATE TABLE tenant_%[1]d.users (id serial PRIMARY KEY, tenant text DEFAULT 'tenant_%[1]d');
			CREATE TABLE tenant_%[1]d.orders (id serial, by int REFERENCES tenant_%[1]d.users, state tenant_%[1]d.state DEFAULT 'new', total int);
			CREATE VIEW tenant_%[1]d.ids AS SELECT id FROM tenant_%[1]d.orders`, n))
	}
}

func TestADroppedTenantIsOneDropThatCanBeAccepted(t *testing.T) {
	onServer(t, testserver.Postgres15, func(w *world, pager *receiver) {
		w.tenants(3)
		w.watch(`["tenant_*.*", "tenant_3.*"]`, warnAnyFailBreaking)
		w.findings()
		w.exec("DROP SCHEMA tenant_2 CASCADE")
		w.findings("tenant_2.ids fail", "tenant_2.orders fail", "tenant_2.users fail")
		w.findings()
		assert.Len(w, w.messages(pager), 1)
		for _, one := range w.incidents() {
			require.NoError(w, w.Incidents.Accept(w.Context(), "ann", "", seen(one)))
		}

		w.exec("DROP SCHEMA tenant_3 CASCADE")
		w.findings("tenant_3.ids error", "tenant_3.orders error", "tenant_3.users error")
	})
}

func TestOneMigrationPagesOnceThoughSomeTablesHaveOpenIncidents(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.SQLite(t))
	onCall := w.pager(checks.Fail)
	w.sameTables("id int, total int", "a", "b", "c")
	w.watch(`["*"]`, warnAnyFailBreaking)
	w.scan()
	w.exec("ALTER TABLE a ADD note text")
	w.scan()
	w.exec("ALTER TABLE a DROP total", "ALTER TABLE b DROP total", "ALTER TABLE c DROP total")
	w.scan()
	onCall.expect("trigger group-2")
	w.acceptTables("b", "c")
	onCall.expect()
	w.acceptTables("a")
	onCall.expect("resolve group-2")
}

func TestTheOddTenantOutFailsUntilItMatchesAgain(t *testing.T) {
	onServer(t, testserver.Postgres15, func(w *world, pager *receiver) {
		w.tenants(4)
		w.watch(`["tenant_*.*"]`, sameSchema)
		w.findings()
		drop := func(n int) { w.exec(fmt.Sprintf("ALTER TABLE tenant_%d.orders DROP total", n)) }
		w.pass(time.Minute)
		drop(1)
		drop(2)
		// On a tie, the schema that was seen first is the reference.
		found := w.findings("tenant_1.orders fail", "tenant_2.orders fail")
		assert.Equal(w, []string{"column_delete total"}, kinds(found[0].Detail.Changes))
		assert.Equal(w, "tenant_3.orders", found[0].Detail.Against)
		w.findings("tenant_1.orders fail", "tenant_2.orders fail")
		assert.Len(w, w.messages(pager), 1)

		drop(3)
		assert.Equal(w, []string{"column_add total"}, kinds(w.findings("tenant_4.orders fail")[0].Detail.Changes))
		drop(4)
		w.findings()
		w.expectIncidents("expectation tenant_1.orders fail r1 resolved", "expectation tenant_2.orders fail r1 resolved",
			"expectation tenant_4.orders fail r1 resolved")
		assert.ElementsMatch(w, []string{"tenant_1.orders fail", "tenant_2.orders fail", "tenant_4.orders fail"}, w.replayed())

		w.exec("DROP VIEW tenant_2.ids", "CREATE SCHEMA tenant_5")
		lacking := []string{"tenant_2.ids fail", "tenant_5.ids fail", "tenant_5.orders fail", "tenant_5.users fail"}
		w.findings(lacking...)
		w.findings(lacking...)
		w.exec("CREATE VIEW tenant_2.ids AS SELECT id FROM tenant_2.orders", "DROP SCHEMA tenant_5")
		w.findings()
		assert.Empty(w, loaded(w.read().OpenIncidents(w.dataset.ID)))
	})
}

func TestAGraceGivesARollingMigrationTime(t *testing.T) {
	onServer(t, testserver.Postgres15, func(w *world, pager *receiver) {
		w.tenants(3)
		w.exec("CREATE TABLE public.settings (id int)")
		w.watch(`["*.*"], grace: 1h`, "- {assertion: same schema, level: warn, ignoreColumns: [_etl_*]}\n")
		w.exec("ALTER TABLE tenant_2.users ADD _etl_at int")
		w.findings()
		w.exec("ALTER TABLE tenant_1.users ADD name text")
		w.findings("tenant_1.users skipped")
		w.pass(50 * time.Minute)
		w.exec("ALTER TABLE tenant_2.users ADD name text")
		w.findings("tenant_3.users skipped")
		w.pass(50 * time.Minute)
		w.findings("tenant_3.users skipped")
		assert.Empty(w, w.messages(pager))
		w.pass(10 * time.Minute)
		w.findings("tenant_3.users warn")
		assert.Equal(w, []string{"tenant_3.users warn"}, w.replayed())
	})
}

func TestAReportedDifferenceDoesNotWaitAgain(t *testing.T) {
	onServer(t, testserver.Postgres15, func(w *world, _ *receiver) {
		w.tenants(3)
		w.exec("ALTER TABLE tenant_1.users ADD name text", "DROP VIEW tenant_2.ids")
		w.watch(`["tenant_*.*"], grace: 1m`, sameSchema)
		assert.Contains(w, w.findings("tenant_1.users skipped", "tenant_2.ids skipped")[1].Detail.Message, "has lacked this table since")
		w.pass(time.Minute)
		assert.Equal(w, "the reference does without it", w.findings("tenant_1.users fail", "tenant_2.ids fail")[0].Detail.Changes[0].Reason)
		w.watch(`["tenant_*.*"], grace: 8h`, sameSchema)
		w.findings("tenant_1.users fail", "tenant_2.ids fail")
	})
}

func TestSameSchemaAcrossTablesAndWithNothingToCompare(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.table("a", "id int")
		w.table("b", "id INT")
		w.table("c", "id text")
		w.watch(`["*"]`, sameSchema)
		assert.Contains(w, w.expect("a pass", "b pass", "c pass").Scan.Messages[0], "no two tables to compare")
		w.watch(`["*"]`, "- {assertion: same schema, across: tables}\n"+warnAny)
		w.expect("a pass", "a pass", "b pass", "b pass", "c fail", "c pass")
	})
}

func TestARenameIsOneAndRenamingBackRevertsIt(t *testing.T) {
	onServer(t, testserver.Postgres15, func(w *world, pager *receiver) {
		w.table("orders", "id int, total int")
		w.watch(`["*"]`, warnAnyFailBreaking)
		w.findings()
		w.exec("ALTER TABLE orders RENAME TO all_orders")
		renamed := w.findings("orders fail")[0].Detail
		assert.Equal(w, &checks.Rename{From: "orders", To: "all_orders", Certainty: checks.Renamed}, renamed.Changes[0].Rename)
		w.exec("ALTER TABLE all_orders RENAME TO orders")
		w.findings()
		w.findings()
		w.expectIncidents("change orders fail r1 reverted")
		assert.Equal(w, [][]string{{"opened orders"}, {"closed orders"}}, w.messages(pager))

		// Once a rename is accepted, people rely on the new name.
		w.exec("ALTER TABLE orders RENAME TO sales", "ALTER TABLE sales DROP total")
		assert.Equal(w, []string{"table_add", "column_delete total"}, kinds(w.findings("orders fail", "sales fail")[1].Detail.Changes))
		require.NoError(w, w.Incidents.Accept(w.Context(), "ann", "", seen(w.incidents()[1])))
		timeline := loaded(w.Queries.TableTimeline(w.Context(), w.incidents()[2].TableID, models.Page{Size: 20}))
		first := timeline.Versions.Items[len(timeline.Versions.Items)-1]
		assert.Equal(w, w.incidents()[0].TableID, first.TableID, "its history goes back to its first name")
		assert.Equal(w, first, timeline.Columns[0].Appeared)
		last := loaded(w.Queries.CompareVersions(w.Context(), timeline.ID, 0, timeline.Versions.Items[0].ID))
		assert.Len(w, last.Before.Columns, 2)
		w.exec("ALTER TABLE sales RENAME TO orders")
		w.findings("sales fail")
	})
}

func TestARenamedSchemaChangesNothingButItsTablesNames(t *testing.T) {
	onServer(t, testserver.Postgres15, func(w *world, _ *receiver) {
		w.tenants(1)
		w.watch(`["*.*"]`, "- {assertion: change for schema, fail: when breaking change,"+
			" warn: [when any changes, when column default change, when constraint change, when view definition change]}\n")
		w.findings()
		w.exec("ALTER SCHEMA tenant_1 RENAME TO zed", "ALTER TABLE zed.users ALTER id SET DEFAULT nextval('zed.orders_id_seq')")
		found := w.findings("tenant_1.ids fail", "tenant_1.orders fail", "tenant_1.users fail", "zed.users warn")
		assert.Equal(w, []string{"table_add", string(checks.DefaultChange) + " id"}, kinds(found[3].Detail.Changes))
	})
}

func TestASwapIsARebuildAndANamedTableTellsItsNewName(t *testing.T) {
	onServer(t, testserver.Postgres15, func(w *world, _ *receiver) {
		w.table("orders", "id int")
		w.watch("[orders]", warnAnyFailBreaking)
		w.findings()
		w.table("fresh", "id int, note text")
		w.exec("ALTER TABLE orders RENAME TO stale", "ALTER TABLE fresh RENAME TO orders")
		assert.Equal(w, []string{"column_add note"}, kinds(w.findings("orders warn")[0].Detail.Changes))
		w.exec("CREATE SCHEMA archive", "ALTER TABLE orders SET SCHEMA archive")
		assert.Equal(w, "archive.orders", w.findings("orders fail")[0].Detail.Changes[0].Rename.To)
	})
}

func TestIgnoredColumnsAreRecordedAndDecideNothing(t *testing.T) {
	onServer(t, testserver.SQLite, func(w *world, pager *receiver) {
		w.table("t", "id int, _fivetran_synced int, note int")
		w.watch("[t]", "- {assertion: change for schema, fail: when any changes, ignoreColumns: [_FIVETRAN_*]}\n")
		w.findings()
		w.table("t", "id int, note int, _fivetran_synced int")
		w.findings()
		w.table("t", "id int, _fivetran_synced text, note int, _fivetran_id int")
		assert.Len(w, w.expect("t pass").Results[0].Detail.Changes, 3)
		assert.Equal(w, 4, loaded(w.read().Changes(models.ChangeFilter{}, models.Page{Size: 1})).Total)
		w.table("t", "id int, _fivetran_id int")
		w.findings("t fail")
		w.table("t", "id int")
		w.findings()
		assert.Len(w, w.messages(pager), 1)
		w.table("t", "id int, note int")
		w.findings("t fail")
		w.expectIncidents("change t fail r1 reverted")
		assert.Equal(w, []string{"t fail", "t fail"}, w.replayed())
	})
}

func TestDiffJudgesShardsPeersAndIgnoredColumnsAsAScanWould(t *testing.T) {
	t.Parallel()
	w, proposed := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.Postgres15(t)), testserver.Postgres15(t)
	const migration = `DROP TABLE events_9; CREATE TABLE events_11 (id serial); CREATE TABLE events_12 (id serial, _x int);
		ALTER TABLE tenant_1.users ADD a int; DROP VIEW tenant_2.ids; DROP SCHEMA tenant_4 CASCADE`
	for _, db := range []*testserver.Database{proposed, w.db} {
		(&world{T: t, db: db}).tenants(4)
		db.Exec(t, "CREATE TABLE events_9 (id serial, body text)", "CREATE TABLE events_10 (id serial, body text)")
	}
	proposed.Exec(t, migration)
	w.watch(`["*.*"], shards: ["events_*"], grace: 1m`,
		"- {assertion: change for schema, fail: when any changes, ignoreColumns: [_x]}\n- {assertion: same schema, level: warn}\n")
	w.findings()
	var predicted []string
	for _, table := range w.compare(proposed.URL, "").Tables {
		for _, verdict := range table.Verdicts {
			if verdict.Status != checks.Pass {
				predicted = append(predicted, table.Name+" "+string(verdict.Status))
			}
		}
	}
	assert.Equal(t, []string{
		"events_11 fail", "tenant_1.users warn", "tenant_1.users fail", "tenant_2.ids warn", "tenant_2.ids fail",
		"tenant_4.ids fail", "tenant_4.orders fail", "tenant_4.users fail",
	}, predicted)

	w.exec(migration)
	w.scan()
	w.pass(time.Minute)
	w.scan()
	var opened []string
	for _, one := range w.incidents() {
		opened = append(opened, one.Table.Name+" "+string(one.Level))
	}
	assert.ElementsMatch(t, predicted, opened)
}
