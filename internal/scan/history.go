package scan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/incident"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// maxClockSkew bounds how long a machine with a fast clock can hold up a table's history.
const maxClockSkew = 10 * time.Minute

// observe sets a table's sample beside what the store last saw, and gives a new table its id.
func (e *evaluation) observe(t *catalog.Table) incident.Table {
	if t.Row.ID == 0 {
		e.lastIDs.Table++
		t.Row = models.Table{ID: e.lastIDs.Table, SourceID: e.read.dataset.SourceID, Name: t.Label}
		if t.State != catalog.Present {
			e.record.Tables = append(e.record.Tables, t.Row)
		}
	}
	return incident.Table{
		Row: t.Row, Last: lastVersion(t), Now: spec.Version{SnapshotID: t.SnapshotID, ObjectID: t.ObjectID},
		ChangesSince: func(before spec.Version) []checks.Change { return e.dated(t, e.part.changesSince(t, before)) },
	}
}

// recordHistory moves the table's own history on, whatever its rules said.
// Appeared is true for a table that is new under a pattern.
func (e *evaluation) recordHistory(table incident.Table, t *catalog.Table, appeared bool, missingSince time.Time) {
	e.recordPartial(t)
	if t.Awaited || !differsFromRow(table, t) || e.readByAnotherScan(t.Row) {
		return
	}
	version := models.TableVersion{SeenAt: cmp.Or(missingSince, e.scan.StartedAt)}
	changes := table.ChangesSince(table.Last)
	// A plan is used up by what happens to the table, whether or not a rule looks at it.
	planned := func(changes ...checks.Change) []checks.Change {
		return e.planned(t, changes, e.read.startedAt, t.RenamedFrom != nil || t.Row.Dropped)
	}
	switch {
	case t.RenamedFrom != nil && (t.Row.Dropped || !t.EverRead()):
		version.RenamedFromID = t.RenamedFrom.Row.ID
		e.addVersion(table, version, planned(append(e.dated(t, []checks.Change{arrival(t)}), table.ChangesSince(lastVersion(t.RenamedFrom))...)...))
	case t.Row.Dropped:
		e.addVersion(table, version, planned(slices.Concat(table.ChangesSince(spec.Version{}), changes)...))
	case !t.EverRead() && !appeared:
		planned(checks.Change{Kind: checks.TableAdd})
		e.addVersion(table, version, nil)
	case len(changes) > 0:
		e.addVersion(table, version, planned(changes...))
	}

	row, columns := t.Row, e.part.sample(t)
	row.Dropped, row.ReadAt = t.State == catalog.Dropped, &e.read.endedAt
	if row.Dropped {
		columns = e.part.snapshot(row.SnapshotID)
	} else {
		row.SnapshotID, row.ObjectID, row.Hash = table.Now.SnapshotID, table.Now.ObjectID, t.Hash[:]
	}
	row.ColumnCount = len(columns.Columns)
	row.ColumnNames = strings.Join(lists.Map(columns.Columns, func(c checks.Column) string { return c.Name }), "\n")
	e.record.Tables = append(e.record.Tables, row)
}

func differsFromRow(table incident.Table, t *catalog.Table) bool {
	switch t.State {
	case catalog.Present:
		return t.Row.Dropped || table.Now != table.Last
	case catalog.Dropped:
		return !t.Row.Dropped && t.EverRead()
	default:
		return false
	}
}

// readByAnotherScan reports whether another dataset's scan read the table during
// this one. It may have seen a later schema, which must not be overwritten.
func (e *evaluation) readByAnotherScan(row models.Table) bool {
	return row.ReadAt != nil && row.ReadAt.After(e.read.startedAt) && row.ReadAt.Before(e.read.endedAt.Add(maxClockSkew))
}

func (e *evaluation) addVersion(table incident.Table, version models.TableVersion, changes []checks.Change) {
	e.lastIDs.Version++
	version.ID, version.TableID, version.ScanID = e.lastIDs.Version, table.Row.ID, e.scan.ID
	version.SnapshotID, version.ObjectID = table.Now.SnapshotID, table.Now.ObjectID
	e.record.Versions = append(e.record.Versions, version)
	for _, change := range changes {
		e.lastIDs.Change++
		e.record.Changes = append(e.record.Changes, models.Change{
			ID: e.lastIDs.Change, VersionID: version.ID, TableID: table.Row.ID, Detail: change, SeenAt: version.SeenAt,
		})
	}
}
