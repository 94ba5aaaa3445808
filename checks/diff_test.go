package checks

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestResultTable(t *testing.T) {
	baseline := pg("a", "b", "c")
	samples := map[string]*Schema{
		"none": pg("a", "b", "c"), "add": pg("a", "x", "b", "c"), "delete": pg("a", "c"), "add and delete": pg("a", "c", "x"),
		"type": pg("a", "b bigint", "c"), "order": pg("b", "a", "c"),
	}
	for _, row := range []struct {
		rule Rule
		want map[string]Status
	}{
		{
			Rule{Warn: []Condition{WhenAnyChanges}, Fail: []Condition{WhenColumnDelete}},
			map[string]Status{"none": Pass, "add": Warn, "delete": Fail, "add and delete": Fail},
		},
		{
			Rule{Fail: []Condition{WhenColumnDelete, WhenColumnTypeChange}},
			map[string]Status{"add": Pass, "delete": Fail, "type": Fail, "order": Pass},
		},
		{
			Rule{Warn: []Condition{WhenColumnTypeChange, WhenColumnIndexChange}},
			map[string]Status{"type": Warn, "order": Warn, "add": Pass, "delete": Pass},
		},
		{SuggestedRule(), map[string]Status{"none": Pass, "add": Warn, "type": Warn, "order": Warn, "delete": Fail}},
	} {
		for change, want := range row.want {
			status, _ := row.rule.Judge(Diff(baseline, samples[change]))
			assert.Equal(t, want, status, "%s: %s", row.rule.Title(), change)
		}
	}
}

func TestDiff(t *testing.T) {
	for name, c := range map[string]struct {
		baseline, sample *Schema
		want             []string
	}{
		"nil":          {nil, nil, nil},
		"nil baseline": {nil, pg("a"), []string{"table added"}},
		"nil sample":   {pg("a"), nil, []string{"table dropped"}},
		"first of ten to the end": {
			pg(strings.Fields("a b c d e f g h i j")...), pg(strings.Fields("b c d e f g h i j a")...),
			[]string{"a moved from position 1 to 10"},
		},
		"a swap leaves the middle alone": {
			pg("a", "b", "c"), pg("c", "b", "a"), []string{"c moved from position 3 to 1", "a moved from position 1 to 3"},
		},
		"case on MySQL": {table(MySQL, "Id", "É"), table(MySQL, "id", "é"), nil},
		"case on PostgreSQL": {pg("Id"), pg("id"), []string{
			"Id deleted (int), probably renamed to id", "id added (int), probably renamed from Id",
		}},
		"SQLite folds only ASCII": {table(SQLite, "Id", "É", "é"), table(SQLite, "id", "é"), []string{"É deleted (int)"}},
		"a duplicate is deleted":  {pg("a", "a text"), pg("a"), []string{"a deleted (text)"}},
		"a duplicate is retyped":  {pg("a", "a"), pg("a", "a text"), []string{"a type changed from int to text"}},
		"kinds in order": {
			pg("a", "b", "c", "d", "e"), pg("x text", "c", "d bigint", "a", "e"),
			[]string{"b deleted (int)", "x added (text)", "d type changed from int to bigint", "a moved from position 1 to 4"},
		},
	} {
		changes := Diff(c.baseline, c.sample)
		assert.Equal(t, c.want, lines(changes), name)
		for _, change := range changes {
			assert.NotEmpty(t, change.Reason, name)
		}
	}
}

func TestChangeJSON(t *testing.T) {
	encoded, err := json.Marshal(Diff(pg("id", "total numeric(10,2)"), pg("id")))
	require.NoError(t, err)
	assert.JSONEq(t, `[{"kind": "column_delete", "column": "total", "before": "numeric(10,2)", "position": 2,
		"breaking": true, "reason": "queries of the column fail", "breaks_writers": true, "writers_reason": "writes to the column fail"}]`, string(encoded))
}

