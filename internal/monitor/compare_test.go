package monitor_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/scan"
	"schemawatch/internal/source"
	"schemawatch/internal/spec"
	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

var dev = spec.SourceRef{Name: "shop", Environment: spec.Dev}

func TestDevAgainstProd(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.Postgres15(t))
	w.exec("CREATE TABLE same (id int); CREATE TABLE edited (id int, total numeric(10,2)); CREATE TABLE gone (id int)")
	w.watch(`"*"`, warnAnyFailDelete+"- {assertion: expected schema, tables: edited, fields: total}")
	compare := func(db *testserver.Database, datasetID int64) (comparison scan.Comparison, lines []string) {
		request := scan.CompareRequest{Base: shop, Proposed: dev, Overrides: w.given(dev, db.URL)}
		if datasetID != 0 {
			request.Targets = []scan.Target{loaded(scan.LoadTarget(w.read(), datasetID))}
		}
		comparison, err := w.Scanner.Compare(t.Context(), request)
		require.NoError(t, err)
		for _, table := range comparison.Tables {
			lines = append(lines, fmt.Sprintf("%s %s %v", table.Name, table.Status, kinds(table.Changes)))
		}
		return comparison, lines
	}

	postgres := testserver.Postgres15(t)
	postgres.Exec(t, "CREATE TABLE same (id int); CREATE TABLE edited (id bigint, total numeric(10,2)); CREATE TABLE fresh (id int)")
	comparison, lines := compare(postgres, w.dataset.ID)
	assert.Equal(t, []string{"edited warn [column_type_change id]", "fresh pass [table_add]", "gone fail [table_delete]", "same pass []"}, lines)
	assert.Equal(t, checks.Fail, comparison.Status)
	assert.False(t, comparison.FamiliesOnly)

	mysql := testserver.MySQL8(t)
	mysql.Exec(t, "CREATE TABLE SAME (ID bigint); CREATE TABLE edited (id int, total varchar(9)); CREATE TABLE gone (id int)")
	comparison, lines = compare(mysql, 0)
	assert.Equal(t, []string{"edited pass [column_type_change total]", "gone pass []", "same pass []"}, lines)
	assert.True(t, comparison.FamiliesOnly)
	assert.Zero(t, w.scanCount())
}

// compare sets a database against the source shop, under the current dataset's rules.
func (w *world) compare(url, tables string) scan.Comparison {
	w.Helper()
	comparison, err := w.Scanner.Compare(w.Context(), scan.CompareRequest{
		Base: shop, Proposed: dev, Overrides: w.given(dev, url), Tables: loaded(rulefile.SplitTables("", tables)),
		Targets: []scan.Target{loaded(scan.LoadTarget(w.read(), w.dataset.ID))},
	})
	require.NoError(w, err)
	return comparison
}

// verdicts lists "table status", and then how many rules judged the table.
func verdicts(comparison scan.Comparison) (lines []string) {
	for _, table := range comparison.Tables {
		lines = append(lines, fmt.Sprint(table.Name, " ", table.Status, " ", len(table.Verdicts)))
	}
	return lines
}

func TestATableThatDevLacksIsJudgedAsAScanWould(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.SQLite(t))
	w.exec("CREATE TABLE keep (id int)", "CREATE TABLE gone (id int)")
	proposed := testserver.SQLite(t)
	proposed.Exec(t, "CREATE TABLE keep (id int)")

	w.watch("[keep, gone]", "- {assertion: change for schema, fail: when column type change}")
	assert.Equal(t, []string{"gone error 1", "keep pass 1"}, verdicts(w.compare(proposed.URL, "")))

	w.watch(`"*"`, warnAny+"- {assertion: expected schema, forbidden: [password]}")
	comparison := w.compare(proposed.URL, "")
	assert.Equal(t, []string{"gone warn 1", "keep pass 2"}, verdicts(comparison))
	assert.Equal(t, checks.Warn, comparison.Status)
}

func TestTheTablesAskedForNarrowAComparisonButGetNoRules(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.SQLite(t))
	w.exec("CREATE TABLE in_a (id int, b int)", "CREATE TABLE in_b (id int, b int)", "CREATE TABLE outside (id int, b int)")
	proposed := testserver.SQLite(t)
	proposed.Exec(t, "CREATE TABLE in_a (id int, b int, c int)", "CREATE TABLE in_b (id int)", "CREATE TABLE outside (id int)")
	w.watch(`"in_*"`, warnAnyFailDelete)

	comparison := w.compare(proposed.URL, "in_a, outside")
	assert.Equal(t, []string{"in_a warn 1", "outside pass 0"}, verdicts(comparison))
	assert.True(t, comparison.Tables[1].Breaks())

	comparison = w.compare(proposed.URL, "in_a, typo_*")
	assert.Equal(t, checks.Error, comparison.Status)
	assert.Contains(t, comparison.WorstFirst()[0].ReadError, "The pattern typo_* matches no table")
}

