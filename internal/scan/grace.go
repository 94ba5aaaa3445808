package scan

import (
	"fmt"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/wording"
	"schemawatch/models"
)

// wait is a dataset's grace, running for one table. The zero wait is none.
type wait struct{ since, until time.Time }

func (w wait) running() bool { return !w.until.IsZero() }

func (w wait) words(format string) string {
	return fmt.Sprintf(format, wording.Moment(w.since), wording.Moment(w.until))
}

// waitFrom gives what is left of a grace that began at some time.
func (e *evaluation) waitFrom(since time.Time) wait {
	until := since.Add(e.read.dataset.Grace)
	if e.read.dataset.Grace == 0 || !until.After(e.scan.StartedAt) {
		return wait{}
	}
	return wait{since, until}
}

// scanAgainAfter has a server come back when a wait is over.
func (e *evaluation) scanAgainAfter(w wait) {
	if w.running() && (e.graceEndsAt == nil || w.until.Before(*e.graceEndsAt)) {
		e.graceEndsAt = &w.until
	}
}

// isYoung reports whether a table appeared under a change rule, and has not been seen for a whole grace.
func isYoung(state models.RuleState) bool { return state.PendingSince != nil && state.BaselineID != 0 }

// missingSince is when a dropped table was first missed. It is zero if the grace does not concern the table.
func (e *evaluation) missingSince(t *catalog.Table) time.Time {
	if t.State != catalog.Dropped || !t.EverRead() || t.Expired || e.read.dataset.Grace == 0 {
		return time.Time{}
	}
	since, known := e.scan.StartedAt, false
	earlier := func(at *time.Time) {
		if at != nil && at.Before(since) {
			since = *at
		}
	}
	if t.Row.Dropped {
		earlier(t.Row.ReadAt)
	}
	for _, rule := range t.Rules {
		key := stateKey{rule.ID, t.Row.ID}
		state, met := e.states[key]
		if state.Dropped || e.renames.undone[key] {
			return time.Time{}
		}
		known = known || met && !isYoung(state) && (state.BaselineID != 0 || rule.Spec.Kind != checks.ChangeRule)
		earlier(state.MissingSince)
	}
	if !known {
		return time.Time{}
	}
	return since
}

// graceMessages keep a scan that passes from looking as if all were well.
func (e *evaluation) graceMessages() (messages []string) {
	if e.awaited > 0 {
		messages = append(messages, plain.Count(e.awaited, "table is", "tables are")+" missing, within the dataset's grace.")
	}
	if e.lagging > 0 {
		messages = append(messages, plain.Count(e.lagging, "table differs from its peers", "tables differ from their peers")+", within the dataset's grace.")
	}
	return messages
}
