package channel

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
)

// PagerDuty is a service's Events API v2 integration.
const PagerDuty spec.ChannelKind = "pagerduty"

const (
	routingKeyKey settings.Key = "routing_key"

	pagerDutyURL          = "https://events.pagerduty.com/v2/enqueue"
	pagerDutyKeyLength    = 32
	pagerDutySummaryBytes = 1024
	pagerDutyDetailBytes  = 20_000
	// PagerDuty takes about 120 events a minute.
	pagerDutyBatch = 20
	pagerDutyPause = 30 * time.Second
)

func pagerDutyKind() Kind {
	return Kind{
		ID: PagerDuty, Label: "PagerDuty",
		Help: `Add an "Events API v2" integration to a service and paste its key. One change triggers one alert, however many tables it hits. Closing its incidents resolves it.`,
		Fields: []settings.Field{
			{Key: routingKeyKey, Label: "Integration key", Secret: true, Required: true},
			{Key: URLKey, Label: "Events URL", Help: "For an EU account, change the host to events.eu.pagerduty.com.", Default: pagerDutyURL, Advanced: true},
		},
		check: checkPagerDuty, send: sendPagerDuty, maxEvents: pagerDutyBatch,
	}
}

func checkPagerDuty(values settings.Values) problem.List {
	var errs problem.List
	if len(token(values, routingKeyKey)) != pagerDutyKeyLength {
		errs = append(errs, problem.InField(string(routingKeyKey),
			"Integration key must have %d characters. Copy it from the service's Events API v2 integration.", pagerDutyKeyLength))
	}
	if endpoint(values) != "" {
		errs = append(errs, checkURL(values)...)
	}
	return errs
}

type pagerDutyEvent struct {
	RoutingKey string            `json:"routing_key"`
	Action     string            `json:"event_action"`
	DedupKey   string            `json:"dedup_key"`
	Payload    *pagerDutyPayload `json:"payload,omitempty"`
	Links      []pagerDutyLink   `json:"links,omitempty"`
}

type pagerDutyPayload struct {
	Summary   string           `json:"summary"`
	Source    string           `json:"source"`
	Severity  string           `json:"severity"`
	Timestamp time.Time        `json:"timestamp,omitzero"`
	Component string           `json:"component,omitempty"`
	Group     string           `json:"group,omitempty"`
	Class     string           `json:"class,omitempty"`
	Details   pagerDutyDetails `json:"custom_details,omitzero"`
}

type pagerDutyDetails struct {
	Origin   string   `json:"origin"`
	Incident string   `json:"incident"`
	Details  []string `json:"details,omitempty"`
}

type pagerDutyLink struct {
	Href string `json:"href"`
	Text string `json:"text"`
}

func sendPagerDuty(ctx context.Context, a attempt) *SendError {
	routingKey := token(a.Values, routingKeyKey)
	if a.message.Plan != nil {
		address := changeEventsURL(a.Values)
		if address == "" {
			return giveUp("The Events URL does not end in /v2/enqueue, so there is no address for change events.")
		}
		return postPagerDuty(ctx, a, address, encode(pagerDutyChangeOf(a.message, routingKey)))
	}
	for _, event := range pagerDutyEvents(a.message) {
		event.RoutingKey = routingKey
		if sendErr := postPagerDuty(ctx, a, cmp.Or(endpoint(a.Values), pagerDutyURL), encode(event)); sendErr != nil {
			return sendErr
		}
	}
	return nil
}

func postPagerDuty(ctx context.Context, a attempt, address string, body []byte) *SendError {
	switch r, sendErr := a.post(ctx, address, body, nil); {
	case sendErr != nil:
		return sendErr
	case r.status == http.StatusTooManyRequests:
		return a.statusError(r).after(pagerDutyPause)
	case !r.ok():
		return a.statusError(r)
	}
	return nil
}

// pagerDutyEvents keeps the message's order, so no resolve passes its trigger.
func pagerDutyEvents(message spec.Alert) []pagerDutyEvent {
	prefix := "schemawatch-" + plain.Cut(message.Installation, 100)
	if message.Test {
		key := prefix + "-test-" + plain.Cut(message.ID, 100)
		payload := &pagerDutyPayload{Summary: title(message), Source: product, Severity: "info"}
		return []pagerDutyEvent{{Action: "trigger", DedupKey: key, Payload: payload}, {Action: "resolve", DedupKey: key}}
	}
	if page := message.Page; page != nil {
		sent := pagerDutyEvent{Action: "resolve"}
		if !page.Resolve {
			sent = pagerDutyTrigger(message, message.Events...)
		}
		sent.DedupKey = prefix + "-" + page.Key
		return []pagerDutyEvent{sent}
	}
	var events []pagerDutyEvent
	for _, event := range message.Events {
		sent := pagerDutyEvent{Action: "resolve"}
		if event.Type != spec.Closed {
			sent = pagerDutyTrigger(message, event)
		}
		sent.DedupKey = fmt.Sprintf("%s-%d", prefix, event.IncidentID)
		events = append(events, sent)
	}
	return events
}

func pagerDutyTrigger(message spec.Alert, events ...spec.Event) pagerDutyEvent {
	message.Events = events
	text := layout{maxBytes: pagerDutyDetailBytes, render: digest.text}
	d := text.digest(message)
	bundles := Bundles(events)
	event, details := bundles[0][0], pagerDutyDetails{d.Origin, d.Entries[0].Heading, d.Entries[0].Details}
	summary := strings.TrimSuffix(d.Title+": "+oneLine(details.Details), ": ")
	if len(bundles) > 1 {
		details.Incident, details.Details = plain.Count(len(events), "incident", "incidents"), d.body()[1:]
		summary = fmt.Sprintf("%s: %s more findings in %s", d.Title, plain.Number(len(bundles)), plain.Count(countTables(events), "table", "tables"))
	}
	if len(events) > 1 {
		event.Table = ""
	}
	trigger := pagerDutyEvent{Action: "trigger", Payload: &pagerDutyPayload{
		Summary:   plain.Cut(summary, pagerDutySummaryBytes),
		Source:    text.line(cmp.Or(name(message.Dataset.Source), product)),
		Severity:  pagerDutySeverity(event.Level),
		Timestamp: message.Time.UTC(),
		Component: text.line(name(event.Table)),
		Group:     text.line(name(message.Dataset.Name)),
		Class:     event.Kind,
		Details:   details,
	}}
	if d.Link != "" {
		trigger.Links = []pagerDutyLink{{d.Link, linkLabel}}
	}
	return trigger
}

func pagerDutySeverity(level checks.Status) string {
	switch level {
	case checks.Fail:
		return "critical"
	case checks.Warn:
		return "warning"
	default:
		return "error"
	}
}

// oneLine joins facts with semicolons, in place of any full stops between them.
func oneLine(facts []string) string {
	return strings.ReplaceAll(strings.Join(facts, "; "), ".; ", "; ")
}
