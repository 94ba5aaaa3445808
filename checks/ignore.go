package checks

import (
	"slices"
	"strings"
)

// Ignores reports whether IgnoreColumns takes in a column, in any letter case.
func (r Rule) Ignores(column string) bool {
	return column != "" && slices.ContainsFunc(r.IgnoreColumns, func(text string) bool {
		return NamePart{Text: text, Wild: strings.ContainsAny(text, "*?")}.Matches(column)
	})
}
