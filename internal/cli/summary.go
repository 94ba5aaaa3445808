package cli

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/wording"
)

// detail is one change or violation, in words that are not escaped yet.
type detail struct {
	text     string
	verdict  string
	breaking bool
	hits     string
	// diff has the lines of a changed query.
	diff []wording.DiffLine
	// made is true for a line that says who made changes and when.
	made bool
}

func (d detail) String() string {
	parts := lists.Keep([]string{d.text, d.verdict, d.hits}, func(part string) bool { return part != "" })
	return strings.Join(parts, "; ")
}

func detailsOf(changes []checks.Change, violations []checks.Violation) []detail {
	return detailsWithin(math.MaxInt, changes, violations)
}

func detailsWithin(mostHits int, changes []checks.Change, violations []checks.Violation) []detail {
	details := lists.Map(violations, func(v checks.Violation) detail { return detail{text: v.String()} })
	for _, change := range wording.Fold(changes) {
		if change.Ignored {
			details = append(details, detail{text: change.Sentence(), verdict: wording.Verdict(change.Change)})
			continue
		}
		hits := wording.Hits(change.Change, mostHits)
		if hits == "" && change.HitsUnknown && change.Breaking {
			hits = "what it hits is not known"
		}
		verdict := strings.TrimSuffix(wording.Verdict(change.Change)+"; "+wording.WritersVerdict(change.Change), "; ")
		verdict = strings.TrimSuffix(verdict+"; "+wording.Planned(change.Change), "; ")
		details = append(details, detail{text: change.Sentence(), verdict: verdict, breaking: change.Breaking, hits: hits, diff: wording.DiffLines(change.Change)})
	}
	for _, line := range wording.MadeLines(changes, "", maxNames) {
		details = append(details, detail{text: line, made: true})
	}
	return details
}

// findingOf summarises a result in one line.
func findingOf(result *api.Result) string {
	switch {
	case result.FirstCheck && result.Message != "":
		return "First check. " + result.Message
	case result.Message != "":
		return result.Message
	case result.Condition != "":
		return string(result.Condition)
	case result.FirstCheck:
		return "First check, " + plain.Count(result.Actual.Columns, "column", "columns")
	case len(result.Changes) > 0:
		return "No condition matches"
	case result.Kind == checks.ExpectedRule:
		return "As expected"
	case result.Kind == checks.SameRule:
		return "Same as the rest"
	default:
		return "No change"
	}
}

func total(scans []api.Scan) (sum api.StatusCounts) {
	for _, scan := range scans {
		c := scan.Counts
		sum = api.StatusCounts{
			Pass: sum.Pass + c.Pass, Warn: sum.Warn + c.Warn, Fail: sum.Fail + c.Fail,
			Error: sum.Error + c.Error, Skipped: sum.Skipped + c.Skipped,
		}
	}
	return sum
}

// summaryOf reads "3 tables: 1 fail, 2 pass."
func summaryOf(scans ...api.Scan) string {
	tables, sum := 0, total(scans)
	for _, scan := range scans {
		tables += scan.Tables
	}
	var counts []string
	for _, count := range []struct {
		n      int
		status checks.Status
	}{{sum.Fail, checks.Fail}, {sum.Error, checks.Error}, {sum.Warn, checks.Warn}, {sum.Skipped, checks.Skipped}, {sum.Pass, checks.Pass}} {
		if count.n > 0 {
			counts = append(counts, plain.Number(count.n)+" "+string(count.status))
		}
	}
	subject := plain.Count(tables, "table", "tables")
	if len(scans) > 1 {
		subject += " in " + plain.Count(len(scans), "dataset", "datasets")
	} else if len(scans) == 1 {
		subject += fmt.Sprintf(` in "%s"`, scans[0].Dataset)
	}
	return subject + ": " + cmp.Or(strings.Join(counts, ", "), "no results") + "."
}

// remarksOn lists what a reader needs beside the results and their summary.
func remarksOn(report api.Report, failOn FailOn) []string {
	const mostMessages = 20
	var remarks []string
	remarks = append(remarks, lists.First(report.Messages, mostMessages)...)
	if more := len(report.Messages) - mostMessages; more > 0 {
		remarks = append(remarks, "And "+plain.Count(more, "more message", "more messages")+".")
	}
	if reason := failOn.reason(report); reason != "" {
		remarks = append(remarks, reason)
	} else if failOn.StatusOfCheck(report) != report.Status {
		remarks = append(remarks, "Every Fail was planned, so none fails the check (--fail-on incident).")
	}
	if len(report.Scans) > 0 && report.Scans[0].ID == 0 {
		remarks = append(remarks, "This was a dry run: nothing was saved or sent.")
	}
	return remarks
}

// handleOf writes an incident as the accept command takes it: ID@REVISION.
func handleOf(incident api.Incident) string {
	return fmt.Sprintf("%d@%d", incident.ID, incident.Revision)
}

func subjectOf(incident api.Incident) string { return cmp.Or(incident.Table, "(the source)") }

func causeOf(incident api.Incident) string { return cmp.Or(incident.Rule, "Read error") }

func incidentDetails(incident api.Incident) []detail {
	details := findingDetails(math.MaxInt, checks.Result{Message: incident.Message, Changes: incident.Changes, Violations: incident.Violations})
	return withDownstream(details, incident.Downstream)
}

func findingDetails(mostHits int, finding checks.Result) []detail {
	details := detailsWithin(mostHits, finding.Changes, finding.Violations)
	// A message beside violations only says them again.
	if message := wording.Unsaid(finding.Message, finding.Changes); message != "" && len(finding.Violations) == 0 {
		return append([]detail{{text: message}}, details...)
	}
	return details
}
