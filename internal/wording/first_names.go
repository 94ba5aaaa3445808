package wording

import (
	"slices"

	"github.com/maruel/natural"
)

// FirstNames picks the first few names in natural order, where t2 is before t10. It does not sort the rest.
func FirstNames(names []string, most int) (first []string) {
	for _, name := range names {
		if len(first) < most || natural.Less(name, first[most-1]) {
			place, _ := slices.BinarySearchFunc(first, name, natural.Compare)
			first = slices.Insert(first, place, name)[:min(len(first)+1, most)]
		}
	}
	return first
}
