package api

import (
	"context"
	"time"

	"schemawatch/checks"
	"schemawatch/models"
)

// Scan is one run of a dataset's rules, without its results.
type Scan struct {
	ID         int64          `json:"id,omitempty" doc:"Absent in a dry run."`
	DatasetID  int64          `json:"dataset_id,omitempty" doc:"Absent in a dry run of a new dataset."`
	Dataset    string         `json:"dataset"`
	Status     checks.Status  `json:"status" enum:"pass,warn,fail,error"`
	Aborted    bool           `json:"aborted" doc:"An expected schema rule failed, so the scan ended as Failure."`
	Messages   []string       `json:"messages"`
	StartedBy  models.Starter `json:"started_by,omitempty" enum:"schedule,button,api,cli,live,grace,push,late_push"`
	Actor      string         `json:"actor,omitempty"`
	StartedAt  time.Time      `json:"started_at"`
	DurationMS int64          `json:"duration_ms"`
	Tables     int            `json:"tables"`
	Counts     StatusCounts   `json:"counts"`
}

// StatusCounts counts results.
type StatusCounts struct {
	Pass    int `json:"pass"`
	Warn    int `json:"warn"`
	Fail    int `json:"fail"`
	Error   int `json:"error"`
	Skipped int `json:"skipped"`
}

// scanOf describes a scan of a dataset.
func scanOf(dataset models.Dataset, scan models.Scan) Scan {
	return Scan{
		ID: scan.ID, DatasetID: dataset.ID, Dataset: dataset.Name, Status: scan.Status, Aborted: scan.Aborted,
		Messages: neverNull(scan.Messages), StartedBy: scan.StartedBy, Actor: scan.Actor,
		StartedAt: scan.StartedAt.UTC(), DurationMS: scan.DurationMS, Tables: scan.TableCount,
		Counts: StatusCounts{Pass: scan.Passed, Warn: scan.Warned, Fail: scan.Failed, Error: scan.Errored, Skipped: scan.Skipped},
	}
}

// Scans lists a dataset's scans, newest first.
func (s Service) Scans(ctx context.Context, in PagingIn) (Page[Scan], error) {
	q := s.Store.Read(ctx)
	dataset, err := q.DatasetEvenIfDeleted(in.ID)
	if err != nil {
		return Page[Scan]{}, err
	}
	scans, err := q.Scans(models.ScanFilter{DatasetID: in.ID}, in.asked())
	return pageOf(in.Paging, scans, func(scan models.Scan) Scan { return scanOf(dataset, scan) }), err
}

// Scan loads a scan without its results.
func (s Service) Scan(ctx context.Context, in ByID) (Scan, error) {
	dataset, scan, err := s.Monitor.Queries.ScanWithDataset(ctx, in.ID)
	return scanOf(dataset, scan), err
}
