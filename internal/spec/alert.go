package spec

import (
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lineage"
)

// ChannelKind names a kind of channel in the API and the store.
type ChannelKind string

// Alert is one message: what a scan, or a person, did to a dataset's
// incidents. It waits in the store as JSON until it is delivered.
type Alert struct {
	// ID is the same on every attempt, so that a receiver can drop repeats.
	ID string `json:"id"`
	// Installation tells this store's incidents from another's.
	Installation string    `json:"installation"`
	Time         time.Time `json:"time"`
	// Test marks a message from "Send test". It has no dataset and no events.
	Test    bool         `json:"test,omitempty"`
	Dataset AlertDataset `json:"dataset"`
	// Link leads to all of the events. Links are empty if no server has ever run on the store.
	Link string `json:"link,omitempty"`
	// Events are ordered worst first.
	Events []Event `json:"events"`
	// Groups has, by id, the events' groups that more than one incident joined.
	Groups map[int64]AlertGroup `json:"groups,omitempty"`
	// Plan is set for the news of a plan, which has no events.
	Plan *AlertPlan `json:"plan,omitempty"`
	// Page is set for a paging channel, to which the whole message is one alert.
	Page *Page `json:"page,omitempty"`
}

// AlertGroup is what a message says of a group beside its events.
type AlertGroup struct {
	// Open counts the group's incidents that were open when the message was made.
	Open       int        `json:"open"`
	Stragglers Stragglers `json:"stragglers,omitzero"`
	Link       string     `json:"link,omitempty"`
	// Downstream is what any of its incidents in the message hits, if there are several.
	Downstream *lineage.Impact `json:"downstream,omitempty"`
}

// Stragglers are the tables that did not change when most tables of their name did.
type Stragglers struct {
	Count int `json:"count"`
	// Tables names the first few.
	Tables []string `json:"tables"`
}

// Page is one alert of a paging channel, which stays open until it is resolved.
type Page struct {
	// Key is unique within the installation. A lone incident's is its id.
	Key     string `json:"key"`
	Resolve bool   `json:"resolve,omitempty"`
}

// AlertDataset says whose incidents an alert is about.
type AlertDataset struct {
	ID          int64    `json:"id"`
	Name        string   `json:"name"`
	Source      string   `json:"source"`
	Environment string   `json:"environment"`
	Owner       string   `json:"owner,omitempty"`
	Tags        []string `json:"tags,omitempty"`
}

// EventType says what happened to an incident.
type EventType string

// The event types.
const (
	Opened  EventType = "opened"
	Revised EventType = "revised"
	Closed  EventType = "closed"
)

// Event is one revision of an incident, or its closing.
type Event struct {
	Type       EventType `json:"type"`
	IncidentID int64     `json:"incident_id"`
	Revision   int       `json:"revision"`
	// GroupID is 0 for an incident from before there were groups.
	GroupID int64 `json:"group_id,omitempty"`
	// Kind is change, expectation or read_error.
	Kind string `json:"kind"`
	// Level is the incident's: Warn, Fail or Error.
	Level checks.Status `json:"level"`
	// Table is empty when the whole source is down, and Rule for any read error.
	Table      string             `json:"table,omitempty"`
	Rule       string             `json:"rule,omitempty"`
	Message    string             `json:"message,omitempty"`
	Changes    []checks.Change    `json:"changes,omitempty"`
	Violations []checks.Violation `json:"violations,omitempty"`
	// Downstream is nil unless the changes reach something that dbt knows of.
	Downstream *lineage.Impact `json:"downstream,omitempty"`
	// CloseReason is accepted, reverted, resolved or no longer watched.
	CloseReason string `json:"close_reason,omitempty"`
	ClosedBy    string `json:"closed_by,omitempty"`
	Note        string `json:"note,omitempty"`
	// Link opens the incident with its comparison.
	Link string `json:"link,omitempty"`
}
