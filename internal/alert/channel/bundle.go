package channel

import (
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

// maxNames is how many of a group's tables a message names.
const maxNames = 5

// Bundle is the events of one group that say the same, or an event that stands alone. People read it as one.
type Bundle []spec.Event

// Bundles gathers events, the most urgent first.
func Bundles(events []spec.Event) []Bundle {
	type key struct {
		groupID, incidentID int64
		event               spec.EventType
		reason, by, note    string
	}
	gathered := alike.Gather(worstFirst(events), func(e spec.Event) key {
		k := key{e.GroupID, 0, e.Type, e.CloseReason, e.ClosedBy, e.Note}
		if e.GroupID == 0 {
			k.incidentID = e.IncidentID
		}
		return k
	})
	return lists.Map(gathered, func(events []spec.Event) Bundle { return events })
}

func (b Bundle) link(message spec.Alert) string {
	if len(b) == 1 {
		return b[0].Link
	}
	return message.Groups[b[0].GroupID].Link
}

func (b Bundle) heading(message spec.Alert) string {
	first := b[0]
	if len(b) == 1 {
		return heading(message.Dataset, first)
	}
	parts := []string{toneOf(first).word + ": " + plain.Count(len(b), "table", "tables")}
	if first.Rule != "" {
		parts = append(parts, name(first.Rule))
	}
	group := fmt.Sprintf("group %d", first.GroupID)
	if first.Type == spec.Revised {
		group += fmt.Sprintf(", revision %d", first.Revision)
	}
	return strings.Join(append(parts, group), " · ") + byRole(b...)
}

func (b Bundle) details(message spec.Alert) []string {
	event, group := b[0], message.Groups[b[0].GroupID]
	if len(b) == 1 {
		return details(event)
	}
	merged := alike.Merge(lists.Map(b, func(e spec.Event) checks.Result {
		return checks.Result{Message: e.Message, Changes: e.Changes, Violations: e.Violations}
	}))
	event.Message, event.Changes, event.Downstream = merged.Message, merged.Changes, group.Downstream
	tables := lists.Map(wording.FirstNames(lists.Map(b, func(e spec.Event) string { return e.Table }), maxNames), name)
	lines, about := lists.Map(details(event), wording.OfMany), []string{"In " + wording.Names(tables, len(b))}
	switch behind := group.Stragglers; {
	case event.Type == spec.Closed && group.Open > 0:
		about = append(about, plain.Count(group.Open, "incident of the group is", "incidents of the group are")+" still open")
	case event.Type != spec.Closed && behind.Count > 0:
		about = slices.Insert(about, 0, wording.LeftBehind(behind.Count)+": "+wording.Names(lists.Map(behind.Tables, name), behind.Count))
	}
	// The first of these is among the lines that outlast a cut.
	return slices.Insert(lines, min(len(lines), fewDetails-1), about...)
}
