// Package live notices when the tables of live datasets change, and starts their scans.
// It only starts them: what a scan finds, and the schedule, owe nothing to it.
package live

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"schemawatch/internal/connector"
	"schemawatch/internal/lib/pause"
	"schemawatch/internal/source/engines"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

const (
	superviseEvery = time.Second
	renewEvery     = 4 * time.Second
	releaseWithin  = 2 * time.Second
)

// Service watches the sources of live datasets. Any number of servers may run one on a store.
type Service struct {
	Store     *txn.Store
	Connector *connector.Connector
	// Start queues a scan.
	Start func(ctx context.Context, datasetID int64) (models.Run, error)
	Log   *slog.Logger
}

// Serve watches every such source that no other server does, until ctx ends.
func (s *Service) Serve(ctx context.Context) {
	sup := &supervisor{Service: s, holder: rand.Text(), watchers: map[int64]*watcher{}}
	defer sup.release(ctx)
	for failing := false; ; {
		err := sup.supervise(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.Log.ErrorContext(ctx, "live datasets are held up", "error", err)
		}
		if failing = err != nil; pause.For(ctx, superviseEvery) != nil {
			return
		}
	}
}

// supervisor keeps one server's watchers in step with the store. For a moment after
// it has lost a lock, two servers watch one source, which at worst costs a scan.
type supervisor struct {
	*Service
	holder    string
	watchers  map[int64]*watcher
	running   sync.WaitGroup
	renewedAt time.Time
}

// assignment is a source, and those of its live datasets that can be scanned.
type assignment struct {
	source   models.Source
	datasets []models.Dataset
}

func (s *supervisor) supervise(ctx context.Context) error {
	q := s.Store.Read(ctx)
	wanted, err := assignments(q)
	if err != nil {
		return err
	}
	var stored map[int64]models.Watcher
	if len(wanted) > 0 {
		if stored, err = q.Watchers(s.Store.Now()); err != nil {
			return err
		}
	}
	// Looking first keeps a server with nothing to say from taking the write lock.
	mine := s.claims(wanted, stored)
	isNews := func(w models.Watcher) bool { return !sameReport(w, stored[w.SourceID]) }
	if len(mine) != len(s.watchers) || slices.ContainsFunc(mine, isNews) || len(mine) > 0 && time.Since(s.renewedAt) >= renewEvery {
		err := s.Store.WriteAs(ctx, "", func(tx txn.Tx) error {
			stored, err := tx.Watchers(tx.Now)
			if err != nil {
				return err
			}
			mine = s.claims(wanted, stored)
			return tx.SetWatchers(s.holder, mine)
		})
		if err != nil {
			return err
		}
		s.renewedAt = time.Now()
	}
	s.assign(ctx, mine, wanted)
	return nil
}

// assignments includes the sources of paused datasets, so that one is live the moment it is resumed.
func assignments(q models.Queries) (map[int64]assignment, error) {
	datasets, err := q.LiveDatasets()
	if err != nil || len(datasets) == 0 {
		return nil, err
	}
	withoutRules, err := q.LiveDatasetsWithoutRules()
	bySource := map[int64]assignment{}
	for _, dataset := range datasets {
		a := bySource[dataset.SourceID]
		if a.source = dataset.Source; !dataset.Paused && !slices.Contains(withoutRules, dataset.ID) {
			a.datasets = append(a.datasets, dataset)
		}
		bySource[dataset.SourceID] = a
	}
	maps.DeleteFunc(bySource, func(_ int64, a assignment) bool { return !engines.CanBeLive(a.source.Engine) })
	return bySource, err
}

// claims are the rows for the wanted sources that are this server's or nobody's.
func (s *supervisor) claims(wanted map[int64]assignment, stored map[int64]models.Watcher) (mine []models.Watcher) {
	for id := range wanted {
		if other, held := stored[id]; held && other.Holder != s.holder {
			continue
		}
		var row models.Watcher
		if w := s.watchers[id]; w != nil {
			row = w.report()
		}
		row.SourceID, row.Holder, row.AliveAt = id, s.holder, s.Store.Now()
		row.Slowed = append([]int64{}, row.Slowed...)
		mine = append(mine, row)
	}
	return mine
}

func sameReport(a, b models.Watcher) bool {
	return a.Holder == b.Holder && a.Connected == b.Connected && a.Problem == b.Problem && slices.Equal(a.Slowed, b.Slowed)
}

// assign gives each claimed source a watcher, and a new one after the source is edited.
func (s *supervisor) assign(ctx context.Context, mine []models.Watcher, wanted map[int64]assignment) {
	before := s.watchers
	s.watchers = make(map[int64]*watcher, len(mine))
	for _, row := range mine {
		a, w := wanted[row.SourceID], before[row.SourceID]
		if len(a.datasets) == 0 || w != nil && w.source.Revision != a.source.Revision {
			w = nil
		}
		if w == nil {
			w = s.newWatcher(a.source)
		}
		w.setDatasets(a.datasets)
		if w.stop == nil && len(a.datasets) > 0 {
			watching, stop := context.WithCancel(ctx)
			w.stop = stop
			s.running.Go(func() { w.run(watching) })
		}
		s.watchers[row.SourceID] = w
	}
	for id, w := range before {
		if s.watchers[id] != w && w.stop != nil {
			w.stop()
		}
	}
}

// release lets another server take over at once. If it fails, the locks lapse.
func (s *supervisor) release(ctx context.Context) {
	s.running.Wait()
	if len(s.watchers) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseWithin)
	defer cancel()
	_ = s.Store.Write(ctx, func(tx models.Tx) error { return tx.SetWatchers(s.holder, nil) })
}
