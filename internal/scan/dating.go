package scan

import (
	"cmp"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/spec"
)

// A change gets its period and author once, from the scan that adds it to its table's history.
// A rule or an incident that compares with something older finds them there.

// maxRecalled is how many of a table's changes are looked through.
const maxRecalled = 200

// dates holds the dated changes of a part's tables.
type dates struct {
	fresh    map[*catalog.Table][]checks.Change
	recorded map[int64][]checks.Change
}

// dated returns a copy of some of a table's changes, with their periods and authors.
// What is not in its history, such as how it differs from the shard before it, gets neither.
func (e *evaluation) dated(t *catalog.Table, changes []checks.Change) []checks.Change {
	if len(changes) == 0 {
		return changes
	}
	changes, fresh := slices.Clone(changes), e.freshChanges(t)
	for i := range changes {
		c := &changes[i]
		if c.When != nil {
			continue
		}
		steps, whole := stepsOf(*c, fresh)
		if !whole && t.EverRead() {
			steps, whole = stepsOf(*c, slices.Concat(e.recordedChanges(t), fresh))
		}
		switch {
		case whole:
			c.When, c.Author = alike.Made(steps)
		case len(steps) > 0:
			c.When = &checks.Period{Before: steps[0].When.Before}
		case c.Kind == checks.TableAdd:
			// Another dataset met the table first, and did not know it for new.
			c.When = &checks.Period{Before: e.read.endedAt}
		}
	}
	return changes
}

// stepsOf finds, newest first, the changes in a history that add up to one change.
func stepsOf(c checks.Change, history []checks.Change) (steps []checks.Change, whole bool) {
	comesOrGoes := slices.Contains([]checks.ChangeKind{checks.ColumnAdd, checks.ColumnDelete, checks.TableAdd, checks.TableDelete}, c.Kind)
	value := c.After
	for _, step := range slices.Backward(history) {
		if step.Kind != c.Kind || step.Column != c.Column || step.Attribute != c.Attribute {
			continue
		}
		if c.Diff != "" {
			// The values of a view's query are only excerpts, which cannot be chained.
			return []checks.Change{step}, step.Diff == c.Diff
		}
		// Two constraints that were dropped are not one's two steps.
		if !comesOrGoes && (step.After != value || c.Kind == checks.ConstraintChange && value == "" && step.Before != c.Before) {
			continue
		}
		steps, value = append(steps, step), step.Before
		if comesOrGoes || value == c.Before {
			return steps, true
		}
	}
	return steps, false
}

// freshChanges dates what has happened to a table since the store last saw it.
func (e *evaluation) freshChanges(t *catalog.Table) []checks.Change {
	p := e.part
	if fresh, known := p.dates.fresh[t]; known {
		return fresh
	}
	was := t
	if t.RenamedFrom != nil && (t.Row.Dropped || !t.EverRead()) {
		was = t.RenamedFrom
	}
	period := checks.Period{After: e.read.leads[was].start(), Before: cmp.Or(e.missingSince(t), e.read.endedAt).UTC()}
	var fresh []checks.Change
	date := func(before spec.Version, period checks.Period) {
		old, changes := p.schema(before), slices.Clone(p.changesSince(t, before))
		for i := range changes {
			when, lead := period, e.read.leads[was]
			if whole, partial := e.read.wholeLeads[was]; partial && canGoUnread(changes[i]) {
				when.After, lead = whole.start(), whole
			}
			if lead.witness != nil {
				changes[i].Author, when.At = lead.witness(changes[i], old, p.sample(t))
			}
			changes[i].When = &when
		}
		fresh = append(fresh, changes...)
	}
	if t.State == catalog.Present && (t.Row.Dropped || !t.EverRead()) {
		arrived := period
		if listing := e.read.listing; was.Row.Dropped && listing.DatasetRevision == e.read.dataset.Revision {
			// That scan saw that the table was not there.
			arrived.After = listing.StartedAt.UTC()
		}
		date(spec.Version{}, arrived)
	}
	if was.EverRead() && (t.State == catalog.Present || !t.Row.Dropped) {
		date(lastVersion(was), period)
	}
	if p.dates.fresh == nil {
		p.dates.fresh = map[*catalog.Table][]checks.Change{}
	}
	p.dates.fresh[t] = fresh
	return fresh
}

// recordedChanges loads, at the first call, the histories of all the part's tables that something compares with an older version.
func (e *evaluation) recordedChanges(t *catalog.Table) []checks.Change {
	p := e.part
	if p.dates.recorded == nil {
		ids := []int64{t.Row.ID}
		for _, open := range p.incidents {
			ids = append(ids, open.TableID)
		}
		for _, other := range p.busy {
			if other.EverRead() && slices.ContainsFunc(other.Rules, func(rule catalog.RuleUse) bool { return e.lagsBehind(other, rule) }) {
				ids = append(ids, other.Row.ID)
			}
		}
		slices.Sort(ids)
		recorded, err := p.q.RecentChanges(slices.Compact(ids), maxRecalled)
		p.dates.recorded, p.err = recorded, cmp.Or(p.err, err)
	}
	return p.dates.recorded[t.Row.ID]
}

func (e *evaluation) lagsBehind(t *catalog.Table, rule catalog.RuleUse) bool {
	state := e.states[stateKey{rule.ID, t.Row.ID}]
	return rule.Spec.Kind == checks.ChangeRule && (baselineOf(state) != lastVersion(t) || state.Appeared || state.Dropped || t.Row.Dropped)
}
