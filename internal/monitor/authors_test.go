package monitor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/scan"
	"schemawatch/internal/source/postgres"
	"schemawatch/internal/test/storetest"
	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

func assertBetween(t assert.TestingT, change checks.Change, last, first scan.Report) {
	if assert.NotNil(t, change.When, change.String()) {
		assert.WithinDuration(t, last.Scan.StartedAt, change.When.After, 0, change.String())
		assert.WithinRange(t, change.When.Before, first.Scan.StartedAt, first.Scan.StartedAt.Add(time.Minute), change.String())
	}
}

func TestAChangeLiesBetweenTheScansThatReallySawIt(t *testing.T) {
	onBothStores(t, func(w *world) {
		later := func(dataset models.Dataset) scan.Report {
			w.pass(time.Hour)
			w.dataset = dataset
			return w.scan()
		}
		w.table("orders", "id int, a int, b int")
		w.apply("daily.yaml", ruleFile("[orders]", warnAny))
		daily := w.dataset
		w.apply("hourly.yaml", ruleFile("['*']", warnAny))
		hourly := w.dataset
		later(daily)
		later(hourly)
		sawOld := later(hourly)

		w.point(w.db.URL + ".gone")
		require.Equal(w, checks.Error, later(hourly).Scan.Status)
		w.point(w.db.URL)
		w.exec("ALTER TABLE orders DROP COLUMN a", "CREATE TABLE refunds (id int)")
		sawNew := later(hourly)
		require.Len(w, sawNew.Results, 2)
		for _, result := range sawNew.Results {
			assertBetween(w, result.Detail.Changes[0], sawOld, sawNew)
		}

		// The other dataset finds the first change in the history, and is the first to see the second.
		sawB := later(hourly)
		w.exec("ALTER TABLE orders DROP COLUMN b")
		lostB := later(daily)
		for _, changes := range [][]checks.Change{lostB.Results[0].Detail.Changes, later(hourly).Incidents[0].Detail.Changes} {
			require.Equal(w, []string{"column_delete a", "column_delete b"}, kinds(changes))
			assertBetween(w, changes[0], sawOld, sawNew)
			assertBetween(w, changes[1], sawB, lostB)
			assert.Nil(w, changes[0].Author)
		}

		sawTable := later(hourly)
		w.exec("DROP TABLE refunds")
		gone := later(hourly)
		assertBetween(w, gone.WorstFirst()[0].Detail.Changes[0], sawTable, gone)
		stillGone := later(hourly)
		w.exec("CREATE TABLE refunds (id int)")
		back := later(hourly)
		history := loaded(w.read().Changes(models.ChangeFilter{}, models.Page{Size: 1}))
		assertBetween(w, history.Items[0].Detail, stillGone, back)
	})
}

func TestAuthorsComeFromTheDDLLog(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, location models.Location) {
		w := newWorld(t, location, testserver.Postgres15(t))
		ann, bob := testserver.UniqueName("ann"), testserver.UniqueName("bob")
		w.exec("CREATE ROLE "+ann+" SUPERUSER", "CREATE ROLE "+bob+" SUPERUSER", postgres.Engine().DDLLog.Install(""))
		as := func(role, statement string) { w.exec("SET LOCAL ROLE " + role + "; " + statement) }
		roles := func(changes []checks.Change) map[string]string {
			found := map[string]string{}
			for i, kind := range kinds(changes) {
				if found[kind] = ""; changes[i].Author != nil {
					found[kind] = changes[i].Author.Role
				}
			}
			return found
		}
		w.table("orders", "id int, a int, b int UNIQUE, c int")
		w.exec("CREATE VIEW v AS SELECT id FROM orders")
		w.watch("['*']", warnAny)
		// The store's clock is far from the source's.
		w.pass(30 * time.Hour)
		w.scan()

		as(ann, "ALTER TABLE orders DROP a")
		as(bob, "ALTER TABLE orders ALTER c TYPE bigint")
		first := w.scan().Results[0].Detail.Changes
		assert.Equal(t, &checks.Author{Role: ann, Login: "postgres", Statement: "ALTER TABLE orders DROP a"}, first[0].Author)
		assert.WithinDuration(t, time.Now(), first[0].When.At, time.Minute)

		as(ann, "ALTER TABLE orders ALTER c TYPE text")
		as(bob, "ALTER TABLE orders DROP CONSTRAINT orders_b_key")
		as(ann, "ALTER TABLE orders ADD CHECK (id > 0)")
		as(bob, "CREATE OR REPLACE VIEW v AS SELECT id FROM orders WHERE id > 1")
		report := w.scan()
		step := report.Results[0].Detail.Changes
		assert.Equal(t, ann, roles(step)["column_type_change c"])
		whole := roles(report.Incidents[0].Detail.Changes)
		assert.Equal(t, ann, whole["column_delete a"], "an incident keeps the authors of its earlier steps")
		assert.Empty(t, whole["column_type_change c"], "two roles had a part in it")
		if constraints := step[1:]; assert.Len(t, constraints, 2) {
			assert.Equal(t, []string{bob, ann}, []string{constraints[0].Author.Role, constraints[1].Author.Role})
		}
		assert.Equal(t, map[string]string{"view_definition_change": bob}, roles(report.Results[1].Detail.Changes))

		as(bob, "ALTER TABLE orders RENAME TO sales")
		for _, result := range w.scan().WorstFirst()[:1] {
			assert.Equal(t, map[string]string{"table_delete": bob}, roles(result.Detail.Changes))
		}

		as(ann, "ALTER TABLE sales DROP b")
		locked, err := w.db.DB.Begin()
		require.NoError(t, err)
		defer locked.Rollback() //nolint:errcheck // It only holds a lock.
		_, err = locked.Exec("LOCK schemawatch_ddl.log")
		require.NoError(t, err)
		blind := w.scan().WorstFirst()[0].Detail
		assert.Equal(t, checks.Warn, blind.Status, "a locked log neither stops nor fails a scan")
		assert.Equal(t, map[string]string{"column_delete b": ""}, roles(blind.Changes))
	})
}
