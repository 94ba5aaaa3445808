package models

import (
	"time"

	"schemawatch/checks"
	"schemawatch/internal/spec"
)

// Starter says what started a scan.
type Starter string

// The starters.
const (
	BySchedule    Starter = "schedule"
	ByButton      Starter = "button"
	ByAPI         Starter = "api"
	ByCommandLine Starter = "cli"
	// ByLive is a server that noticed a change to a live dataset.
	ByLive Starter = "live"
	// ByGrace is a server that looks again when a dataset's grace is over for some table.
	ByGrace Starter = "grace"
	// ByPush is a dump that was pushed to the dataset's source, and ByLatePush a server that waited for one in vain.
	ByPush     Starter = "push"
	ByLatePush Starter = "late_push"
)

// Scan is one run of a dataset's rules. A dataset's scans are
// recorded in the order of their ids.
type Scan struct {
	ID              int64
	DatasetID       int64
	DatasetRevision int64
	StartedBy       Starter
	Actor           string
	StartedAt       time.Time
	// PreviousAt is when the scan before it started, and so when most of its baselines were taken.
	PreviousAt *time.Time
	DurationMS int64
	Status     checks.Status
	// Aborted scans ended as "Failure": an expected schema rule failed.
	Aborted bool
	// An unfinished scan is open, or was given up. It stands only for the results that it wrote itself.
	Unfinished bool
	Messages   []string `gorm:"serializer:json;not null"`
	TableCount int
	// Bookmark is where the source's own record of changes stood as the scan began.
	Bookmark spec.Bookmark `gorm:"embedded;embeddedPrefix:bookmark_"`
	// These count results.
	Passed, Warned, Failed, Errored, Skipped int
}

// Count adds a result to the scan's counts and status.
func (s *Scan) Count(status checks.Status) {
	switch status {
	case checks.Pass:
		s.Passed++
	case checks.Warn:
		s.Warned++
	case checks.Fail:
		s.Failed++
	case checks.Error:
		s.Errored++
	case checks.Skipped:
		s.Skipped++
		return
	}
	s.Status = checks.Worst(s.Status, status)
}

// resultCount counts the results with a status, or all of them for none.
func (s *Scan) resultCount(status checks.Status) int {
	return map[checks.Status]int{
		checks.Pass: s.Passed, checks.Warn: s.Warned, checks.Fail: s.Failed, checks.Error: s.Errored, checks.Skipped: s.Skipped,
		"": s.Passed + s.Warned + s.Failed + s.Errored + s.Skipped,
	}[status]
}

// Scan loads a scan.
func (q Queries) Scan(id int64) (Scan, error) { return one[Scan](q.db.Where("id = ?", id), "scan") }

// LastScan loads a dataset's newest scan, if it has one.
func (q Queries) LastScan(dataset Dataset) (Scan, bool, error) {
	return maybe[Scan](q.db.Where("id = ?", dataset.LastScanID))
}

// ScanFilter narrows a list of scans. Zero fields do not.
type ScanFilter struct {
	DatasetID int64
}

const notOpen = "scans.id NOT IN (SELECT open_scan_id FROM datasets WHERE open_scan_id <> 0)"

// Scans lists finished scans, newest first.
func (q Queries) Scans(filter ScanFilter, page Page) (Paged[Scan], error) {
	return paged[Scan](q.db.Where(&Scan{DatasetID: filter.DatasetID}).Where(notOpen), "id DESC", page)
}

// RecentScans returns the last few scans of some datasets, oldest first, by dataset id.
func (q Queries) RecentScans(datasetIDs []int64, each int) (map[int64][]Scan, error) {
	query := q.db.Select("scans.*").Table("datasets CROSS JOIN scans").Where(`scans.dataset_id = datasets.id AND scans.id >= COALESCE(
		(SELECT id FROM scans WHERE dataset_id = datasets.id ORDER BY id DESC LIMIT 1 OFFSET ?), 0)`, each-1).
		Where("scans.id <> datasets.open_scan_id").Order("scans.id")
	scans, err := inBatches[Scan](query, "datasets.id", datasetIDs)
	recent := map[int64][]Scan{}
	for _, scan := range scans {
		recent[scan.DatasetID] = append(recent[scan.DatasetID], scan)
	}
	return recent, err
}

// ScansKept says which of some scans retention has not removed.
func (q Queries) ScansKept(ids []int64) (map[int64]bool, error) {
	scans, err := inBatches[Scan](q.db.Select("id"), "id", ids)
	kept := make(map[int64]bool, len(scans))
	for _, scan := range scans {
		kept[scan.ID] = true
	}
	return kept, err
}

// SaveScan adds or replaces a scan's own row.
func (tx Tx) SaveScan(scan *Scan) error { return tx.db.Save(scan).Error }
