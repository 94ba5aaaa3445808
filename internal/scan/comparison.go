package scan

import (
	"cmp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lineage"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// Comparison is two sources' live tables side by side.
type Comparison struct {
	Base, Proposed spec.SourceRef
	// SourceID is the saved source that the base stands for, whose plans apply, or 0.
	SourceID int64
	// FamiliesOnly is true across different engines, where only names, order and type families are compared.
	FamiliesOnly bool
	// Status is the worst that the rules would give, or Error if a table could not be read.
	Status checks.Status
	// Message says why the status is an Error that no table explains.
	Message string
	// Notes say where a side is older or narrower than the database.
	Notes []string
	// Tables are by name, those that are alike too.
	Tables []TableComparison
	// graph is the base's lineage, if it has any.
	graph *lineage.Graph
}

// TableComparison is one table of a Comparison.
type TableComparison struct {
	Name string
	// Base or Proposed is nil where the table is absent.
	Base, Proposed *checks.Schema
	Changes        []checks.Change
	// Downstream is what the changes would hit by the lineage of the base, or nil if dbt knows of nothing.
	// Where only some of the breaks are planned, it is what the others would hit.
	Downstream *lineage.Impact
	// wholeDownstream is what all the changes would hit.
	wholeDownstream *lineage.Impact
	// ReadError says why the table could not be compared.
	ReadError string
	Status    checks.Status
	Verdicts  []Verdict
	// aside is true for a table whose status does not count.
	aside bool
}

// Verdict is what one rule would give for one table.
type Verdict struct {
	Rule *models.Rule
	checks.Result
	// Already is true if the base has all the same faults. Such a verdict counts in no status.
	Already bool
}

// Breaks reports whether any of the changes would break those who read the table.
func (c TableComparison) Breaks() bool {
	return slices.ContainsFunc(c.Changes, func(change checks.Change) bool { return change.Breaking })
}

// WorstFirst lists the tables that differ, break a rule or could not be compared.
func (c Comparison) WorstFirst() []TableComparison {
	tables := slices.DeleteFunc(slices.Clone(c.Tables), func(t TableComparison) bool { return len(t.Changes) == 0 && t.Status == checks.Pass })
	harm := func(t TableComparison) int {
		if t.Breaks() {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(tables, func(a, b TableComparison) int {
		return cmp.Or(b.Status.Rank()-a.Status.Rank(), harm(b)-harm(a))
	})
	return tables
}

// add joins another dataset's comparison to this one. It lists a table once, however many datasets hold it.
func (c *Comparison) add(part Comparison) {
	c.Status = checks.Worst(c.Status, part.Status)
	c.Message, c.graph = cmp.Or(c.Message, part.Message), cmp.Or(c.graph, part.graph)
	c.Notes = lists.Unique(append(c.Notes, part.Notes...))
	c.FamiliesOnly = c.FamiliesOnly || part.FamiliesOnly
	index := make(map[string]int, len(c.Tables))
	for i, t := range c.Tables {
		index[t.Name] = i
	}
	for _, t := range part.Tables {
		i, found := index[t.Name]
		if !found {
			c.Tables = append(c.Tables, t)
			continue
		}
		c.Tables[i].Status = checks.Worst(c.Tables[i].Status, t.Status)
		c.Tables[i].aside = c.Tables[i].aside && t.aside
		c.Tables[i].Verdicts = append(c.Tables[i].Verdicts, t.Verdicts...)
	}
	if len(index) > 0 {
		slices.SortFunc(c.Tables, func(a, b TableComparison) int { return strings.Compare(a.Name, b.Name) })
	}
}
