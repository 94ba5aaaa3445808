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
	return eachOnce(hits), !s.Collected.Has(Dependents)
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

// eachOnce keeps one entry of a view that is reached by several paths: the shortest of the surest.
func eachOnce(dependents []Dependent) (hits []Dependent) {
	places := map[string]int{}
	for _, d := range dependents {
		at, repeated := places[d.Name]
		if d.Kind != DependentView {
			hits = append(hits, d)
		} else if !repeated {
			places[d.Name], hits = len(hits), append(hits, d)
		} else if kept := hits[at]; kept.ColumnsUnknown && !d.ColumnsUnknown || kept.ColumnsUnknown == d.ColumnsUnknown && len(d.Via) < len(kept.Via) {
			hits[at] = d
		}
	}
	return hits
}

// withHits names the views that pass on new nulls or repeated rows. Those changes break no foreign key.
func (s *Schema) withHits(changes []Change) []Change {
	for i := range changes {
		c := &changes[i]
		switch {
		case !c.Breaking || c.Hits != nil:
			continue
		case c.Kind == NullabilityChange:
			c.Hits, _ = s.hits(c.Column)
		case c.Column == "":
			c.Hits = eachOnce(s.Dependents)
		}
		if c.Hits = slices.DeleteFunc(c.Hits, func(d Dependent) bool { return d.Kind != DependentView }); len(c.Hits) == 0 {
			c.Hits = nil
		}
	}
	return changes
}
