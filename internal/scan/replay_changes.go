package scan

import (
	"maps"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan/catalog"
	"schemawatch/models"
)

// changeReplay needs only the recorded changes, unless a shard or an ignored column calls for schemas.
type changeReplay struct {
	*replayer
	recorded map[int64][]checks.Change
	// ahead holds each table's versions that are still to come.
	ahead map[int64][]models.TableVersion
	// baselines are what the rule would remember of each table, and young holds those that will go within their grace.
	baselines map[int64]baselineState
	young     map[int64]bool
	exposures exposures
}

func (r *replayer) replayChanges(versions []models.TableVersion) (err error) {
	c := changeReplay{replayer: r, ahead: map[int64][]models.TableVersion{}, baselines: map[int64]baselineState{}, young: map[int64]bool{}}
	if c.recorded, err = r.q.ChangesIn(lists.Keep(versions, func(v models.TableVersion) bool { return v.SeenAt.After(r.Since) })); err != nil {
		return err
	}
	tables := slices.Collect(maps.Values(r.tables))
	if c.exposures, err = loadExposures(r.q, r.dataset.SourceID, r.catalog.DefaultSchema, []*models.Rule{r.rule}, tables); err != nil {
		return err
	}
	for _, v := range versions {
		c.ahead[v.TableID] = append(c.ahead[v.TableID], v)
	}
	seriesOf := map[*catalog.Table]catalog.Series{}
	for _, series := range catalog.SeriesOf(tables, r.dataset.Shards, r.catalog.DefaultSchema) {
		for _, t := range series {
			seriesOf[t] = series
		}
	}
	for _, seen := range r.byScan(versions) {
		clear(r.samples)
		moved := map[*catalog.Table]catalog.Series{}
		for _, v := range seen {
			t := r.tables[v.TableID]
			t.State, t.Expected, t.SnapshotID = catalog.Present, true, v.SnapshotID
			if v.SnapshotID == 0 {
				t.State = catalog.Dropped
			}
			if series := seriesOf[t]; series != nil {
				moved[series[0]] = series
			}
		}
		for _, series := range moved {
			series.Link()
		}
		for _, v := range seen {
			c.play(v)
		}
		for _, v := range seen {
			t := r.tables[v.TableID]
			if t.Expected = v.SnapshotID != 0; t.Expected {
				t.Row.SnapshotID = v.SnapshotID
			}
		}
	}
	return nil
}

func (c changeReplay) play(v models.TableVersion) {
	t, rule := c.tables[v.TableID], &c.rule.Spec
	c.ahead[v.TableID] = c.ahead[v.TableID][1:]
	f := facts{state: t.State, baseline: hasBaseline, changes: c.recorded[v.ID], expired: t.Expired, young: c.young[v.TableID]}
	before, known := c.baselines[v.TableID]
	isAdd := func(change checks.Change) bool { return change.Kind == checks.TableAdd && change.Rename == nil }
	compared := func() (_, _ *checks.Schema) { return c.schema(lastVersion(t)), c.sample(t) }
	switch {
	case t.State == catalog.Dropped:
		f.changes = lists.Map(f.changes, func(change checks.Change) checks.Change {
			change.Breaking = true // It may have been recorded as an expiry.
			return change
		})
		if back := c.ahead[v.TableID]; len(back) > 0 && back[0].SeenAt.Sub(v.SeenAt) < c.dataset.Grace || c.now.Sub(v.SeenAt) < c.dataset.Grace {
			f.wait = wait{v.SeenAt, v.SeenAt.Add(c.dataset.Grace)}
		}
	case known && before != newTable:
		// A table that returns is compared with its baseline, and is no new table to a rule.
		f.baseline, f.changes = before, slices.DeleteFunc(slices.Clone(f.changes), isAdd)
	case slices.ContainsFunc(f.changes, isAdd):
		f.baseline, f.changes = newTable, lists.Keep(f.changes, isAdd)
		if c.young[v.TableID] = c.goesYoung(v); c.young[v.TableID] {
			f.wait = wait{v.SeenAt, v.SeenAt.Add(c.dataset.Grace)}
		}
		if model := t.Before; model != nil {
			baseline := standIn(model, c.lastKnown(model), t, c.sample(t), rule, c.catalog.DefaultSchema)
			compared = func() (_, _ *checks.Schema) { return baseline, c.sample(t) }
			f.baseline, f.against, f.changes = hasBaseline, model.Label, checks.Diff(compared())
		}
	case v.RenamedFromID != 0:
		c.young[v.TableID] = c.goesYoung(v)
	}
	f.changes = markIgnored(rule, f.changes, compared)
	result, outcome := c.exposures.decide(rule, t.Label, f)
	c.note(v, result)
	switch outcome {
	case forgotten:
		c.baselines[v.TableID] = newTable
	case dropped, expired:
		c.baselines[v.TableID] = dropReported
	default:
		c.baselines[v.TableID] = hasBaseline
	}
}

// goesYoung reports whether a table that appeared was not seen for a whole grace.
func (c changeReplay) goesYoung(appeared models.TableVersion) bool {
	lastSeen := c.now
	if drop, found := lists.Find(c.ahead[appeared.TableID], func(v models.TableVersion) bool { return v.SnapshotID == 0 }); found {
		lastSeen = drop.SeenAt
		if changes := c.recorded[drop.ID]; len(changes) > 0 && changes[0].When != nil {
			lastSeen = changes[0].When.After
		}
	}
	return c.dataset.Grace > 0 && lastSeen.Sub(appeared.SeenAt) < c.dataset.Grace
}
