package query

import (
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lineage"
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
