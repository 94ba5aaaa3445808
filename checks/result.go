package checks

// Status is how a result or a scan came out.
type Status string

// The statuses.
const (
	Pass    Status = "pass"
	Warn    Status = "warn"
	Fail    Status = "fail"
	Error   Status = "error"
	Skipped Status = "skipped"
)

// Rank orders statuses from Pass up to Fail, the worst. The store keeps these numbers.
func (s Status) Rank() int {
	switch s {
	case Fail:
		return 4
	case Error:
		return 3
	case Warn:
		return 2
	case Skipped:
		return 1
	default:
		return 0
	}
}

// Worst returns the worse of two statuses.
func Worst(a, b Status) Status {
	if b.Rank() > a.Rank() {
		return b
	}
	return a
}

// Result is what one rule found for one table in one scan.
type Result struct {
	Status  Status `json:"status"`
	Message string `json:"message,omitempty"`
	// Condition is the one that decided a schema change rule's Warn or Fail.
	Condition  Condition `json:"condition,omitempty"`
	FirstCheck bool      `json:"first_check,omitempty"`
	// Against names the other table that stood in for a baseline: the shard before
	// a new one, a renamed table's old name, or a same schema rule's reference.
	Against string `json:"against,omitempty"`
	// Columns counts the sample's columns. Reference counts the baseline's
	// columns, or the expected fields.
	Columns    int         `json:"columns,omitempty"`
	Reference  int         `json:"reference,omitempty"`
	Changes    []Change    `json:"changes,omitempty"`
	Violations []Violation `json:"violations,omitempty"`
	// Apart is set only in an incident. It has the table's changes that a plan has put into another incident.
	Apart []Change `json:"apart,omitempty"`
}

// Counts are the figures of the "Actual result" panel.
type Counts struct {
	Deleted, Added, TypeChanges, OrderChanges int
	Missing, Extra                            int
}

// Counts tallies the result's changes and violations.
func (r Result) Counts() Counts {
	var counts Counts
	for _, change := range r.Changes {
		switch change.Kind {
		case ColumnDelete:
			counts.Deleted++
		case TableDelete:
			counts.Deleted += r.Reference
		case ColumnAdd:
			counts.Added++
		case ColumnTypeChange:
			counts.TypeChanges++
		case ColumnIndexChange:
			counts.OrderChanges++
		default:
		}
	}
	for _, violation := range r.Violations {
		switch violation.Kind {
		case MissingField:
			counts.Missing++
		case ExtraField, ForbiddenField:
			counts.Extra++
		default:
		}
	}
	return counts
}

// Difference is the sum of the four counts of changes, or the number of violations.
func (r Result) Difference() int {
	c := r.Counts()
	return c.Deleted + c.Added + c.TypeChanges + c.OrderChanges + len(r.Violations)
}
