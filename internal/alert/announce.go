// Package alert tells channels of incidents. Announce queues messages in the
// transaction that has the news, and the Outbox sends them afterwards.
package alert

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/alert/channel"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/spec"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// The pages that alerts link to. Sent links must keep working, so these never move.
const (
	incidentPath  = "/incidents/%d"
	incidentsPath = "/incidents?dataset=%d&state=all"
	groupPath     = "/incidents/groups/%d"
	scanPath      = "/scans/%d"
	planPath      = "/plans/%d"
)

// Levels are those that a channel can hear of.
func Levels() []checks.Status { return []checks.Status{checks.Warn, checks.Fail, checks.Error} }

// AnnounceDataset is Announce for news that no scan brought.
func AnnounceDataset(tx txn.Tx, id int64) error {
	dataset, err := tx.DatasetEvenIfDeleted(id)
	if err != nil {
		return err
	}
	return Announce(tx, dataset, 0)
}

// Announce queues one message for each channel about all of a dataset's incidents that have news. ScanID is 0
// if no scan brought it. News waits for AnnounceUnmuted if it is held, or too much for one transaction.
func Announce(tx txn.Tx, dataset models.Dataset, scanID int64) error {
	_, err := announceFew(tx, dataset, scanID)
	return err
}

func announceFew(tx txn.Tx, dataset models.Dataset, scanID int64) (tooMany bool, err error) {
	if held, err := isHeld(tx, dataset); err != nil || held {
		return false, err
	}
	ids, err := tx.DueIncidentIDs(dataset.ID, pageSize+1)
	if err != nil || len(ids) == 0 {
		return false, err
	}
	drafts, err := tx.AlertDraftIDs(dataset.ID)
	if err != nil || len(ids) > pageSize || len(drafts) > 0 {
		return true, err
	}
	channels, items, err := takeNews(tx, dataset, ids)
	if err != nil {
		return false, err
	}
	return false, queueMessages(tx, dataset, scanID, channels, items)
}

// isHeld reports whether a dataset's news must wait for the end of its scan, or of a maintenance window.
func isHeld(tx txn.Tx, dataset models.Dataset) (bool, error) {
	if dataset.OpenScanID != 0 && dataset.DeletedAt == nil {
		return true, nil
	}
	return tx.Muted(dataset.ID, tx.Now)
}

func channelsOf(tx txn.Tx, dataset models.Dataset) ([]models.Channel, error) {
	channels, err := tx.Channels()
	return lists.Keep(channels, func(c models.Channel) bool { return Serves(c, dataset) }), err
}

// Serves reports whether a channel hears of a dataset.
func Serves(to models.Channel, dataset models.Dataset) bool {
	return to.AllDatasets || slices.Contains(dataset.Channels, to.Name)
}

func alertDataset(dataset models.Dataset) spec.AlertDataset {
	return spec.AlertDataset{
		ID: dataset.ID, Name: dataset.Name, Source: dataset.Source.Name, Environment: string(dataset.Source.Environment),
		Owner: dataset.Owner, Tags: dataset.Tags,
	}
}

// takeNews marks some incidents as announced, and returns what there is to tell of them, and to whom.
func takeNews(tx txn.Tx, dataset models.Dataset, ids []int64) (channels []models.Channel, items []models.AlertItem, err error) {
	if channels, err = channelsOf(tx, dataset); err != nil {
		return nil, nil, err
	}
	if len(channels) > 0 {
		if items, err = gatherNews(tx, ids); err != nil {
			return nil, nil, err
		}
	}
	return channels, items, tx.MarkIncidentsAnnounced(ids)
}

func gatherNews(tx txn.Tx, ids []int64) (items []models.AlertItem, err error) {
	incidents, err := tx.IncidentsByID(ids)
	if err != nil {
		return nil, err
	}
	steps, err := tx.LatestSteps(ids)
	if err != nil {
		return nil, err
	}
	baseURL, err := tx.BaseURL()
	for _, incident := range incidents {
		// An incident that opened and closed while muted is never announced.
		if incident.Open() || incident.AnnouncedRevision > 0 {
			items = append(items, models.AlertItem{
				Event: eventOf(incident, steps[incident.ID], baseURL), FirstLevel: incident.FirstLevel, FromGroupID: incident.AnnouncedGroupID,
			})
		}
	}
	return items, err
}

func queueMessages(tx txn.Tx, dataset models.Dataset, scanID int64, channels []models.Channel, items []models.AlertItem) error {
	if len(items) == 0 {
		return nil
	}
	envelope, baseURL, err := newMessage(tx.Queries, tx.Now)
	if err != nil {
		return err
	}
	envelope.Dataset = alertDataset(dataset)
	envelope.Link = link(baseURL, incidentsPath, dataset.ID)
	if scanID != 0 {
		envelope.Link = link(baseURL, scanPath, scanID)
	}
	if envelope.Groups, err = groupsOf(tx, items, baseURL); err != nil {
		return err
	}
	if err := addDownstream(tx.Queries, dataset.SourceID, items, envelope.Groups); err != nil {
		return err
	}
	for _, to := range channels {
		queue := queueMessage
		if channel.Pages(to.Kind) {
			queue = queuePages
		}
		if err := queue(tx, to, envelope, items); err != nil {
			return err
		}
	}
	return nil
}

