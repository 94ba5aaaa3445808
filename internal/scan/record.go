package scan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"schemawatch/internal/alert"
	"schemawatch/internal/incident"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/spec/schedule"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// errConflict means that the store changed under a reading, and its scan must start over.
var errConflict = errors.New("the dataset changed during the scan")

// recording stores an evaluation. Each part is one transaction, with its tables' results, baselines,
// history and incidents. The last also queues the alerts, so that a scan sends one message.
type recording struct {
	*evaluation
	request Request
	// othersWrote is true once the source's stored tables may differ from those that the scan started with.
	othersWrote bool
	started     bool
	held        int
}

func (s *Scanner) record(ctx context.Context, r *reading, request Request) (Report, error) {
	q := s.Store.Read(ctx)
	e, err := s.newEvaluation(q, r, request.wantsResults)
	if err != nil {
		return Report{}, err
	}
	e.resumedID = r.dataset.OpenScanID
	e.scan.ID, e.scan.StartedBy, e.scan.Actor = e.resumedID, request.StartedBy, request.Actor
	rec := &recording{evaluation: e, request: request}
	for !e.done {
		p, err := e.nextPart(q)
		if err != nil {
			return Report{}, err
		}
		err = s.Store.WriteAs(ctx, request.Actor, func(tx txn.Tx) error { return rec.write(tx, p, s.Store.Now) })
		if err != nil {
			return Report{}, err
		}
	}
	return e.report(), nil
}

func (r *recording) write(tx txn.Tx, p *part, now func() time.Time) error {
	if err := r.refreshDataset(tx.Tx); err != nil {
		return err
	}
	if err := r.refreshRows(tx.Tx, p); err != nil {
		return err
	}
	if err := r.load(tx.Queries, p); err != nil {
		return err
	}
	if r.scan.ID == 0 {
		if err := tx.SaveScan(r.scan); err != nil {
			return err
		}
	}
	if err := r.evaluate(p); err != nil {
		return err
	}
	if err := r.save(tx.Tx); err != nil {
		return err
	}
	if p.plans != nil {
		if err := p.plans.Save(tx); err != nil {
			return err
		}
	}
	r.scan.Unfinished = !r.done
	r.scan.DurationMS = now().Sub(r.read.startedAt).Milliseconds()
	if err := tx.SaveScan(r.scan); err != nil {
		return err
	}
	dataset := &r.read.dataset
	dataset.ScanParts++
	if !r.done {
		dataset.OpenScanID = r.scan.ID
		return tx.SaveDataset(dataset)
	}
	if err := r.saveScope(tx.Tx); err != nil {
		return err
	}
	if r.read.sourceErr == nil {
		dataset.GraceEndsAt = r.graceEndsAt
	}
	return closeScan(tx, dataset, *r.scan, r.request.RunID)
}

// refreshDataset takes in what others wrote since the last look, or finds that the scan must start over.
func (r *recording) refreshDataset(tx models.Tx) error {
	before := r.read.dataset
	dataset, err := tx.Dataset(before.ID)
	if err != nil {
		return err
	}
	// Counting parts also stops a process that wakes up after another has taken over its scan.
	if dataset.Revision != before.Revision || dataset.ScanParts != before.ScanParts {
		return errConflict
	}
	if (r.started || r.read.sourceErr != nil) && dataset.Source.DefaultSchema != before.Source.DefaultSchema {
		return errConflict
	}
	r.read.dataset, r.started = dataset, true
	renamed, err := catalog.RenamedTables(tx.Queries, dataset.Source, r.read.defaultSchema)
	if err != nil {
		return err
	}
	r.othersWrote = r.othersWrote || len(renamed) > 0 || dataset.Source.HistoryRevision != before.Source.HistoryRevision
	return tx.RenameTables(dataset.SourceID, renamed)
}

