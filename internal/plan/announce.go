package plan

import (
	"fmt"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/alert"
	"schemawatch/internal/alike"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/spec"
	"schemawatch/internal/txn"
	"schemawatch/internal/wording"
	"schemawatch/models"
)

// These bound a stored message. A channel may show less.
const (
	maxEntries = 100
	maxChanges = 50
	maxNames   = 5
)

// watcher is a dataset that covers some of a draft's tables.
type watcher struct {
	models.Dataset
	covers map[string]bool
	// namedDrops are the tables to be dropped that it names outright.
	namedDrops []string
}

func watchersOf(q models.Queries, draft Draft) (watchers []watcher, err error) {
	datasets, err := q.Datasets(models.DatasetFilter{SourceID: draft.SourceID})
	for _, dataset := range datasets {
		w, coverage, named := watcher{Dataset: dataset, covers: map[string]bool{}}, catalog.CoverageOf(dataset), dataset
		named.Tables = lists.Keep(dataset.Tables, func(s checks.Selector) bool { return !s.IsPattern() })
		byName := catalog.CoverageOf(named)
		for _, t := range draft.Tables {
			row := models.Table{SourceID: draft.SourceID, Name: t.Name}
			if coverage.Covers(row, nil) {
				w.covers[t.Name] = true
			}
			if t.Proposed == nil && byName.Covers(row, nil) {
				w.namedDrops = append(w.namedDrops, t.Name)
			}
		}
		if len(w.covers) > 0 {
			watchers = append(watchers, w)
		}
	}
	return watchers, err
}

func warningsOn(watchers []watcher) (warnings []string) {
	if len(watchers) == 0 {
		return []string{"No dataset watches these tables, so nobody is told."}
	}
	for _, w := range lists.First(lists.Keep(watchers, func(w watcher) bool { return len(w.namedDrops) > 0 }), maxNames) {
		names := strings.Join(lists.First(w.namedDrops, maxNames), ", ")
		if len(w.namedDrops) > maxNames {
			names += " and more"
		}
		warnings = append(warnings, fmt.Sprintf("The dataset %q names %s. Edit it with the deploy: a named table that stays missing is an Error.", w.Name, names))
	}
	return warnings
}

// announce sends each channel one message, however many of its datasets watch the tables.
func announce(tx txn.Tx, plan models.Plan, draft Draft, watchers []watcher) error {
	channels, err := tx.Channels()
	if err != nil {
		return err
	}
	for _, to := range channels {
		own := lists.Keep(watchers, func(w watcher) bool { return alert.Serves(to, w.Dataset) })
		if len(own) == 0 {
			continue
		}
		tables := lists.Keep(draft.Tables, func(t Table) bool {
			return slices.ContainsFunc(own, func(w watcher) bool { return w.covers[t.Name] })
		})
		news := spec.AlertPlan{
			ID: plan.ID, Note: plan.Note, Link: plan.Link, CreatedBy: plan.CreatedBy, ExpiresAt: plan.ExpiresAt,
			Datasets: lists.Map(own, func(w watcher) string { return w.Name }), TableCount: len(tables), Entries: entriesOf(tables),
		}
		if err := alert.AnnouncePlan(tx, to, own[0].Dataset, news); err != nil {
			return err
		}
	}
	return nil
}

// entriesOf makes one entry of the tables that change alike, as a scan would make one group.
func entriesOf(tables []Table) []spec.PlanEntry {
	groups := alike.Gather(tables, func(t Table) string { return alike.Key(t.Name, checks.Result{Changes: t.Changes}) })
	those := func(breaking bool) [][]Table {
		return lists.Keep(groups, func(group []Table) bool { return alike.Breaking(group[0].Changes) == breaking })
	}
	return lists.Map(lists.First(slices.Concat(those(true), those(false)), maxEntries), func(group []Table) spec.PlanEntry {
		changes, downstream := group[0].Changes, group[0].Downstream
		if len(group) > 1 {
			changes, downstream = alike.Shared(checks.Result{Changes: changes}).Changes, nil
		}
		return spec.PlanEntry{
			Tables: lists.Map(lists.First(group, maxNames), func(t Table) string { return t.Name }), TableCount: len(group),
			Changes: lists.First(wording.BreakingFirst(changes), maxChanges), OmittedChanges: max(len(changes)-maxChanges, 0), Downstream: downstream,
		}
	})
}
