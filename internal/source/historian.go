package source

import (
	"context"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/spec"
)

// Historian is a Reader whose source can tell who changed a table, or when. Its errors never fail a scan.
type Historian interface {
	// Bookmark is called before every scan's Read, and must cost next to nothing.
	Bookmark(ctx context.Context) (spec.Bookmark, error)
	// Witnesses is called after it, if any table changed. It answers in their order, with nil where it knows nothing.
	Witnesses(ctx context.Context, tables []ChangedTable) ([]Witness, error)
}

// ChangedTable is a table that differs from what an earlier scan saw.
type ChangedTable struct {
	Name checks.TableName
	// OldID and NewID are its ObjectID then and now, or 0 where there was no table.
	OldID, NewID int64
	// Since is that scan's bookmark.
	Since spec.Bookmark
}

// Witness says who made one of a table's changes and when, as far as that is certain. A nil schema is no table.
type Witness func(change checks.Change, before, after *checks.Schema) (author *checks.Author, at time.Time)

// LogScripts are the SQL with which a DBA adds a DDL log to a source, and takes it out.
type LogScripts struct {
	// Install lets one role read the log, or all if it is given none.
	Install func(reader string) string
	Remove  string
}
