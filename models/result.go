package models

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// Result is what one rule found for one table. A row stands for every scan
// of its dataset from ScanID until a scan finds something else, so a scan
// that finds nothing new writes none.
type Result struct {
	RuleID  int64
	TableID int64
	// Table is the table's name.
	Table       string `gorm:"column:table_name"`
	ScanID      int64
	UntilScanID int64
	DatasetID   int64
	// A lasting result repeats as it is. Any other compared a sample that
	// then became the baseline, so in later scans it is a plain Pass.
	Lasting    bool
	SampleID   int64
	BaselineID int64
	BaselineAt *time.Time
	Detail     checks.Result `gorm:"serializer:json;not null"`
}

// stillCurrent is the UntilScanID of a result that nothing has replaced.
const stillCurrent int64 = math.MaxInt64

// in returns what the row says of one of the scans that it stands for.
func (r Result) in(scan Scan) Result {
	if r.ScanID != scan.ID && !r.Lasting {
		r.Detail = checks.Result{Status: checks.Pass, Columns: r.Detail.Columns, Reference: r.Detail.Columns}
		r.BaselineID, r.BaselineAt = r.SampleID, scan.PreviousAt
	}
	r.ScanID = scan.ID
	return r
}

// ResultFilter narrows a scan's results. Zero fields do not.
type ResultFilter struct {
	Status  checks.Status
	RuleID  int64
	TableID int64
	// Search looks in table names.
	Search string
}

func severityIn(scan Scan) string {
	return fmt.Sprintf("CASE WHEN scan_id = %d OR lasting THEN severity ELSE 0 END", scan.ID)
}

func (q Queries) results(scan Scan, filter ResultFilter) *gorm.DB {
	query := q.db.Model(&Result{}).Where("dataset_id = ? AND until_scan_id > ? AND scan_id <= ?", scan.DatasetID, scan.ID, scan.ID).
		Where(&Result{RuleID: filter.RuleID, TableID: filter.TableID})
	if scan.Unfinished {
		// Earlier results are still current for the tables that it never came to.
		query = query.Where("scan_id = ?", scan.ID)
	}
	if filter.Status != "" {
		query = query.Where(severityIn(scan)+" = ?", filter.Status.Rank())
	}
	if strings.Contains(filter.Search, ".") {
		return q.ofTablesNamed(query, filter.Search)
	}
	return containing(query, filter.Search, "table_name")
}

// Results lists a scan's results: the worst first, then those that are news.
func (q Queries) Results(scan Scan, filter ResultFilter, page Page) (list Paged[Result], err error) {
	if filter == (ResultFilter{Status: filter.Status}) && !scan.Unfinished {
		list.Total = scan.resultCount(filter.Status)
	} else if list, err = counted[Result](q.results(scan, filter), page); err != nil {
		return list, err
	}
	first, err := q.firstResults(scan, filter, page.Offset()+page.Size)
	if err != nil {
		return list, err
	}
	list, err = list.filled(first, fmt.Sprintf("%s DESC, scan_id = %d DESC, table_name, rule_id", severityIn(scan), scan.ID), page)
	for i, result := range list.Items {
		list.Items[i] = result.in(scan)
	}
	return list, err
}

// firstResults queries the first results of a scan, without sorting them all. It joins three groups that each have
// an index: results that are new in this scan, earlier findings that still apply, and passes with nothing to report.
func (q Queries) firstResults(scan Scan, filter ResultFilter, number int) (*gorm.DB, error) {
	first := func(number int, order, condition string) *gorm.DB {
		return q.results(scan, filter).Where(condition, scan.ID).Order(order + "table_name, rule_id").Limit(number)
	}
	const stands = "lasting AND severity > 0"
	news, standing := first(number, "severity DESC, ", "scan_id = ?"), first(number, "severity DESC, ", "scan_id <> ? AND "+stands)
	if filter.Status.Rank() > 0 {
		return q.union("results", news, standing), nil
	}
	// The passes come last, and looking for them is slow when every result is new, so fetch only as many as are
	// needed.
	var found int64
	err := q.union("results", news).Count(&found).Error
	return q.union("results", news, standing, first(number-int(found), "", "scan_id <> ? AND NOT ("+stands+")")), err
}

// Result loads what one rule found for one table in a scan.
func (q Queries) Result(scan Scan, ruleID, tableID int64) (Result, error) {
	result, err := one[Result](q.results(scan, ResultFilter{}).Where("rule_id = ? AND table_id = ?", ruleID, tableID), "result")
	return result.in(scan), err
}

// TableIDsIn lists the tables that a scan has results for, by name in the order of Go's strings.
func (q Queries) TableIDsIn(scan Scan) ([]int64, error) {
	type named struct {
		name string
		id   int64
	}
	tables, err := scanRows(q.results(scan, ResultFilter{}).Select("table_name, table_id"), func(t *named) []any { return []any{&t.name, &t.id} })
	slices.SortFunc(tables, func(a, b named) int { return strings.Compare(a.name, b.name) })
	return lists.Unique(lists.Map(tables, func(t named) int64 { return t.id })), err
}

// Recount sets a scan's counts and status from the results that it stands for.
func (q Queries) Recount(scan *Scan) error {
	type tally struct{ severity, tableID int64 }
	rows, err := scanRows(q.results(*scan, ResultFilter{}).Select(severityIn(*scan)+", table_id"),
		func(t *tally) []any { return []any{&t.severity, &t.tableID} })
	scan.Status, scan.Passed, scan.Warned, scan.Failed, scan.Errored, scan.Skipped = checks.Pass, 0, 0, 0, 0, 0
	byRank := map[int64]checks.Status{}
	for _, status := range []checks.Status{checks.Pass, checks.Skipped, checks.Warn, checks.Error, checks.Fail} {
		byRank[int64(status.Rank())] = status
	}
	tables := map[int64]bool{}
	for _, row := range rows {
		scan.Count(byRank[row.severity])
		tables[row.tableID] = true
	}
	scan.TableCount = len(tables)
	return err
}

