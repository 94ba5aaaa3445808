package mysql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/test/sourcetest"
)

const (
	attribute  = string(checks.AttributeChange)
	constraint = string(checks.ConstraintChange)
	definition = string(checks.ViewDefinitionChange)
)

func (on target) isOneOf(names string) bool {
	return names == "" || slices.Contains(strings.Fields(names), on.name)
}

func TestEveryFactIsSeenWithTheLeastRights(t *testing.T) {
	const from8, notOld = "8 9", "8 9 mariadb"
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, `CREATE TABLE parent (id int PRIMARY KEY, other int UNIQUE);
CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, a int, b varchar(10), g int AS (a * 2) VIRTUAL, at datetime, p int, shape point)`)
		_, connection := db.account(t, "REFERENCES ON "+db.Name+".*")
		signal, baseline := sourcetest.OpenSignal(t, connection), sourcetest.Schema(t, connection, "t")
		for _, step := range []struct{ only, alter, want string }{
			{"", "MODIFY b varchar(10) COLLATE utf8mb4_bin", attribute + " b collation"},
			{"", "MODIFY b varchar(10) CHARACTER SET latin1", attribute + " b character set," + attribute + " b collation"},
			{"", "MODIFY id int", attribute + " id identity"},
			{"", "MODIFY g int AS (a * 3) VIRTUAL", attribute + " g generation"},
			{"", "DROP g, ADD g int AS (a * 3) STORED AFTER b", attribute + " g generation storage"},
			{"", "MODIFY at datetime ON UPDATE now()", attribute + " at on update"},
			{notOld, "MODIFY a int INVISIBLE", attribute + " a visibility"},
			{from8, "MODIFY shape point SRID 4326", attribute + " shape SRID"},
			{from8, "MODIFY shape point SRID 4326 NOT SECONDARY", attribute + " shape options"},
			{"", "ADD UNIQUE one (b)", constraint},
			{"", "DROP INDEX one, ADD UNIQUE two (b)", ""},
			{"", "DROP INDEX two, ADD UNIQUE one (b(4))", constraint + "," + constraint},
			{"", "DROP INDEX one", constraint},
			{"", "ADD INDEX (b)", ""},
			{from8, "ADD UNIQUE ((a + 1), b)", constraint},
			{"", "ADD CONSTRAINT up FOREIGN KEY (p) REFERENCES parent (id)", constraint},
			{"", "DROP FOREIGN KEY up, ADD CONSTRAINT same FOREIGN KEY (p) REFERENCES parent (id) ON DELETE RESTRICT ON UPDATE NO ACTION", ""},
			{"", "DROP FOREIGN KEY same, ADD CONSTRAINT up FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE", constraint},
			{"", "DROP FOREIGN KEY up, ADD CONSTRAINT same FOREIGN KEY (p) REFERENCES parent (other) ON DELETE CASCADE", constraint},
			{"", "DROP FOREIGN KEY same", constraint},
			{notOld, "ADD CONSTRAINT low CHECK (a > 0)", constraint},
			{notOld, "DROP CONSTRAINT low, ADD CONSTRAINT least CHECK ((A>0))", ""},
			{from8, "ALTER CHECK least NOT ENFORCED", constraint},
			{notOld, "DROP CONSTRAINT least", constraint},
			{"mariadb", "ADD SYSTEM VERSIONING", definition + " kind"},
			{"8 9 5.7", "AUTO_INCREMENT = 99, COMMENT 'x', ROW_FORMAT = COMPACT", ""},
		} {
			if !on.isOneOf(step.only) {
				continue
			}
			db.Exec(t, "ALTER TABLE t "+step.alter)
			sample := sourcetest.Schema(t, connection, "t")
			assert.Equal(t, step.want, strings.Join(sourcetest.Facts(baseline, sample), ","), step.alter)
			if step.want != "" {
				signal.Notices(step.alter, "t")
			}
			baseline = sample
		}
	})
}

