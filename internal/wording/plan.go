package wording

import (
	"slices"

	"schemawatch/checks"
)

// Planned reads "planned: release 4.2". It is empty for a change that no plan announced.
func Planned(c checks.Change) string {
	if c.Planned == nil {
		return ""
	}
	return "planned: " + c.Planned.Note
}

// AllPlanned reports whether there are changes, and plans announced every one.
func AllPlanned(changes []checks.Change) bool {
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(c checks.Change) bool { return c.Planned == nil })
}

// BreaksUnplanned reports whether a change that no plan announced breaks those who read the table.
func BreaksUnplanned(changes []checks.Change) bool {
	return slices.ContainsFunc(changes, func(c checks.Change) bool { return c.Breaking && c.Planned == nil })
}
