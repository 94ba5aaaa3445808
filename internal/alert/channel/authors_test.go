package channel

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/spec"
)

func TestAnAlertNamesAnAuthorOnceAndOnlyIfAllAgree(t *testing.T) {
	noon := time.Date(2026, 5, 14, 12, 0, 0, 0, time.UTC)
	drop := func(table, column, role string) checks.Change {
		return checks.Change{
			Kind: checks.ColumnDelete, Column: column, When: &checks.Period{After: noon.Add(-time.Hour), Before: noon.Add(time.Hour), At: noon},
			Author: &checks.Author{Role: role, Application: "psql", Statement: "ALTER TABLE " + table + " DROP " + column},
		}
	}
	event := func(table string, changes ...checks.Change) spec.Event {
		return spec.Event{Type: spec.Opened, GroupID: 1, IncidentID: 1, Level: checks.Fail, Table: table, Changes: changes}
	}
	text := func(events ...spec.Event) string {
		return string(layout{maxBytes: 4000, render: digest.text}.fit(spec.Alert{Events: events}))
	}

	one := text(event("a", drop("a", "x", "deploy")))
	assert.Contains(t, one, "incident 1 · by deploy\n")
	assert.Contains(t, one, "• Made from psql at 14 May 2026 12:00:00 UTC: ALTER TABLE a DROP x")

	two := text(event("a", drop("a", "x", "ann"), drop("a", "y", "bob")))
	assert.NotContains(t, two, "· by")
	assert.Contains(t, two, "• x: made by ann from psql at")
	assert.Contains(t, two, "• y: made by bob from psql at")

	agreed := text(event("a", drop("a", "x", "deploy")), event("b", drop("b", "x", "deploy")))
	assert.Equal(t, 1, strings.Count(agreed, "deploy"))
	assert.NotContains(t, agreed, "ALTER", "the statements differ")

	assert.NotRegexp(t, "ann|bob", text(event("a", drop("a", "x", "ann")), event("b", drop("b", "x", "bob"))))
}
