package demo

import (
	"context"
	"time"

	"schemawatch/internal/incident"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan"
	"schemawatch/models"
)

const (
	scanEvery = 6 * time.Hour
	pastScans = 84
	// lastScanAgo makes the newest scan recent, but not of this instant.
	lastScanAgo   = 12 * time.Minute
	historyLength = pastScans*scanEvery + lastScanAgo
)

// event is what happened to the shop before one of its past scans.
type event struct {
	migrations []migration
	// accepted is the note with which someone then accepted the change, if they did.
	accepted string
}

// events are keyed by the number of scans that were still to come.
var events = map[int]event{
	76: {[]migration{statement("ALTER TABLE products ADD COLUMN weight_g int")}, "Shipping needs the weight."},
	67: {[]migration{retype("products", "title", "varchar(200)"), retype("products", "in_stock", "bigint")}, "Longer titles for the marketplace feed."},
	58: {[]migration{statement("CREATE TABLE events_search (event_id bigint PRIMARY KEY, session_id int, terms varchar(200), seen_at timestamp)")}, "Site search went live."},
	47: {[]migration{statement("ALTER TABLE fin_payments ADD COLUMN provider_fee decimal(12,2)")}, "Agreed with the auditors."},
	38: {[]migration{statement("ALTER TABLE events_page_view DROP COLUMN referrer")}, "Referrers are no longer collected."},
	26: {migrations: []migration{statement("ALTER TABLE fin_invoices RENAME COLUMN vat TO tax")}},
	24: {migrations: []migration{statement("ALTER TABLE fin_invoices RENAME COLUMN tax TO vat")}},
	19: {[]migration{statement("ALTER TABLE customers RENAME COLUMN full_name TO display_name")}, "The mailing list was updated in the same release."},
	11: {[]migration{retype("orders", "total", "decimal(14,2)")}, "Wholesale orders passed the old limit."},
	4:  {migrations: []migration{statement("ALTER TABLE customers ADD COLUMN loyalty_tier varchar(12)")}},
	// The migration misses Oslo.
	3: {migrations: lists.Map([]string{"berlin", "dublin", "lisbon", "madrid", "paris", "prague", "vienna"}, func(outlet string) migration {
		return statement("ALTER TABLE stock_" + outlet + " DROP COLUMN shelf")
	})},
	2: {migrations: []migration{statement("CREATE TABLE events_wishlist (event_id bigint PRIMARY KEY, session_id int, product_id bigint, seen_at timestamp)")}},
	0: {migrations: []migration{
		statement("DROP VIEW supplier_volume; ALTER TABLE lineitem DROP COLUMN l_suppkey"),
		retype("lineitem", "l_quantity", "int"),
		retype("lineitem", "l_linenumber", "bigint"),
		moveToEnd("lineitem", "l_comment"),
		statement("ALTER TABLE lineitem ADD COLUMN l_carrier varchar(20)"),
	}},
}

// nextRelease is in Dev only, for comparing Dev with Prod.
var nextRelease = []migration{
	statement("ALTER TABLE customers DROP COLUMN phone; ALTER TABLE orders ADD COLUMN channel varchar(12)"),
	retype("fin_payments", "amount", "decimal(12,4)"),
	statement("CREATE TABLE fin_refunds (refund_id bigint PRIMARY KEY, payment_id bigint NOT NULL, amount decimal(12,2) NOT NULL)"),
}

// makeHistory plays the events and runs their scans, with the clock set back.
func (s *Shop) makeHistory(ctx context.Context) error {
	for toCome := pastScans; toCome >= 0; toCome-- {
		s.setBack.Store(int64(time.Duration(toCome)*scanEvery + lastScanAgo))
		if err := s.play(ctx, events[toCome], ddlLog{authors[toCome], s.Monitor.Store.Now()}); err != nil {
			return err
		}
		if toCome == 1 {
			if err := s.addLineage(ctx); err != nil {
				return err
			}
		}
	}
	s.setBack.Store(0)
	return s.dev.alter(ctx, nextRelease...)
}

func (s *Shop) play(ctx context.Context, e event, log ddlLog) error {
	for _, db := range []*database{s.prod, s.dev} {
		if len(e.migrations) == 0 {
			break
		}
		if err := db.alter(ctx, e.migrations...); err != nil {
			return err
		}
	}
	var open []incident.Seen
	for _, dataset := range s.datasets {
		report, err := s.Monitor.Scanner.Scan(ctx, scan.Request{DatasetID: dataset.ID, StartedBy: models.BySchedule, Historian: log})
		if err != nil {
			return err
		}
		for _, one := range report.Incidents {
			open = append(open, incident.Seen{ID: one.ID, Revision: one.Revision})
		}
	}
	if e.accepted == "" {
		return nil
	}
	s.setBack.Add(-int64(40 * time.Minute))
	return s.Monitor.Incidents.Accept(ctx, actor, e.accepted, open...)
}
