package source

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
)

func TestFollowListsAViewAgainOnlyForOtherColumns(t *testing.T) {
	view := func(name, column string, via ...string) checks.Dependent {
		return checks.Dependent{Kind: checks.DependentView, Name: name, Columns: []string{column}, Via: via}
	}
	key := checks.Dependent{Kind: checks.DependentForeignKey, Name: "of_a"}
	on := ViewsOn{"of_a": {"both", "also_a"}, "also_a": {"both"}, "of_b": {"both"}, "both": {"top"}, "top": {"both"}}
	assert.Equal(t, []checks.Dependent{
		key, view("also_a", "a"), view("both", "a", "also_a"), view("both", "b", "of_b"), view("of_a", "a"), view("of_b", "b"),
		view("top", "a", "also_a", "both"), view("top", "b", "of_b", "both"),
	}, on.Follow([]checks.Dependent{view("of_b", "b"), view("of_a", "a"), view("also_a", "a"), key}))
}

func TestFollowDoesNotListEveryPath(t *testing.T) {
	on := ViewsOn{}
	for level := range 40 {
		above := []string{fmt.Sprint("a", level+1), fmt.Sprint("b", level+1)}
		on[fmt.Sprint("a", level)], on[fmt.Sprint("b", level)] = above, above
	}
	assert.Len(t, on.Follow([]checks.Dependent{{Kind: checks.DependentView, Name: "a0", ColumnsUnknown: true}}), 81)
}
