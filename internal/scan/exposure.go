package scan

import (
	"fmt"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lineage"
	"schemawatch/internal/scan/catalog"
	"schemawatch/models"
)

// exposures judges "when change hits exposure". Where the lineage cannot tell, it takes every
// breaking change to hit one, and says so: a rule that never matched would look like good news.
type exposures struct {
	graph lineage.Graph
	// doubt says why the lineage cannot tell, and fix what to do. They are empty if it can.
	doubt, fix string
}

func asksForExposures(rule *checks.Rule) bool {
	return slices.Contains(rule.Fail, checks.WhenHitsExposure) || slices.Contains(rule.Warn, checks.WhenHitsExposure)
}

// loadExposures reads nothing unless a rule has the condition.
func loadExposures(q models.Queries, sourceID int64, defaultSchema string, rules []*models.Rule, tables []*catalog.Table) (exposures, error) {
	if !slices.ContainsFunc(rules, func(rule *models.Rule) bool { return asksForExposures(&rule.Spec) }) {
		return exposures{}, nil
	}
	graph, err := q.Lineage(sourceID)
	graph.DefaultSchema = defaultSchema
	return exposuresOf(graph, tables), err
}

func exposuresOf(graph lineage.Graph, tables []*catalog.Table) exposures {
	matched := func(p lineage.Summary) bool { return p.Match.Matched > 0 }
	switch {
	case len(graph.Projects) == 0:
		return exposures{graph, "The source has no dbt lineage", "Upload a manifest on the source's page, or with schemawatch lineage."}
	case !graph.HasExposures():
		return exposures{graph, "The source's dbt lineage has no exposure", "Declare exposures in dbt, and upload the manifest again."}
	case !slices.ContainsFunc(graph.Projects, matched) && !slices.ContainsFunc(tables, func(t *catalog.Table) bool { return graph.Knows(t.Label) }):
		return exposures{graph, "The source's dbt lineage matches none of its tables", "Upload a manifest that dbt made for this database."}
	}
	return exposures{graph: graph}
}

// mark gives a rule that asks its own copy of a table's changes, with HitsExposure set.
func (x exposures) mark(rule *checks.Rule, table string, changes []checks.Change) []checks.Change {
	if len(changes) == 0 || !asksForExposures(rule) {
		return changes
	}
	changes = slices.Clone(changes)
	for i, change := range changes {
		changes[i].HitsExposure = x.doubt != "" && lineage.Reaches(change) || x.graph.HitsExposure(table, change)
	}
	return changes
}

// decide is the pure decide, with the facts that lineage adds.
func (x exposures) decide(rule *checks.Rule, table string, f facts) (checks.Result, outcome) {
	f.changes = x.mark(rule, table, f.changes)
	result, outcome := decide(rule, f)
	if result.Condition == checks.WhenHitsExposure && x.doubt != "" {
		result.Message = strings.TrimSpace(result.Message + " " + x.warning())
	}
	return result, outcome
}

func (x exposures) warning() string {
	return fmt.Sprintf("%s, so every breaking change counts as hitting an exposure. %s", x.doubt, x.fix)
}

// messages warn at every scan, so that the gap is known before the first page.
func (x exposures) messages() []string {
	if x.doubt == "" {
		return nil
	}
	return []string{x.warning()}
}
