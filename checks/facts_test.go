package checks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var everyAttribute = []AttributeName{
	AttributeCharacterSet, AttributeCollation, AttributeGeneration, AttributeGenerationStorage, AttributeIdentity, AttributeVisibility,
}

type edit func(*Schema)

// full is a table of the columns a, b and c, of which every fact was collected.
func full(dialect Dialect, edits ...edit) *Schema {
	s := table(dialect, "a", "b", "c text")
	s.Collected |= UniqueKeys | ForeignKeys | CheckConstraints | ViewQuery | TableKinds
	s.CollectedAttributes = everyAttribute
	for _, e := range edits {
		e(s)
	}
	return s
}

func attribute(column int, name AttributeName, value string) edit {
	return func(s *Schema) { s.Columns[column].SetAttribute(name, value) }
}

func constraint(k Constraint) edit {
	return func(s *Schema) { s.Constraints = append(s.Constraints, k) }
}

func unique(columns ...string) edit {
	return constraint(Constraint{Kind: UniqueConstraint, Columns: columns})
}

func check(sql string) edit { return constraint(Constraint{Kind: CheckConstraint, Condition: sql}) }

func foreignKey(from, to string, options ...string) edit {
	return constraint(Constraint{Kind: ForeignKeyConstraint, Columns: words(from), References: "p", ReferencedColumns: words(to), Options: options})
}

func key(columns ...string) edit { return func(s *Schema) { s.PrimaryKey = columns } }

func view(query string) edit { return func(s *Schema) { s.Kind, s.Query = View, query } }

func materialized(s *Schema) { s.Kind = MaterializedView }

func notNull(s *Schema) { s.Columns[0].NotNull = true }

func renamed(s *Schema) { s.Columns[0].Name = "z" }

// judgedLines marks each change with R if it breaks readers, and W if it breaks writers.
func judgedLines(t *testing.T, changes []Change) string {
	var all []string
	for _, c := range changes {
		assert.NotEmpty(t, c.Reason, c.String())
		assert.NotEmpty(t, c.WritersReason, c.String())
		all = append(all, c.String()+map[bool]string{true: " R"}[c.Breaking]+map[bool]string{true: " W"}[c.BreaksWriters])
	}
	return strings.Join(all, "; ")
}

