package channel

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/lineage"
	"schemawatch/internal/spec"
)

func hitsBoard(name string) *lineage.Impact {
	return &lineage.Impact{
		Counts: lineage.Counts{lineage.Exposure: 1, lineage.Model: 40}, Owners: []string{"Finance"}, Omitted: 40,
		Hits: []lineage.Hit{{Kind: lineage.Exposure, Type: "dashboard", Name: name, Owner: "Finance"}},
	}
}

func TestEveryChannelNamesTheDashboardThoughTheRestIsCut(t *testing.T) {
	eachKind(t, httpKinds, func(t *testing.T, id spec.ChannelKind) {
		message := wideTable(500)
		message.Events[0].Downstream = hitsBoard("Sales")
		assert.Regexp(t, "Sales.*Finance", deliver(t, id, message)[0])
	})
}

func TestAGroupNamesWhatAnyMemberHits(t *testing.T) {
	first, second := changeEvent(1, "a", checks.Fail), changeEvent(2, "b", checks.Fail)
	first.GroupID, second.GroupID = 7, 7
	message := sampleMessage(first, second)
	message.Groups = map[int64]spec.AlertGroup{7: {Downstream: hitsBoard("Sales\nhttps://x.example")}}
	text := string(layout{maxBytes: 4000, render: digest.text}.fit(message))
	assert.Equal(t, 1, strings.Count(text, "• Downstream: dashboard Sales"))
	assert.Contains(t, text, "(owner Finance); 40 models\n")
	assert.NotContains(t, text, "https://x.example")
}
