package scan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/source"
	"schemawatch/models"
)

// ReplayDays is how far back a replay looks.
const ReplayDays = 90

// quickReplay is the number of tables, and of their recent versions, that can be replayed between two keystrokes.
const quickReplay = 1000

// Replay is what a rule would have said about a dataset's recorded history.
type Replay struct {
	Since          time.Time
	Failed, Warned int
	// Versions counts the versions of tables that were looked at.
	Versions int
	// Hits are newest first.
	Hits []ReplayHit
}

// ReplayHit is a version of a table at which a rule would have warned or failed.
type ReplayHit struct {
	Table   string
	Version models.TableVersion
	checks.Result
}

func (s *Scanner) replayStart() time.Time { return s.Store.Now().AddDate(0, 0, -ReplayDays) }

// ReplayIsQuick reports whether a dataset has little enough history to replay while someone types.
func (s *Scanner) ReplayIsQuick(ctx context.Context, dataset models.Dataset) (bool, error) {
	if dataset.TableCount > quickReplay {
		return false, nil
	}
	long, err := s.Store.Read(ctx).HasMoreVersions(dataset.ID, s.replayStart(), dataset.TableCount+quickReplay)
	return !long, err
}

// Replay runs a rule, saved or not, over the versions that a dataset's tables have had lately.
func (s *Scanner) Replay(ctx context.Context, dataset models.Dataset, rule checks.Rule) (Replay, error) {
	q := s.Store.Read(ctx)
	r := &replayer{
		Replay: Replay{Since: s.replayStart()}, now: s.Store.Now(), dataset: dataset, rule: &models.Rule{Spec: rule}, schemas: newSchemas(q, nil),
		catalog: catalog.New(source.Server{DefaultSchema: dataset.Source.DefaultSchema}, nil, nil), tables: map[int64]*catalog.Table{},
	}
	rows, err := q.TablesEverIn(dataset)
	if err != nil {
		return r.Replay, err
	}
	coverage := catalog.CoverageOf(dataset)
	for _, row := range rows {
		if name, err := checks.ParseStoredName(row.Name); err == nil && coverage.Covers(row, rule.Tables) {
			t := r.catalog.Entry(name.TableName())
			t.Row.ID, t.Rules, r.tables[row.ID] = row.ID, []catalog.RuleUse{{Rule: r.rule}}, t
		}
	}
	versions, err := q.VersionsSince(slices.Sorted(maps.Keys(r.tables)), r.Since)
	if err != nil {
		return r.Replay, err
	}
	slices.SortFunc(versions, func(a, b models.TableVersion) int { return cmp.Compare(a.ID, b.ID) })
	r.Versions = len(versions)
	switch rule.Kind {
	case checks.ChangeRule:
		err = r.replayChanges(versions)
	case checks.SameRule:
		err = r.replayPeers(versions)
	default:
		r.replayExpectation(versions)
	}
	slices.SortStableFunc(r.Hits, func(a, b ReplayHit) int { return cmp.Compare(b.Version.ID, a.Version.ID) })
	return r.Replay, cmp.Or(err, r.err)
}

// replayer takes a dataset's tables through their versions, oldest first.
type replayer struct {
	Replay
	*schemas
	now     time.Time
	dataset models.Dataset
	rule    *models.Rule
	catalog *catalog.Catalog
	// tables are by id, each in the state that it had at the version being replayed.
	tables map[int64]*catalog.Table
}

func (r *replayer) note(version models.TableVersion, result checks.Result) {
	switch result.Status {
	case checks.Fail:
		r.Failed++
	case checks.Warn:
		r.Warned++
	default:
		return
	}
	r.Hits = append(r.Hits, ReplayHit{r.tables[version.TableID].Label, version, result})
}

// byScan splits versions by the scan that saw them. Those from before the replay's start count as one scan's.
func (r *replayer) byScan(versions []models.TableVersion) (scans [][]models.TableVersion) {
	index := map[int64]int{}
	for _, v := range versions {
		id := v.ScanID
		if !v.SeenAt.After(r.Since) {
			id = 0
		}
		if _, found := index[id]; !found {
			index[id], scans = len(scans), append(scans, nil)
		}
		scans[index[id]] = append(scans[index[id]], v)
	}
	return scans
}

func (r *replayer) loadAll(versions []models.TableVersion) {
	r.loadSnapshots(lists.Map(versions, func(v models.TableVersion) int64 { return v.SnapshotID })...)
}

func (r *replayer) replayExpectation(versions []models.TableVersion) {
	r.loadAll(versions)
	for _, v := range versions {
		if v.SnapshotID != 0 {
			result, _ := decide(&r.rule.Spec, facts{state: catalog.Present, sample: r.snapshot(v.SnapshotID)})
			r.note(v, result)
		}
	}
}
