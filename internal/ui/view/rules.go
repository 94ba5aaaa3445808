package view

import (
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/models"
)

// RuleList is the content of the Rules page.
type RuleList struct {
	Rules    []models.Rule
	Paging   Paging
	Datasets []models.Dataset
	// Templates are one page of the saved ones.
	Templates      []models.Template
	TemplatePaging Paging
}

// DatasetNames are by id.
func (l RuleList) DatasetNames() map[int64]string {
	names := make(map[int64]string, len(l.Datasets))
	for _, dataset := range l.Datasets {
		names[dataset.ID] = dataset.Name
	}
	return names
}

func RuleKindName(kind checks.RuleKind) string {
	switch kind {
	case checks.ExpectedRule:
		return "Expected schema"
	case checks.SameRule:
		return "Same schema"
	default:
		return "Schema change"
	}
}

// SamenessInWords names the tables that a same schema rule compares.
func SamenessInWords(same checks.Sameness) string {
	if same.AcrossTables {
		return "all its tables"
	}
	return "tables of one name"
}

func ConditionsInWords(conditions []checks.Condition) string {
	words := lists.Map(conditions, func(c checks.Condition) string { return strings.TrimPrefix(string(c), "when ") })
	return strings.Join(words, ", ")
}

func ExpectationInWords(e checks.Expectation) string {
	var words []string
	if len(e.Fields) > 0 || len(e.Types)+len(e.Forbidden)+len(e.NotNull)+len(e.PrimaryKey) == 0 {
		words = append(words, plain.Count(len(e.Fields), "field", "fields"))
	}
	if len(e.Types) > 0 {
		words = append(words, plain.Count(len(e.Types), "type", "types"))
	}
	if len(e.NotNull) > 0 {
		words = append(words, plain.Number(len(e.NotNull))+" not null")
	}
	if len(e.PrimaryKey) > 0 {
		words = append(words, "a primary key")
	}
	if len(e.Forbidden) > 0 {
		words = append(words, "no forbidden field")
	}
	if e.Ordered {
		words = append(words, "in order")
	}
	if e.NoOtherFields {
		words = append(words, "no others")
	}
	return strings.Join(words, ", ")
}