func TestVerdictsForReadersAndWriters(t *testing.T) {
	add := func(c Column) edit { return func(s *Schema) { s.Columns = append(s.Columns, c) } }
	typed := func(name string) edit { return func(s *Schema) { s.Columns[0].Type = name } }
	zero := func(s *Schema) { s.Columns[0].Default = new("0") }
	identity := attribute(0, AttributeIdentity, "auto_increment")
	type edits = []edit
	for _, c := range []struct {
		before, after edits
		want          string
	}{
		{nil, edits{add(Column{Name: "d", Type: "int"})}, "d added (int)"},
		{nil, edits{add(Column{Name: "d", Type: "int", NotNull: true})}, "d added (int) W"},
		{nil, edits{add(Column{Name: "d", Type: "int", NotNull: true, Default: new("1")})}, "d added (int)"},
		{nil, edits{add(Column{Name: "d", Type: "int", NotNull: true}), attribute(3, AttributeGeneration, "a")}, "d added (int)"},
		{nil, edits{add(Column{Name: "d", Type: "enum('x')", NotNull: true})}, "d added (enum('x'))"},
		{edits{add(Column{Name: "d", Type: "int"})}, nil, "d deleted (int) R W"},
		{edits{add(Column{Name: "d", Type: "int"}), attribute(3, AttributeGeneration, "a")}, nil, "d deleted (int) R"},
		{nil, edits{notNull}, "a nullability changed from NULL to NOT NULL W"},
		{edits{notNull}, nil, "a nullability changed from NOT NULL to NULL R"},
		{edits{notNull, zero}, edits{notNull}, "a default changed from 0 to none W"},
		{edits{zero}, nil, "a default changed from 0 to none"},
		{nil, edits{typed("bigint")}, "a type changed from int to bigint"},
		{nil, edits{typed("double")}, "a type changed from int to double R"},
		{nil, edits{typed("float")}, "a type changed from int to float R W"},
		{nil, edits{typed("varchar(3)")}, "a type changed from int to varchar(3) R W"},
		{edits{materialized}, edits{materialized, typed("smallint")}, "a type changed from int to smallint R"},
		{nil, edits{typed("smallint")}, "a type changed from int to smallint R W"},
		{nil, edits{typed("decimal(10,0)")}, "a type changed from int to decimal(10,0) R"},
		{nil, edits{typed("decimal(9,0)")}, "a type changed from int to decimal(9,0) R W"},
		{edits{typed("enum('x','y')")}, edits{typed("enum('y','x')")}, "a type changed from enum('x','y') to enum('y','x') R"},

		{nil, edits{attribute(0, AttributeVisibility, "invisible")}, "a visibility changed from none to invisible R"},
		{edits{attribute(0, AttributeVisibility, "invisible")}, nil, "a visibility changed from invisible to none"},
		{edits{notNull, identity}, edits{notNull}, "a identity changed from auto_increment to none W"},
		{edits{identity}, edits{attribute(0, AttributeIdentity, IdentityAlways)}, "a identity changed from auto_increment to always W"},
		{nil, edits{attribute(1, AttributeGeneration, "a*2"), attribute(1, AttributeGenerationStorage, "stored")}, "b generation changed from none to a*2 W"},
		{edits{attribute(1, AttributeGeneration, "a*2")}, edits{attribute(1, AttributeGeneration, "a*3")}, "b generation changed from a*2 to a*3"},
		{edits{attribute(2, AttributeCharacterSet, "utf8mb4")}, edits{attribute(2, AttributeCharacterSet, "latin1")}, "c character set changed from utf8mb4 to latin1 W"},
		{edits{attribute(2, AttributeCharacterSet, "latin1")}, edits{attribute(2, AttributeCharacterSet, "utf8mb4")}, "c character set changed from latin1 to utf8mb4"},
		{edits{attribute(2, AttributeCollation, "utf8_bin")}, edits{attribute(2, AttributeCollation, "utf8mb3_bin")}, ""},
		{nil, edits{typed("text"), attribute(0, AttributeCollation, "utf8_bin")}, "a type changed from int to text R W"},

		{edits{key("a")}, nil, "primary key changed from a to none R"},
		{nil, edits{key("a")}, "primary key changed from none to a W"},
		{edits{key("a")}, edits{key("a", "b")}, "primary key changed from a to a, b R"},
		{edits{key("a", "b")}, edits{key("a")}, "primary key changed from a, b to a W"},
		{edits{key("a", "b")}, edits{key("b", "a")}, "primary key changed from a, b to b, a"},
		{edits{notNull, key("a")}, edits{notNull, unique("a")}, "primary key changed from a to none; constraint added: unique (a)"},
		{edits{unique("a")}, nil, "constraint dropped: unique (a) R"},
		{nil, edits{unique("a")}, "constraint added: unique (a) W"},
		{edits{unique("a"), unique("a", "b")}, edits{unique("a")}, "constraint dropped: unique (a, b)"},
		{edits{unique("a"), unique("a")}, edits{unique("A")}, ""},
		{edits{unique("a", "b")}, edits{unique("b", "a")}, ""},
		{
			edits{unique("a")}, edits{constraint(Constraint{Kind: UniqueConstraint, Columns: words("a"), Condition: "b > 0"})},
			"constraint changed from unique (a) to unique (a) where (b > 0) R",
		},
		{edits{check("a > 0"), check("b > 0")}, edits{check("a > 1")}, "constraint changed from check (a > 0) to check (a > 1) W; constraint dropped: check (b > 0)"},
		{
			edits{constraint(Constraint{Kind: CheckConstraint, Condition: "a", Unenforced: true})}, edits{check("a")},
			"constraint changed from check (a) not enforced to check (a) W",
		},
		{
			edits{constraint(Constraint{Kind: CheckConstraint, Condition: "a", Unvalidated: true})}, edits{check("a")},
			"constraint changed from check (a) not valid to check (a)",
		},
		{edits{foreignKey("a b", "x y")}, edits{foreignKey("b a", "y x")}, ""},
		{
			edits{foreignKey("a", "x", "on delete cascade")}, edits{foreignKey("a", "x")},
			"constraint changed from foreign key (a) references p (x) on delete cascade to foreign key (a) references p (x) W",
		},
		{
			edits{unique("a"), check("`a` > 0 and c <> 'a'"), foreignKey("b", "a"), attribute(1, AttributeGeneration, "a * 2")},
			edits{renamed, unique("z"), check("`z` > 0 and c <> 'a'"), foreignKey("b", "z"), attribute(1, AttributeGeneration, "z * 2")},
			"a deleted (int), probably renamed to z R W; z added (int), probably renamed from a",
		},

		{nil, edits{view("select 1")}, "kind changed from table to view W"},
		{nil, edits{func(s *Schema) { s.Subkind = "unlogged" }}, "kind changed from table to table (unlogged)"},
		{edits{view("select a")}, edits{view("select c as a")}, "query changed from select a to select c as a"},
	} {
		assert.Equal(t, c.want, judgedLines(t, Diff(full(MySQL, c.before...), full(MySQL, c.after...))))
	}
}