func groupsOf(tx txn.Tx, items []models.AlertItem, baseURL string) (map[int64]spec.AlertGroup, error) {
	summaries, err := tx.GroupSummaries(lists.Map(items, func(item models.AlertItem) int64 { return item.Event.GroupID }))
	groups := make(map[int64]spec.AlertGroup, len(summaries))
	for id, summary := range summaries {
		groups[id] = spec.AlertGroup{Open: summary.Open, Stragglers: summary.Stragglers, Link: link(baseURL, groupPath, id)}
	}
	return groups, err
}

func link(baseURL, path string, id int64) string {
	if baseURL == "" {
		return ""
	}
	return baseURL + fmt.Sprintf(path, id)
}

// eventsFor keeps the events at a channel's levels. A channel that heard of a Warn also hears how it went on.
func eventsFor(to models.Channel, items []models.AlertItem) []spec.Event {
	events := make([]spec.Event, 0, len(items))
	for _, item := range items {
		if slices.Contains(to.Levels, item.Event.Level) || slices.Contains(to.Levels, item.FirstLevel) {
			events = append(events, item.Event)
		}
	}
	return events
}

// messageOf puts some of the news into its envelope, with a link to the narrowest page that shows it all.
func messageOf(envelope spec.Alert, events []spec.Event) spec.Alert {
	message, groupIDs := envelope, lists.Unique(lists.Map(events, func(e spec.Event) int64 { return e.GroupID }))
	message.ID, message.Events, message.Groups = newMessageID(), events, map[int64]spec.AlertGroup{}
	for _, id := range groupIDs {
		if group, found := envelope.Groups[id]; found {
			message.Groups[id] = group
		}
	}
	switch {
	case len(events) == 1:
		message.Link = events[0].Link
	case len(groupIDs) == 1:
		message.Link = cmp.Or(message.Groups[groupIDs[0]].Link, message.Link)
	}
	return message
}

func eventOf(incident models.Incident, latestStep checks.Result, baseURL string) spec.Event {
	event := spec.Event{
		Type: spec.Opened, IncidentID: incident.ID, Revision: incident.Revision, GroupID: incident.GroupID, Kind: string(incident.Kind),
		Level: incident.Level, Table: incident.Table.Name, Link: link(baseURL, incidentPath, incident.ID),
		Changes: incident.Detail.Changes, Violations: incident.Detail.Violations,
	}
	if incident.RuleID != 0 {
		event.Rule = incident.Rule.Spec.Title()
	}
	switch {
	case !incident.Open():
		event.Type = spec.Closed
		event.CloseReason, event.ClosedBy, event.Note = string(incident.CloseReason), incident.ClosedBy, incident.Note
	case incident.AnnouncedRevision > 0:
		event.Type = spec.Revised
		if incident.AnnouncedRevision == incident.Revision-1 {
			event.Changes = latestStep.Changes
		}
	}
	event.Message = incident.MessageBeside(event.Changes)
	return event
}

// SetBaseURL notes where links in alerts lead, for every process on the store.
func (s *Outbox) SetBaseURL(ctx context.Context, url string) error {
	return s.Store.Write(ctx, func(tx models.Tx) error { return tx.SetBaseURL(url) })
}

// newMessage makes a message with no content yet, and says where its links should lead.
func newMessage(q models.Queries, now time.Time) (message spec.Alert, baseURL string, err error) {
	message = spec.Alert{ID: newMessageID(), Time: now}
	if message.Installation, err = q.InstallationID(); err != nil {
		return message, "", err
	}
	baseURL, err = q.BaseURL()
	return message, baseURL, err
}

func newMessageID() string { return "msg_" + rand.Text() }

func queueMessage(tx txn.Tx, to models.Channel, envelope spec.Alert, items []models.AlertItem) error {
	events := eventsFor(to, items)
	if len(events) == 0 {
		return nil
	}
	return queueDeliveries(tx, to, channel.Split(to.Kind, messageOf(envelope, events)))
}

func queueDeliveries(tx txn.Tx, to models.Channel, messages []spec.Alert) error {
	if len(messages) == 0 {
		return nil
	}
	for _, message := range messages {
		delivery := models.Delivery{ChannelID: to.ID, State: models.DeliveryPending, QueuedAt: tx.Now, NextAttemptAt: tx.Now}
		setMessage(&delivery, message)
		if err := tx.AddDelivery(&delivery); err != nil {
			return err
		}
	}
	return tx.Enqueue(Job{ChannelID: to.ID})
}

// setMessage gives a delivery its message, and all that the log shows of it.
func setMessage(d *models.Delivery, message spec.Alert) {
	about := plain.Count(len(message.Events), "incident", "incidents")
	if len(message.Events) == 1 {
		event := message.Events[0]
		about = fmt.Sprintf("incident %d on %s %s", event.IncidentID, cmp.Or(event.Table, "the source"), event.Type)
	}
	if message.Plan != nil {
		about = fmt.Sprintf("plan %d, %s", message.Plan.ID, message.Plan.Note)
	}
	d.Message, d.MessageID, d.Summary = message, message.ID, message.Dataset.Name+": "+about
	d.IncidentIDs = lists.Map(message.Events, func(e spec.Event) int64 { return e.IncidentID })
}
