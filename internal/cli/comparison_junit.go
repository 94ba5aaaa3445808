package cli

import (
	"io"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/lib/plain"
)

// ComparisonJUnit writes one suite, with a case for each table. Cases fail when the exit status does.
func ComparisonJUnit(w io.Writer, comparison api.Comparison, options Options) error {
	suite := &junitSuite{Name: plain.Line(comparison.Base)}
	for _, line := range append([]string{comparisonSummary(comparison)}, comparisonRemarks(comparison, options)...) {
		suite.Out += plain.Line(line) + "\n"
	}
	if comparison.Message != "" {
		suite.add(junitCase{Name: "(the comparison)", Error: outcomeOf(comparison.Message, nil)})
	}
	for _, table := range comparison.Tables {
		r, c := comparedRow(table, options.FailOn), junitCase{Name: plain.Line(table.Table)}
		outcome := outcomeOf(r.statusLabel()+": "+comparedFinding(table), r.details)
		switch {
		case options.FailOn.failsOnTable(table):
			c.Failure = outcome
		case table.Status == checks.Error && comparison.Status.Rank() >= checks.Error.Rank():
			c.Error = outcome
		case table.Status == checks.Error:
			// No rule covers the table.
			c.Skipped = outcome
		case len(r.details) > 0:
			c.Out = outcome.Text
		}
		suite.add(c)
	}
	return junitReport{Name: "Schemawatch", Suites: []*junitSuite{suite}}.write(w)
}