func everyFact() []edit {
	return []edit{view("select a"), unique("a"), check("a > 0"), foreignKey("a", "x"), attribute(1, AttributeGeneration, "a * 2")}
}

func TestNewFactsAreOtherChanges(t *testing.T) {
	changes := Diff(full(Postgres), full(Postgres, everyFact()...))
	require.Len(t, changes, 5)
	assert.Zero(t, Result{Changes: changes}.Difference())
	status, _ := Rule{Fail: []Condition{WhenAnyChanges}}.Judge(changes)
	assert.Equal(t, Pass, status)
	for _, change := range changes {
		status, _ := SuggestedRule().Judge([]Change{change})
		assert.Equal(t, change.Kind != ViewDefinitionChange, status == Warn, change.String())
	}
}

func TestWhatWasNotCollectedIsNoChange(t *testing.T) {
	released, now := pg("a", "b", "c text"), full(Postgres, everyFact()...)
	assert.Empty(t, Diff(released, now))
	assert.Empty(t, Diff(now, released))
}

func TestWordingOfSQLIsNoChange(t *testing.T) {
	for _, c := range []struct {
		dialect       Dialect
		before, after string
		release       string
		same          bool
	}{
		{SQLite, "SELECT  a -- why\nFROM [t];", `select "A" /* x */ from t`, "", true},
		{SQLite, "select 'a'", "select 'A'", "", false},
		{SQLite, "select 'a b'", "select 'a  b'", "", false},
		{SQLite, "select a", "select 'a'", "", false},
		{SQLite, "select (a + b) * c", "select a + b * c", "", false},
		{Postgres, `select "A"`, "select a", "", false},
		{MySQL, `concat(_utf8mb4\'it\\\'s\',a)`, "concat(_latin1'it''s', `a`)", "", true},
		{MySQL, `select 'a\' -- x'`, `select 'a\' -- y'`, "", false},
		{Hive, `select "a"`, `select "A"`, "", false},
		{Postgres, "a::text = ANY (ARRAY['x'::character varying]::text[])", "a::text = ANY (ARRAY['x'::character varying::text])", "", true},
		{Postgres, "SELECT 1 UNION SELECT NULL::integer", "SELECT 1 UNION SELECT NULL::integer AS int4", "", true},
		{Postgres, "SELECT a::integer", "SELECT a::bigint", "", false},
		{Postgres, "SELECT t.a FROM t", "SELECT u.a FROM t", "", false},
		{Postgres, "SELECT t.a, timezone('UTC'::text, t.b) AS b FROM t", "SELECT a, (b AT TIME ZONE 'UTC'::text) AS b FROM t", "next", true},
		{Postgres, "SELECT t.a FROM t", "SELECT c AS a FROM t", "next", false},
		{Postgres, "SELECT t.a FROM t WHERE t.a > 0", "SELECT a FROM t WHERE a >= 0", "next", false},
		{Postgres, "SELECT sum(t.a) AS n FROM t", "SELECT avg(a) AS n FROM t", "next", false},
		{MySQL, "select (not((`a` in (1,2))))", "select (`a` not in (1,2))", "next", true},
	} {
		after := full(c.dialect, view(c.after))
		after.PrintedBy = c.release
		assert.Equal(t, c.same, len(Diff(full(c.dialect, view(c.before)), after)) == 0, "%s | %s", c.before, c.after)
	}
}

