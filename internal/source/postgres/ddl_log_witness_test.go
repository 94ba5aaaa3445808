package postgres_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/postgres"
)

// blame reads a table before and after some steps. It gives "kind column: role, statement" for each change.
func (l logged) blame(steps func()) (lines []string) {
	l.Helper()
	historian, name := l.historian(l.as(l.T, l.reader)), checks.TableName{Schema: "public", Name: "t"}
	read := func() (*checks.Schema, int64) {
		tables, err := historian.(source.Reader).Read(l.Context(), source.Request{Selectors: []checks.Selector{name.Selector()}, Progress: func(int) {}})
		require.NoError(l, err)
		if len(tables) == 0 {
			return nil, 0
		}
		return &tables[0].Schema, tables[0].Schema.ObjectID
	}
	mark, err := historian.Bookmark(l.Context())
	require.NoError(l, err)
	before, oldID := read()
	steps()
	after, newID := read()
	witnesses, err := historian.Witnesses(l.Context(), []source.ChangedTable{{Name: name, OldID: oldID, NewID: newID, Since: mark}})
	require.NoError(l, err)
	for _, change := range checks.Diff(before, after) {
		who := "nobody"
		if len(witnesses) > 0 {
			if author, _ := witnesses[0](change, before, after); author != nil {
				role, _, _ := strings.Cut(author.Role, "_")
				who = role + ", " + cmp.Or(author.Statement, "-")
			}
		}
		lines = append(lines, strings.TrimSpace(string(change.Kind)+" "+change.Column)+": "+who)
	}
	return lines
}

// play runs steps such as "ann: DROP TABLE t".
func (l logged) play(steps ...string) func() {
	return func() {
		for _, step := range steps {
			who, statements, _ := strings.Cut(step, ": ")
			l.do(map[string]string{"ann": l.ann, "bob": l.bob, "owner": l.owner, "dba": "postgres"}[who], strings.Split(statements, " | ")...)
		}
	}
}

