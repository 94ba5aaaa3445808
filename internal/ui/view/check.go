package view

import (
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/query"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/paths"
)

// Check is what one rule found for one table in a scan.
type Check struct{ query.CheckDetails }

// RuleYAML is the rule as it stood.
func (v Check) RuleYAML() string { return string(rulefile.MarshalRule(*v.Rule)) }

const noFigure = "–"

func (v Check) Path() string { return paths.Check(v.Scan.ID, v.RuleID, v.TableID) }

// FailuresPath lists what failed on the table in this scan.
func (v Check) FailuresPath() string {
	return paths.Filtered(paths.Filtered(paths.Scan(v.Scan.ID), field.Status, checks.Fail), field.Table, v.TableID)
}

func (v Check) Crumbs() []Link {
	return []Link{DatasetsLink, LinkToDataset(v.Dataset), {ScanTitle(v.Scan), paths.Scan(v.Scan.ID)}}
}

func (v Check) Expects() bool { return v.Rule.Kind == checks.ExpectedRule }

// AmongPeers is true under a same schema rule.
func (v Check) AmongPeers() bool { return v.Rule.Kind == checks.SameRule }

// Aborted is true if an expected schema rule kept this one from running. Any other check is skipped for a grace.
func (v Check) Aborted() bool {
	return v.Detail.Status == checks.Skipped && v.Rule.Kind == checks.ChangeRule && v.Sample != nil
}

// judged is false where the rule compared nothing, so that no count may be shown as 0.
func (v Check) judged() bool {
	return !v.Aborted() && (v.Sample != nil || dropsTable(v.Detail.Changes))
}

// NoColumnsReason completes "The table …".
func (v Check) NoColumnsReason() string {
	if v.Detail.Status == checks.Error {
		return "could not be read"
	}
	return "was not there"
}

// AgainstWords lead up to the name of the table that stood in for a baseline.
func (v Check) AgainstWords() string {
	switch {
	case v.AmongPeers():
		return "The most common schema, as in"
	case slices.ContainsFunc(v.Detail.Changes, func(c checks.Change) bool { return c.Kind == checks.TableAdd && c.Rename != nil }):
		return "Under its old name,"
	default:
		return "The shard before it,"
	}
}

func (v Check) HasColumns() bool { return v.judged() || v.Sample != nil }

func (v Check) Comparison() Comparison {
	c := Comparison{BeforeLabel: "Baseline", AfterLabel: "Sample", After: v.Sample}
	switch {
	case !v.judged():
	case v.Expects():
		c.BeforeLabel, c.Expect = "Expected fields", &v.Rule.Expect
	default:
		c.Before, c.Changes = v.Baseline, v.Detail.Changes
	}
	if v.Detail.Against != "" {
		c.BeforeLabel, c.AfterLabel = "Reference: "+plain.Line(v.Detail.Against), plain.Line(v.Table)
	} else if v.AmongPeers() {
		c.BeforeLabel = "Reference"
	}
	return c
}

func columnStat(label string, count int) Stat {
	return Stat{Label: label, Value: count, Unit: plain.Noun(count, "column", "columns")}
}

func (v Check) Actual() Stat {
	if !v.HasColumns() {
		return Stat{Label: "Actual result", Text: noFigure, Unit: v.NoColumnsReason()}
	}
	return columnStat("Actual result", v.Detail.Columns)
}

func (v Check) Reference() Stat {
	switch {
	case v.Expects():
		fields := v.Detail.Reference
		if !v.judged() {
			fields = len(v.Rule.Expect.Align(nil))
		}
		return Stat{Label: "Reference", Value: fields, Unit: plain.Noun(fields, "expected field", "expected fields")}
	case v.Baseline == nil && v.AmongPeers():
		return Stat{Label: "Reference", Text: noFigure, Unit: "no table to compare with"}
	case v.Baseline == nil:
		return Stat{Label: "Reference", Text: noFigure, Unit: "no baseline yet"}
	default:
		return columnStat("Reference", len(v.Baseline.Columns))
	}
}

func (v Check) Difference() Stat {
	switch n := v.Detail.Difference(); {
	case !v.judged():
		return Stat{Label: "Difference", Text: noFigure, Unit: "not compared"}
	case v.Expects():
		return Stat{Label: "Difference", Value: n, Unit: plain.Noun(n, "violation", "violations")}
	case v.AmongPeers() && v.Baseline == nil:
		return Stat{Label: "Difference", Text: noFigure, Unit: "not compared"}
	case v.Detail.FirstCheck:
		return Stat{Label: "Difference", Text: "First Check"}
	default:
		return Stat{Label: "Difference", Value: n, Unit: plain.Noun(n, "change", "changes")}
	}
}

// Tally is one of the counts under "Actual result".
type Tally struct {
	Count            int
	singular, plural string
	Tone             Tone
}

func (t Tally) Text() string { return plain.Count(t.Count, t.singular, t.plural) }

func (v Check) Tallies() []Tally {
	c := v.Detail.Counts()
	switch {
	case !v.judged() || v.Detail.FirstCheck || v.AmongPeers() && v.Baseline == nil:
		return nil
	case v.Expects():
		tallies := []Tally{{c.Missing, "missing", "missing", ToneFail}, {c.Extra, "extra", "extra", ToneWarn}}
		if rest := len(v.Detail.Violations) - c.Missing - c.Extra; rest > 0 {
			tallies = append(tallies, Tally{rest, "of the wrong type or order", "of the wrong type or order", ToneRetyped})
		}
		return tallies
	default:
		return []Tally{
			{c.Deleted, "deleted", "deleted", ToneFail}, {c.Added, "added", "added", TonePass},
			{c.TypeChanges, "type change", "type changes", ToneRetyped}, {c.OrderChanges, "order change", "order changes", ToneMoved},
		}
	}
}

// IgnoredChanges counts those that the rule lists and does not judge.
func (v Check) IgnoredChanges() int {
	return len(lists.Keep(v.Detail.Changes, func(c checks.Change) bool { return c.Ignored }))
}

func (v Check) OtherChanges() int {
	return len(lists.Keep(v.Detail.Changes, IsOtherChange))
}

// Decision is the rule's own line that decided a result: "fail: when column delete".
func Decision(result checks.Result) string {
	return string(result.Status) + ": " + string(result.Condition)
}

// Outcome follows the rule's name where no condition decided the result.
func (v Check) Outcome() string {
	switch {
	case v.Detail.Status == checks.Error:
		return "could not read the table"
	case v.Aborted():
		return "was skipped"
	case v.Detail.Status == checks.Skipped:
		return "waits for the dataset's grace"
	case len(v.Detail.Violations) > 0, v.AmongPeers() && v.Detail.Status != checks.Pass:
		return "was violated"
	case v.Expects(), v.AmongPeers():
		return "holds"
	case v.Detail.FirstCheck:
		return "took its first baseline"
	default:
		return "matched no condition"
	}
}

// CanMatchRule reports whether the rule still misses the table, and so could be updated to match.
func (v Check) CanMatchRule() bool {
	return v.RuleExists && len(v.Detail.Violations) > 0 && v.Incident != nil
}

func NoticeTone(status checks.Status) Tone {
	if status == checks.Pass {
		return ToneAccent
	}
	return StatusTone(status)
}
