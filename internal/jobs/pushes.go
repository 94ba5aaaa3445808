package jobs

import (
	"context"
	"slices"
	"time"

	"schemawatch/internal/config"
	"schemawatch/internal/connector"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/scan"
	"schemawatch/internal/source"
	"schemawatch/internal/source/dump"
	"schemawatch/internal/spec"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// PushRequest sends a dump to a source that is fed by them.
type PushRequest struct {
	Source spec.SourceRef
	Dump   source.Dump
	Actor  string
	// ScanHere is for the command line, as no server may be running.
	ScanHere bool
}

// PushOutcome has a run for each of the source's datasets that is not paused, or with ScanHere a report.
type PushOutcome struct {
	Runs    []models.Run
	Reports []scan.Report
}

// Push saves a dump and has its source's datasets scanned.
func (s *Runner) Push(ctx context.Context, request PushRequest) (outcome PushOutcome, err error) {
	defer s.wake()
	var datasets []models.Dataset
	sources := config.Sources{Editor: s.Files.Editor}
	err = sources.Push(ctx, config.Edit{Actor: request.Actor}, request.Source, request.Dump, func(tx txn.Tx, stored models.Source) (err error) {
		datasets, err = tx.Datasets(models.DatasetFilter{SourceID: stored.ID})
		datasets = lists.Keep(datasets, func(d models.Dataset) bool { return !d.Paused })
		if err == nil && !request.ScanHere {
			outcome.Runs, err = queueAfterPush(tx, datasets)
		}
		return err
	})
	if err != nil || !request.ScanHere {
		return outcome, err
	}
	for _, dataset := range datasets {
		report, err := s.Scanner.Scan(ctx, scan.Request{DatasetID: dataset.ID, StartedBy: models.ByPush, Actor: request.Actor, OmitIncidents: true})
		switch {
		case err == nil:
			outcome.Reports = append(outcome.Reports, report)
		// A dataset without rules must not keep the others from their scans.
		case !problem.Is(err, problem.BadInput):
			return outcome, err
		}
	}
	return outcome, nil
}

// queueAfterPush shares a run that is still queued from an earlier push, as it will read the new dump.
func queueAfterPush(tx txn.Tx, datasets []models.Dataset) (runs []models.Run, _ error) {
	for _, dataset := range datasets {
		run, _, err := tx.LastRun(dataset.ID)
		if err == nil && (run.State != models.RunQueued || run.StartedBy != models.ByPush) {
			run, err = queueRun(tx, RunRequest{DatasetID: dataset.ID, StartedBy: models.ByPush, Actor: tx.Actor})
		}
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// queueScansForLatePushes scans each dataset once when its source's pushes stop, whatever its schedule, so that someone is told.
func (s *Runner) queueScansForLatePushes(ctx context.Context) error {
	return s.forEachDue(ctx, untoldOfLatePushes, queueAs(models.ByLatePush))
}

func untoldOfLatePushes(q models.Queries, now time.Time) (untold []models.Dataset, err error) {
	sources, err := q.SourcesOf(dump.EngineID)
	if err != nil || len(sources) == 0 {
		return nil, err
	}
	pushes, err := q.Pushes()
	if err != nil {
		return nil, err
	}
	for _, stored := range sources {
		feed := connector.FeedOf(stored, pushes[stored.ID])
		if !feed.Late(now) {
			continue
		}
		// A shorter wait makes a push late from the edit on.
		lateSince := slices.MaxFunc([]time.Time{feed.DueAt, stored.RevisedAt}, time.Time.Compare)
		datasets, err := q.DatasetsWithoutRunSince(stored.ID, lateSince.UTC())
		if err != nil {
			return nil, err
		}
		untold = append(untold, datasets...)
	}
	return untold, nil
}
