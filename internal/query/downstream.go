package query

import (
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lineage"
	"schemawatch/internal/scan"
	"schemawatch/models"
)

// Downstream is what a table or its changes lead to, by today's lineage.
type Downstream struct {
	// Impact is nil if nothing is known to be hit.
	Impact *lineage.Impact
	// Projects are those that were asked.
	Projects []lineage.Summary
}

// downstreamOf is zero for changes that are all safe.
func downstreamOf(q models.Queries, table models.Table, changes []checks.Change) (Downstream, error) {
	if !slices.ContainsFunc(changes, lineage.Reaches) {
		return Downstream{}, nil
	}
	graph, err := q.Lineage(table.SourceID)
	return Downstream{graph.Trace(lineage.Changed{Table: table.Name, Changes: changes}), graph.Projects}, err
}

// usersOf is zero unless dbt adds to the views that the table's schema lists.
func usersOf(q models.Queries, table models.Table, schema *checks.Schema) (Downstream, error) {
	graph, err := q.Lineage(table.SourceID)
	if impact := graph.Users(table.Name, schema.Dependents).BeyondViews(); impact != nil {
		return Downstream{impact, graph.Projects}, err
	}
	return Downstream{}, err
}

// downstreamOfGroup is zero for a source without lineage, as each member lists its own views.
func downstreamOfGroup(q models.Queries, groupID int64, example models.Incident) (Downstream, error) {
	if !slices.ContainsFunc(example.Detail.Changes, lineage.Reaches) {
		return Downstream{}, nil
	}
	graph, err := q.Lineage(example.Table.SourceID)
	if err != nil || len(graph.Projects) == 0 {
		return Downstream{}, err
	}
	impact, err := q.TraceGroup(graph, groupID)
	return Downstream{impact, graph.Projects}, err
}

// TableDownstream is what one table's changes lead to.
type TableDownstream struct {
	Table string
	Downstream
}

// downstreamOfResults follows the changes of a few tables that dbt knows of, first those that reach an exposure.
// A view that went with another table's column is on that table's path, and gets none of its own.
func downstreamOfResults(q models.Queries, sourceID int64, results []scan.Result) (paths []TableDownstream, err error) {
	const most = 3
	var tables []lineage.Changed
	hit, listed := map[string]bool{}, map[string]bool{}
	for _, result := range results {
		changes := lists.Keep(result.Detail.Changes, lineage.Reaches)
		if len(changes) == 0 || result.Detail.Status == checks.Pass || listed[result.Table] {
			continue
		}
		listed[result.Table], tables = true, append(tables, lineage.Changed{Table: result.Table, Changes: changes})
		for _, change := range changes {
			for _, dependent := range change.Hits {
				hit[dependent.Name] = hit[dependent.Name] || dependent.Kind == checks.DependentView
			}
		}
	}
	if len(tables) == 0 {
		return nil, nil
	}
	graph, err := q.Lineage(sourceID)
	if err != nil {
		return nil, err
	}
	var exposed, others []lineage.Changed
	for _, t := range tables {
		switch {
		case hit[t.Table] || !graph.Touches(t):
		case slices.ContainsFunc(t.Changes, func(change checks.Change) bool { return graph.HitsExposure(t.Table, change) }):
			exposed = append(exposed, t)
		default:
			others = append(others, t)
		}
	}
	for _, t := range lists.First(slices.Concat(exposed, others), most) {
		if impact := graph.Trace(t).BeyondViews(); impact != nil {
			paths = append(paths, TableDownstream{t.Table, Downstream{impact, graph.Projects}})
		}
	}
	return paths, nil
}
