package cli

import (
	"cmp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/api"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/wording"
)

// row is one line of a grid, with the details that are listed below it.
type row struct {
	status checks.Status
	// label, if set, replaces the label of the status.
	label   string
	cells   []string
	details []detail
}

func (r row) statusLabel() string { return cmp.Or(r.label, r.status.Label()) }

// grid is a table in text or Markdown. The status is its first column, and is not among the headings or cells.
type grid struct {
	headings []string
	rows     []row
	// folded are sentences that stand for rows left out.
	folded []string
}

// shortScan is the most results that are all listed, even passes with no change.
const shortScan = 20

func isQuiet(result *api.Result) bool {
	return result.Status == checks.Pass && len(result.Changes) == 0 && result.Message == ""
}

func resultsGrid(report api.Report) grid {
	g := grid{headings: withDataset(report, "Dataset", "Table", "Rule", "Result")}
	var listed []*api.Result
	var firstChecks, unchanged int
	for i := range report.Results {
		result := &report.Results[i]
		switch {
		case len(report.Results) <= shortScan:
			listed = append(listed, result)
		case isQuiet(result) && result.FirstCheck:
			firstChecks++
		case isQuiet(result):
			unchanged++
		default:
			listed = append(listed, result)
		}
	}
	cause := alike.CauseRanks(listed, func(r *api.Result) (string, []checks.Change) { return r.Table, r.Changes })
	slices.SortStableFunc(listed, func(a, b *api.Result) int {
		return cmp.Or(cmp.Compare(b.Status.Rank(), a.Status.Rank()), cmp.Compare(weight(b.Changes), weight(a.Changes)),
			cmp.Compare(cause[b.Table], cause[a.Table]))
	})
	stragglersOf := stragglerFinder(report)
	for _, same := range gatherResults(listed) {
		result := same[0]
		details := detailsOf(result.Changes, wording.BeyondMessage(result.Violations))
		if len(same) > 1 {
			result, details = groupResult(same, stragglersOf(same))
		}
		shown := *result
		shown.Message = wording.Unsaid(result.Message, result.Changes)
		cells := withDataset(report, result.Dataset, result.Table, result.Rule, findingOf(&shown))
		g.rows = append(g.rows, row{status: result.Status, cells: cells, details: withDownstream(details, downstreamOfResults(same)...)})
	}
	g.fold(firstChecks, "first check", "first checks", "passed.")
	g.fold(unchanged, "result", "results", "passed with nothing to report.")
	return g
}

// weight puts breaking changes before others, and those before none.
func weight(changes []checks.Change) int {
	if alike.Breaking(changes) {
		return 2
	}
	return min(len(changes), 1)
}

func (g *grid) fold(n int, singular, plural, rest string) {
	if n > 0 {
		g.folded = append(g.folded, plain.Count(n, singular, plural)+" "+rest)
	}
}

// withDataset has a cell for the dataset only where there are several.
func withDataset(report api.Report, dataset string, others ...string) []string {
	if len(report.Scans) > 1 {
		return append([]string{dataset}, others...)
	}
	return others
}

func incidentsGrid(report api.Report) grid {
	g := grid{headings: append([]string{"Incident"}, withDataset(report, "Dataset", "Table", "Rule", "Opened")...)}
	// What opened in one of these scans has just been shown with the results.
	started := map[int64]api.Scan{}
	for _, scan := range report.Scans {
		started[scan.DatasetID] = scan
	}
	for _, e := range entriesOf(report) {
		incident := e.incidents[0]
		opened := incident.OpenedAt.Format("2006-01-02 15:04 UTC")
		var details []detail
		if incident.OpenedAt.Equal(started[incident.DatasetID].StartedAt) {
			opened = "in this scan"
		} else {
			details = e.details()
		}
		cells := withDataset(report, incident.Dataset, e.subject(), causeOf(incident), opened)
		g.rows = append(g.rows, row{status: incident.Level, cells: append([]string{e.handle()}, cells...), details: details})
	}
	return g
}

func worstFirst(incidents []api.Incident) []api.Incident {
	cause := alike.CauseRanks(incidents, func(i api.Incident) (string, []checks.Change) { return i.Table, i.Changes })
	return slices.SortedStableFunc(slices.Values(incidents), func(a, b api.Incident) int {
		return cmp.Or(cmp.Compare(b.Level.Rank(), a.Level.Rank()), cmp.Compare(weight(b.Changes), weight(a.Changes)),
			cmp.Compare(cause[b.Table], cause[a.Table]))
	})
}

// acceptCommand returns the command that accepts the change incidents, or "" if there are none.
func acceptCommand(report api.Report) string {
	const most = 10
	var handles []string
	for _, e := range entriesOf(report) {
		if e.acceptable() {
			handles = append(handles, e.handle())
		}
	}
	if len(handles) == 0 {
		return ""
	}
	if len(handles) > most {
		return "schemawatch accept INCIDENT..."
	}
	return "schemawatch accept " + strings.Join(handles, " ")
}
