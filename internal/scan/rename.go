package scan

import (
	"context"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/source"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// A table's rows in the store stay with its name. A rename is a drop of the old name that
// knows the new one, and the new name takes over the old one's baselines and history.

// findRenames asks the engine what has become of the tables that are gone, and reads those that it still has.
func findRenames(ctx context.Context, reader source.Reader, c *catalog.Catalog, tables []*catalog.Table) error {
	gone := lists.Keep(tables, func(t *catalog.Table) bool { return t.State == catalog.Dropped && t.Expected && t.Row.ObjectID != 0 })
	if len(gone) == 0 {
		return nil
	}
	names, err := source.NamesOf(ctx, reader, lists.Map(gone, func(t *catalog.Table) int64 { return t.Row.ObjectID }))
	if err != nil {
		return err
	}
	var unread []checks.Selector
	for _, t := range gone {
		name, found := names[t.Row.ObjectID]
		if !found {
			continue
		}
		t.RenamedTo = c.Entry(name)
		if now := t.RenamedTo; now.Membership == catalog.Outside && len(now.Rules) == 0 && !now.Listed() {
			unread = append(unread, name.Selector())
		}
	}
	return c.Read(ctx, reader, unread)
}

// confirmRenames keeps the renames after which a table still has most of its columns.
// An id alone is no proof: in a restored database it may be another table's.
func (r *reading) confirmRenames(q models.Queries) error {
	const atOnce = 500
	renamed := lists.Keep(r.tables, func(t *catalog.Table) bool { return t.RenamedTo != nil })
	for batch := range slices.Chunk(renamed, atOnce) {
		s := newSchemas(q, &r.spool)
		s.loadSnapshots(lists.Map(batch, func(t *catalog.Table) int64 { return t.Row.SnapshotID })...)
		for _, t := range batch {
			if now := t.RenamedTo; now.State == catalog.Present && now.ObjectID == t.Row.ObjectID && keepsMost(s.lastKnown(t), s.sample(now)) {
				now.RenamedFrom = t
			} else {
				t.RenamedTo = nil
			}
		}
		if s.err != nil {
			return s.err
		}
	}
	return nil
}

func keepsMost(before, after *checks.Schema) bool {
	names := lists.Set(lists.Map(after.Columns, func(c checks.Column) string { return c.Name }))
	kept := lists.Keep(before.Columns, func(c checks.Column) bool { return names[c.Name] })
	return 2*len(kept) >= len(before.Columns)
}

func renameOf(from, to *catalog.Table) *checks.Rename {
	return &checks.Rename{From: from.Label, To: to.Label, Certainty: checks.Renamed}
}

// arrival is how a table comes under its new name. It is no "table add" to a rule.
func arrival(t *catalog.Table) checks.Change {
	reason := "the new name of " + t.RenamedFrom.Label
	return checks.Change{Kind: checks.TableAdd, Rename: renameOf(t.RenamedFrom, t), Reason: reason, WritersReason: reason}
}

// renames is what the rules remember of the names that tables have left. Those may be recorded in other parts.
type renames struct {
	// baselines are by the old name's row.
	baselines map[stateKey]spec.Version
	// undone holds the names that a table has left to take back one whose loss is still an open incident.
	undone map[stateKey]bool
}

func loadRenames(q models.Queries, r *reading) (renames, error) {
	found := renames{baselines: map[stateKey]spec.Version{}, undone: map[stateKey]bool{}}
	returned := map[int64]*catalog.Table{}
	var ids []int64
	for _, t := range r.tables {
		if t.RenamedFrom == nil {
			continue
		}
		for _, rule := range t.RenamedFrom.Rules {
			key := stateKey{rule.ID, t.RenamedFrom.Row.ID}
			if state := r.before.states[key]; baselineStateOf(state) == hasBaseline {
				found.baselines[key] = baselineOf(state)
			}
		}
		if t.EverRead() {
			returned[t.Row.ID], ids = t, append(ids, t.Row.ID)
		}
	}
	states, err := q.RuleStatesOf(r.dataset.ID, ids)
	if err != nil {
		return found, err
	}
	r.before.addStates(states)
	open, err := q.OpenIncidentsOf(r.dataset.ID, ids)
	for _, one := range open {
		t, state := returned[one.TableID], r.before.states[stateKey{one.RuleID, one.TableID}]
		if one.Kind == models.ChangeIncident && state.Dropped && state.ObjectID == t.ObjectID {
			found.undone[stateKey{one.RuleID, t.RenamedFrom.Row.ID}] = true
		}
	}
	return found, err
}
