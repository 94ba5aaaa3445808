package channel

import (
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lineage"
	"schemawatch/internal/spec"
	"schemawatch/internal/wording"
)

const (
	webhookMaxBytes     = 20_000
	webhookMaxTextBytes = 2000
)

// The types below are a promise to receivers, written down in docs/alerts.md:
// keys may be added, and none may be removed or change its meaning.

type webhookPayload struct {
	Type      string      `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      webhookData `json:"data"`
}

type webhookData struct {
	ID           string            `json:"id"`
	Installation string            `json:"installation"`
	Summary      string            `json:"summary"`
	Link         string            `json:"link,omitempty"`
	Dataset      *webhookDataset   `json:"dataset,omitempty"`
	Incidents    []webhookIncident `json:"incidents"`
	Omitted      int               `json:"omitted_incidents"`
	Groups       []webhookGroup    `json:"groups,omitempty"`
	Plan         *spec.AlertPlan   `json:"plan,omitempty"`
}

type webhookGroup struct {
	ID         int64           `json:"id"`
	Incidents  int             `json:"incidents"`
	Open       int             `json:"open"`
	Stragglers spec.Stragglers `json:"stragglers,omitzero"`
	Link       string          `json:"link,omitempty"`
	Downstream *lineage.Impact `json:"downstream,omitempty"`
}

type webhookDataset struct {
	ID          int64    `json:"id"`
	Name        string   `json:"name"`
	Source      string   `json:"source"`
	Environment string   `json:"environment"`
	Owner       string   `json:"owner,omitempty"`
	Tags        []string `json:"tags,omitempty"`
}

type webhookIncident struct {
	ID                int64              `json:"id"`
	Event             spec.EventType     `json:"event"`
	Revision          int                `json:"revision"`
	GroupID           int64              `json:"group_id,omitempty"`
	Kind              string             `json:"kind"`
	Level             checks.Status      `json:"level"`
	Table             string             `json:"table,omitempty"`
	Rule              string             `json:"rule,omitempty"`
	Message           string             `json:"message,omitempty"`
	Changes           []checks.Change    `json:"changes,omitempty"`
	OmittedChanges    int                `json:"omitted_changes,omitempty"`
	Violations        []checks.Violation `json:"violations,omitempty"`
	OmittedViolations int                `json:"omitted_violations,omitempty"`
	Downstream        *lineage.Impact    `json:"downstream,omitempty"`
	CloseReason       string             `json:"close_reason,omitempty"`
	ClosedBy          string             `json:"closed_by,omitempty"`
	Note              string             `json:"note,omitempty"`
	Link              string             `json:"link,omitempty"`
}

// webhookBody holds as many incidents as fit, and then as many of their changes.
func webhookBody(id string, message spec.Alert) []byte {
	payload := webhookPayload{"channel.test", message.Time.UTC(), webhookData{
		ID: id, Installation: message.Installation, Summary: plain.Line(title(message)), Link: message.Link,
	}}
	if !message.Test {
		d := message.Dataset
		payload.Type = "incidents.updated"
		payload.Data.Dataset = &webhookDataset{d.ID, d.Name, d.Source, d.Environment, d.Owner, d.Tags}
	}
	if message.Plan != nil {
		return webhookPlanBody(payload, *message.Plan)
	}
	events, longest := worstFirst(message.Events), 0
	inGroup := map[int64]int{}
	// One incident of each group is picked before a second of any, so that a large group crowds nothing out.
	var picks, repeats []int
	for i, event := range events {
		longest = max(longest, len(event.Changes), len(event.Violations), event.Downstream.Len(), message.Groups[event.GroupID].Downstream.Len())
		if inGroup[event.GroupID]++; event.GroupID == 0 || inGroup[event.GroupID] == 1 {
			picks = append(picks, i)
		} else {
			repeats = append(repeats, i)
		}
	}
	picks = append(picks, repeats...)
	render := func(incidents, details int) []byte {
		payload.Data.Incidents, payload.Data.Omitted = []webhookIncident{}, len(events)-incidents
		for _, i := range slices.Sorted(slices.Values(picks[:incidents])) {
			payload.Data.Incidents = append(payload.Data.Incidents, newWebhookIncident(events[i], details))
		}
		payload.Data.Groups = webhookGroups(message, payload.Data.Incidents, inGroup, details)
		return encode(payload)
	}
	// Each incident takes more than 16 bytes.
	incidents := largest(min(len(events), webhookMaxBytes/16), func(n int) bool { return len(render(n, fewDetails)) <= webhookMaxBytes })
	incidents = max(incidents, min(len(events), 1))
	return render(incidents, largest(longest, func(n int) bool { return len(render(incidents, n)) <= webhookMaxBytes }))
}

// webhookGroups describes the groups of the incidents that fit.
func webhookGroups(message spec.Alert, incidents []webhookIncident, inGroup map[int64]int, details int) (groups []webhookGroup) {
	for _, id := range lists.Unique(lists.Map(incidents, func(i webhookIncident) int64 { return i.GroupID })) {
		if group, found := message.Groups[id]; found {
			group.Stragglers.Tables = lists.Map(group.Stragglers.Tables, name)
			groups = append(groups, webhookGroup{id, inGroup[id], group.Open, group.Stragglers, group.Link, group.Downstream.First(details)})
		}
	}
	return groups
}

func newWebhookIncident(event spec.Event, details int) webhookIncident {
	changes, violations := event.Changes, lists.First(event.Violations, details)
	if len(changes) > details {
		changes = wording.BreakingFirst(changes)[:details]
	}
	return webhookIncident{
		ID: event.IncidentID, Event: event.Type, Revision: event.Revision, GroupID: event.GroupID, Kind: event.Kind, Level: event.Level,
		Table: event.Table, Rule: event.Rule, Message: plain.Cut(event.Message, webhookMaxTextBytes),
		Changes: changes, OmittedChanges: len(event.Changes) - len(changes),
		Violations: violations, OmittedViolations: len(event.Violations) - len(violations),
		CloseReason: event.CloseReason, ClosedBy: event.ClosedBy, Note: plain.Cut(event.Note, webhookMaxTextBytes),
		Link: event.Link, Downstream: event.Downstream.First(details),
	}
}
