package scan

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/source"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// maxWitnessTime bounds the delay that asking for authors adds to a scan.
const maxWitnessTime = 15 * time.Second

// enquiry is what a scan learns, while it is connected, of when and by whom its tables were changed.
type enquiry struct {
	historian source.Historian
	bookmark  spec.Bookmark
	// listing is the last scan that saw which tables there were. Its ID is 0 if there is none.
	listing models.Scan
	leads   map[*catalog.Table]lead
	// wholeLeads go back to the last whole read of the tables that have been read only in part since.
	wholeLeads map[*catalog.Table]lead
}

// lead is about one table that differs from what the store has.
type lead struct {
	// seen is the last scan that saw it as it was, and may be nil. So may witness.
	seen    *models.Scan
	witness source.Witness
}

// beginEnquiry comes before the read, so that whatever the read misses lies after the bookmark.
func (s *Scanner) beginEnquiry(ctx context.Context, reader source.Reader, request Request) (e enquiry) {
	own, _ := reader.(source.Historian)
	if e.historian = cmp.Or(request.Historian, own); e.historian == nil {
		return e
	}
	var err error
	if e.bookmark, err = e.historian.Bookmark(ctx); err != nil {
		s.Log.DebugContext(ctx, "the DDL log could not be checked", "dataset", request.DatasetID, "error", err)
	}
	return e
}

// finishEnquiry asks about the tables that changed, all at once. Its only errors are the store's.
func (s *Scanner) finishEnquiry(ctx context.Context, q models.Queries, r *reading) error {
	changed := lists.Keep(r.tables, func(t *catalog.Table) bool {
		return becomesPartial(t) || mayHaveChanged(t) && (t.EverRead() || r.dataset.LastScanID != 0)
	})
	if len(changed) == 0 {
		return nil
	}
	known := lists.Keep(changed, (*catalog.Table).EverRead)
	sightings, err := q.LastSightings(r.dataset.ID, lists.Map(known, func(t *catalog.Table) int64 { return t.Row.ID }))
	if err != nil {
		return err
	}
	if r.listing, _, err = q.LastListing(r.dataset.ID); err != nil {
		return err
	}
	partial := lists.Keep(known, func(t *catalog.Table) bool { return t.Row.LastWholeScanID != 0 })
	wholeScans, err := q.ScansByID(lists.Map(partial, func(t *catalog.Table) int64 { return t.Row.LastWholeScanID }))
	if err != nil {
		return err
	}
	r.leads, r.wholeLeads = make(map[*catalog.Table]lead, len(changed)), make(map[*catalog.Table]lead, len(partial))
	for _, t := range changed {
		seen := sightings[t.Row.ID]
		if !t.EverRead() {
			seen = &r.listing
		}
		r.leads[t] = lead{seen: seen}
	}
	for _, t := range partial {
		r.wholeLeads[t] = lead{seen: wholeScans[t.Row.LastWholeScanID]}
	}
	if r.historian == nil || r.bookmark.Log != "" && r.bookmark.Log != spec.LogWorking {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, maxWitnessTime)
	defer cancel()
	err = cmp.Or(r.findWitnesses(limited, lists.Keep(changed, mayHaveChanged), r.leads), r.findWitnesses(limited, partial, r.wholeLeads))
	if err != nil {
		s.Log.WarnContext(ctx, "the DDL log could not be read, so changes have no author", "dataset", r.dataset.Name, "error", err)
	}
	return nil
}

// findWitnesses adds to the leads of some tables.
func (e *enquiry) findWitnesses(ctx context.Context, tables []*catalog.Table, leads map[*catalog.Table]lead) error {
	if len(tables) == 0 {
		return nil
	}
	witnesses, err := e.historian.Witnesses(ctx, lists.Map(tables, func(t *catalog.Table) source.ChangedTable {
		asked := source.ChangedTable{Name: t.Name, OldID: t.Row.ObjectID, NewID: t.ObjectID}
		if seen := leads[t].seen; seen != nil {
			asked.Since = seen.Bookmark
		}
		return asked
	}))
	for i, witness := range witnesses {
		leads[tables[i]] = lead{leads[tables[i]].seen, witness}
	}
	return err
}

// start is when the scan began that the lead goes back to. It is zero if that scan is not remembered.
func (l lead) start() time.Time {
	if l.seen == nil {
		return time.Time{}
	}
	return l.seen.StartedAt.UTC()
}

func mayHaveChanged(t *catalog.Table) bool {
	switch t.State {
	case catalog.Present:
		return t.Row.Dropped || t.ObjectID != t.Row.ObjectID || !bytes.Equal(t.Hash[:], t.Row.Hash)
	case catalog.Dropped:
		return t.EverRead() && !t.Row.Dropped
	default:
		return false
	}
}
