package api

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/lineage"
	"schemawatch/internal/scan"
)

// downstreamOf is nil unless the changes reach something that dbt knows of.
func downstreamOf(graph lineage.Graph, table string, changes []checks.Change) *lineage.Impact {
	if len(graph.Projects) == 0 || len(changes) == 0 {
		return nil
	}
	return graph.Trace(lineage.Changed{Table: table, Changes: changes}).BeyondViews()
}

func traceResults(graph lineage.Graph, results []Result) []Result {
	var budget lineage.Budget
	for i := range results {
		results[i].Downstream = budget.Fit(downstreamOf(graph, results[i].Table, results[i].Changes))
	}
	return results
}

func traceIncidents(graph lineage.Graph, budget *lineage.Budget, incidents []Incident) []Incident {
	for i := range incidents {
		incidents[i].Downstream = budget.Fit(downstreamOf(graph, incidents[i].Table, incidents[i].Changes))
	}
	return incidents
}

// traceReport takes the results of some scans, in the scans' order.
func (s Service) traceReport(ctx context.Context, results []Result, scans []scan.Report) error {
	for _, one := range scans {
		graph, err := s.Store.Read(ctx).Lineage(one.Dataset.SourceID)
		if err != nil {
			return err
		}
		traceResults(graph, results[:len(one.Results)])
		results = results[len(one.Results):]
	}
	return nil
}
