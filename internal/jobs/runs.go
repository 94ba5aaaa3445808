package jobs

import (
	"context"
	"time"

	"schemawatch/internal/lib/pause"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/scan"
	"schemawatch/internal/spec"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

const (
	doubleClickWithin = 10 * time.Second
	runPollEvery      = 50 * time.Millisecond
)

// RunRequest asks a server on the store to scan a dataset.
type RunRequest struct {
	DatasetID int64
	StartedBy models.Starter
	Actor     string
	// Key, if set, makes a quick repeat of the request give the same run.
	Key string
}

// StartRun queues a scan. A run that is queued already is shared, as it has read nothing yet.
func (s *Runner) StartRun(ctx context.Context, request RunRequest) (run models.Run, err error) {
	if err := spec.CheckText("key", "The request's key", request.Key).OrNil(); err != nil {
		return run, err
	}
	defer s.wake()
	err = s.Store.WriteAs(ctx, request.Actor, func(tx txn.Tx) error {
		_, err := scan.LoadTarget(tx.Queries, request.DatasetID)
		if err != nil {
			return err
		}
		last, _, err := tx.LastRun(request.DatasetID)
		if err != nil {
			return err
		}
		repeated := request.Key != "" && last.RequestKey == request.Key && tx.Now.Sub(last.QueuedAt) < doubleClickWithin
		if repeated || last.State == models.RunQueued && last.StartedBy == request.StartedBy && last.Actor == request.Actor {
			run = last
			return nil
		}
		run, err = queueRun(tx, request)
		return err
	})
	return run, err
}

func queueRun(tx txn.Tx, request RunRequest) (models.Run, error) {
	run := models.Run{
		DatasetID: request.DatasetID, StartedBy: request.StartedBy, Actor: request.Actor, RequestKey: request.Key,
		State: models.RunQueued, QueuedAt: tx.Now, AliveAt: tx.Now,
	}
	err := tx.SaveRun(&run)
	return run, err
}

// WaitForRun returns a run once it has finished, or as it stands when the wait is over.
func (s *Runner) WaitForRun(ctx context.Context, id int64, wait time.Duration) (models.Run, error) {
	deadline := time.Now().Add(wait)
	for {
		run, err := s.Store.Read(ctx).Run(id)
		if err != nil || run.Finished() || time.Now().After(deadline) {
			return run, err
		}
		if err := pause.For(ctx, runPollEvery); err != nil {
			return run, err
		}
	}
}

// abandonOnProblem ends a run that trying again would not help. Other errors are returned, for a retry.
func (s *Runner) abandonOnProblem(ctx context.Context, run models.Run, cause error) error {
	if len(problem.All(cause)) == 0 {
		return cause
	}
	return s.Store.WriteAs(ctx, run.Actor, func(tx txn.Tx) error {
		if err := tx.UpdateRun(run.ID, models.Run{State: models.RunAbandoned, Failure: cause.Error()}); err != nil {
			return err
		}
		dataset, err := tx.Dataset(run.DatasetID)
		switch {
		case problem.Is(err, problem.Missing):
			return nil
		case err != nil:
			return err
		case run.StartedBy == models.BySchedule:
			scan.Reschedule(&dataset, tx.Now)
		case run.StartedBy == models.ByGrace && problem.Is(cause, problem.BadInput):
			dataset.GraceEndsAt = nil // No rule is left to wait for.
		}
		return tx.SaveDataset(&dataset)
	})
}
