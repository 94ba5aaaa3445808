package api

import (
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lineage"
	"schemawatch/internal/scan"
	"schemawatch/models"
)

// Result is what one rule found for one table in one scan.
type Result struct {
	Table      string             `json:"table" doc:"Bare inside the source's default schema, else schema.table."`
	Rule       string             `json:"rule"`
	Kind       checks.RuleKind    `json:"kind" enum:"change,expected,same"`
	Status     checks.Status      `json:"status" enum:"pass,warn,fail,error,skipped"`
	Message    string             `json:"message"`
	FirstCheck bool               `json:"first_check"`
	Difference int                `json:"difference" doc:"The sum of the four counts of changes, or the number of violations."`
	Actual     Actual             `json:"actual"`
	Reference  Reference          `json:"reference"`
	Changes    []checks.Change    `json:"changes"`
	Violations []checks.Violation `json:"violations"`

	Condition   checks.Condition `json:"condition,omitempty" doc:"The one that decided a Warn or a Fail."`
	AnomalyType string           `json:"anomaly_type,omitempty" enum:"Shape" doc:"Present when an expected schema is violated."`
	Dataset     string           `json:"dataset"`
	ScanID      int64            `json:"scan_id,omitempty" doc:"Absent in a dry run, as are the other ids."`
	RuleID      int64            `json:"rule_id,omitempty"`
	TableID     int64            `json:"table_id,omitempty"`

	Downstream *lineage.Impact `json:"downstream,omitempty" doc:"What the breaking changes hit, if dbt knows of anything. Only in a report."`
}

// Actual counts the sample's columns, and what differs.
type Actual struct {
	Columns      int  `json:"columns"`
	Deleted      int  `json:"deleted"`
	Added        int  `json:"added"`
	TypeChanges  int  `json:"type_changes"`
	OrderChanges int  `json:"order_changes"`
	Missing      *int `json:"missing,omitempty" doc:"For an expected schema rule only."`
	Extra        *int `json:"extra,omitempty" doc:"For an expected schema rule only."`
}

// Reference is what the sample was compared with.
type Reference struct {
	Columns int       `json:"columns" doc:"The baseline's columns, or the expected fields."`
	Table   string    `json:"table,omitempty" doc:"Another table that stood in for a baseline: a same schema rule's reference, the shard before a new one, or a renamed table's old name."`
	TakenAt time.Time `json:"taken_at,omitzero" required:"false" doc:"When the baseline was taken."`
}

const shapeAnomaly = "Shape"

// resultsOf describes some of a scan's results.
func resultsOf(dataset models.Dataset, stored models.Scan, results ...scan.Result) []Result {
	return appendResults(make([]Result, 0, len(results)), dataset, stored, results)
}

func appendResults(list []Result, dataset models.Dataset, stored models.Scan, results []scan.Result) []Result {
	titles := map[*checks.Rule]string{}
	for i := range results {
		found := &results[i]
		if titles[found.Rule] == "" {
			titles[found.Rule] = found.Rule.Title()
		}
		result := resultOf(found.Detail, found.Rule.Kind)
		result.Dataset, result.Table, result.Rule = dataset.Name, found.Table, titles[found.Rule]
		if result.Reference.Columns > 0 {
			result.Reference.TakenAt = inUTC(found.BaselineAt)
		}
		if stored.ID != 0 {
			result.ScanID, result.RuleID, result.TableID = stored.ID, found.RuleID, found.TableID
		}
		list = append(list, result)
	}
	return list
}

func resultOf(detail checks.Result, kind checks.RuleKind) Result {
	counts := detail.Counts()
	result := Result{
		Kind: kind, Status: detail.Status, Message: detail.Message, Condition: detail.Condition,
		FirstCheck: detail.FirstCheck, Difference: detail.Difference(),
		Actual: Actual{
			Columns: detail.Columns, Deleted: counts.Deleted, Added: counts.Added,
			TypeChanges: counts.TypeChanges, OrderChanges: counts.OrderChanges,
		},
		Reference: Reference{Columns: detail.Reference, Table: detail.Against},
		Changes:   neverNull(detail.Changes), Violations: neverNull(detail.Violations),
	}
	if kind == checks.ExpectedRule {
		result.Actual.Missing, result.Actual.Extra = new(counts.Missing), new(counts.Extra)
	}
	if len(detail.Violations) > 0 {
		result.AnomalyType = shapeAnomaly
	}
	return result
}

// Finding is what a rule made of a table at one time.
type Finding struct {
	Status     checks.Status      `json:"status" enum:"pass,warn,fail,error,skipped"`
	Message    string             `json:"message"`
	Condition  checks.Condition   `json:"condition,omitempty"`
	Changes    []checks.Change    `json:"changes"`
	Violations []checks.Violation `json:"violations"`
}

func findingOf(r checks.Result) Finding {
	return Finding{r.Status, r.Message, r.Condition, neverNull(r.Changes), neverNull(r.Violations)}
}
