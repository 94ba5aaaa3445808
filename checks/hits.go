package checks

import (
	"slices"
	"strconv"
	"strings"
)

// hits returns the dependents that use a column, or may use it.
func (s *Schema) hits(column string) (hits []Dependent, unknown bool) {
	fold := s.nameFold()
	column = fold(column)
	isColumn := func(name string) bool { return fold(name) == column }
	for _, d := range s.Dependents {
		if d.ColumnsUnknown || slices.ContainsFunc(d.Columns, isColumn) {
			hits = append(hits, d)
		}
	}
	return hits, !s.Collected.Has(Dependents)
}

// columnUsedBy is usedBy for one column, which a dependent of unknown columns may not use.
func columnUsedBy(hits []Dependent, otherwise string) string {
	if slices.ContainsFunc(hits, func(d Dependent) bool { return d.ColumnsUnknown }) {
		return "may be " + usedBy(hits, otherwise)
	}
	return usedBy(hits, otherwise)
}

func usedBy(hits []Dependent, otherwise string) string {
	counts := map[DependentKind]int{}
	for _, hit := range hits {
		counts[hit.Kind]++
	}
	var users []string
	for _, kind := range []DependentKind{DependentView, DependentForeignKey} {
		if counts[kind] > 0 {
			users = append(users, counted(counts[kind], string(kind)))
		}
	}
	if len(users) == 0 {
		return otherwise
	}
	return "used by " + strings.Join(users, " and ")
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// allHits lists each dependent once, by its shortest path.
func (s *Schema) allHits() (hits []Dependent) {
	places := map[string]int{}
	for _, d := range s.Dependents {
		at, repeated := places[d.Name]
		if d.Kind != DependentView {
			hits = append(hits, d)
		} else if !repeated {
			places[d.Name], hits = len(hits), append(hits, d)
		} else {
			hits[at].Columns = slices.Concat(hits[at].Columns, d.Columns)
			if len(d.Via) < len(hits[at].Via) {
				hits[at].Via = d.Via
			}
		}
	}
	return hits
}
