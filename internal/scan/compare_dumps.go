package scan

import (
	"cmp"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/source"
	"schemawatch/internal/spec"
)

// dumpedByBoth narrows a comparison to what a dump of some tables holds. It is empty if neither side is one.
func dumpedByBoth(base, proposed catalog.Listing) []checks.Selector {
	only := func(l catalog.Listing) []checks.Selector { return cmp.Or(l.Dumped, &source.Dumped{}).Only }
	switch {
	case len(only(base)) == 0:
		return only(proposed)
	case len(only(proposed)) == 0, slices.Equal(only(base), only(proposed)):
		return only(base)
	}
	return source.SelectorsOf(lists.Keep(lists.Unique(slices.Concat(base.Tables, proposed.Tables)), func(name checks.TableName) bool {
		return base.Dumped.Check(name) == nil && proposed.Dumped.Check(name) == nil
	}))
}

// engineOf looks through a dump to the engine that it was taken from.
func engineOf(s side, server source.Server) spec.EngineID {
	if server.Dumped != nil {
		return server.Dumped.Engine
	}
	return s.Engine
}

// markUndumped keeps a table that the base's dump did not look for from passing as new.
func (m *migration) markUndumped() {
	if dumped := m.baseCatalog.Dumped; dumped != nil {
		for _, t := range catalog.InState(m.proposedTables, catalog.Present) {
			if err := dumped.Check(t.Name); err != nil {
				t.SetUnreachable(m.base.wrap(err))
				t.Sample = nil
			}
		}
	}
}