// refreshRows loads again the rows that may be out of date, and those that were never looked up.
func (r *recording) refreshRows(tx models.Tx, p *part) error {
	var stale []*catalog.Table
	for _, t := range p.tables {
		if t.Row.ID == 0 && !tx.TakesTableName(t.Label) {
			t.RefuseName()
		}
		if r.othersWrote || t.Row.ID == 0 && t.State != catalog.Present {
			stale = append(stale, t)
		}
	}
	rows, err := tx.TablesNamedExactly(r.read.dataset.SourceID, lists.Map(stale, func(t *catalog.Table) string { return t.Label }))
	byName := make(map[string]models.Table, len(rows))
	for _, row := range rows {
		byName[row.Name] = row
	}
	for _, t := range stale {
		t.Row = byName[t.Label]
	}
	return err
}

func (r *recording) save(tx models.Tx) error {
	if err := tx.RecordScan(r.scan.ID, &r.record); err != nil {
		return err
	}
	if err := r.incidents.Save(tx); err != nil {
		return err
	}
	if err := r.saveMembers(tx); err != nil {
		return err
	}
	src := &r.read.dataset.Source
	if len(r.record.Tables) == 0 && src.DefaultSchema == r.read.defaultSchema {
		return nil
	}
	src.HistoryRevision++
	src.DefaultSchema = r.read.defaultSchema
	return tx.SaveSource(src)
}

// saveMembers adds the part's tables to the dataset. Those that no part came to leave with the last.
func (r *recording) saveMembers(tx models.Tx) error {
	var added, removed []int64
	for _, t := range lists.Keep(r.part.tables, (*catalog.Table).Stays) {
		if !r.members[t.Row.ID] {
			added = append(added, t.Row.ID)
		}
		delete(r.members, t.Row.ID)
		r.held++
	}
	if r.done {
		removed = slices.Collect(maps.Keys(r.members))
		clear(r.members)
	}
	r.read.dataset.TableCount = r.held + len(r.members)
	return tx.ChangeDatasetTables(r.read.dataset.ID, added, removed)
}

func (r *recording) saveScope(tx models.Tx) error {
	for _, rule := range r.read.rules {
		scope := catalog.ScopeOf(r.read.dataset, rule.Spec)
		if r.sourceErr != nil || catalog.SameScope(scope, rule.LastScope) {
			continue
		}
		if err := tx.SetLastScope(rule.ID, scope); err != nil {
			return err
		}
	}
	return nil
}

// closeScan makes a scan its dataset's last, and tells of all that it found.
func closeScan(tx txn.Tx, dataset *models.Dataset, scan models.Scan, runID int64) error {
	dataset.LastScanID, dataset.OpenScanID = scan.ID, 0
	if err := incident.FindStragglers(tx.Tx, dataset.SourceID, scan.ID); err != nil {
		return err
	}
	if err := alert.Announce(tx, *dataset, scan.ID); err != nil {
		return err
	}
	return finishRun(tx, dataset, scan, runID)
}

// finishRun marks the scan's run as done. A scheduled scan sets the next one, and one that a person started is audited.
func finishRun(tx txn.Tx, dataset *models.Dataset, scan models.Scan, runID int64) error {
	if scan.StartedBy == models.BySchedule {
		Reschedule(dataset, tx.Now)
	} else if !slices.Contains([]models.Starter{models.ByLive, models.ByGrace, models.ByPush, models.ByLatePush}, scan.StartedBy) {
		if err := tx.Audit("scan.run", dataset.Name, fmt.Sprintf("scan %d: %s", scan.ID, scan.Status)); err != nil {
			return err
		}
	}
	if err := tx.SaveDataset(dataset); err != nil {
		return err
	}
	return tx.UpdateRun(runID, models.Run{State: models.RunDone, ScanID: scan.ID, TablesRead: scan.TableCount})
}

// Reschedule sets a dataset's next scan to its first scheduled time after now.
func Reschedule(dataset *models.Dataset, now time.Time) {
	dataset.NextScanAt = nil
	parsed, err := schedule.Parse(dataset.Schedule, dataset.Timezone)
	if err != nil || dataset.Paused {
		return
	}
	if next := parsed.Next(now).UTC(); !next.IsZero() {
		dataset.NextScanAt = &next
	}
}