func TestDDLLogNamesOnlyTheRightRole(t *testing.T) {
	const off, on = "dba: ALTER EVENT TRIGGER schemawatch_ddl_end DISABLE", "dba: ALTER EVENT TRIGGER schemawatch_ddl_end ENABLE ALWAYS"
	const parts = "CREATE TABLE p (a int, b int) PARTITION BY LIST (a); CREATE TABLE t PARTITION OF p FOR VALUES IN (1)"
	const plain = "CREATE TABLE t (a int, b int)"
	stories := []struct {
		name, start  string
		steps, blame []string
	}{
		{"a column each", plain, []string{"ann: ALTER TABLE t DROP b", "bob: ALTER TABLE t ADD c text", "bob: COMMENT ON TABLE t IS 'x'"},
			[]string{"column_delete b: ann, ALTER TABLE t DROP b", "column_add c: bob, ALTER TABLE t ADD c text"}},
		{"one column, two ways", plain, []string{"ann: ALTER TABLE t ALTER a TYPE bigint", "bob: ALTER TABLE t ALTER a SET NOT NULL"},
			[]string{"column_type_change a: ann, ALTER TABLE t ALTER a TYPE bigint", "column_nullability_change a: bob, ALTER TABLE t ALTER a SET NOT NULL"}},
		{"one way, two roles", plain, []string{"ann: ALTER TABLE t ALTER a TYPE bigint", "bob: ALTER TABLE t ALTER a TYPE text"},
			[]string{"column_type_change a: nobody"}},
		{"what came before does not count", plain + "; ALTER TABLE t ALTER a TYPE bigint", []string{"ann: ALTER TABLE t ALTER a TYPE text"},
			[]string{"column_type_change a: ann, ALTER TABLE t ALTER a TYPE text"}},
		{"one transaction", plain, []string{"ann: BEGIN | ALTER TABLE t ADD c int | SAVEPOINT s | ALTER TABLE t ADD d int | COMMIT"},
			[]string{"column_add c: ann, ALTER TABLE t ADD c int", "column_add d: ann, ALTER TABLE t ADD d int"}},
		{"rolled back", plain, []string{"bob: BEGIN | ALTER TABLE t DROP b | ROLLBACK", "ann: DO $$ BEGIN ALTER TABLE t DROP b; END $$"},
			[]string{"column_delete b: ann, -"}},
		{"rename", plain, []string{"ann: ALTER TABLE t RENAME b TO c", "bob: ALTER TABLE t ALTER c SET STATISTICS 5"},
			[]string{"column_delete b: ann, ALTER TABLE t RENAME b TO c", "column_add c: ann, ALTER TABLE t RENAME b TO c"}},
		{"default and comment", "CREATE TABLE t (a int, b int DEFAULT 1)",
			[]string{"ann: ALTER TABLE t ALTER a SET DEFAULT 2", "bob: COMMENT ON COLUMN t.a IS 'x'", "bob: ALTER TABLE t ALTER b DROP DEFAULT"},
			[]string{"column_default_change a: ann, ALTER TABLE t ALTER a SET DEFAULT 2", "column_comment_change a: bob, COMMENT ON COLUMN t.a IS '...'",
				"column_default_change b: bob, ALTER TABLE t ALTER b DROP DEFAULT"}},
		{"cascade to a column", "CREATE TYPE m AS ENUM ('x'); CREATE TABLE t (a int, b m)", []string{"ann: DROP TYPE m CASCADE"},
			[]string{"column_delete b: ann, DROP TYPE m CASCADE"}},
		{"cascade to a view", "CREATE TABLE p (a int, b int); CREATE VIEW t AS SELECT b FROM p", []string{"ann: ALTER TABLE p DROP b CASCADE"},
			[]string{"table_delete: ann, ALTER TABLE p DROP b CASCADE"}},
		{"enum", "CREATE TYPE m AS ENUM ('x'); CREATE TABLE t (a m)", []string{"ann: ALTER TYPE m ADD VALUE 'y'", "bob: DO $$ BEGIN ALTER TABLE t ALTER a SET STATISTICS 5; END $$"},
			[]string{"column_type_change a: ann, ALTER TYPE m ADD VALUE '...'"}},
		{"partition", parts, []string{"ann: ALTER TABLE p DROP b", "bob: ALTER TABLE p ADD c text"},
			[]string{"column_delete b: ann, ALTER TABLE p DROP b", "column_add c: bob, ALTER TABLE p ADD c text"}},
		{"new table", "SELECT", []string{"ann: CREATE TABLE t (a int)", "dba: ALTER TABLE t OWNER TO postgres"}, []string{"table_add: ann, CREATE TABLE t (a int)"}},
		{"renamed table", plain, []string{"bob: ALTER TABLE t ADD c int", "ann: ALTER TABLE t RENAME TO p"}, []string{"table_delete: ann, ALTER TABLE t RENAME TO p"}},
		{"rebuilt", plain, []string{"bob: DROP TABLE t", "ann: CREATE TABLE t (a int)"}, []string{"column_delete b: ann, CREATE TABLE t (a int)"}},
		{"rebuilt by two", plain, []string{"owner: DROP TABLE t | " + plain, "bob: ALTER TABLE t DROP b"}, []string{"column_delete b: nobody"}},
		{"primary key", "CREATE TABLE t (a int NOT NULL)", []string{"ann: ALTER TABLE t ADD PRIMARY KEY (a)"}, []string{"primary_key_change: ann, ALTER TABLE t ADD PRIMARY KEY (a)"}},
		{"unique index", plain + "; CREATE UNIQUE INDEX i ON t (a)", []string{"ann: DROP INDEX i", "bob: CREATE UNIQUE INDEX CONCURRENTLY j ON t (b)"},
			[]string{"constraint_change: ann, DROP INDEX i", "constraint_change: bob, CREATE UNIQUE INDEX CONCURRENTLY j ON t (b)"}},
		{"two checks", plain, []string{"ann: ALTER TABLE t ADD CHECK (a > 0)", "bob: ALTER TABLE t ADD CHECK (b > 0)"},
			[]string{"constraint_change: nobody", "constraint_change: nobody"}},
		{"view", "CREATE VIEW t AS SELECT 1 AS a", []string{"ann: CREATE OR REPLACE VIEW t AS SELECT 2 AS a"},
			[]string{"view_definition_change: ann, CREATE OR REPLACE VIEW t AS SELECT 2 AS a"}},
		{"a type's schema is renamed", "CREATE SCHEMA x; CREATE TYPE x.m AS ENUM ('x'); CREATE TABLE t (a x.m)",
			[]string{"ann: ALTER SCHEMA x RENAME TO y", "bob: DO $$ BEGIN ALTER TABLE t ALTER a SET STATISTICS 5; END $$"}, []string{"column_type_change a: nobody"}},
		{"not recorded", plain, []string{off, "ann: ALTER TABLE t ALTER a TYPE text", on,
			"bob: ALTER TABLE t ALTER a SET STATISTICS 5 | DO $$ BEGIN ALTER TABLE t ALTER a SET STATISTICS 6; END $$"}, []string{"column_type_change a: nobody"}},
	}
	onEachLogged(t, func(l logged) {
		for _, story := range stories {
			l.play("dba: DROP SCHEMA public CASCADE | CREATE SCHEMA public AUTHORIZATION "+l.owner, "owner: "+story.start)()
			assert.ElementsMatch(l, story.blame, l.blame(l.play(story.steps...)), story.name)
		}
		assert.Equal(l, "false", l.text("SELECT is_called::text FROM schemawatch_ddl.last_miss"))
	})
}

func TestDDLLogFollowsCommitsAndGaps(t *testing.T) {
	onEachLogged(t, func(l logged) {
		l.do(l.owner, "CREATE TABLE t (a int, b int, c int)")
		slow := l.session(l.ann).run("BEGIN", "ALTER TABLE t DROP c")
		assert.Equal(l, []string{"column_delete c: ann, ALTER TABLE t DROP c"}, l.blame(func() { slow.run("COMMIT") }), "written before the scan, committed after it")

		assert.Equal(l, []string{"column_type_change a: nobody"}, l.blame(func() {
			holder := l.session("postgres").run("BEGIN", "LOCK schemawatch_ddl.log")
			l.do(l.ann, "ALTER TABLE t ALTER a TYPE text")
			holder.close()
			l.do(l.bob, "DO $$ BEGIN ALTER TABLE t ALTER a SET STATISTICS 5; END $$")
		}), "the only entry is not the author's")

		l.Exec(l.T, postgres.Engine().DDLLog.Remove)
		assert.Equal(l, []string{"column_add d: nobody", "column_add e: bob, ALTER TABLE t ADD e int"}, l.blame(func() {
			l.do(l.ann, "ALTER TABLE t ADD d int")
			l.install()
			l.do(l.bob, "ALTER TABLE t ALTER d SET NOT NULL", "ALTER TABLE t ADD e int")
		}), "installed between the scans")

		assert.Equal(l, []string{"column_delete e: owner, ALTER TABLE t DROP e"}, l.blame(l.play("ann: SET ROLE "+l.owner+" | ALTER TABLE t DROP e")))
		assert.Equal(l, l.ann, l.text("SELECT login FROM schemawatch_ddl.log ORDER BY id DESC LIMIT 1"))
	})
}