func TestRenames(t *testing.T) {
	withIDs := func(s *Schema, object int64, ids ...int) *Schema {
		s.ObjectID = object
		for i, id := range ids {
			s.Columns[i].ID = id
		}
		return s
	}
	for name, c := range map[string]struct {
		baseline, sample *Schema
		want             []Rename
	}{
		"ids prove it, whatever the type": {withIDs(pg("a", "b"), 7, 1, 2), withIDs(pg("a", "x text"), 7, 1, 2), []Rename{{"b", "x", Renamed}}},
		"ids disprove it":                 {withIDs(pg("a", "b"), 7, 1, 2), withIDs(pg("a", "x"), 7, 1, 3), nil},
		"ids of another object":           {withIDs(pg("a", "b"), 7, 1, 2), withIDs(pg("a", "x text"), 8, 1, 2), nil},
		"rebuilt":                         {withIDs(pg("a", "b"), 7, 1, 5), withIDs(pg("a", "x"), 8, 1, 2), []Rename{{"b", "x", ProbablyRenamed}}},
		"unknown object":                  {withIDs(pg("a", "b"), 0, 1, 2), withIDs(pg("a", "x"), 0, 1, 2), []Rename{{"b", "x", ProbablyRenamed}}},
		"another type":                    {pg("a", "b"), pg("a", "x text"), nil},
		"another spelling":                {pg("a", "b integer"), pg("a", "x int4"), []Rename{{"b", "x", ProbablyRenamed}}},
		"another place":                   {pg("b", "a"), pg("a", "x"), nil},
		"shifted by a delete":             {pg("z", "a", "b"), pg("a", "x"), []Rename{{"b", "x", ProbablyRenamed}}},
		"beside a delete":                 {pg("a", "z text", "b"), pg("a", "x"), []Rename{{"b", "x", ProbablyRenamed}}},
		"two neighbours":                  {pg("a", "b"), pg("x", "y"), []Rename{{"a", "x", ProbablyRenamed}, {"b", "y", ProbablyRenamed}}},
	} {
		found := map[ChangeKind][]Rename{}
		for _, change := range Diff(c.baseline, c.sample) {
			if change.Rename != nil {
				found[change.Kind] = append(found[change.Kind], *change.Rename)
				assert.Equal(t, change.Kind == ColumnDelete, change.Breaking, name)
			}
		}
		assert.Equal(t, c.want, found[ColumnDelete], name)
		assert.Equal(t, c.want, found[ColumnAdd], name)
	}
}

func TestOtherChanges(t *testing.T) {
	baseline, sample := pg("a", "b"), pg("a", "b")
	baseline.Columns[0].NotNull, baseline.PrimaryKey = true, []string{"a", "b"}
	sample.Columns[1] = Column{Name: "b", Type: "int", NotNull: true, Default: new("0"), Comment: "count"}
	sample.PrimaryKey, sample.PartitionKey = []string{"b", "a"}, []string{"b"}

	changes := Diff(baseline, sample)
	require.Equal(t, []string{
		"a nullability changed from NOT NULL to NULL", "b nullability changed from NULL to NOT NULL",
		"b default changed from none to 0", "b comment changed from none to count",
		"primary key changed from a, b to b, a", "partition key changed from none to b",
	}, lines(changes))
	for i, change := range changes {
		assert.Equal(t, i == 0, change.Breaking, change)
		assert.NotEmpty(t, change.Reason, change)
	}
	assert.Zero(t, Result{Changes: changes}.Difference())
	status, _ := Rule{Fail: []Condition{WhenAnyChanges}}.Judge(changes)
	assert.Equal(t, Pass, status)

	baseline.Collected = 0
	assert.Empty(t, Diff(baseline, sample))
	assert.Empty(t, Diff(sample, baseline))
}