func TestAnyTextIsComparedAsSQL(t *testing.T) {
	piece := rapid.SampledFrom(append(words(`a ' " \ [ ] ( ) :: . , -- /* */ as array ; 1 é`), " ", "\n", "`", "\xff"))
	rapid.Check(t, func(t *rapid.T) {
		dialect := rapid.SampledFrom([]Dialect{Postgres, MySQL, SQLite, Hive}).Draw(t, "dialect")
		sql := "a" + strings.Join(rapid.SliceOfN(piece, 0, 10).Draw(t, "sql"), "")
		before, after := full(dialect, view(sql), check(sql)), full(dialect, view(" "+sql), check(" "+sql))
		after.PrintedBy = rapid.SampledFrom([]string{"", "next"}).Draw(t, "release")
		require.Empty(t, Diff(before, after))
		require.NotEmpty(t, Diff(before, full(dialect, renamed, view("other"))))
	})
}

func TestQueryChangeHasADiff(t *testing.T) {
	diff := func(before, after string) Change { return Diff(full(MySQL, view(before)), full(MySQL, view(after)))[0] }
	assert.Equal(t, "@@ -1,3 +1,3 @@\n-select `a`,\n+select `c` AS `a`,\n   f(`b`,'x, y')\n from `t`",
		diff("select `a`,f(`b`,'x, y') from `t`", "select `c` AS `a`,f(`b`,'x, y') from `t`").Diff)

	var long strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&long, "column_%d, ", i)
	}
	change := diff(long.String(), strings.ReplaceAll(long.String(), "column", "other"))
	assert.Less(t, len(change.Before+change.After+change.Diff), 10_000)
	assert.Contains(t, change.Diff, "more lines")
}

func TestAnUnreadFactKeepsItsLastValue(t *testing.T) {
	locked := func(s *Schema) {
		s.Collected &^= UniqueKeys | CheckConstraints | ViewQuery
		s.CollectedAttributes = []AttributeName{AttributeCollation}
	}
	known := full(Postgres, everyFact()...)
	SortConstraints(known.Constraints)
	unread := full(Postgres, view(""), foreignKey("a", "x"), locked)
	assert.Equal(t, known, unread.FilledFrom(known))
	assert.Empty(t, unread.Query, "the sample itself stays as it is")
	assert.Nil(t, known.FilledFrom(unread))

	// A column is renamed and a generated one added, and only later is all of it read.
	added := func(s *Schema) { s.Columns = append(s.Columns, Column{Name: "d", Type: "int"}) }
	kept := full(Postgres, view(""), renamed, added, foreignKey("z", "x"), locked).FilledFrom(known)
	later := full(Postgres, view("select a"), renamed, added, foreignKey("z", "x"), check("z > 0"),
		attribute(1, AttributeGeneration, "z * 3"), attribute(3, AttributeGeneration, "z"))
	assert.Equal(t, "b generation changed from z * 2 to z * 3; constraint dropped: unique (z) R", judgedLines(t, Diff(kept, later)))
}

func TestExpectedNotNullAndPrimaryKey(t *testing.T) {
	s := full(MySQL, notNull, key("a", "b"))
	assert.Equal(t, Pass, Expectation{NotNull: words("A"), PrimaryKey: words("b a")}.Check(s).Status)

	e := Expectation{Fields: words("a B"), NotNull: words("a b gone"), PrimaryKey: words("a")}
	result := e.Check(s)
	assert.Equal(t, []string{"gone is missing", "B is nullable, expected NOT NULL", "the primary key is (a, b), expected (a)"}, lines(result.Violations))
	assert.Equal(t, "The required fields (gone) are not present. The fields (B) may be null. The primary key is not (a).", result.Message)
	assert.Equal(t, Expectation{Fields: words("a B"), NotNull: words("a"), PrimaryKey: words("a b")}, e.UpdatedFor(s))

	s.Collected = 0
	result = Expectation{NotNull: words("a")}.Check(s)
	assert.Equal(t, Error, result.Status)
	assert.Contains(t, result.Message, "Remove notNull")
}

func TestUnlimitedTextTakesEveryNumber(t *testing.T) {
	assert.Equal(t, "c type changed from integer to text R", judgedLines(t, retype(Postgres, "integer", "text")))
}
