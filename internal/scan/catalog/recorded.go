package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source"
	"schemawatch/models"
)

// Recorded is a source as its datasets' last scans found it. It is a source.Reader that only reads the store.
type Recorded struct {
	// ScannedAt is when the oldest of those scans began.
	ScannedAt time.Time

	q       models.Queries
	server  source.Server
	tables  map[checks.TableName]recordedTable
	schemas map[string]bool
	// scopes tell which tables the scans looked for by pattern.
	scopes []func(checks.TableName) bool
}

type recordedTable struct {
	snapshotID int64
	dropped    bool
	err        error
}

// LoadRecorded goes by one dataset of the source, or with a datasetID of 0 by all of them.
func LoadRecorded(q models.Queries, stored models.Source, datasetID int64) (*Recorded, error) {
	r := &Recorded{q: q, tables: map[checks.TableName]recordedTable{}, schemas: map[string]bool{}}
	r.server = source.Server{DefaultSchema: stored.DefaultSchema, Dumped: &source.Dumped{Engine: stored.Engine, Check: r.check}}
	datasets, err := q.Datasets(models.DatasetFilter{SourceID: stored.ID})
	if err != nil {
		return nil, err
	}
	for _, dataset := range datasets {
		if datasetID == 0 || dataset.ID == datasetID {
			if err := r.add(dataset); err != nil {
				return nil, err
			}
		}
	}
	if r.ScannedAt.IsZero() {
		return nil, problem.New(problem.Unavailable,
			"No scan of these tables of %s has finished, and a viewer's token cannot have them read now. Scan them, or use an editor's token.", stored.Ref())
	}
	return r, nil
}

func (r *Recorded) add(dataset models.Dataset) error {
	scan, scanned, err := r.q.LastScan(dataset)
	if err != nil || !scanned || scan.Unfinished {
		return err
	}
	rows, err := r.q.TablesIn(dataset.ID)
	if err != nil {
		return err
	}
	unread, err := r.unreadIn(scan, rows)
	if err != nil {
		return err
	}
	rules, err := r.q.RulesOf(dataset.ID)
	if err != nil {
		return err
	}
	if r.ScannedAt.IsZero() || scan.StartedAt.Before(r.ScannedAt) {
		r.ScannedAt = scan.StartedAt
	}
	r.server.Dumped.Only = append(r.server.Dumped.Only, dataset.Tables...)
	// A scan that read nothing cannot tell that a table was not there.
	if scan.Passed+scan.Warned+scan.Failed > 0 {
		for _, rule := range rules {
			r.scopes = append(r.scopes, InScope(rule.LastScope, dataset.SourceID, r.server.DefaultSchema))
		}
	}
	for _, row := range rows {
		selector, err := checks.ParseStoredName(row.Name)
		name := selector.TableName().Absolute(r.server.DefaultSchema)
		if err != nil || selector.IsPattern() || r.tables[name].err != nil || row.SnapshotID == 0 && unread[row.ID] == nil {
			continue
		}
		r.tables[name] = recordedTable{row.SnapshotID, row.Dropped, unread[row.ID]}
		r.schemas[name.Schema] = true
	}
	return nil
}

// unreadIn says, by table id, why a scan gave an Error, so that an older schema does not pass for the table's.
func (r *Recorded) unreadIn(scan models.Scan, rows []models.Table) (map[int64]error, error) {
	unread := map[int64]error{}
	if scan.Errored == 0 {
		return unread, nil
	}
	for batch := range slices.Chunk(rows, maxLookedUpByName) {
		results, err := r.q.ResultsOf(scan, lists.Map(batch, func(row models.Table) int64 { return row.ID }))
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			if result.Detail.Status == checks.Error {
				unread[result.TableID] = source.Unavailable("The last scan could not check this table. %s", result.Detail.Message)
			}
		}
	}
	return unread, nil
}

func (r *Recorded) check(name checks.TableName) error {
	_, known := r.tables[name.Absolute(r.server.DefaultSchema)]
	name = name.Relative(r.server.DefaultSchema)
	if known || slices.ContainsFunc(r.scopes, func(inScope func(checks.TableName) bool) bool { return inScope(name) }) {
		return nil
	}
	return source.Unavailable("The last scan did not read this table, and a viewer's token cannot have it read now. Watch it, or use an editor's token.")
}

func (r *Recorded) Server() source.Server { return r.server }

func (r *Recorded) Close() error { return nil }

func (r *Recorded) Schemas(context.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(r.schemas)), nil
}

func (r *Recorded) List(context.Context) ([]checks.TableName, error) {
	names := slices.SortedFunc(maps.Keys(r.tables), source.CompareNames)
	return slices.DeleteFunc(names, func(name checks.TableName) bool { return r.tables[name].dropped }), nil
}

func (r *Recorded) Read(ctx context.Context, request source.Request) ([]source.Table, error) {
	names, _ := r.List(ctx)
	names = lists.Keep(names, source.NewMatcher(request.Selectors).Matches)
	schemas, err := r.q.Schemas(lists.Unique(lists.Map(names, func(name checks.TableName) int64 { return r.tables[name].snapshotID }))...)
	if err != nil {
		return nil, err
	}
	tables := lists.Map(names, func(name checks.TableName) source.Table {
		if t := r.tables[name]; t.err != nil {
			return source.Table{Name: name, Err: t.err}
		}
		return source.Table{Name: name, Schema: *schemas[r.tables[name].snapshotID]}
	})
	if request.Each != nil {
		return nil, request.Each(tables)
	}
	return tables, nil
}

func (r *Recorded) Probe(_ context.Context, tables []checks.TableName) ([]error, error) {
	return lists.Map(tables, func(name checks.TableName) error {
		if t, known := r.tables[name]; known && !t.dropped {
			return nil
		}
		return cmp.Or(r.check(name), source.ErrDropped)
	}), nil
}
