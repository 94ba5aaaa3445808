package alert

import (
	"cmp"
	"context"

	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// Retry sends an undelivered alert again as soon as possible, with the same id, ahead of alerts about other incidents.
func (s *Outbox) Retry(ctx context.Context, actor string, id int64) error {
	return s.edit(ctx, actor, id, "delivery.retry", func(tx txn.Tx, delivery *models.Delivery) (err error) {
		if delivery.State == models.DeliveryPending {
			err = refuseIfWaiting(tx, *delivery)
		} else {
			delivery.Message.Events, err = withoutStaleEvents(tx, *delivery)
		}
		if err != nil {
			return err
		}
		setMessage(delivery, delivery.Message)
		reopen(delivery, tx.Now)
		delivery.RetryAsked = true
		return nil
	})
}

func refuseIfWaiting(tx txn.Tx, delivery models.Delivery) error {
	waits, err := waitsFor(tx.Queries, delivery.ChannelID)
	if earlier := waits[delivery.ID]; earlier != 0 {
		return problem.New(problem.Stale,
			"That alert waits for alert %d, which is about the same incident and must arrive first. Retry or discard that one.", earlier)
	}
	return err
}

// Discard gives up an undelivered alert, and lets those that wait for it go. Retry undoes it.
func (s *Outbox) Discard(ctx context.Context, actor string, id int64) error {
	return s.edit(ctx, actor, id, "delivery.discard", func(_ txn.Tx, delivery *models.Delivery) error {
		if delivery.State == models.DeliveryDiscarded {
			return problem.New(problem.Stale, "That alert has been discarded already.")
		}
		end(delivery, models.DeliveryDiscarded)
		return nil
	})
}

// edit changes an undelivered alert on someone's behalf, and has its channel looked at again.
func (s *Outbox) edit(
	ctx context.Context, actor string, id int64, action models.AuditAction, change func(txn.Tx, *models.Delivery) error,
) error {
	return s.Store.WriteAs(ctx, actor, func(tx txn.Tx) error {
		delivery, err := tx.Delivery(id)
		if err != nil {
			return err
		}
		if delivery.State == models.DeliverySent {
			return problem.New(problem.Stale, "That alert has been delivered already.")
		}
		if err := change(tx, &delivery); err != nil {
			return err
		}
		if err := tx.UpdateDelivery(delivery); err != nil {
			return err
		}
		if err := tx.Enqueue(Job{ChannelID: delivery.ChannelID}); err != nil {
			return err
		}
		return tx.Audit(action, delivery.Channel.Name, delivery.Summary)
	})
}

// withoutStaleEvents leaves out the openings and revisions of incidents that have closed
// since. Sent after the closing, they would page someone for good.
func withoutStaleEvents(tx txn.Tx, d models.Delivery) ([]spec.Event, error) {
	if d.Message.Plan != nil {
		return nil, refuseIfOver(tx, d.Message.Plan.ID)
	}
	if page := d.Message.Page; page != nil && !page.Resolve {
		inUse, err := tx.PagesInUse(d.ChannelID, []string{page.Key})
		if err != nil || len(inUse) == 0 {
			return nil, cmp.Or(err, error(errClosedSince))
		}
	}
	ids, err := tx.OpenAmong(d.IncidentIDs)
	if err != nil {
		return nil, err
	}
	open := lists.Set(ids)
	news := lists.Keep(d.Message.Events, func(e spec.Event) bool { return e.Type == spec.Closed || open[e.IncidentID] })
	if len(news) == 0 {
		return nil, errClosedSince
	}
	return news, nil
}

var errClosedSince = problem.New(problem.Stale, "The incidents in that alert have closed since, so it is not sent again.")

// RetryNow ends the back-off of a channel's pending alerts.
func RetryNow(tx txn.Tx, channelID int64) error {
	if err := tx.HurryDeliveries(channelID, tx.Now); err != nil {
		return err
	}
	return tx.Enqueue(Job{ChannelID: channelID})
}
