package source

import (
	"slices"

	"schemawatch/checks"
)

// ViewsOn maps a view to the views that read it. Names are as in checks.Dependent.
type ViewsOn map[string][]string

// Follow adds the views on views to a table's own dependents, and sorts them. A column that breaks
// a view breaks every view above it, so those get the columns of the first. A view is listed again
// only for a path that brings other columns, as the paths themselves can be countless.
func (on ViewsOn) Follow(direct []checks.Dependent) []checks.Dependent {
	SortDependents(direct)
	if len(on) == 0 {
		return direct
	}
	all, listed := slices.Clone(direct), map[string][]checks.Dependent{}
	for _, d := range direct {
		if d.Kind == checks.DependentView {
			listed[d.Name] = append(listed[d.Name], d)
		}
	}
	for i := 0; i < len(all); i++ {
		below := all[i]
		if below.Kind != checks.DependentView {
			continue
		}
		for _, name := range slices.Sorted(slices.Values(on[below.Name])) {
			above := below
			above.Name, above.Via = name, append(slices.Clip(below.Via), below.Name)
			if addsTo(listed[name], above) {
				all, listed[name] = append(all, above), append(listed[name], above)
			}
		}
	}
	SortDependents(all)
	return all
}

func addsTo(listed []checks.Dependent, d checks.Dependent) bool {
	if d.ColumnsUnknown {
		return !slices.ContainsFunc(listed, func(other checks.Dependent) bool { return other.ColumnsUnknown })
	}
	return len(listed) == 0 || slices.ContainsFunc(d.Columns, func(column string) bool {
		return !slices.ContainsFunc(listed, func(other checks.Dependent) bool { return slices.Contains(other.Columns, column) })
	})
}
