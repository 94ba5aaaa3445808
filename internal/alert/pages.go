package alert

import (
	"maps"
	"slices"
	"strconv"

	"schemawatch/checks"
	"schemawatch/internal/alert/channel"
	"schemawatch/internal/alike"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// maxPages is the most alerts that one message opens on a paging channel. The last stands for all the rest.
const maxPages = 5

// pager works out what some news does to one paging channel's alerts.
type pager struct {
	to       models.Channel
	envelope spec.Alert
	// keyOf has, by incident, the key of the alert that stood for it until now.
	keyOf map[int64]string
	// vacant holds the keys of those alerts that have no open incident left in their groups.
	vacant map[string]bool

	messages []spec.Alert
	paged    []models.PagedGroup
}

// queuePages triggers one alert for each group, and resolves each alert that no longer stands for an open incident.
func queuePages(tx txn.Tx, to models.Channel, envelope spec.Alert, items []models.AlertItem) error {
	// An incident from before there were groups has an alert of its own.
	ungrouped := func(item models.AlertItem) bool { return item.Event.GroupID == 0 }
	if err := queueMessage(tx, to, envelope, lists.Keep(items, ungrouped)); err != nil {
		return err
	}
	items = lastOfEach(slices.DeleteFunc(slices.Clone(items), ungrouped))
	p := pager{to: to, envelope: envelope}
	if err := p.load(tx, items); err != nil {
		return err
	}
	if err := tx.ForgetPages(to.ID, slices.Collect(maps.Keys(p.vacant))); err != nil {
		return err
	}
	p.trigger(lists.Keep(eventsFor(to, items), func(e spec.Event) bool { return e.Type != spec.Closed }))
	p.resolve(items)
	if err := tx.SavePagedGroups(p.paged); err != nil {
		return err
	}
	return queueDeliveries(tx, to, p.messages)
}

// lastOfEach keeps one item for an incident that moved on while a long message was drafted.
func lastOfEach(items []models.AlertItem) []models.AlertItem {
	byIncident := alike.Gather(items, func(item models.AlertItem) int64 { return item.Event.IncidentID })
	return lists.Map(byIncident, func(steps []models.AlertItem) models.AlertItem {
		last := steps[len(steps)-1]
		last.FromGroupID = steps[0].FromGroupID
		return last
	})
}

func (p *pager) load(tx txn.Tx, items []models.AlertItem) error {
	ofGroup, err := tx.PageKeys(p.to.ID, lists.Unique(lists.Map(items, func(item models.AlertItem) int64 { return item.FromGroupID })))
	if err != nil {
		return err
	}
	p.keyOf = map[int64]string{}
	for _, item := range items {
		if key, found := ofGroup[item.FromGroupID]; found {
			p.keyOf[item.Event.IncidentID] = key
		}
	}
	keys := lists.Unique(slices.Collect(maps.Values(ofGroup)))
	inUse, err := tx.PagesInUse(p.to.ID, keys)
	p.vacant = lists.Set(lists.Without(keys, inUse))
	return err
}

// trigger lets a revision join its alert if nothing else is left under it. A table that parts from the others is news.
func (p *pager) trigger(open []spec.Event) {
	var fresh []channel.Bundle
	for _, bundle := range channel.Bundles(open) {
		if key := p.keyOf[bundle[0].IncidentID]; p.vacant[key] {
			delete(p.vacant, key)
			p.page(key, bundle)
		} else {
			fresh = append(fresh, bundle)
		}
	}
	// Tables that had open incidents are in other groups than those that had none, though one migration changed them all.
	news := alike.Gather(fresh, func(bundle channel.Bundle) [4]string {
		e := bundle[0]
		return [...]string{e.Rule, e.Kind, string(e.Level), alike.Key(e.Table, checks.Result{Message: e.Message, Changes: e.Changes, Violations: e.Violations})}
	})
	for i, bundles := range news {
		first := bundles[0][0]
		groupID := strconv.FormatInt(first.GroupID, 10)
		switch {
		case i == maxPages-1 && len(news) > maxPages:
			p.page("rest-"+groupID, slices.Concat(news[i:]...)...)
			return
		case len(bundles) > 1 || len(bundles[0]) > 1:
			p.page("group-"+groupID, bundles...)
		default:
			p.page(strconv.FormatInt(first.IncidentID, 10), bundles...)
		}
	}
}

func (p *pager) page(key string, bundles ...channel.Bundle) {
	events := slices.Concat(bundles...)
	for _, id := range lists.Unique(lists.Map(events, func(e spec.Event) int64 { return e.GroupID })) {
		p.paged = append(p.paged, models.PagedGroup{GroupID: id, ChannelID: p.to.ID, AlertKey: key})
	}
	p.add(spec.Page{Key: key}, events)
}

// resolve goes by all the news, whatever levels the channel takes now. Its events keep it behind the alert's trigger.
func (p *pager) resolve(items []models.AlertItem) {
	events := lists.Map(items, func(item models.AlertItem) spec.Event { return item.Event })
	for _, last := range alike.Gather(events, func(e spec.Event) string { return p.keyOf[e.IncidentID] }) {
		if key := p.keyOf[last[0].IncidentID]; p.vacant[key] {
			p.add(spec.Page{Key: key, Resolve: true}, last)
		}
	}
}

func (p *pager) add(page spec.Page, events []spec.Event) {
	message := messageOf(p.envelope, events)
	message.Page = &page
	p.messages = append(p.messages, message)
}