func TestFactsAreInPlainWords(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		far := on.database(t, "CREATE TABLE codes (a int, b int, PRIMARY KEY (b, a))")
		db := on.database(t, `CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, up int, s varchar(9), x int,
  label varchar(50) AS (concat(s, 'it''s \\ é中')) STORED, at datetime(3) ON UPDATE now(3), UNIQUE (x, s(4)), CHECK (s <> 'é'),
  FOREIGN KEY (up) REFERENCES t (id) ON DELETE SET NULL, FOREIGN KEY (x, up) REFERENCES `+far.Name+`.codes (b, a));
CREATE VIEW v AS SELECT id FROM t WITH CHECK OPTION`)
		schema := db.schema(t, "t")
		plain := strings.NewReplacer("`", "", "_utf8mb4'", "'").Replace
		assert.Equal(t, `id identity=auto_increment
s character set=utf8mb4
s collation=utf8mb4_general_ci
label character set=utf8mb4
label collation=utf8mb4_general_ci
label generation=concat(s,'it\'s \\ é中')
label generation storage=stored
at on update=current_timestamp(3)`, plain(strings.Join(sourcetest.Attributes(schema), "\n")))
		want := "unique (x, s(4)); foreign key (up) references t (id) on delete set null; foreign key (x, up) references " + far.Name + ".codes (b, a)"
		if on.name != mysql57.name {
			want += "; check (s <> 'é')"
		}
		assert.Equal(t, want, plain(strings.Join(sourcetest.Constraints(schema), "; ")))
		assert.Equal(t, "select t.id AS id from t with cascaded check option", plain(db.schema(t, "v").Query))
	})
}

func TestAViewsQueryAndKind(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, "CREATE TABLE t (a int, c int); CREATE VIEW v AS SELECT a FROM t")
		_, connection := db.account(t, "SELECT, SHOW VIEW ON "+db.Name+".*")
		signal, baseline := sourcetest.OpenSignal(t, connection), sourcetest.Schema(t, connection, "v")
		db.Exec(t, "ALTER VIEW v AS select /* the same */ T.a from t T", "ALTER VIEW v AS select /* the same */ a from t")
		assert.Equal(t, baseline, sourcetest.Schema(t, connection, "v"))
		db.Exec(t, "ALTER VIEW v AS SELECT c AS a FROM t")
		assert.Equal(t, []string{definition}, sourcetest.Facts(baseline, sourcetest.Schema(t, connection, "v")))
		signal.Notices("a new query", "v")
		db.Exec(t, "DROP VIEW v; CREATE TABLE v (a int)")
		table := sourcetest.Schema(t, connection, "v")
		assert.Equal(t, []string{definition + " kind"}, sourcetest.Facts(baseline, table))
		db.Exec(t, "ALTER TABLE v ENGINE = MyISAM")
		assert.Empty(t, sourcetest.Facts(table, sourcetest.Schema(t, connection, "v")))
		db.Exec(t, "ALTER TABLE v ENGINE = MEMORY")
		assert.Equal(t, []string{definition + " kind"}, sourcetest.Facts(table, sourcetest.Schema(t, connection, "v")))
	})
}

// wordy holds SQL that sessions and releases print differently.
const wordy = `CREATE TABLE parent (id int AUTO_INCREMENT PRIMARY KEY, code varchar(9) CHARACTER SET utf8 UNIQUE, old char(2) CHARACTER SET latin1)
  DEFAULT CHARSET utf8mb4 AUTO_INCREMENT = 7;
CREATE TABLE child (id int PRIMARY KEY, a int, s varchar(20), j json, d date, at timestamp NULL ON UPDATE now(), p int,
  g1 varchar(50) AS (concat(s, 'it''s \\ é中')) STORED, g2 int AS (a IS NULL), g3 int AS (NOT a), g4 varchar(20) AS (json_unquote(json_extract(j, '$.a'))),
  g5 int AS (if(a, a % 2, a DIV 2)), g6 varchar(20) AS (cast(a AS char)), g7 date AS (d + INTERVAL 1 DAY), g8 int AS (a AND p OR s LIKE 'x%'),
  g9 varchar(20) AS (CASE WHEN a THEN lower(s) ELSE substring(s, 2) END), UNIQUE (s(4), a), FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE);
CREATE VIEW plain AS SELECT * FROM parent;
CREATE VIEW joined AS SELECT c.id, p.code, plain.old FROM child c JOIN parent p ON p.id = c.p LEFT JOIN plain USING (code) WHERE c.a AND NOT c.p;
CREATE VIEW summed AS SELECT a, count(*) AS n, max(s) AS top FROM child WHERE s LIKE 'é%' AND a NOT IN (1, 2) AND d IS NOT NULL GROUP BY a HAVING n > 1 ORDER BY n DESC;
CREATE VIEW nested AS SELECT id, (SELECT max(id) FROM parent) AS top FROM child WHERE EXISTS (SELECT 1 FROM plain WHERE plain.id = child.p)
  AND a IN (SELECT id FROM parent) AND NOT EXISTS (SELECT * FROM parent WHERE id = a) AND p NOT IN (SELECT id FROM parent);
CREATE VIEW renamed (x, y) AS SELECT a, p FROM child UNION ALL SELECT id, id FROM parent;
CREATE VIEW derived AS SELECT q.a FROM (SELECT a FROM child) q LIMIT 5;
CREATE VIEW functions AS SELECT id FROM child WHERE cast(a AS char) = '1' AND trim(s) = '' AND extract(year FROM d) BETWEEN 1 AND 2 AND at < now() - INTERVAL 1 DAY
  AND s REGEXP 'a' AND coalesce(a, -1) <> 0 AND date(at) = curdate() AND date_format(d, '%Y') = '1' AND left(s, 4) = '' AND a IS TRUE AND p = true AND s NOT LIKE 'b'`

