package monitor_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan"
	"schemawatch/internal/source/postgres"
	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

const warnOnFacts = "- {assertion: change for schema, warn: [when any changes, when constraint change, when view definition change]}\n"

func postgresSourceWorld(t *testing.T) *world {
	t.Parallel()
	return newWorld(t, models.Location{Dir: t.TempDir()}, testserver.Postgres15(t))
}

// forgetNewFacts leaves the snapshots as a release wrote them that read no constraints, attributes or queries.
func (w *world) forgetNewFacts() {
	last := loaded(w.read().LastIDs()).Snapshot
	for id := int64(1); id <= last; id++ {
		s := loaded(w.read().Schemas(id))[id]
		s.Collected &^= checks.UniqueKeys | checks.ForeignKeys | checks.CheckConstraints | checks.ViewQuery | checks.TableKinds
		s.CollectedAttributes, s.Constraints, s.Query, s.PrintedBy = nil, nil, "", ""
		hash := s.Hash()
		require.NoError(w, w.config.Store.Write(w.Context(), func(tx models.Tx) error {
			if _, err := tx.SQL().ExecContext(w.Context(), "UPDATE tables SET hash = ? WHERE snapshot_id = ?", hash[:], id); err != nil {
				return err
			}
			_, err := tx.SQL().ExecContext(w.Context(), "UPDATE snapshots SET hash = ?, body = ? WHERE id = ?", hash[:], loaded(s.MarshalBinary()), id)
			return err
		}))
	}
}

func (w *world) versionCount() int64 { return loaded(w.read().LastIDs()).Version }

func sentencesOf(changes []checks.Change) []string { return lists.Map(changes, checks.Change.String) }

func TestTheFirstScanWithNewFactsIsQuietAndTheNextSeesThemChange(t *testing.T) {
	w := postgresSourceWorld(t)
	w.exec("CREATE TABLE open (a int CONSTRAINT k UNIQUE)", "CREATE TABLE t (a int CONSTRAINT u UNIQUE)", "CREATE VIEW v AS SELECT 1 AS a")
	w.watch("[open, t, v]", warnOnFacts)
	w.scan()
	w.exec("ALTER TABLE open ADD b int")
	w.expect("open warn", "t pass", "v pass")
	w.forgetNewFacts()
	versions := w.versionCount()

	for _, result := range w.expect("open pass", "t pass", "v pass").Results {
		assert.Empty(t, result.Detail.Changes)
	}
	assert.Equal(t, versions, w.versionCount())
	w.expectIncidents("change open warn r1 open")

	// The incident from before must not pass for reverted, now that only a new fact differs.
	w.exec("ALTER TABLE open DROP b, DROP CONSTRAINT k", "ALTER TABLE t DROP CONSTRAINT u", "CREATE OR REPLACE VIEW v AS SELECT 2 AS a")
	w.expect("open warn", "t warn", "v warn")
	incidents := w.expectIncidents("change open warn r2 open", "change t warn r1 open", "change v warn r1 open")
	assert.Equal(t, []string{"constraint dropped: unique (a)"}, sentencesOf(incidents[0].Detail.Changes))
}

func TestTheBaselineOfASkippedRuleLearnsNewFacts(t *testing.T) {
	w := postgresSourceWorld(t)
	w.exec("CREATE TABLE t (id int NOT NULL, a int CONSTRAINT u UNIQUE)")
	w.watch("[t]", "- {assertion: expected schema, notNull: [id]}\n"+warnOnFacts)
	w.expect("t pass", "t pass")
	w.exec("ALTER TABLE t ALTER id DROP NOT NULL")
	w.expect("t fail", "t skipped")
	w.forgetNewFacts()
	w.expect("t fail", "t skipped")
	w.expectIncidents("expectation t fail r1 open")

	w.exec("ALTER TABLE t DROP CONSTRAINT u")
	w.expect("t fail", "t skipped")
	w.expectIncidents("expectation t fail r2 open")
	w.exec("ALTER TABLE t ALTER id SET NOT NULL")
	assert.Equal(t, []string{"constraint dropped: unique (a)"}, sentencesOf(w.expect("t pass", "t warn").Results[1].Detail.Changes))
}

func TestAChangeThatALockHidesIsSeenLater(t *testing.T) {
	w := postgresSourceWorld(t)
	w.exec("CREATE TABLE t (a int CONSTRAINT c CHECK (a > 0))", "CREATE VIEW v AS SELECT a FROM t", postgres.Engine().DDLLog.Install(""))
	w.watch("[t, v]", warnOnFacts)
	whole := w.scan()
	w.exec("ALTER TABLE t DROP CONSTRAINT c, ADD CHECK (a > 1)", "CREATE OR REPLACE VIEW v AS SELECT -a AS a FROM t")
	migration := loaded(w.db.DB.Begin())
	loaded(migration.Exec("LOCK t"))
	before := loaded(w.read().LastIDs())
	var locked scan.Report
	for range 2 {
		locked = w.expect("t pass", "v pass")
		require.Len(t, locked.Scan.Messages, 1)
		assert.Contains(t, locked.Scan.Messages[0], "Not all of t, v could be read")
	}
	assert.Equal(t, before, loaded(w.read().LastIDs()), "nothing new is stored")

	require.NoError(t, migration.Rollback())
	w.exec("ALTER TABLE t ADD b int")
	report := w.expect("t warn", "v warn")
	assert.Empty(t, report.Scan.Messages)
	changes := slices.Concat(report.Results[0].Detail.Changes, report.Results[1].Detail.Changes)
	require.Len(t, changes, 3)
	assert.Equal(t, "constraint changed from check (a > 0) to check (a > 1)", changes[1].String())
	assertBetween(t, changes[0], locked, report)
	for _, hidden := range changes[1:] {
		assertBetween(t, hidden, whole, report)
		assert.NotNil(t, hidden.Author)
	}

	w.exec("ALTER TABLE t ADD CHECK (b > 0)")
	next := w.expect("t warn", "v pass")
	assertBetween(t, next.Results[0].Detail.Changes[0], report, next)

	w.exec("DROP VIEW v", "DROP TABLE t", "CREATE VIEW t AS SELECT 1 AS a", "CREATE TABLE v (a int)")
	for range 2 {
		assert.Empty(t, w.scan().Scan.Messages, "another kind of thing has other facts")
	}
}

func TestAForeignKeyFollowsTheRenamesOfWhatItRefersTo(t *testing.T) {
	w := postgresSourceWorld(t)
	w.exec("CREATE TABLE a (id int PRIMARY KEY, code int UNIQUE, x int)", "CREATE TABLE z (a_id int CONSTRAINT k REFERENCES a)")
	w.watch("['*']", warnOnFacts)
	w.scan()
	ofZ := func(statements ...string) []string {
		w.exec(statements...)
		results := w.scan().Results
		return sentencesOf(results[len(results)-1].Detail.Changes)
	}
	assert.Empty(t, ofZ("ALTER TABLE a RENAME id TO key"))
	assert.Empty(t, ofZ("ALTER TABLE a RENAME TO b", "ALTER TABLE b RENAME key TO id"))
	assert.Equal(t, []string{"constraint changed from foreign key (a_id) references b (id) to foreign key (a_id) references b (code)"},
		ofZ("ALTER TABLE b RENAME id TO key", "ALTER TABLE z DROP CONSTRAINT k, ADD FOREIGN KEY (a_id) REFERENCES b (code)"))
}
