package jobs

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"schemawatch/internal/lib/pause"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/scan"
	"schemawatch/internal/source"
	"schemawatch/models"
)

const progressEvery = 500 * time.Millisecond

// work is one attempt at a run, which holds its locks.
type work struct {
	try
	run       models.Run
	startedAt time.Time
	// answered is set once the scan needs nothing more of its source.
	answered atomic.Bool

	cancel  context.CancelFunc
	gaveWay bool
	err     error
}

// silent reports whether the scan has yet to hear from its source. A login says too little of one that is failing.
func (w *work) silent() bool {
	return !w.answered.Load() && w.tablesRead.Load() == 0 && (!w.LoggedIn() || w.dataset.Source.Backoff != nil)
}

// giveWay ends the attempt. The run keeps its place.
func (w *work) giveWay() {
	w.gaveWay = true
	w.cancel()
}

// perform does a run's scan, unless it is done already.
func (d *dispatcher) perform(ctx context.Context, w *work) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		} else if err != nil {
			err = cmp.Or(context.Cause(ctx), err)
		}
	}()
	// Whoever had the locks before may have finished the run, or found that the source hangs.
	q := d.Store.Read(ctx)
	run, err := q.Run(w.run.ID)
	if err != nil || run.Finished() {
		return err
	}
	src, err := q.Source(w.dataset.SourceID)
	if err != nil {
		return d.abandonOnProblem(ctx, run, err)
	}
	if b := src.Backoff; b != nil && !urgent(run) && !run.QueuedAt.After(b.FailedAt) {
		w.Known = knownFailure(b, w.dataset)
	}
	if err := d.updateRun(ctx, run.ID, models.Run{State: models.RunRunning}); err != nil {
		return err
	}
	leave, err := d.enter(ctx, w, func() {
		// A failure is the scan's result. It has been waited for once, which is enough.
		w.Known = d.Scanner.Connector.Stored(src).Through(&w.Contact).Connect(ctx, func(context.Context, source.Reader) error { return nil })
	})
	if err != nil {
		return err
	}
	defer leave()
	w.answered.Store(w.Known != nil)
	defer d.showProgress(ctx, w)()
	_, err = d.Scanner.ScanLocked(ctx, scan.Request{
		DatasetID: run.DatasetID, StartedBy: run.StartedBy, Actor: run.Actor, RunID: run.ID, Progress: w.count, Contact: &w.Contact,
	})
	if err != nil {
		return d.abandonOnProblem(ctx, run, err)
	}
	if err := d.saveBackoff(ctx, &w.try); !problem.Is(err, problem.Missing) {
		return err
	}
	return nil
}

func (s *Runner) updateRun(ctx context.Context, id int64, change models.Run) error {
	change.AliveAt = s.Store.Now()
	return s.Store.Write(ctx, func(tx models.Tx) error { return tx.UpdateRun(id, change) })
}

// showProgress stores how far a run has come, where every replica can see it, until stop is called.
func (s *Runner) showProgress(ctx context.Context, w *work) (stop func()) {
	waiting, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for shown := int64(0); pause.For(waiting, progressEvery) == nil; {
			if tables := w.tablesRead.Load(); tables != shown && s.updateRun(ctx, w.run.ID, models.Run{TablesRead: int(tables)}) == nil {
				shown = tables
			}
		}
	}()
	return func() { cancel(); <-stopped }
}