func assertSameFacts(t *testing.T, before, after database, what string) {
	t.Helper()
	samples := sourcetest.Tables(t, after.connection, "*")
	for name, table := range sourcetest.Tables(t, before.connection, "*") {
		sample := samples[name]
		require.NoError(t, table.Err, name)
		require.NoError(t, sample.Err, name)
		for _, change := range checks.Diff(&table.Schema, &sample.Schema) {
			// The server works a view's types out again, which other tests cover.
			if table.Schema.Kind != checks.View || change.Kind == checks.ViewDefinitionChange {
				t.Errorf("%s: %s of %s %s:\n%s\n%s", what, change.Kind, name, change.Column, change.Before, change.After)
			}
		}
	}
}

func (d database) restoreTo(t *testing.T, on target) database {
	restored := on.database(t)
	dump, err := d.Client("mysqldump", "--no-data", d.Name).Output()
	require.NoError(t, err)
	// MySQL 5.7 leaves the database's name in a view's derived tables.
	restored.inSession(t, "NAMES utf8mb4", strings.ReplaceAll(string(dump), d.Name, restored.Name))
	return restored
}

func TestRestoredFactsAreNoChange(t *testing.T) {
	for _, pair := range [][2]target{{mysql57, mysql57}, {mysql57, mysql8}, {mysql57, mysql9}, {mysql8, mysql8}, {mysql8, mysql9}, {mariaDB, mariaDB}} {
		t.Run(pair[0].name+" to "+pair[1].name, func(t *testing.T) {
			old := pair[0].database(t, wordy, "ALTER TABLE child ADD CHECK (s IN ('é', 'it''s') OR a), ADD CHECK (NOT a > 5)")
			restored := old.restoreTo(t, pair[1])
			assertSameFacts(t, old, restored, "restored")
			baseline := old.schema(t, "parent")
			restored.Exec(t, "ALTER TABLE parent MODIFY code varchar(9) COLLATE utf8_bin")
			assert.Equal(t, []string{attribute + " code collation"}, sourcetest.Facts(baseline, restored.schema(t, "parent")))
			baseline = old.schema(t, "derived")
			restored.Exec(t, "ALTER VIEW derived AS SELECT q.a FROM (SELECT a FROM child) q WHERE a = 0 LIMIT 5")
			assert.Contains(t, sourcetest.Facts(baseline, restored.schema(t, "derived")), definition)
		})
	}
}

func TestFactsDoNotDependOnTheSession(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		usual := on.database(t, wordy)
		for _, setting := range []string{"sql_mode = 'ANSI_QUOTES'", "sql_quote_show_create = 0", "NAMES utf8"} {
			rebuilt := on.database(t)
			rebuilt.inSession(t, setting, wordy)
			assertSameFacts(t, usual, rebuilt, "built after SET "+setting)
		}
		altered := on.database(t, wordy)
		for _, setting := range oddSessions {
			if on.name == mysql57.name && setting == "NAMES latin1" {
				// This really garbles the text in a generated column, and so the rows.
				continue
			}
			altered.inSession(t, setting, "ALTER TABLE child ADD spare int", "ALTER TABLE child DROP spare")
			assertSameFacts(t, usual, altered, "altered after SET "+setting)
		}
	})
}

