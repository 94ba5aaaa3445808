// Package cli writes what the commands find, for people and for pipelines.
// Text from sources and files stays inert in every format.
package cli

import (
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/wording"
)

// FailOn says what fails a check or a comparison, beside a Fail result.
type FailOn string

// The values of --fail-on.
const (
	OnFail     FailOn = "fail"
	OnWarn     FailOn = "warn"
	OnIncident FailOn = "incident"
	OnBreaking FailOn = "breaking"
)

// Options are what the formats need beside the report.
type Options struct {
	FailOn FailOn
	// Colour is for text on a terminal.
	Colour bool
	// HasRules is set if a comparison was given rules to judge by.
	HasRules bool
}

// Fails reports whether a check ends with exit status 1.
func (f FailOn) Fails(report api.Report) bool {
	return f.StatusOfCheck(report) == checks.Fail || f.reason(report) != ""
}

// StatusOfCheck is a report's status, without the Fails that --fail-on incident lets through.
func (f FailOn) StatusOfCheck(report api.Report) checks.Status {
	excused, counts := 0, total(report.Scans)
	for i := range report.Results {
		if f.excuses(&report.Results[i]) {
			excused++
		}
	}
	switch {
	case excused == 0 || excused < counts.Fail:
		return report.Status
	case counts.Error > 0 || slices.ContainsFunc(report.Scans, func(s api.Scan) bool { return s.Status == checks.Error }):
		return checks.Error
	}
	return checks.Pass
}

// excuses keeps a planned deploy from failing the one load that happens to scan first. Whatever
// else fails in that table has an open incident, except in a dry run, which opens none.
func (f FailOn) excuses(result *api.Result) bool {
	isPlanned := func(c checks.Change) bool { return c.Planned != nil }
	return f == OnIncident && result.Status == checks.Fail && result.Kind == checks.ChangeRule &&
		(wording.AllPlanned(result.Changes) || result.ScanID != 0 && slices.ContainsFunc(result.Changes, isPlanned))
}

// reason says why a check that has no Fail result fails all the same.
func (f FailOn) reason(report api.Report) string {
	switch {
	case f.StatusOfCheck(report) == checks.Fail:
	case f == OnWarn && total(report.Scans).Warn > 0:
		return "The check fails because of a Warn (--fail-on warn)."
	case slices.ContainsFunc(report.OpenIncidents, f.failsOnIncident):
		return "The check fails while a Fail incident is open (--fail-on incident)."
	}
	return ""
}

func (f FailOn) failsOnIncident(incident api.Incident) bool {
	return f == OnIncident && incident.Level == checks.Fail
}

// StatusOf is a comparison's status, or Fail if --fail-on makes it fail.
func (f FailOn) StatusOf(comparison api.Comparison) checks.Status {
	if slices.ContainsFunc(comparison.Tables, f.failsOnTable) {
		return checks.Fail
	}
	return comparison.Status
}

func (f FailOn) failsOnTable(table api.ComparedTable) bool {
	return f == OnBreaking && wording.BreaksUnplanned(table.Changes) || slices.ContainsFunc(table.Verdicts, f.failsOnVerdict)
}

func (f FailOn) failsOnVerdict(verdict api.RuleVerdict) bool {
	return !verdict.Already && (verdict.Status == checks.Fail || verdict.Status == checks.Warn && f == OnWarn)
}
