package plan

import (
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/models"
)

// stack sets a table beside all of its plans. Pull requests that build on each other are planned
// one by one and deployed together, and a scan then sees only what their changes add up to.
type stack struct {
	matches []match
	// isOpen tells by when a planned change was found whether it may be part of this occurrence.
	isOpen func(foundAt *time.Time) bool
}

// link is one of the planned changes that add up to another.
type link struct {
	match
	planned *models.PlannedChange
}

func (l *Ledger) stackOf(f Finding, isOpen func(foundAt *time.Time) bool) stack {
	return stack{lists.Map(l.byTable[f.Table], func(e *entry) match { return e.beside(f.Schema) }), isOpen}
}

// sumOf gives the changes of several plans that add up to c, the first step first, or nil.
func (s stack) sumOf(c checks.Change) []link {
	if len(s.matches) < 2 {
		return nil
	}
	var links []link
	switch c.Kind {
	case checks.TableAdd, checks.ColumnAdd:
		links = s.addedAndEdited(c)
	case checks.TableDelete, checks.ColumnDelete, checks.ColumnIndexChange, checks.ConstraintChange:
		// These do not lead from one value to another.
	default:
		links = s.leadingTo(c, c, map[*models.PlannedChange]bool{})
	}
	var harm checks.Change
	for _, l := range links {
		harm.Breaking, harm.BreaksWriters = harm.Breaking || l.planned.Breaking, harm.BreaksWriters || l.planned.BreaksWriters
	}
	if len(links) < 2 || !noWorse(c, harm) {
		return nil
	}
	return links
}

// about lists the planned changes that have c's subject.
func (s stack) about(c checks.Change) (links []link) {
	for _, m := range s.matches {
		for _, i := range m.places[subjectOf(c)] {
			if s.isOpen(m.Changes[i].FoundAt) {
				links = append(links, link{m, &m.Changes[i]})
			}
		}
	}
	return links
}

// leadingTo finds a way from where rest starts to where c ends, on which each change starts where the last one ended.
func (s stack) leadingTo(c, rest checks.Change, tried map[*models.PlannedChange]bool) []link {
	next := lists.Keep(s.about(c), func(l link) bool { return !tried[l.planned] && l.startAlike(l.planned.Change, rest) })
	if last, found := lists.Find(next, func(l link) bool { return l.reaches(c) }); found {
		return []link{last}
	}
	for _, l := range next {
		tried[l.planned], rest.Before = true, l.planned.After
		if later := s.leadingTo(c, rest, tried); later != nil {
			return append([]link{l}, later...)
		}
	}
	return nil
}

// addedAndEdited finds the plan that adds a table or a column, and the changes of others that made it what it is.
func (s stack) addedAndEdited(c checks.Change) []link {
	links, arrived := lists.First(s.about(c), 1), false
	if len(links) == 0 {
		return nil
	}
	for _, m := range s.matches {
		if len(m.places[subjectOf(c)]) > 0 || m.proposed == nil {
			continue
		}
		before := len(links)
		for i := range m.Changes {
			edit := &m.Changes[i]
			if (c.Kind == checks.TableAdd || edit.Column == c.Column) && s.isOpen(edit.FoundAt) && m.reaches(edit.Change) {
				links = append(links, link{m, edit})
			}
		}
		arrived = arrived || len(links) > before && m.isAsProposed(c) && (c.Kind == checks.TableAdd || m.reaches(c))
	}
	if !arrived {
		return nil
	}
	return links
}
