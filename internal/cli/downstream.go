package cli

import (
	"schemawatch/internal/api"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lineage"
	"schemawatch/internal/wording"
)

// withDownstream puts before some details the line that says what any of some tables hits.
func withDownstream(details []detail, impacts ...*lineage.Impact) []detail {
	if line := wording.Downstream(lineage.Merge(impacts)); line != "" {
		return append([]detail{{text: line}}, details...)
	}
	return details
}

func downstreamOfResults(results []*api.Result) []*lineage.Impact {
	return lists.Map(results, func(r *api.Result) *lineage.Impact { return r.Downstream })
}

func downstreamOfIncidents(incidents []api.Incident) []*lineage.Impact {
	return lists.Map(incidents, func(i api.Incident) *lineage.Impact { return i.Downstream })
}
