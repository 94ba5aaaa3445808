package wording

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

func TestMakingsSayWhichChangeIsWhose(t *testing.T) {
	changes := []checks.Change{
		{Kind: checks.ColumnTypeChange, Column: "b"},
		{Kind: checks.NullabilityChange, Column: "b"},
		{Kind: checks.ColumnAdd, Column: "c"},
		{Kind: checks.ConstraintChange, After: "unique (u)"},
		{Kind: checks.ConstraintChange, Before: "check (z > 0)"},
	}
	for i := range changes {
		changes[i].When, changes[i].Author = &checks.Period{}, &checks.Author{Role: string(rune('a' + i))}
	}
	makings := Makings(changes)
	assert.Equal(t, []string{"b type", "b nullability", "c", "unique (u)", "check (z > 0)"}, lists.Map(makings, func(m Making) string { return m.Subjects }))
	assert.True(t, SharedPeriod(makings))
}
