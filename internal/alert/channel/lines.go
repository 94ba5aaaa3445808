package channel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/spec"
	"schemawatch/internal/wording"
)

// product starts every message, so that it can serve as a robot's keyword.
const product = "Schemawatch"

const (
	maxNameBytes = 130
	maxTypeRunes = 60
	maxHits      = 3
	maxMakings   = 5
)

// urgency puts whatever is open before whatever has closed.
func urgency(event spec.Event) int {
	if event.Type == spec.Closed {
		return 0
	}
	return event.Level.Rank()
}

func breaking(event spec.Event) int {
	if alike.Breaking(event.Changes) {
		return 1
	}
	return 0
}

// worstFirst orders events so that a cut drops the least urgent.
func worstFirst(events []spec.Event) []spec.Event {
	cause := alike.CauseRanks(events, func(e spec.Event) (string, []checks.Change) { return e.Table, e.Changes })
	sorted := slices.SortedStableFunc(slices.Values(events), func(a, b spec.Event) int {
		return cmp.Or(cmp.Compare(urgency(b), urgency(a)), cmp.Compare(breaking(b), breaking(a)), cmp.Compare(cause[b.Table], cause[a.Table]))
	})
	// An Error of the whole scan says that the rest is not all, so it follows the worst and outlasts the cut.
	if i := slices.IndexFunc(sorted, func(e spec.Event) bool { return e.Table == "" && e.Type != spec.Closed }); i > 1 {
		whole := sorted[i]
		sorted = slices.Insert(slices.Delete(sorted, i, i+1), 1, whole)
	}
	return sorted
}

func name(text string) string { return plain.Cut(text, maxNameBytes) }

func subject(dataset spec.AlertDataset, event spec.Event) string {
	return name(cmp.Or(event.Table, "source "+dataset.Source))
}

// title names the most urgent thing that happened, and where.
func title(message spec.Alert) string {
	if message.Plan != nil {
		return planTitle(message.Plan)
	}
	if message.Test || len(message.Events) == 0 {
		return product + ": Test message"
	}
	worst := worstFirst(message.Events)[0]
	asBad := lists.Keep(message.Events, func(e spec.Event) bool { return urgency(e) == urgency(worst) })
	where := subject(message.Dataset, worst)
	if tables := countTables(asBad); tables > 1 {
		where = plain.Count(tables, "table", "tables")
	}
	joint := "in"
	if worst.Type == spec.Closed {
		joint = "for"
	}
	return fmt.Sprintf("%s: %s %s %s (%s)", product, toneOf(worst).word, joint, where, name(message.Dataset.Name))
}

func countTables(bundles ...Bundle) int {
	tables := map[string]bool{}
	for _, events := range bundles {
		for _, event := range events {
			tables[event.Table] = true
		}
	}
	return len(tables)
}

func origin(dataset spec.AlertDataset) string {
	text := fmt.Sprintf("Source: %s (%s)", name(dataset.Source), dataset.Environment)
	if dataset.Owner != "" {
		text += " · Owner: " + name(dataset.Owner)
	}
	return text
}

func heading(dataset spec.AlertDataset, event spec.Event) string {
	parts := []string{toneOf(event).word + ": " + subject(dataset, event)}
	if event.Rule != "" {
		parts = append(parts, name(event.Rule))
	}
	incident := fmt.Sprintf("incident %d", event.IncidentID)
	if event.Type == spec.Revised {
		incident += fmt.Sprintf(", revision %d", event.Revision)
	}
	return strings.Join(append(parts, incident), " · ") + byRole(event)
}

// byRole ends a heading, so that the author outlasts any cut of the details.
func byRole(events ...spec.Event) string {
	role := wording.SoleRole(events[0].Changes)
	if role == "" || slices.ContainsFunc(events, func(e spec.Event) bool { return e.Type == spec.Closed || wording.SoleRole(e.Changes) != role }) {
		return ""
	}
	return " · by " + name(role)
}

// details lists what happened, one fact a line, with the breaking changes first.
func details(event spec.Event) []string {
	if event.Type == spec.Closed {
		return []string{closing(event)}
	}
	var lines []string
	if event.Downstream != nil {
		lines = append(lines, wording.Downstream(event.Downstream))
	}
	// A message beside violations only says them again.
	if message := wording.Unsaid(event.Message, event.Changes); message != "" && len(event.Violations) == 0 {
		lines = append(lines, message)
	}
	for _, violation := range event.Violations {
		lines = append(lines, violation.String())
	}
	for _, change := range wording.Fold(event.Changes) {
		if !change.Retyped() {
			lines = append(lines, changeLine(change.Change))
			lines = append(lines, diffLines(change.Change)...)
			continue
		}
		deleted, added := change.Change, *change.Added
		deleted.Before, added.After = checks.Contrast(deleted.Before, added.After, maxTypeRunes)
		lines = append(lines, changeLine(deleted), changeLine(added))
	}
	return append(lines, wording.MadeLines(event.Changes, wording.SoleRole(event.Changes), maxMakings)...)
}

func closing(event spec.Event) string {
	text := fmt.Sprintf("%s incident closed as %s", event.Level.Label(), event.CloseReason)
	if event.ClosedBy != "" {
		text += " by " + name(event.ClosedBy)
	}
	if event.Note != "" {
		text += ": " + event.Note
	}
	return text
}

func changeLine(change checks.Change) string {
	line := change.String()
	if change.Ignored {
		return line + " · ignored"
	}
	if change.Breaking {
		line += " · breaking"
	} else if change.BreaksWriters {
		line += " · breaks writers"
	}
	if len(change.Hits) > 0 {
		line += " · " + wording.Hits(change, maxHits)
	}
	return line
}

// diffLines shows the start of how a view's query changed, unless the line of the change holds both queries in full.
func diffLines(change checks.Change) (lines []string) {
	const most = 6
	if strings.HasSuffix(change.String(), change.Before+" to "+change.After) {
		return nil
	}
	changed := wording.ChangedLines(change)
	for _, line := range changed[:min(len(changed), most)] {
		lines = append(lines, line.String())
	}
	if more := len(changed) - most; more > 0 {
		lines = append(lines, "and "+plain.Count(more, "more changed line", "more changed lines"))
	}
	return lines
}
