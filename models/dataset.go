package models

import (
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"schemawatch/checks"
	"schemawatch/internal/spec"
)

// Dataset is some tables of one source, with rules and an optional schedule.
type Dataset struct {
	ID       int64
	SourceID int64
	Source   Source
	Name     string
	Identity string
	// Project is the one whose files own the dataset, if any.
	Project string
	// Unnamed is true while Name is one that we made up.
	Unnamed bool
	// Origin and OriginPlace match a dataset that has no name in its file, or a new one: the
	// file's path, and its place among that file's datasets of its source.
	Origin      string
	OriginPlace int
	Provenance

	Tables     []checks.Selector `gorm:"serializer:json;not null"`
	Exclude    []checks.Selector `gorm:"serializer:json;not null"`
	Shards     []checks.Selector `gorm:"serializer:json;not null"`
	Grace      time.Duration
	Filter     string
	Schedule   string
	Timezone   string
	Live       bool
	Paused     bool
	NextScanAt *time.Time
	// GraceEndsAt is when the first of the waits that the last scan left is over. A server scans then.
	GraceEndsAt *time.Time
	Owner       string
	Tags        []string `gorm:"serializer:json;not null"`
	Channels    []string `gorm:"serializer:json;not null"`

	// Revised counts the edits of its rules too.
	Revised
	LastScanID int64
	// OpenScanID is that of a scan which is recorded only in part. ScanParts counts the parts of all scans.
	OpenScanID int64
	ScanParts  int64
	TableCount int
	// A deleted dataset keeps its row, so that links in alerts keep working.
	DeletedAt *time.Time
}

// Provenance keeps a file from overwriting what a person edited.
type Provenance struct {
	// AppliedDigest identifies what a file said when it was last applied.
	AppliedDigest string
	// Edited is true if a person made a change since then.
	Edited bool
}

// overdueAfter leaves room for a scan to be picked up.
const overdueAfter = 2 * time.Minute

// Spec is the dataset as a rule file has it.
func (d Dataset) Spec() spec.Dataset {
	return spec.Dataset{
		Name: d.Name, Identity: d.Identity, Source: d.Source.Ref(), Tables: d.Tables, Exclude: d.Exclude, Shards: d.Shards, Grace: d.Grace, Filter: d.Filter,
		Schedule: d.Schedule, Timezone: d.Timezone, Live: d.Live, Owner: d.Owner, Tags: d.Tags, Channels: d.Channels,
	}
}

// BackingOff reports whether the next scheduled scan is put off because the source is failing.
func (d Dataset) BackingOff() bool {
	return d.NextScanAt != nil && d.Source.Backoff != nil && d.Source.Backoff.RetryAt.After(*d.NextScanAt)
}

// DueAt is when the next scheduled scan really starts, or nil.
func (d Dataset) DueAt() *time.Time {
	if d.BackingOff() {
		return &d.Source.Backoff.RetryAt
	}
	return d.NextScanAt
}

// Overdue reports whether a scheduled scan should have been recorded by now.
func (d Dataset) Overdue(now time.Time) bool {
	return d.NextScanAt != nil && now.Sub(*d.DueAt()) > overdueAfter
}

func (q Queries) datasets() *gorm.DB { return q.live().Preload("Source") }

// Dataset loads a dataset with its source.
func (q Queries) Dataset(id int64) (Dataset, error) {
	return one[Dataset](q.datasets().Where("id = ?", id), "dataset")
}

// DatasetEvenIfDeleted is for showing past scans and incidents.
func (q Queries) DatasetEvenIfDeleted(id int64) (Dataset, error) {
	return one[Dataset](q.db.Preload("Source").Where("id = ?", id), "dataset")
}

// DatasetNamed looks a dataset up by name.
func (q Queries) DatasetNamed(name string) (Dataset, bool, error) {
	return maybe[Dataset](q.datasets().Where("name = ?", name))
}

// DatasetFilter narrows a list of datasets. Zero fields do not.
type DatasetFilter struct {
	SourceID int64
	// TableID keeps the datasets that hold a table.
	TableID int64
	// Origin keeps those that were last applied from a file.
	Origin   string
	Identity string
	// WithRuns keeps those that have an unfinished run.
	WithRuns bool
	// OldestFirst replaces the order by name.
	OldestFirst bool
}

// Datasets lists datasets by name, with their sources.
func (q Queries) Datasets(filter DatasetFilter) ([]Dataset, error) {
	query := q.datasets().Where(&Dataset{SourceID: filter.SourceID, Origin: filter.Origin, Identity: filter.Identity})
	if filter.TableID != 0 {
		query = query.Where("EXISTS (SELECT 1 FROM dataset_tables WHERE dataset_id = datasets.id AND table_id = ?)", filter.TableID)
	}
	if filter.WithRuns {
		query = query.Where("id IN (SELECT dataset_id FROM runs WHERE state IN ?)", unfinished)
	}
	if filter.OldestFirst {
		return all[Dataset](query.Order("id"))
	}
	return all[Dataset](query.Order("LOWER(name)"))
}

// DueDatasets lists the datasets whose scheduled time has come and that have no run for it yet.
func (q Queries) DueDatasets(now time.Time) ([]Dataset, error) {
	waiting := "EXISTS (SELECT 1 FROM runs WHERE state IN ? AND dataset_id = datasets.id AND started_by = ?)"
	due, err := all[Dataset](q.datasets().Where("next_scan_at <= ? AND NOT "+waiting, now, unfinished, BySchedule).Order("next_scan_at"))
	return slices.DeleteFunc(due, func(d Dataset) bool { return d.DueAt().After(now) }), err
}

// DatasetsPastGrace lists the datasets that have a grace which is over, and no run to say so.
func (q Queries) DatasetsPastGrace(now time.Time) ([]Dataset, error) {
	return all[Dataset](q.datasets().Where("grace_ends_at <= ? AND NOT paused AND deleted_at IS NULL AND "+noRun, now, unfinished))
}

const noRun = "NOT EXISTS (SELECT 1 FROM runs WHERE state IN ? AND dataset_id = datasets.id)"

// DatasetsWithOpenScans lists the datasets that have a scan recorded in part, and no run to finish it.
func (q Queries) DatasetsWithOpenScans() ([]Dataset, error) {
	return all[Dataset](q.datasets().Where("open_scan_id <> 0 AND deleted_at IS NULL AND "+noRun, unfinished))
}

// SaveDataset adds or replaces a dataset.
func (tx Tx) SaveDataset(d *Dataset) error { return tx.db.Omit(clause.Associations).Save(d).Error }
