package sqlserver

import (
	"context"
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

func (r *reader) Read(ctx context.Context, request source.Request) ([]source.Table, error) {
	defer r.sockets.CloseWith(ctx)()
	tables, err := r.read(ctx, request)
	return tables, explain(err)
}

func (r *reader) read(ctx context.Context, request source.Request) ([]source.Table, error) {
	matcher := source.NewMatcher(request.Selectors)
	objects, blocked, err := r.candidates(ctx, request.Selectors)
	objects = slices.DeleteFunc(objects, func(o object) bool {
		return !matcher.Matches(o.name) || o.isServerMade() && !matcher.Names(o.name)
	})
	if err != nil || len(objects) == 0 {
		return nil, err
	}
	var tables []source.Table
	if !blocked {
		tables, err = r.readObjects(ctx, objects)
	}
	if blocked || isBlocked(err) {
		tables, err = r.readAroundLocks(ctx, objects)
	}
	if err != nil {
		return nil, err
	}
	request.Progress(len(tables))
	if err := r.addDependents(ctx, objects, tables); err != nil {
		return nil, err
	}
	forgetViewColumnIDs(tables)
	return tables, nil
}

// forgetViewColumnIDs is needed because ALTER VIEW renumbers columns, so an id cannot show a rename.
func forgetViewColumnIDs(tables []source.Table) {
	for _, table := range tables {
		if table.Schema.Kind == checks.View {
			source.ForgetIDs(table.Schema.Columns)
		}
	}
}

// readObjects reads the names last, so that a table dropped on the way is left
// out rather than returned without its keys.
func (r *reader) readObjects(ctx context.Context, objects []object) ([]source.Table, error) {
	drafts := make(map[int]*draft, len(objects))
	for _, o := range objects {
		drafts[o.id] = &draft{}
	}
	if err := r.readColumns(ctx, objects, drafts); err != nil {
		return nil, err
	}
	if err := r.readKeys(ctx, objects, drafts); err != nil {
		return nil, err
	}
	if err := r.readFacts(ctx, objects, drafts); err != nil {
		return nil, err
	}
	present, err := r.objects(ctx, committed, among("o.object_id", objects))
	var tables []source.Table
	for _, o := range present {
		if draft := drafts[o.id]; draft != nil {
			tables = append(tables, draft.finish(o, r.server.FoldsTableNames))
		}
	}
	return tables, err
}

// briefWait replaces lockWait after one wait has timed out, so that each locked table does not cost a full wait.
const briefWait = 20 * time.Millisecond

// readAroundLocks halves the objects until each locked one stands alone. It
// never reads their columns without locks: that DDL may yet be rolled back.
func (r *reader) readAroundLocks(ctx context.Context, objects []object) (tables []source.Table, err error) {
	if err := r.waitForLocks(ctx, briefWait); err != nil {
		return nil, err
	}
	for pending := slices.Collect(slices.Chunk(objects, maxListed)); len(pending) > 0; pending = pending[1:] {
		part := pending[0]
		read, err := r.readObjects(ctx, part)
		switch {
		case err == nil:
			tables = append(tables, read...)
		case !isBlocked(err):
			return nil, err
		case len(part) > 1:
			pending = append(pending, part[:len(part)/2], part[len(part)/2:])
		default:
			tables = append(tables, source.Table{Name: part[0].name, Schema: checks.Schema{Dialect: checks.SQLServer, Kind: part[0].kind}, Err: lockedTable()})
		}
	}
	return tables, r.waitForLocks(ctx, lockWait)
}