func TestWhatGrantsHideIsUnknown(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, `CREATE TABLE parent (id int PRIMARY KEY); CREATE VIEW v AS SELECT id FROM parent;
CREATE TABLE t (id int PRIMARY KEY, a int UNIQUE, g int AS (id + 1), CHECK (id > 0), FOREIGN KEY (a) REFERENCES parent (id) ON DELETE CASCADE)`)
		whole := sourcetest.Tables(t, db.connection, "*")
		for _, grant := range []string{"SELECT ON %s.*", "REFERENCES ON %s.*", "INSERT ON %s.*", "SELECT ON %s.t", "REFERENCES ON %s.t", "SELECT (id, a, g) ON %s.t"} {
			_, connection := db.account(t, fmt.Sprintf(grant, db.Name))
			for name, table := range sourcetest.Tables(t, connection, "*") {
				if baseline := whole[name].Schema; table.Err == nil {
					assert.Empty(t, sourcetest.Facts(&baseline, &table.Schema), "%s with %s", name, grant)
					assert.False(t, table.Schema.Collected.Has(checks.ViewQuery), grant)
				}
			}
		}
	})
}

func TestAnExpressionThatTheCatalogCutsIsUnknown(t *testing.T) {
	const table = "CREATE TABLE t (s varchar(9), g varchar(19) AS (concat(s, '😀', 'x')))"
	old := mysql57.database(t, table)
	assert.Contains(t, slices.Collect(old.schema(t, "t").Columns[1].Attributes.All), checks.ColumnAttribute{Name: checks.AttributeGeneration, Unknown: true})
	assert.Contains(t, mysql8.database(t, table).schema(t, "t").Columns[1].Attribute(checks.AttributeGeneration), "😀")
}

func TestARebuildInALoopLosesNoConstraint(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		const create = "CREATE TABLE t (a int, CHECK (a > 0), FOREIGN KEY (a) REFERENCES parent (id))"
		db := on.database(t, "CREATE TABLE parent (id int PRIMARY KEY)", create)
		sourcetest.Churn(t, db.Database, db.connection, "t", "DROP TABLE t; "+create+"; DO sleep(0.02)", "TRUNCATE t")
	})
}

func TestViewsOfViewsByColumn(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db := on.database(t, `CREATE TABLE t (a int, b int, d date); CREATE TABLE u (a int, b int);
CREATE VIEW of_a AS SELECT a FROM t; CREATE VIEW second AS SELECT a FROM of_a; CREATE VIEW third AS SELECT second.a FROM second, t WHERE b > 0;
CREATE VIEW aliased AS SELECT t.a, extract(year FROM x.d) AS b FROM u t, t x; CREATE VIEW counted AS SELECT count(*) AS n FROM t;
CREATE VIEW shared AS SELECT x.a FROM t x UNION SELECT x.b FROM u x; CREATE VIEW starred AS SELECT 1 AS n FROM (SELECT * FROM t) q;
CREATE VIEW texts AS SELECT 't.a from t' AS a, t.b FROM t; CREATE VIEW elsewhere AS SELECT a AS t FROM u`)
		far := on.database(t, "CREATE VIEW far AS SELECT a FROM "+db.Name+".third")
		want := []string{
			"aliased (d)", "counted ()", "of_a (a)", "of_a > second (a)", "of_a > second > third (a)", "third (b)", "shared (?)", "starred (a b d)", "texts (b)",
		}
		_, connection := db.account(t, "SELECT, SHOW VIEW ON "+db.Name+".*")
		baseline := sourcetest.Schema(t, connection, "t")
		assert.ElementsMatch(t, want, sourcetest.Views(baseline))
		assert.Equal(t, on.hasDictionary(), baseline.Collected.Has(checks.Dependents))
		if on.hasDictionary() {
			want = append(want, "third > "+far.Name+".far (b)", "of_a > second > third > "+far.Name+".far (a)")
		}
		assert.ElementsMatch(t, want, sourcetest.Views(db.schema(t, "t")))
		db.Exec(t, "ALTER TABLE t DROP a")
		changes := checks.Diff(baseline, sourcetest.Schema(t, connection, "t"))
		require.Len(t, changes, 1)
		assert.ElementsMatch(t, []string{"of_a", "second", "third", "shared", "starred"},
			lists.Map(changes[0].Hits, func(d checks.Dependent) string { return d.Name }))
	})
}
