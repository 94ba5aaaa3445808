package postgres_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"schemawatch/internal/source"
	"schemawatch/internal/source/engines"
	"schemawatch/internal/source/postgres"
	"schemawatch/internal/spec"
	"schemawatch/internal/test/testserver"
)

// logged is a database with a DDL log, and two ordinary roles that share a third's tables.
type logged struct {
	*testing.T
	database
	owner, ann, bob string
	reader          testserver.Account
}

func onEachLogged(t *testing.T, test func(logged)) {
	for _, on := range []target{postgres18, postgres15, postgres11} {
		t.Run(on.name, func(t *testing.T) {
			t.Parallel()
			l := logged{T: t, database: on.database(t), owner: testserver.UniqueName("owner"), ann: testserver.UniqueName("ann"), bob: testserver.UniqueName("bob")}
			l.reader = l.NewAccount(t)
			l.Exec(l.T, fmt.Sprintf(`CREATE ROLE %[1]s; CREATE ROLE %[2]s IN ROLE %[1]s; CREATE ROLE %[3]s IN ROLE %[1]s;
				GRANT ALL ON SCHEMA public TO %[1]s; GRANT ALL ON DATABASE %[4]s TO %[1]s`, l.owner, l.ann, l.bob, l.Database.Name))
			l.install()
			test(l)
		})
	}
}

func (l logged) install() { l.Exec(l.T, postgres.Engine().DDLLog.Install(l.reader.User)) }

// session is a connection of its own, as a role.
type session struct {
	*testing.T
	conn *sql.Conn
}

func (l logged) session(role string) session {
	conn, err := l.DB.Conn(context.Background())
	require.NoError(l, err)
	s := session{l.T, conn}
	l.Cleanup(s.close)
	return s.run("SET SESSION AUTHORIZATION "+role, "SET statement_timeout = '20s'")
}

func (s session) close() {
	_ = s.try("ROLLBACK")
	// The pool must not get it back with its role and settings.
	_ = s.conn.Raw(func(any) error { return driver.ErrBadConn })
}

func (s session) try(statement string) error {
	_, err := s.conn.ExecContext(context.Background(), statement)
	return err
}

func (s session) run(statements ...string) session {
	s.Helper()
	for _, statement := range statements {
		require.NoError(s, s.try(statement), statement)
	}
	return s
}

func (l logged) do(role string, statements ...string) {
	l.Helper()
	l.session(role).run(statements...).close()
}

func (l logged) text(query string) (text string) {
	require.NoError(l, l.DB.QueryRow(query).Scan(&text))
	return text
}

func (l logged) historian(connection source.Connection) source.Historian {
	reader, err := engines.Open(l.Context(), connection, source.Policy{})
	require.NoError(l, err)
	l.Cleanup(func() { _ = reader.Close() })
	return reader.(source.Historian)
}

func (l logged) state(account testserver.Account) spec.LogState {
	mark, err := l.historian(l.as(l.T, account)).Bookmark(l.Context())
	require.NoError(l, err)
	return mark.Log
}

