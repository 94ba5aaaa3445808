package wording

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/internal/lineage"
)

func TestDownstreamNamesExposuresAndOwnersAndCountsTheRest(t *testing.T) {
	assert.Empty(t, Downstream(nil))
	assert.Equal(t, "Downstream: 1 model, 2 saved queries", Downstream(&lineage.Impact{Counts: lineage.Counts{"saved_query": 2, "model": 1}}))
	assert.Equal(t,
		"Downstream: dashboard a (owner Finance), ML model b (owner ml@example.com), exposure c; other owners p, q, r and 1 more; 2 more exposures, 1,200 models, 1 test",
		Downstream(&lineage.Impact{
			Counts: lineage.Counts{"exposure": 5, "test": 1, "model": 1200},
			Owners: []string{"Finance", "ml@example.com", "p", "q", "r", "s"},
			Hits: []lineage.Hit{
				{Kind: "exposure", Type: "dashboard", Name: "a", Owner: "Finance"}, {Kind: "exposure", Type: "ml", Name: "b", OwnerEmail: "ml@example.com"},
				{Kind: "exposure", Name: "c"}, {Kind: "exposure", Name: "d"},
			},
		}))
}
