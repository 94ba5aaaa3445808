package web

import (
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/scan"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
)

func changeDetails(t *testing.T, before, after checks.Schema) []string {
	t.Helper()
	doc := draw(t, view.Request{}, comparisonTable(view.Comparison{Before: &before, After: &after, Changes: checks.Diff(&before, &after)}))
	assert.Zero(t, doc.Find("b").Length())
	return doc.Find(".change-detail, .card-foot").Map(func(_ int, s *goquery.Selection) string { return strings.Join(strings.Fields(s.Text()), " ") })
}

func TestComparisonNamesInnerFieldsAndKeepsCommentsText(t *testing.T) {
	table := func(nested, comment string) checks.Schema {
		return checks.Schema{Dialect: checks.Hive, Collected: checks.Comments, Columns: []checks.Column{{Name: "address", Type: nested, Comment: comment}}}
	}
	details := changeDetails(t, table("struct<zip:bigint,city:string>", ""), table("struct<zip:int,city:string>", "<b>new</b>"))
	require.Len(t, details, 3)
	assert.Regexp(t, `zip ?: bigint → int$`, details[0])
	assert.Equal(t, []string{"none → <b>new</b>", "The engine cannot tell all the views and foreign keys that these changes hit."}, details[1:])
}

func TestComparisonNamesWhatAChangeHits(t *testing.T) {
	before := checks.Schema{
		Dialect: checks.Postgres, Collected: checks.Dependents,
		Columns: []checks.Column{{Name: "id", Type: "integer"}, {Name: "code", Type: "text"}},
		Dependents: []checks.Dependent{
			{Kind: checks.DependentView, Name: "report", ColumnsUnknown: true},
			{Kind: checks.DependentForeignKey, Name: "items", Constraint: "items_code", Columns: []string{"code"}},
			{Kind: checks.DependentView, Name: "ids", Columns: []string{"id"}},
		},
	}
	after := checks.Schema{Dialect: checks.Postgres, Collected: checks.Dependents, Columns: before.Columns[:1]}
	assert.Equal(t, []string{"May hit the view report", "Hits the foreign key items_code of items"}, changeDetails(t, before, after))
}

func TestUnsavedResultsHaveNoLinks(t *testing.T) {
	rule := checks.SuggestedRule()
	doc := draw(t, view.Request{}, resultList([]scan.Result{{Result: models.Result{Table: "orders", Detail: checks.Result{Status: checks.Pass}}, Rule: &rule}}))
	assert.Contains(t, doc.Text(), "orders")
	assert.Zero(t, doc.Find("a").Length())
}
