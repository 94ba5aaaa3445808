package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
)

func TestOnlyAFactThatMayComeBackMakesAReadPartial(t *testing.T) {
	lacks := func(kind checks.TableKind, lost checks.Attributes) bool {
		last := &checks.Schema{Dialect: checks.MySQL, Kind: kind, Collected: checks.Nullability | checks.ViewQuery, Columns: []checks.Column{{Name: "a"}}}
		read := *last
		read.Collected &^= lost
		return lacksFacts(&read, last, read.FilledFrom(last))
	}
	assert.True(t, lacks(checks.BaseTable, checks.Nullability))
	assert.True(t, lacks(checks.View, checks.ViewQuery))
	assert.False(t, lacks(checks.View, checks.Nullability), "an earlier release read it, and this one never does")
}
