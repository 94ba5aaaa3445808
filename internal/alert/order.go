package alert

import (
	"cmp"
	"context"
	"slices"

	"schemawatch/internal/alert/channel"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// lane is what must stay in order: the alerts about one incident to one address.
// Otherwise a closing could overtake its opening, and page someone for good.
type lane struct {
	address    string
	incidentID int64
}

// holds has, for each lane, the first delivery that is still pending in it.
type holds map[lane]int64

// add puts a delivery behind those that were added before.
func (h holds) add(d models.Delivery) {
	if d.State != models.DeliveryPending {
		return
	}
	for _, address := range owed(d) {
		for _, id := range d.IncidentIDs {
			h[lane{address, id}] = cmp.Or(h[lane{address, id}], d.ID)
		}
	}
}

// holder returns a delivery that must reach one of some addresses before news of some incidents may, or 0.
func (h holds) holder(addresses []string, incidentIDs ...int64) int64 {
	for _, address := range addresses {
		for _, id := range incidentIDs {
			if holder := h[lane{address, id}]; holder != 0 {
				return holder
			}
		}
	}
	return 0
}

// free lists the addresses that a delivery may go to now.
func (h holds) free(d models.Delivery) []string {
	return lists.Keep(owed(d), func(address string) bool { return h.holder([]string{address}, d.IncidentIDs...) == 0 })
}

// waitsFor returns the delivery that keeps another from going to anyone, or 0.
func (h holds) waitsFor(d models.Delivery) int64 {
	if len(h.free(d)) > 0 {
		return 0
	}
	return h.holder(owed(d), d.IncidentIDs...)
}

// canSplit reports whether part of a waiting delivery is free to go. Once tried, its id stands for all of it.
func (h holds) canSplit(d models.Delivery) bool {
	addresses := owed(d)
	return d.Attempts == 0 && slices.ContainsFunc(d.IncidentIDs, func(id int64) bool { return h.holder(addresses, id) == 0 })
}

// split moves the events that must wait into a delivery of their own, so that news of other incidents can go.
// A page stays whole, or the part that went ahead could resolve it before the rest triggered it.
func (h holds) split(tx txn.Tx, id int64) (first, rest models.Delivery, err error) {
	if first, err = tx.Delivery(id); err != nil || first.State != models.DeliveryPending || first.Message.Page != nil {
		return first, rest, err
	}
	addresses := owed(first)
	free, waiting := first.Message, first.Message
	free.Events = lists.Keep(free.Events, func(e spec.Event) bool { return h.holder(addresses, e.IncidentID) == 0 })
	waiting.Events = lists.Keep(waiting.Events, func(e spec.Event) bool { return h.holder(addresses, e.IncidentID) != 0 })
	if len(free.Events) == 0 || len(waiting.Events) == 0 {
		return first, rest, nil
	}
	waiting.ID = newMessageID()
	rest = first
	rest.ID, rest.SplitFrom = 0, cmp.Or(first.SplitFrom, first.ID)
	setMessage(&first, free)
	setMessage(&rest, waiting)
	if err = tx.UpdateDelivery(first); err == nil {
		err = tx.AddDelivery(&rest)
	}
	return first, rest, err
}

// owed lists the addresses that a delivery has yet to reach. A channel that is not email has one, which is empty.
func owed(d models.Delivery) []string {
	addresses := channel.Addresses(d.Channel.Kind, d.Channel.Settings)
	if len(addresses) == 0 {
		return []string{""}
	}
	return lists.Keep(addresses, func(address string) bool {
		return !slices.ContainsFunc(d.Recipients, func(r models.Recipient) bool {
			return r.Address == address && r.State != models.DeliveryPending
		})
	})
}

// WaitsFor maps pending deliveries to an earlier one about the same incident, which must go first.
// It covers the channels of the given deliveries.
func (s *Outbox) WaitsFor(ctx context.Context, deliveries []models.Delivery) (map[int64]int64, error) {
	pending := lists.Keep(deliveries, func(d models.Delivery) bool { return d.State == models.DeliveryPending })
	return waitsFor(s.Store.Read(ctx), lists.Unique(lists.Map(pending, func(d models.Delivery) int64 { return d.ChannelID }))...)
}

func waitsFor(q models.Queries, channelIDs ...int64) (map[int64]int64, error) {
	waits := map[int64]int64{}
	for _, channelID := range channelIDs {
		line, err := q.PendingDeliveries(channelID)
		if err != nil {
			return nil, err
		}
		held := holds{}
		for _, delivery := range line {
			waits[delivery.ID] = held.waitsFor(delivery)
			held.add(delivery)
		}
	}
	return waits, nil
}
