package sqlite_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/test/sourcetest"
)

const parent = "CREATE TABLE p (id INTEGER PRIMARY KEY, other UNIQUE); "

func TestFacts(t *testing.T) {
	_, connection := newFile(t, parent+`CREATE TABLE "t (x" (
  Id INTEGER PRIMARY KEY ON CONFLICT REPLACE AUTOINCREMENT, -- CHECK (no), really
  [check] text COLLATE NoCase NOT NULL ON CONFLICT IGNORE DEFAULT 'as (1), unique' CHECK (length([check]) IN (1, 2)),
  a decimal(5, 2) COLLATE binary REFERENCES P ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED,
  v AS (cast(a AS text) COLLATE rtrim), s int GENERATED ALWAYS AS (a * 2) STORED,
  CONSTRAINT named UNIQUE (a, "check") ON CONFLICT FAIL CHECK (a <> ')'), FOREIGN KEY (s) REFERENCES p (other) NOT DEFERRABLE INITIALLY DEFERRED);
CREATE UNIQUE INDEX one ON "t (x" (lower([check]) DESC, a COLLATE nocase, s) WHERE a > 0; CREATE INDEX plain ON "t (x" (a);
CREATE VIEW v ("as") AS /* why */ SELECT id FROM p; CREATE VIRTUAL TABLE notes USING fts5 (body, tokenize = 'porter')`)
	tables := sourcetest.Tables(t, connection, "*")
	schema, notes := tables["t (x"].Schema, tables["notes"].Schema
	assert.Equal(t, []string{
		"Id identity=autoincrement", "Id options=primary key on conflict replace", "check collation=nocase", "check options=not null on conflict ignore",
		"v generation=cast(a AS text) COLLATE rtrim", "v generation storage=virtual", "s generation=a * 2", "s generation storage=stored",
	}, sourcetest.Attributes(&schema))
	assert.ElementsMatch(t, []string{
		"unique (a, check) on conflict fail", `unique (s, lower([check]), "a" collate nocase) where (a > 0)`,
		"foreign key (a) references P (id) on delete set null deferrable initially deferred", "foreign key (s) references p (other)",
		"check (length([check]) IN (1, 2))", "check (a <> ')')",
	}, sourcetest.Constraints(&schema))
	assert.Equal(t, "SELECT id FROM p", tables["v"].Schema.Query)
	assert.Equal(t, "virtual, fts5", notes.Subkind)
	assert.Equal(t, []string{"notes visibility=hidden", "rank visibility=hidden"}, sourcetest.Attributes(&notes))
}

func TestWhatIsAChangeOfFacts(t *testing.T) {
	const attribute, constraint, definition = string(checks.AttributeChange), string(checks.ConstraintChange), string(checks.ViewDefinitionChange)
	for _, c := range [][3]string{
		{"TABLE t (a text)", "TABLE t (a text COLLATE nocase)", attribute + " a collation"},
		{"TABLE t (a, b AS (a * 2))", "TABLE t (a, b AS (a * 3))", attribute + " b generation"},
		{"TABLE t (a INTEGER PRIMARY KEY AUTOINCREMENT)", "TABLE t (a INTEGER PRIMARY KEY)", attribute + " a identity"},
		{"TABLE t (a INTEGER PRIMARY KEY)", "TABLE t (a INTEGER PRIMARY KEY DESC)", attribute + " a identity"},
		{"TABLE t (a UNIQUE)", "TABLE t (a)", constraint},
		{"TABLE t (a CHECK (a <> 'x'))", "TABLE t (a CHECK (a <> 'X'))", constraint},
		{"TABLE t (a REFERENCES p)", "TABLE t (a REFERENCES p (other))", constraint},
		{"TABLE t (a int)", "TABLE t (a int) STRICT", definition + " kind"},
		{"TABLE t (id INTEGER)", "VIEW t AS SELECT id FROM p", definition + " kind"},
		{"VIEW t AS SELECT 1 AS a", "VIEW t AS SELECT 2 AS a", definition},
		{"VIEW t AS SELECT id FROM p", "VIEW t AS\n select \"id\" -- the key\n from P", ""},
		{"TABLE t (a UNIQUE)", "TABLE t (a); CREATE UNIQUE INDEX i ON t (a DESC)", ""},
		{"TABLE t (a UNIQUE ON CONFLICT IGNORE CHECK (a>0))", `TABLE t (a, CONSTRAINT n CHECK (("A" > 0)), UNIQUE (A) ON CONFLICT IGNORE)`, ""},
		{"TABLE t (a REFERENCES p)", "TABLE t (a, FOREIGN KEY (A) REFERENCES P (ID) ON DELETE NO ACTION)", ""},
		{"TABLE t (a REFERENCES p)", "TABLE t (a REFERENCES p); DROP TABLE p; CREATE VIEW p AS SELECT * FROM gone", ""},
		{"TABLE t (a INTEGER PRIMARY KEY AUTOINCREMENT)", "TABLE t (a INTEGER, PRIMARY KEY (a AUTOINCREMENT)); INSERT INTO t VALUES (9)", ""},
	} {
		_, before := newFile(t, parent+"CREATE "+c[0])
		_, after := newFile(t, parent+"CREATE "+c[1])
		assert.Equal(t, c[2], strings.Join(sourcetest.Facts(sourcetest.Schema(t, before, "t"), sourcetest.Schema(t, after, "t")), ","), c[1])
	}
}

func TestTheSignalNoticesAUniqueIndex(t *testing.T) {
	db, connection := newFile(t, "CREATE TABLE t (a); CREATE TABLE u (a)")
	signal := sourcetest.OpenSignal(t, connection)
	db.Exec(t, "CREATE UNIQUE INDEX one ON t (a); CREATE INDEX plain ON u (a)")
	signal.Notices("a unique index", "t")
}

func TestViewsOfViews(t *testing.T) {
	_, connection := newFile(t, `CREATE TABLE t (a, b); CREATE VIEW Of_a AS SELECT a FROM t; CREATE VIEW second AS SELECT * FROM OF_A;
CREATE VIEW third AS SELECT b FROM second, t; CREATE VIEW ring AS SELECT b FROM t, back; CREATE VIEW back AS SELECT 1 FROM ring`)
	assert.ElementsMatch(t, []string{"Of_a (a)", "Of_a > second (a)", "Of_a > second > third (a)", "third (b)", "ring (b)", "ring > back (b)"},
		sourcetest.Views(sourcetest.Schema(t, connection, "t")))
}
