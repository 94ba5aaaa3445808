package plan

import (
	"slices"
	"sync"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/models"
)

// entry is what one plan holds for one table.
type entry struct {
	models.PlannedTable
	plan     *models.Plan
	proposed *checks.Schema
	// places has the indexes of the changes, by subject.
	places map[subject][]int
}

// subject is what a change is about. Only constraints have several changes of one subject.
type subject struct {
	kind      checks.ChangeKind
	column    string
	attribute checks.AttributeName
}

func subjectOf(c checks.Change) subject { return subject{c.Kind, c.Column, c.Attribute} }

func newEntry(row models.PlannedTable, plan *models.Plan) (*entry, error) {
	e := &entry{PlannedTable: row, plan: plan, places: map[subject][]int{}}
	for i, c := range row.Changes {
		e.places[subjectOf(c.Change)] = append(e.places[subjectOf(c.Change)], i)
	}
	if len(row.Proposed) == 0 {
		return e, nil
	}
	e.proposed = &checks.Schema{}
	return e, e.proposed.UnmarshalBinary(row.Proposed)
}

// match sets a table as it is now beside one entry.
type match struct {
	*entry
	// gap leads from the table to the proposed schema.
	gap func() []checks.Change
}

func (e *entry) beside(now *checks.Schema) match {
	return match{e, sync.OnceValue(func() []checks.Change { return checks.Diff(now, e.proposed) })}
}

// find gives the planned change that c is, or nil.
func (m match) find(c checks.Change) *models.PlannedChange {
	places := m.places[subjectOf(c)]
	for _, same := range []func(planned checks.Change) bool{
		func(planned checks.Change) bool { return alike.Identity(planned) == alike.Identity(c) },
		// The compared sources may spell a type or an expression otherwise than the real one does.
		func(planned checks.Change) bool { return m.startAlike(planned, c) && m.reaches(c) },
	} {
		for _, i := range places {
			if planned := &m.Changes[i]; same(planned.Change) && noWorse(c, planned.Change) && m.isAsProposed(c) {
				return planned
			}
		}
	}
	return nil
}

func (m match) startAlike(a, b checks.Change) bool {
	if a.Kind != checks.ColumnTypeChange || m.proposed == nil {
		return a.Before == b.Before
	}
	holding := func(columnType string) *checks.Schema {
		return &checks.Schema{Dialect: m.proposed.Dialect, Columns: []checks.Column{{Name: a.Column, Type: columnType}}}
	}
	return len(checks.Diff(holding(a.Before), holding(b.Before))) == 0
}

// noWorse keeps a column that was planned as nullable from covering one that refuses nulls.
// A comparison only guesses at a rename, and so at what its new name does to writers.
func noWorse(c, planned checks.Change) bool {
	return (planned.Breaking || !c.Breaking) && (planned.BreaksWriters || !c.BreaksWriters || planned.Rename != nil)
}

// isAsProposed checks what a change does not say itself: a new table's columns, and where a column moved to.
func (m match) isAsProposed(c checks.Change) bool {
	switch c.Kind {
	case checks.TableAdd:
		// It may still lack columns that a later step of the deploy adds.
		return !m.gapHas(func(left checks.Change) bool {
			return left.Kind == checks.ColumnDelete || left.Kind == checks.ColumnTypeChange
		})
	case checks.ColumnIndexChange:
		return m.reaches(c)
	default:
		return true
	}
}

func (m match) gapHas(test func(left checks.Change) bool) bool {
	return slices.ContainsFunc(m.gap(), test)
}

// reaches reports whether c has left its subject as the proposed schema has it.
func (m match) reaches(c checks.Change) bool {
	return !m.gapHas(func(left checks.Change) bool {
		switch {
		case left.Kind == checks.TableAdd || left.Kind == checks.TableDelete:
			return true
		case left.Column != c.Column:
			return false
		case left.Kind == checks.ColumnAdd || left.Kind == checks.ColumnDelete:
			return true
		case c.Kind == checks.ColumnAdd:
			return left.Kind == checks.ColumnTypeChange
		case c.Kind == checks.ConstraintChange && left.Kind == c.Kind:
			// A dropped constraint has no text left to tell by, so any that is missing counts.
			return c.After == "" && left.Before == "" || c.After != "" && left.Before == c.After
		}
		return subjectOf(left) == subjectOf(c)
	})
}

// added gives the planned add of a table, or of a column that c only refines, or nil.
func (m match) added(c checks.Change) *models.PlannedChange {
	places := m.places[subject{kind: checks.TableAdd}]
	if len(places) == 0 && c.Kind != checks.ColumnAdd {
		places = m.places[subject{kind: checks.ColumnAdd, column: c.Column}]
	}
	if len(places) == 0 || c.Kind == checks.TableAdd || !m.reaches(c) {
		return nil
	}
	return &m.Changes[places[0]]
}

// isSettled reports whether all that the plan adds has been found, and is as proposed.
func (m match) isSettled() bool {
	for _, c := range m.Changes {
		if c.Kind != checks.TableAdd && c.Kind != checks.ColumnAdd {
			continue
		}
		if c.FoundAt == nil || m.gapHas(func(left checks.Change) bool { return c.Kind == checks.TableAdd || left.Column == c.Column }) {
			return false
		}
	}
	return true
}

// isUndone reports whether a planned change would have to be made again.
func (m match) isUndone(planned checks.Change) bool {
	return m.gapHas(func(left checks.Change) bool {
		return subjectOf(left) == subjectOf(planned) && (left.Kind != checks.ConstraintChange || left.After == planned.After)
	})
}
