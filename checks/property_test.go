package checks

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var (
	anyName = rapid.SampledFrom(words("a b c d e f g A B"))
	anyType = rapid.SampledFrom(words("integer bigint text"))
)

// anySchema draws from few names, so that two schemas overlap and names repeat.
func anySchema(t *rapid.T) *Schema {
	s := pg()
	s.ObjectID = rapid.Int64Range(0, 1).Draw(t, "object")
	s.Columns = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Column {
		return Column{Name: anyName.Draw(t, "name"), Type: anyType.Draw(t, "type"), ID: rapid.IntRange(0, 4).Draw(t, "id")}
	}), 0, 10).Draw(t, "columns")
	return s
}

func namesAndTypes(columns []Column) []Column {
	bare := []Column{}
	for _, column := range columns {
		bare = append(bare, Column{Name: column.Name, Type: column.Type})
	}
	return bare
}

func applyChanges(baseline *Schema, changes []Change) []Column {
	gone, placed := map[int]bool{}, map[int]Column{}
	for _, change := range changes {
		switch change.Kind {
		case ColumnDelete:
			gone[change.Position-1] = true
		case ColumnAdd:
			placed[change.Position-1] = Column{Name: change.Column, Type: change.After}
		case ColumnIndexChange:
			from, _ := strconv.Atoi(change.Before)
			to, _ := strconv.Atoi(change.After)
			gone[from-1], placed[to-1] = true, baseline.Columns[from-1]
		default:
		}
	}
	var columns []Column
	for i, column := range baseline.Columns {
		if !gone[i] {
			columns = append(columns, column)
		}
	}
	for j := 0; j <= len(columns); j++ {
		if column, found := placed[j]; found {
			columns = slices.Insert(columns, j, column)
		}
	}
	for _, change := range changes {
		if change.Kind == ColumnTypeChange {
			columns[change.Position-1].Type = change.After
		}
	}
	return namesAndTypes(columns)
}

func TestApplyingChangesGivesTheSample(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		baseline, sample := anySchema(t), anySchema(t)
		require.Equal(t, namesAndTypes(sample.Columns), applyChanges(baseline, Diff(baseline, sample)))
	})
}

func TestAddsAndDeletesAreNoOrderChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		baseline, sample := pg(), pg()
		for i, side := range rapid.SliceOfN(rapid.SampledFrom(words("both old new")), 0, 20).Draw(t, "sides") {
			column := Column{Name: strconv.Itoa(i), Type: "text"}
			if side != "new" {
				baseline.Columns = append(baseline.Columns, column)
			}
			if side != "old" {
				sample.Columns = append(sample.Columns, column)
			}
		}
		require.Zero(t, Result{Changes: Diff(baseline, sample)}.Counts().OrderChanges)
	})
}

func TestMovesAreFewest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := words("a b c d e f g h i j k l")
		shuffled := rapid.Permutation(names).Draw(t, "order")
		longest := slices.Repeat([]int{1}, len(names))
		for j := range shuffled {
			for i := range j {
				if shuffled[i] < shuffled[j] {
					longest[j] = max(longest[j], longest[i]+1)
				}
			}
		}
		require.Len(t, Diff(pg(names...), pg(shuffled...)), len(names)-slices.Max(longest))
	})
}

func TestAlignShowsEveryColumnOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		baseline, sample := anySchema(t), anySchema(t)
		baseline.FoldsNames = rapid.Bool().Draw(t, "folds")
		sample.FoldsNames = baseline.FoldsNames
		changes := Diff(baseline, sample)
		var left, right []*Column
		shown := 0
		for _, row := range Align(baseline, sample, changes) {
			if row.Baseline != nil {
				require.Same(t, &baseline.Columns[row.BaselinePosition-1], row.Baseline)
				require.False(t, slices.Contains(left, row.Baseline))
				left = append(left, row.Baseline)
			}
			if row.Sample != nil {
				require.Same(t, &sample.Columns[len(right)], row.Sample)
				right = append(right, row.Sample)
			}
			if row.Baseline == nil || row.Sample == nil {
				require.NotEmpty(t, row.Changes)
				require.Nil(t, row.Changes[0].Rename)
			}
			shown += len(row.Changes)
		}
		require.Len(t, left, len(baseline.Columns))
		require.Len(t, right, len(sample.Columns))
		require.Equal(t, len(changes)+Result{Changes: changes}.Counts().OrderChanges, shown)
	})
}

func TestUpdatedExpectationHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anySchema(t)
		s.FoldsNames = rapid.Bool().Draw(t, "folds")
		e := Expectation{
			Fields:        rapid.SliceOfN(anyName, 0, 6).Draw(t, "fields"),
			Types:         rapid.MapOfN(anyName, anyType, 0, 3).Draw(t, "types"),
			Forbidden:     rapid.SliceOfN(rapid.SampledFrom(words("a B ? x* g*")), 0, 2).Draw(t, "forbidden"),
			NotNull:       rapid.SliceOfN(anyName, 0, 2).Draw(t, "not null"),
			PrimaryKey:    rapid.SliceOfN(anyName, 0, 2).Draw(t, "key"),
			NoOtherFields: rapid.Bool().Draw(t, "strict"),
			Ordered:       rapid.Bool().Draw(t, "ordered"),
		}
		updated := e.UpdatedFor(s)
		require.Empty(t, updated.Check(s).Violations, "%+v", updated)
		require.Equal(t, updated, updated.UpdatedFor(s))
		require.Empty(t, ExpectationOf(s).Check(s).Violations)

		columns, violations := 0, len(e.match(s).wrongKey)
		for _, row := range e.Align(s) {
			columns, violations = columns+min(1, row.SamplePosition), violations+len(row.Violations)
		}
		require.Len(t, s.Columns, columns)
		require.Len(t, e.Check(s).Violations, violations)
	})
}

func TestHashFollowsStoredContent(t *testing.T) {
	text := rapid.SampledFrom([]string{"", "a", "aa", "\x00", "\x02a"})
	texts := rapid.SliceOfN(text, 0, 2)
	edits := []func(*rapid.T, *Schema){
		func(t *rapid.T, s *Schema) { s.Dialect = Dialect(text.Draw(t, "")) },
		func(t *rapid.T, s *Schema) { s.Kind = TableKind(text.Draw(t, "")) },
		func(_ *rapid.T, s *Schema) { s.FoldsNames = !s.FoldsNames },
		func(_ *rapid.T, s *Schema) { s.Collected ^= Comments },
		func(_ *rapid.T, s *Schema) { s.ObjectID++ },
		func(t *rapid.T, s *Schema) { s.PrimaryKey = texts.Draw(t, "") },
		func(t *rapid.T, s *Schema) { s.PartitionKey = texts.Draw(t, "") },
		func(_ *rapid.T, s *Schema) { s.Columns = append(s.Columns, Column{}) },
		func(t *rapid.T, s *Schema) { s.Columns[0].Name = text.Draw(t, "") },
		func(t *rapid.T, s *Schema) { s.Columns[0].Type = text.Draw(t, "") },
		func(t *rapid.T, s *Schema) { s.Columns[0].Definition = text.Draw(t, "") },
		func(t *rapid.T, s *Schema) { s.Columns[0].Comment = text.Draw(t, "") },
		func(t *rapid.T, s *Schema) { s.Columns[0].Default = rapid.Ptr(text, true).Draw(t, "") },
		func(_ *rapid.T, s *Schema) { s.Columns[0].ID++ },
		func(_ *rapid.T, s *Schema) { s.Columns[0].NotNull = !s.Columns[0].NotNull },
		func(_ *rapid.T, s *Schema) { s.Dependents = append(s.Dependents, Dependent{}) },
		func(t *rapid.T, s *Schema) { s.Dependents[0].Kind = DependentKind(text.Draw(t, "")) },
		func(t *rapid.T, s *Schema) { s.Dependents[0].Name = text.Draw(t, "") },
		func(t *rapid.T, s *Schema) { s.Dependents[0].Constraint = text.Draw(t, "") },
		func(t *rapid.T, s *Schema) { s.Dependents[0].Columns = texts.Draw(t, "") },
		func(_ *rapid.T, s *Schema) { s.Dependents[0].ColumnsUnknown = !s.Dependents[0].ColumnsUnknown },
	}
	stored, hashes := map[Hash]string{}, map[string]Hash{}
	rapid.Check(t, func(t *rapid.T) {
		s := &Schema{Columns: []Column{{}}, Dependents: []Dependent{{}}}
		for range 6 {
			edits[rapid.IntRange(0, len(edits)-1).Draw(t, "edit")](t, s)
			encoded, err := json.Marshal(s)
			require.NoError(t, err)
			content, hash := string(encoded), s.Hash()
			require.Equal(t, content, cmp.Or(stored[hash], content))
			require.Equal(t, hash, cmp.Or(hashes[content], hash))
			stored[hash], hashes[content] = content, hash
		}
	})
}
