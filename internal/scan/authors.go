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
	changed := lists.Keep(r.tables, func(t *catalog.Table) bool { return mayHaveChanged(t) && (t.EverRead() || r.dataset.LastScanID != 0) })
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
	r.leads = make(map[*catalog.Table]lead, len(changed))
	asked := make([]source.ChangedTable, len(changed))
	for i, t := range changed {
		seen := sightings[t.Row.ID]
		if !t.EverRead() {
			seen = &r.listing
		}
		r.leads[t], asked[i] = lead{seen: seen}, source.ChangedTable{Name: t.Name, OldID: t.Row.ObjectID, NewID: t.ObjectID}
		if seen != nil {
			asked[i].Since = seen.Bookmark
		}
	}
	if r.historian == nil || r.bookmark.Log != "" && r.bookmark.Log != spec.LogWorking {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, maxWitnessTime)
	defer cancel()
	witnesses, err := r.historian.Witnesses(limited, asked)
	if err != nil {
		s.Log.WarnContext(ctx, "the DDL log could not be read, so changes have no author", "dataset", r.dataset.Name, "error", err)
	}
	for i, witness := range witnesses {
		r.leads[changed[i]] = lead{r.leads[changed[i]].seen, witness}
	}
	return nil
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