// ResultsOf loads a scan's results for a few thousand tables.
func (q Queries) ResultsOf(scan Scan, tableIDs []int64) ([]Result, error) {
	const columns = "rule_id, table_id, table_name, scan_id, dataset_id, lasting, sample_id, baseline_id, baseline_at, detail"
	query := q.db.Table("results").Select(columns).
		Where(ofDatasetsRules+" AND table_id IN ? AND until_scan_id > ? AND scan_id <= ?", scan.DatasetID, tableIDs, scan.ID, scan.ID)
	if scan.Unfinished {
		query = query.Where("+scan_id = ?", scan.ID)
	}
	rows, err := scanRows(query, func(r *Result) []any {
		return []any{&r.RuleID, &r.TableID, &r.Table, &r.ScanID, &r.DatasetID, &r.Lasting, &r.SampleID, &r.BaselineID, &r.BaselineAt, asJSON{&r.Detail}}
	})
	return lists.Map(rows, func(r Result) Result { return r.in(scan) }), err
}

// ResultsWrittenBy loads the rows that a scan added for some tables.
func (q Queries) ResultsWrittenBy(scanID, datasetID int64, tableIDs []int64) ([]Result, error) {
	return inBatches[Result](q.db.Where(ofDatasetsRules+" AND +scan_id = ?", datasetID, scanID), "table_id", tableIDs)
}

// RuleState is what a rule remembers of a table between scans.
type RuleState struct {
	RuleID  int64
	TableID int64
	// BaselineID is the baseline's snapshot, and ObjectID the engine's id for the table then.
	BaselineID int64
	ObjectID   int64
	// BaselineAt is nil while the baseline is from the dataset's last scan.
	BaselineAt *time.Time
	// Dropped is true once the table's drop was reported, until it returns.
	Dropped bool
	// Appeared is true for a new table under a pattern, until it has counted as added.
	Appeared bool
	// MissingSince is when a dataset with a grace first missed the table.
	MissingSince *time.Time
	// PendingSince is when the table appeared, until its grace is over. Under a same schema rule, it is when it began to differ.
	PendingSince *time.Time
	// Shape is equal for the tables that match under a same schema rule, and 0 for one that is not there.
	Shape      int64
	ShapeSince *time.Time
	// ResultScanID finds the current result, and is 0 if there is none.
	// Digest identifies what that result says of the next scan.
	ResultScanID int64
	Digest       int64
}

// RuleStates loads the states of all of a dataset's rules.
func (q Queries) RuleStates(datasetID int64) ([]RuleState, error) { return scanStates(q.db, datasetID) }

const activeState = "result_scan_id <> 0 OR baseline_id <> 0 AND NOT rule_states.dropped"

// ActiveRuleStates leaves out the states that matter only if their table is checked again.
func (q Queries) ActiveRuleStates(datasetID int64) ([]RuleState, error) {
	return scanStates(q.db.Where(activeState), datasetID)
}

// RuleStatesOf loads the states of a dataset's rules for some tables.
func (q Queries) RuleStatesOf(datasetID int64, tableIDs []int64) ([]RuleState, error) {
	return eachBatch(tableIDs, func(batch []int64) ([]RuleState, error) {
		return scanStates(q.db.Where("table_id IN ?", batch), datasetID)
	})
}

const ofDatasetsRules = "rule_id IN (SELECT id FROM rules WHERE dataset_id = ?)"

func scanStates(query *gorm.DB, datasetID int64) ([]RuleState, error) {
	return scanRows(query.Table("rule_states").Select(writeStates.columns).Where(ofDatasetsRules, datasetID), func(s *RuleState) []any {
		return []any{
			&s.RuleID, &s.TableID, &s.BaselineID, &s.ObjectID, &s.BaselineAt, &s.Dropped, &s.Appeared, &s.ResultScanID, &s.Digest,
			&s.MissingSince, &s.PendingSince, &s.Shape, &s.ShapeSince,
		}
	})
}

var writeStates = bulkWrite[RuleState]{
	table: "rule_states",
	columns: "rule_id, table_id, baseline_id, object_id, baseline_at, dropped, appeared, result_scan_id, digest, " +
		"missing_since, pending_since, shape, shape_since",
	key: "rule_id, table_id",
	values: func(s *RuleState) []any {
		return []any{
			s.RuleID, s.TableID, s.BaselineID, s.ObjectID, s.BaselineAt, s.Dropped, s.Appeared, s.ResultScanID, s.Digest,
			s.MissingSince, s.PendingSince, s.Shape, s.ShapeSince,
		}
	},
}

var writeResults = bulkWrite[Result]{
	table:   "results",
	columns: "rule_id, table_id, scan_id, until_scan_id, dataset_id, table_name, lasting, severity, sample_id, baseline_id, baseline_at, detail",
	key:     "rule_id, table_id, scan_id",
	values: func(r *Result) []any {
		return []any{
			r.RuleID, r.TableID, r.ScanID, stillCurrent, r.DatasetID, r.Table, r.Lasting, r.Detail.Status.Rank(),
			r.SampleID, r.BaselineID, r.BaselineAt, asJSON{&r.Detail},
		}
	},
}
