package scan

import (
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/scan/catalog"
	"schemawatch/models"
)

// A table that is read only in part keeps the last known values of its other facts. A change to one of those is seen
// late, so its period and the search for its author start at the last scan that read the whole table.

func becomesPartial(t *catalog.Table) bool {
	return t.State == catalog.Present && t.Partial && t.Row.LastWholeScanID == 0
}

// canGoUnread reports whether a change is of a fact that a read may lack. The columns and their types never are.
func canGoUnread(change checks.Change) bool {
	switch change.Kind {
	case checks.ColumnAdd, checks.ColumnDelete, checks.ColumnTypeChange, checks.ColumnIndexChange, checks.TableAdd, checks.TableDelete:
		return false
	default:
		return true
	}
}

// recordPartial notes that a table's partial reads begin or end.
func (e *evaluation) recordPartial(t *catalog.Table) {
	var scanID int64
	switch {
	case becomesPartial(t):
		scanID = models.NoWholeScan
		if seen := e.read.leads[t].seen; seen != nil {
			scanID = seen.ID
		}
	case t.State != catalog.Present || t.Partial || t.Row.LastWholeScanID == 0:
		return
	}
	if e.record.LastWholeScans == nil {
		e.record.LastWholeScans = map[int64][]int64{}
	}
	e.record.LastWholeScans[scanID] = append(e.record.LastWholeScans[scanID], t.Row.ID)
}

// partialMessages keep a scan from passing in silence over what it could not compare.
func (e *evaluation) partialMessages() []string {
	const named = 3
	tables := lists.Keep(e.read.tables, func(t *catalog.Table) bool { return t.State == catalog.Present && t.Partial })
	if len(tables) == 0 {
		return nil
	}
	names := strings.Join(lists.Map(lists.First(tables, named), func(t *catalog.Table) string { return t.Label }), ", ")
	if more := len(tables) - named; more > 0 {
		names += " and " + plain.Count(more, "more table", "more tables")
	}
	return []string{"Not all of " + names + " could be read, as under a lock or without a grant. " +
		"A change to the rest, such as a check or a view's query, is reported once it can be read again."}
}
