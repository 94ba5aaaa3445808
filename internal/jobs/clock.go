package jobs

import (
	"context"
	"errors"
	"time"

	"schemawatch/internal/alert"
	"schemawatch/internal/lib/pause"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

const (
	tickEvery = time.Second
	// requeueEvery is how often pending alerts get another job. River would rescue a dead process's only after an hour.
	requeueEvery = 15 * time.Second
	// writeEvery is how often an idle server finds out whether it could write, for /readyz.
	writeEvery = 5 * time.Second
)

// tick turns the passing of time into work, until ctx ends. Every replica
// does so: each step looks again inside its transaction, so only one acts.
func (s *Runner) tick(ctx context.Context) {
	var requeuedAt, wroteAt time.Time
	report := s.logOnce(ctx, "schedules and alerts are held up")
	for {
		err := errors.Join(s.queueDueScans(ctx), s.queueScansAfterGrace(ctx), s.queueScansForLatePushes(ctx), s.Outbox.AnnounceUnmuted(ctx))
		switch now := time.Now(); {
		case now.Sub(requeuedAt) >= requeueEvery:
			err, requeuedAt, wroteAt = errors.Join(err, s.requeueAlerts(ctx), s.resumeOpenScans(ctx)), now, now
		case now.Sub(wroteAt) >= writeEvery:
			err, wroteAt = errors.Join(err, s.Store.Write(ctx, func(models.Tx) error { return nil })), now
		}
		report(err)
		if pause.For(ctx, tickEvery) != nil {
			return
		}
	}
}

// logOnce gives a function that logs a loop's error, unless the round before had the same.
func (s *Runner) logOnce(ctx context.Context, message string) func(error) {
	last := ""
	return func(err error) {
		if err == nil {
			last = ""
		} else if ctx.Err() == nil && err.Error() != last {
			last = err.Error()
			s.Log.ErrorContext(ctx, message, "error", err)
		}
	}
}

// queueDueScans gives each due dataset one run, however many of its times were missed.
func (s *Runner) queueDueScans(ctx context.Context) error {
	return s.forEachDue(ctx, models.Queries.DueDatasets, queueAs(models.BySchedule))
}

// forEachDue queues work for the datasets that a query finds due, in one transaction.
func (s *Runner) forEachDue(
	ctx context.Context, find func(models.Queries, time.Time) ([]models.Dataset, error), queue func(txn.Tx, models.Dataset) error,
) error {
	// Looking first keeps an idle server from taking the write lock every second.
	if due, err := find(s.Store.Read(ctx), s.Store.Now()); err != nil || len(due) == 0 {
		return err
	}
	defer s.wake()
	return s.Store.WriteAs(ctx, "", func(tx txn.Tx) error {
		due, err := find(tx.Queries, tx.Now)
		if err != nil {
			return err
		}
		for _, dataset := range due {
			if err := queue(tx, dataset); err != nil {
				return err
			}
		}
		return nil
	})
}

func queueAs(starter models.Starter) func(txn.Tx, models.Dataset) error {
	return func(tx txn.Tx, dataset models.Dataset) error {
		_, err := queueRun(tx, RunRequest{DatasetID: dataset.ID, StartedBy: starter})
		return err
	}
}

// requeueAlerts queues jobs for the alerts of processes that died.
func (s *Runner) requeueAlerts(ctx context.Context) error {
	return s.Store.WriteAs(ctx, "", func(tx txn.Tx) error {
		// A channel's job ends at once if nothing is due.
		channelIDs, err := tx.ChannelsWithPending()
		if err != nil {
			return err
		}
		for _, id := range channelIDs {
			if err := tx.Enqueue(alert.Job{ChannelID: id}); err != nil {
				return err
			}
		}
		return nil
	})
}
