package jobs

import (
	"context"
	"errors"
	"slices"
	"time"

	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/pause"
	"schemawatch/internal/scan"
	"schemawatch/models"
)

const (
	// passCooldown lets a burst of runs that start and end share one pass.
	passCooldown = 10 * time.Millisecond
	// silentAfter is how long a scheduled scan may hear nothing from its source before it gives way to an urgent one.
	silentAfter  = time.Second
	longestRetry = time.Minute
)

// dispatcher starts runs. The table of runs is the queue, and a run belongs to whoever holds
// its locks. So a waiting run costs nothing, and one whose server died is simply next in line.
type dispatcher struct {
	*Runner
	small, large room
	woken        chan struct{}
	ended        chan *work

	// Only the goroutine of dispatch uses these. They are by the id of the run.
	active  map[int64]*work
	retries map[int64]retry
}

// retry spaces out the attempts at a run that fails for a reason of ours, such as a full disk.
type retry struct {
	failures int
	at       time.Time
}

// urgent runs have someone waiting for them. They go first, and ignore a source's back-off.
func urgent(run models.Run) bool {
	return run.StartedBy != models.BySchedule && run.StartedBy != models.ByGrace
}

// wake has this process look at the runs now. Others do at their next tick.
func (s *Runner) wake() {
	if d := s.dispatcher.Load(); d != nil {
		select {
		case d.woken <- struct{}{}:
		default:
		}
	}
}

// dispatch starts runs until ctx ends, and then waits for them. They work in the background context.
func (s *Runner) dispatch(ctx, background context.Context) {
	d := &dispatcher{
		Runner: s, small: newRoom(smallRoom), large: newRoom(largeRoom),
		woken: make(chan struct{}, 1), ended: make(chan *work), active: map[int64]*work{}, retries: map[int64]retry{},
	}
	s.dispatcher.Store(d)
	defer s.dispatcher.CompareAndSwap(d, nil)
	report := s.logOnce(ctx, "scans are held up")
	for next := time.After(0); ctx.Err() == nil; {
		select {
		case <-next:
			report(d.pass(ctx, background))
			_ = pause.For(ctx, passCooldown)
			next = time.After(tickEvery)
		case w := <-d.ended:
			d.finish(ctx, w)
			next = time.After(0)
		case <-d.woken:
			next = time.After(0)
		case <-ctx.Done():
		}
	}
	for _, w := range d.active {
		if w.silent() {
			w.giveWay()
		}
	}
	for len(d.active) > 0 {
		d.finish(ctx, <-d.ended)
	}
}

// pass starts every run whose turn has come. All replicas go through them in the same order.
func (d *dispatcher) pass(ctx, background context.Context) error {
	q := d.Store.Read(ctx)
	runs, err := q.UnfinishedRuns()
	if err != nil || len(runs) == 0 {
		clear(d.retries)
		return err
	}
	datasets, err := q.Datasets(models.DatasetFilter{WithRuns: true})
	if err != nil {
		return err
	}
	byID := make(map[int64]models.Dataset, len(datasets))
	for _, dataset := range datasets {
		byID[dataset.ID] = dataset
	}
	// What was busy stays so for the pass, or a later run could take a lock that came free just after an earlier one tried.
	busySources, busyDatasets := map[int64]bool{}, map[int64]bool{}
	for _, run := range slices.Concat(lists.Keep(runs, urgent), slices.DeleteFunc(slices.Clone(runs), urgent)) {
		dataset, found := byID[run.DatasetID]
		switch {
		case d.active[run.ID] != nil, time.Now().Before(d.retries[run.ID].at):
			continue
		case !found:
			// The dataset was deleted, or the run has just finished.
			_, err = q.Dataset(run.DatasetID)
			err = d.abandonOnProblem(ctx, run, err)
		case busySources[dataset.SourceID]:
			err = scan.ErrSourceBusy
		case busyDatasets[dataset.ID]:
			err = scan.ErrDatasetBusy
		default:
			err = d.start(background, run, dataset)
		}
		switch {
		case err == nil:
			continue
		case errors.Is(err, scan.ErrSourceBusy):
			busySources[dataset.SourceID] = true
		case errors.Is(err, scan.ErrDatasetBusy):
			busyDatasets[dataset.ID] = true
		default:
			return err
		}
		if urgent(run) && run.State == models.RunQueued {
			d.makeWay(dataset, errors.Is(err, scan.ErrSourceBusy))
		}
	}
	return nil
}

func (d *dispatcher) start(ctx context.Context, run models.Run, dataset models.Dataset) error {
	held, release, err := d.Scanner.TryLock(ctx, dataset)
	if err != nil {
		return err
	}
	held, cancel := context.WithCancel(held)
	w := &work{run: run, try: try{dataset: dataset}, startedAt: time.Now(), cancel: cancel}
	d.active[run.ID] = w
	go func() {
		w.err = d.perform(held, w)
		cancel()
		release()
		d.ended <- w
	}()
	return nil
}

// makeWay puts back the scheduled scans that an urgent one of a dataset waits for, if they themselves wait in vain.
func (d *dispatcher) makeWay(dataset models.Dataset, wholeSource bool) {
	for _, w := range d.active {
		inTheWay := w.dataset.ID == dataset.ID || wholeSource && w.dataset.SourceID == dataset.SourceID
		if inTheWay && !urgent(w.run) && w.silent() && time.Since(w.startedAt) >= silentAfter {
			w.giveWay()
		}
	}
}

func (d *dispatcher) finish(ctx context.Context, w *work) {
	id := w.run.ID
	delete(d.active, id)
	if w.err == nil || w.gaveWay {
		delete(d.retries, id)
		return
	}
	failures := d.retries[id].failures
	d.retries[id] = retry{failures + 1, time.Now().Add(min(time.Second<<min(failures, 10), longestRetry))}
	d.Log.ErrorContext(ctx, "scan failed and will be tried again", "dataset", w.dataset.Name, "error", w.err)
}
