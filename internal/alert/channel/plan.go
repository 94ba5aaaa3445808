package channel

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
	"schemawatch/internal/wording"
)

func planTitle(plan *spec.AlertPlan) string {
	where := plain.Count(plan.TableCount, "table", "tables")
	if plan.TableCount == 1 && len(plan.Entries) == 1 {
		where = name(plan.Entries[0].Tables[0])
	}
	return fmt.Sprintf("%s: Planned changes in %s (%s)", product, where, name(strings.Join(plan.Datasets, ", ")))
}

// planDigest is as much of a plan as fits. Its first entry says why, and always stays.
func (l layout) planDigest(message spec.Alert) digest {
	plan, dataset := message.Plan, message.Dataset
	if len(plan.Datasets) > 1 {
		dataset.Owner = ""
	}
	why := entry{Heading: l.line("Planned: " + plan.Note), Link: webLink(plan.Link), tone: planTone, Details: []string{l.line(fmt.Sprintf(
		"By %s. If made before %s, these changes page nobody.", name(plan.CreatedBy), plan.ExpiresAt.UTC().Format("2 Jan 2006 15:04 MST")))}}
	if plan.Link != "" {
		why.Details = append(why.Details, l.line(plan.Link))
	}
	cut := func(entries, details int) digest {
		d := digest{Title: l.line(planTitle(plan)), Origin: l.line(origin(dataset)), Entries: []entry{why}, Link: webLink(message.Link), tone: planTone}
		rest := plan.TableCount
		for _, planned := range plan.Entries[:entries] {
			d.Entries = append(d.Entries, l.planEntry(planned, details))
			rest -= planned.TableCount
		}
		if rest > 0 {
			d.More = "… and " + plain.Count(rest, "more table", "more tables")
		}
		return d
	}
	fits := func(entries, details int) bool { return len(l.render(cut(entries, details))) <= l.maxBytes }
	entries := largest(len(plan.Entries), func(n int) bool { return fits(n, fewDetails) })
	return cut(entries, largest(manyDetails, func(n int) bool { return fits(entries, n) }))
}

func (l layout) planEntry(planned spec.PlanEntry, most int) entry {
	heading := wording.Names(lists.Map(planned.Tables, name), planned.TableCount)
	if planned.TableCount > 1 {
		heading = plain.Count(planned.TableCount, "table", "tables") + ": " + heading
	}
	lines := details(spec.Event{Changes: planned.Changes, Downstream: planned.Downstream})
	shown := lists.Map(lists.First(lines, most), l.line)
	if more := len(lines) - len(shown) + planned.OmittedChanges; more > 0 {
		shown = append(shown, "… and "+plain.Number(more)+" more")
	}
	return entry{Heading: l.line(heading), Details: shown, tone: planTone}
}

// webhookPlanBody holds as many entries as fit, and then as many of their changes.
func webhookPlanBody(payload webhookPayload, whole spec.AlertPlan) []byte {
	payload.Type, payload.Data.Incidents = "plan.created", []webhookIncident{}
	render := func(entries, details int) []byte {
		plan := whole
		plan.Datasets = lists.First(whole.Datasets, 10)
		plan.Entries = lists.Map(whole.Entries[:entries], func(e spec.PlanEntry) spec.PlanEntry {
			e.OmittedChanges += max(len(e.Changes)-details, 0)
			e.Changes, e.Downstream = lists.First(e.Changes, details), e.Downstream.First(details)
			return e
		})
		payload.Data.Plan = &plan
		return encode(payload)
	}
	entries := largest(len(whole.Entries), func(n int) bool { return len(render(n, fewDetails)) <= webhookMaxBytes })
	entries = max(entries, min(len(whole.Entries), 1))
	return render(entries, largest(manyDetails, func(n int) bool { return len(render(entries, n)) <= webhookMaxBytes }))
}

// TakesPlans is false only for a paging channel whose address has no counterpart for change events.
func TakesPlans(id spec.ChannelKind, values map[settings.Key]string) bool {
	return id != PagerDuty || changeEventsURL(settings.Values{Plain: values}) != ""
}

// changeEventsURL is where PagerDuty takes the events that it only lists, and never pages for.
func changeEventsURL(values settings.Values) string {
	if base, found := strings.CutSuffix(strings.TrimSuffix(cmp.Or(endpoint(values), pagerDutyURL), "/"), "/v2/enqueue"); found {
		return base + "/v2/change/enqueue"
	}
	return ""
}

type pagerDutyChange struct {
	RoutingKey string                 `json:"routing_key"`
	Payload    pagerDutyChangePayload `json:"payload"`
	Links      []pagerDutyLink        `json:"links,omitempty"`
}

type pagerDutyChangePayload struct {
	Summary   string    `json:"summary"`
	Source    string    `json:"source"`
	Timestamp time.Time `json:"timestamp,omitzero"`
	Details   struct {
		Lines []string `json:"details"`
	} `json:"custom_details"`
}

func pagerDutyChangeOf(message spec.Alert, routingKey string) pagerDutyChange {
	text := layout{maxBytes: pagerDutyDetailBytes, render: digest.text}
	d := text.digest(message)
	change := pagerDutyChange{RoutingKey: routingKey, Payload: pagerDutyChangePayload{
		Summary:   plain.Cut(d.Title+": "+text.line(message.Plan.Note), pagerDutySummaryBytes),
		Source:    text.line(cmp.Or(name(message.Dataset.Source), product)),
		Timestamp: message.Time.UTC(),
	}}
	change.Payload.Details.Lines = d.body()
	change.Links = lists.Keep([]pagerDutyLink{{d.Link, linkLabel}, {webLink(message.Plan.Link), "The plan's link"}}, func(l pagerDutyLink) bool { return l.Href != "" })
	return change
}