func TestDDLLogNeverFailsOrBlocksDDL(t *testing.T) {
	onEachLogged(t, func(l logged) {
		rows := func() string { return l.text("SELECT count(*) FROM schemawatch_ddl.log") }
		l.do(l.ann, "CREATE TEMP TABLE scratch (a int PRIMARY KEY DEFAULT 1)", "ALTER TABLE scratch DROP a", "DROP TABLE scratch")
		assert.Equal(l, "0", rows(), "temporary tables are left out")

		l.do(l.ann, "CREATE SCHEMA trap", "CREATE TABLE trap.pg_attribute (x int)", "CREATE TEMP TABLE pg_class (x int)",
			"CREATE FUNCTION trap.txid_current() RETURNS bigint LANGUAGE sql AS 'SELECT 7::bigint'",
			"SET search_path = trap, pg_temp, pg_catalog", "SET standard_conforming_strings = off", "SET row_security = off",
			"CREATE TABLE public.trapped (a int)")
		assert.Equal(l, "true", l.text("SELECT (txid > 7 AND statement IS NOT NULL)::text FROM schemawatch_ddl.log WHERE table_name = 'trapped'"))

		l.do(l.ann, "CREATE TABLE c (a int)", "CREATE UNIQUE INDEX CONCURRENTLY i ON c (a)", "DROP INDEX CONCURRENTLY i",
			"GRANT SELECT ON c TO PUBLIC", "CREATE MATERIALIZED VIEW m AS SELECT a FROM c", "REFRESH MATERIALIZED VIEW m", "DROP SCHEMA trap CASCADE")

		// Neither of two open serializable transactions waits for the other, or fails at its commit.
		first, second := l.session(l.ann), l.session(l.bob)
		for range 2 {
			first.run("BEGIN ISOLATION LEVEL SERIALIZABLE", "CREATE TABLE "+testserver.UniqueName("t")+" (a int)")
			second.run("BEGIN ISOLATION LEVEL SERIALIZABLE", "CREATE TABLE "+testserver.UniqueName("t")+" (a int)")
			first.run("CREATE TABLE " + testserver.UniqueName("t") + " (a int)")
			second.run("COMMIT")
			first.run("COMMIT")
			// The second round takes the slots of the first.
			l.Exec(l.T, "SELECT setval('schemawatch_ddl.last_id', last_value + 100000 - 3) FROM schemawatch_ddl.last_id")
		}
		assert.Equal(l, "3", l.text(`SELECT count(*) FROM schemawatch_ddl.log WHERE table_name LIKE 't\_%'`), "the log cleans itself")

		var many errgroup.Group
		for i := range 4 {
			s := l.session(l.ann)
			many.Go(func() error {
				return s.try(strings.Repeat(fmt.Sprintf("CREATE TABLE c%[1]d (a int); ALTER TABLE c%[1]d ADD b int; DROP TABLE c%[1]d; COMMIT;", i), 5))
			})
		}
		require.NoError(l, many.Wait())
		assert.Equal(l, "false", l.text("SELECT is_called::text FROM schemawatch_ddl.last_miss"), "nothing was missed so far")

		for _, lock := range []string{
			"LOCK schemawatch_ddl.log", "ALTER SEQUENCE schemawatch_ddl.last_id RESTART; ALTER SEQUENCE schemawatch_ddl.last_miss RESTART",
		} {
			before, holder := rows(), l.session("postgres").run("BEGIN", lock)
			l.do(l.ann, "ALTER TABLE c ADD b int", "ALTER TABLE c DROP b")
			holder.close()
			assert.Equal(l, before, rows())
		}
		l.Exec(l.T, "DROP TABLE schemawatch_ddl.log")
		l.do(l.ann, "ALTER TABLE c ADD b int")
		l.Exec(l.T, "DROP SEQUENCE schemawatch_ddl.last_miss", "DROP FUNCTION schemawatch_ddl.altered()")
		l.do(l.ann, "ALTER TABLE c DROP b")
		l.install()
		l.do(l.ann, "ALTER TABLE c ADD b int")
		assert.Equal(l, "1", rows(), "the script repairs the log")
	})
}

func TestDDLLogCannotBeForged(t *testing.T) {
	onEachLogged(t, func(l logged) {
		scripts := postgres.Engine().DDLLog
		l.Exec(l.T, scripts.Remove, scripts.Remove)
		assert.Equal(l, "0", l.text("SELECT count(*) FROM pg_namespace WHERE nspname = 'schemawatch_ddl'"))

		l.do(l.ann, "CREATE SCHEMA schemawatch_ddl", "CREATE TABLE schemawatch_ddl.log (a int)")
		assert.Equal(l, spec.LogAbsent, l.state(l.reader))
		admin := l.session("postgres")
		require.ErrorContains(l, admin.try(scripts.Install("")), "belongs to another role")
		admin.close()
		l.do(l.ann, "DROP SCHEMA schemawatch_ddl CASCADE")

		for _, kind := range []string{"TABLES", "SEQUENCES", "SCHEMAS", "FUNCTIONS"} {
			l.Exec(l.T, "ALTER DEFAULT PRIVILEGES GRANT ALL ON "+kind+" TO PUBLIC, "+l.ann)
		}
		if !strings.HasPrefix(l.text("SHOW server_version"), "11") {
			l.Exec(l.T, "GRANT pg_write_all_data TO "+l.bob)
		}
		l.Exec(l.T, scripts.Install(""), scripts.Install(""))
		l.do(l.ann, "CREATE TABLE t (a int)")
		whole := func() string { return l.text("SELECT string_agg(log::text, ' ') FROM schemawatch_ddl.log") }
		before := whole()
		for _, role := range []string{l.ann, l.bob} {
			s := l.session(role)
			for _, statement := range []string{
				"INSERT INTO schemawatch_ddl.log VALUES (9, 9, now(), 9, 'x', 'x', '', '', '', 1, '', '', '{}')",
				"TRUNCATE schemawatch_ddl.log", "SELECT schemawatch_ddl.record()", "CREATE TABLE schemawatch_ddl.x (a int)",
				"ALTER EVENT TRIGGER schemawatch_ddl_end DISABLE", "DROP TABLE schemawatch_ddl.log",
			} {
				assert.Error(l, s.try(statement), statement)
			}
			_, _ = s.try("UPDATE schemawatch_ddl.log SET role = 'x'"), s.try("DELETE FROM schemawatch_ddl.log")
		}
		assert.Error(l, l.session(l.ann).try("SELECT setval('schemawatch_ddl.last_id', 1)"))
		assert.Equal(l, before, whole())
	})
}

