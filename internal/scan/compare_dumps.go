package scan

import (
	"cmp"
	"fmt"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/connector"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/source"
	"schemawatch/internal/source/dump"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// sideOf finds one side of a comparison, and adds a note if it is not read now.
func (s *Scanner) sideOf(q models.Queries, ref spec.SourceRef, request CompareRequest, notes *[]string) (connector.Source, error) {
	const layout = "2006-01-02 at 15:04 UTC"
	src, err := s.Connector.Named(q, ref, request.Overrides)
	if err != nil || src.Dump != nil || src.Engine != dump.EngineID && !request.StoreOnly {
		return src, err
	}
	stored, err := connector.Find(q, ref)
	if err != nil {
		return src, err
	}
	if src.Engine == dump.EngineID {
		pushes, err := q.Pushes()
		*notes = append(*notes, fmt.Sprintf("%s is compared as it was pushed on %s.", ref, pushes[stored.ID].PushedAt.UTC().Format(layout)))
		return src, err
	}
	var datasetID int64
	if len(request.Targets) == 1 && request.Targets[0].Dataset.SourceID == stored.ID && len(request.Tables) == 0 {
		datasetID = request.Targets[0].Dataset.ID
	}
	recorded, err := catalog.LoadRecorded(q, stored, datasetID)
	if err != nil {
		return src, err
	}
	*notes = append(*notes, fmt.Sprintf("%s is compared as it was scanned on %s. An editor's token has it read now.", ref, recorded.ScannedAt.UTC().Format(layout)))
	return src.ReadFrom(recorded), nil
}

func (m *migration) noteNarrowed() {
	// A bare * is all of a MySQL database, which needs no telling.
	if tables := m.dataset.Tables; len(tables) > 1 || tables[0].Name.Text != "*" || tables[0].Schema.Text != "" {
		m.notes = append(m.notes, "Only the tables that both sides cover are compared: "+dump.NameSome(tables)+".")
	}
}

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

// doubtEmptySide speaks up for a scratch database whose migrations did not run. With such a base every
// table is new, so that any break would pass. It is an Error where the dataset is known to have tables.
func (m *migration) doubtEmptySide(comparison *Comparison) {
	const advice = "Check that its migrations ran, and on the database that was dumped."
	isEmpty := func(tables []*catalog.Table) bool { return !slices.ContainsFunc(tables, (*catalog.Table).Listed) }
	switch {
	case len(m.only) > 0 || isEmpty(m.baseTables) == isEmpty(m.proposedTables) || comparison.Status == checks.Error:
	case isEmpty(m.proposedTables) && m.proposed.Dump != nil:
		m.notes = append(m.notes, fmt.Sprintf("The dump of %s has none of these tables. %s", m.proposed.ref, advice))
	case isEmpty(m.baseTables) && m.watchesTables:
		comparison.Status = checks.Worst(comparison.Status, checks.Error)
		comparison.Message = "The base's dump has none of the tables that the dataset watches, so no break could be found. " + advice
	case isEmpty(m.baseTables) && m.baseIsDump:
		m.notes = append(m.notes, "The base's dump has none of these tables, so all count as new. "+advice)
	}
}