func TestDevsDatabaseStandsForProds(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.MySQL8(t))
	w.exec("CREATE TABLE orders (note varchar(20))", "CREATE TABLE gone (id int)")
	proposed := testserver.MySQL8(t)
	proposed.Exec(t, "CREATE TABLE orders (note varchar(5))")
	name := w.connection(w.db.URL).Get(source.Database)
	const rules = "- {assertion: change for schema, warn: when table delete, fail: when column type change}"

	for _, tables := range []string{`"*"`, name + ".*", "[" + name + ".orders, " + name + ".gone]", name[:len(name)-1] + "?.*"} {
		w.watch(tables, rules)
		assert.Equal(t, []string{"gone warn 1", "orders fail 1"}, verdicts(w.compare(proposed.URL, "")), tables)
	}
}

// judgedByThePast has the tables that a scan judges by an older baseline or not at all, which is not the migration's doing.
func judgedByThePast(before, after scan.Report) map[string]bool {
	past := map[string]bool{}
	for _, r := range before.Results {
		if r.Detail.Status == checks.Fail && r.Rule.Kind == checks.ExpectedRule {
			past[r.Table] = true
		}
	}
	for _, r := range after.Results {
		if r.Detail.Message == "The table is back." {
			past[r.Table] = true
		}
	}
	return past
}

func foretoldBy(comparison scan.Comparison, past map[string]bool) (foretold []string, unread map[string]bool) {
	unread = map[string]bool{}
	for _, table := range comparison.Tables {
		unread[table.Name] = table.ReadError != ""
		for _, v := range table.Verdicts {
			if !past[table.Name] || v.Rule.Spec.Kind != checks.ChangeRule {
				foretold = append(foretold, fmt.Sprintln(table.Name, v.Rule.Spec.Name, v.Status, v.Condition, kinds(v.Changes)))
			}
		}
	}
	return foretold, unread
}

// Prod and Dev get random tables, and the dataset random tables and rules. Then Prod is migrated to Dev.
func TestAComparisonForetellsTheScanAfterARandomMigration(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.SQLite(t))
	proposed, random := testserver.SQLite(t), rand.New(rand.NewPCG(3, 4))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	names := []string{"a_1", "a_2", "b_1", "b_2"}
	migration := func() (statements []string) {
		for _, name := range names {
			statements = append(statements, "DROP TABLE IF EXISTS "+name)
			if columns := pick("", "id int", "id int", "id text", "id int, x int", "x int, id int", "x int", "id int, password text"); columns != "" {
				statements = append(statements, fmt.Sprintf("CREATE TABLE %s (%s)", name, columns))
			}
		}
		return statements
	}
	rules := func() (text string) {
		for i := range 1 + random.IntN(3) {
			text += fmt.Sprintf("- {name: r%d, %s%s}\n", i, pick("", "", "", "tables: a_1, ", `tables: "b_*", `), pick(
				"assertion: change for schema, warn: when any changes, fail: when column delete",
				"assertion: change for schema, fail: when column type change",
				"assertion: change for schema, warn: when table add, fail: when breaking change",
				"assertion: expected schema, fields: id", "assertion: expected schema, forbidden: password"))
		}
		return text
	}

	seen := map[checks.Status]int{}
	for step := range 150 {
		w.Scanner.PartSize = step % 3
		if step%4 == 0 {
			w.watch(pick(`"*"`, `"*"`, "[a_1, b_1]", `[A_1, "b_*"]`, `["a_*", "b_*"]`, `"*", exclude: b_2`), rules())
		}
		if random.IntN(4) == 0 {
			w.exec(migration()...)
		}
		statements := migration()
		proposed.Exec(t, statements...)
		comparison := w.compare(proposed.URL, "")
		before := w.scan()
		w.exec(statements...)
		report := w.scan()

		past := judgedByThePast(before, report)
		var found []string
		foretold, unread := foretoldBy(comparison, past)
		for _, r := range report.Results {
			seen[r.Detail.Status]++
			if (!unread[r.Table] || r.Detail.Status != checks.Error) && (!past[r.Table] || r.Rule.Kind != checks.ChangeRule) {
				found = append(found, fmt.Sprintln(r.Table, r.Rule.Name, r.Detail.Status, r.Detail.Condition, kinds(r.Detail.Changes)))
			}
		}
		require.ElementsMatch(t, found, foretold, "step %d", step)
		if len(past) == 0 {
			require.Equal(t, report.Scan.Status, comparison.Status, "step %d", step)
		}
		require.NotContains(t, []checks.Status{checks.Warn, checks.Fail}, w.compare(proposed.URL, "").Status, "step %d: the sources are alike now", step)
	}
	assert.Len(t, seen, 5, "the story must reach every status: %v", seen)
}