func TestDDLLogStoresOnlyTheStatement(t *testing.T) {
	onEachLogged(t, func(l logged) {
		l.Exec(l.T, "CREATE TABLE t (a int, note text)", "CREATE FUNCTION f(text) RETURNS void LANGUAGE sql AS 'ALTER TABLE t ADD f int'")
		for sent, stored := range map[string]string{
			"alter  table t\n\tadd b int;":                                             "alter table t add b int",
			"/* secret */ ALTER TABLE t -- secret; it's\n ADD c int -- secret":         "ALTER TABLE t ADD c int",
			"INSERT INTO t VALUES (1, 'secret; ALTER x'); ALTER TABLE t ADD d int":     "ALTER TABLE t ADD d int",
			`ALTER TABLE t ADD "e;  --'" text DEFAULT 'it''s secret'; SELECT 'secret'`: `ALTER TABLE t ADD "e;  --'" text DEFAULT '...'`,
			"ALTER ROLE " + l.ann + " PASSWORD 'secret'; ALTER TABLE t ADD g int":      "",
			"ALTER TABLE t ADD h int; ALTER TABLE t ADD i int":                         "",
			"DO $$ BEGIN PERFORM 'secret'; ALTER TABLE t ADD j int; END $$":            "",
			"SELECT f('secret'); ALTER ROLE " + l.bob + " NOLOGIN":                     "",
			"CREATE TABLE k AS SELECT 'secret' AS a, 4111 AS b":                        "",
			"SELECT 'secret' AS a INTO l":                                              "",
			"CREATE VIEW m AS VALUES (4111)":                                           "",
			`ALTER TABLE t ADD n text DEFAULT E'\' secret \''`:                         "",
			"ALTER TABLE t ADD o text DEFAULT $x$secret$x$":                            "",
			"ALTER TABLE t /* /* */ secret */ ADD p int":                               "",
			"ALTER TABLE t ADD q int; SELECT '" + strings.Repeat("secret", 4000) + "'": "",
		} {
			l.Exec(l.T, "TRUNCATE schemawatch_ddl.log", sent)
			assert.Equal(l, stored, l.text("SELECT string_agg(DISTINCT coalesce(statement, ''), '|') FROM schemawatch_ddl.log"), "%.100s", sent)
			assert.NotRegexp(l, "secret|4111 AS", l.text("SELECT string_agg(log::text, ' ') FROM schemawatch_ddl.log"))
		}
	})
}

func TestDDLLogState(t *testing.T) {
	onEachLogged(t, func(l logged) {
		assert.Equal(l, spec.LogWorking, l.state(l.reader))
		tables, err := l.historian(l.connection).(source.Reader).List(l.Context())
		require.NoError(l, err)
		assert.Empty(l, tables, "the log is no table to watch")
		assert.Equal(l, spec.LogUnreadable, l.state(l.NewAccount(l.T)))
		l.Exec(l.T, "ALTER EVENT TRIGGER schemawatch_ddl_drop DISABLE")
		assert.Equal(l, spec.LogDisabled, l.state(l.reader))
		l.Exec(l.T, postgres.Engine().DDLLog.Remove)
		assert.Equal(l, spec.LogAbsent, l.state(l.reader))
	})
}