func TestRenamedKeyColumnIsNoKeyChange(t *testing.T) {
	baseline, sample := table(MySQL, "id", "Day"), table(MySQL, "order_id", "day")
	baseline.PrimaryKey, sample.PrimaryKey = []string{"id", "Day"}, []string{"order_id", "day"}
	assert.False(t, slices.ContainsFunc(Diff(baseline, sample), ofKind(PrimaryKeyChange)))
	sample.Columns[0].Type = "text"
	assert.True(t, slices.ContainsFunc(Diff(baseline, sample), ofKind(PrimaryKeyChange)))
}

func TestHits(t *testing.T) {
	view := Dependent{Kind: DependentView, Name: "v", Columns: []string{"a", "b"}}
	key := Dependent{Kind: DependentForeignKey, Name: "child", Columns: []string{"a"}}
	baseline := pg("a", "b", "c")
	baseline.Dependents = []Dependent{view, key}

	changes := Diff(baseline, pg("b bigint", "x text"))
	require.Len(t, changes, 4)
	assert.Equal(t, []Dependent{view, key}, changes[0].Hits)
	assert.Equal(t, "used by 1 view and 1 foreign key", changes[0].Reason)
	assert.Empty(t, changes[1].Hits)
	assert.False(t, changes[1].HitsUnknown)
	assert.Equal(t, []Dependent{view}, changes[3].Hits)

	assert.Equal(t, Change{
		Kind: TableDelete, Breaking: true, Reason: "used by 1 view and 1 foreign key", Hits: baseline.Dependents,
		BreaksWriters: true, WritersReason: "writes to the table fail",
	}, Diff(baseline, nil)[0])
	assert.True(t, Diff(&Schema{}, nil)[0].HitsUnknown)
	assert.False(t, Diff(nil, baseline)[0].Breaking)

	baseline.Dependents = []Dependent{{Kind: DependentView, Name: "v", ColumnsUnknown: true}}
	assert.Equal(t, "may be used by 1 view", Diff(baseline, pg("a", "b"))[0].Reason)

	baseline.Dependents, baseline.Collected = nil, 0
	for _, change := range Diff(baseline, pg("b bigint", "x text")) {
		assert.Equal(t, change.Kind != ColumnAdd, change.HitsUnknown, change)
	}
}

func TestDiffFamilies(t *testing.T) {
	assert.True(t, SameTypeSystem(MySQL, MariaDB))
	assert.True(t, SameTypeSystem(Hive, Hive))
	assert.False(t, SameTypeSystem(MySQL, StarRocks))

	prod := pg("id bigint", "name text", "ok boolean", "at timestamp with time zone", "mood app.mood", "area public.geometry", "total numeric")
	prod.Columns[4].Definition, prod.Columns[0].NotNull = "enum('a')", true
	dev := table(MySQL, "ID int(11)", "name varchar(9)", "ok tinyint(1)", "at datetime", "mood char(1)", "area geometry", "total decimal(9,2)")
	assert.Empty(t, DiffFamilies(prod, dev))

	dev.Columns[6].Type = "text"
	changes := DiffFamilies(prod, dev)
	require.Equal(t, []string{"total type changed from numeric to text"}, lines(changes))
	assert.Equal(t, "changes from decimal to text", changes[0].Reason)
	assert.Len(t, Align(prod, dev, changes), 7)
}

func BenchmarkDiff(b *testing.B) {
	wide := func(columns int, columnType string) *Schema {
		s := table(MySQL)
		for i := range columns {
			s.Columns = append(s.Columns, Column{Name: fmt.Sprint("column_", i), Type: columnType})
		}
		return s
	}
	for _, columns := range []int{20, 1000} {
		baseline, reversed := wide(columns, "int(11)"), wide(columns, "int(11)")
		slices.Reverse(reversed.Columns)
		for _, c := range []struct {
			name   string
			sample *Schema
		}{{"same", wide(columns, "int(11)")}, {"respelled", wide(columns, "int")}, {"reversed", reversed}} {
			b.Run(fmt.Sprint(c.name, "/", columns), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					Diff(baseline, c.sample)
				}
			})
		}
	}
}
