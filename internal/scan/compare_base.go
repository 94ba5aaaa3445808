package scan

import (
	"strconv"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan/catalog"
	"schemawatch/models"
)

// settleBase finds the saved source that the base stands for, even if it is read from elsewhere,
// and forgets what the dataset's scans know unless they were of the base.
func (m *migration) settleBase(q models.Queries) error {
	named, found, err := q.SourceNamed(m.base.ref)
	switch {
	case m.baseIsDump && m.dataset.Source.ID != 0:
		m.standsFor = m.dataset.Source
	case found:
		m.standsFor = named
	}
	if m.baseIsDump && m.dataset.ID != 0 && err == nil {
		var watched []int64
		watched, err = q.TableIDsOf(m.dataset.ID)
		m.watchesTables = len(watched) > 0
	}
	// A branch's dump may be ahead of the source that it is named after, or behind it.
	if m.baseIsDump || m.dataset.Source.Ref() != m.base.ref {
		m.dataset = models.Dataset{Tables: m.dataset.Tables, Exclude: m.dataset.Exclude, Shards: m.dataset.Shards}
	}
	return err
}

// faultsOf lists what an expected or same schema rule holds against a table, in words that
// stay the same while other columns come and go. It is empty unless the rule warns or fails.
func faultsOf(rule *checks.Rule, t *catalog.Table, result checks.Result) (faults []fault) {
	if rule.Kind == checks.ChangeRule || result.Status != checks.Fail && result.Status != checks.Warn {
		return nil
	}
	if t.State != catalog.Present {
		return []fault{{kind: "lacking"}}
	}
	for _, v := range result.Violations {
		faults = append(faults, fault{kind: string(v.Kind), column: v.Field})
	}
	for _, c := range alike.Counted(result.Changes) {
		if c.Kind == checks.ColumnIndexChange {
			c.Before, c.After = "", ""
		}
		faults = append(faults, fault{string(c.Kind), c.Column, string(c.Attribute) + strconv.Quote(c.Before) + strconv.Quote(c.After) + c.Diff})
	}
	return faults
}

type fault struct{ kind, column, detail string }

// noneIsNew reports whether a table has faults, and had every one of them before.
func noneIsNew(faults, before []fault) bool {
	return len(faults) > 0 && len(lists.Without(faults, before)) == 0
}
