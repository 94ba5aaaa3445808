package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/wording"
)

// Comparison writes for a terminal what would change if one source's schema reached another.
func Comparison(w io.Writer, comparison api.Comparison, options Options) error {
	g := grid{headings: []string{"Table", "Result"}}
	var differing, unread int
	judged := slices.ContainsFunc(comparison.Tables, func(t api.ComparedTable) bool { return len(t.Verdicts) > 0 })
	for _, table := range comparison.Tables {
		switch {
		case table.Message != "":
			unread++
		case len(table.Changes) > 0:
			differing++
		case table.Status == checks.Pass:
			continue
		}
		g.rows = append(g.rows, comparedRow(table))
	}
	slices.SortStableFunc(g.rows, func(a, b row) int { return cmp.Compare(b.status.Rank(), a.status.Rank()) })

	t := newTerminal(w, options)
	if len(g.rows) > 0 {
		t.grid("Status", g)
		t.line("")
	}
	summary := fmt.Sprintf("If the schema of %s reached %s, %s of %s would change.",
		comparison.Proposed, comparison.Base, plain.Number(differing), plain.Count(len(comparison.Tables), "table", "tables"))
	if unread > 0 {
		summary += " " + plain.Count(unread, "table", "tables") + " could not be compared."
	}
	if comparison.Message != "" {
		judged, summary = true, summary+" "+comparison.Message
	}
	if judged {
		t.summary(comparison.Status, summary)
	} else {
		t.line(plain.Line(summary))
	}
	switch {
	case judged || differing == 0:
	case options.HasRules:
		t.line("None of the rules checks these tables.")
	default:
		t.line("No rule judged the changes. Add --dataset NAME or --rules FILE to let them warn or fail.")
	}
	if comparison.FamiliesOnly {
		t.line("The engines differ, so only names, order and type families were compared.")
	}
	for _, note := range comparison.Notes {
		t.line(plain.Line(note))
	}
	return t.Flush()
}

func comparedRow(table api.ComparedTable) row {
	finding := table.Message
	if finding == "" && len(table.Changes) > 0 {
		finding = plain.Count(len(table.Changes), "change", "changes")
	}
	r := row{status: table.Status, cells: []string{table.Table, cmp.Or(finding, "No change")}, details: withDownstream(detailsOf(table.Changes, nil), table.Downstream)}
	// With no rule, "Pass" would read as a verdict on the changes.
	if len(table.Verdicts) == 0 && len(table.Changes) > 0 {
		r.label = "Safe"
		if slices.ContainsFunc(table.Changes, func(c checks.Change) bool { return c.Breaking }) {
			r.status, r.label = checks.Warn, "Breaking"
		}
	}
	for _, verdict := range table.Verdicts {
		if verdict.Status != checks.Pass {
			text := fmt.Sprintf(`the rule "%s" would give %s: %s`, verdict.Rule, verdict.Status.Label(), cmp.Or(verdict.Message, string(verdict.Condition)))
			r.details = append(r.details, detail{text: text})
			r.details = append(r.details, detailsOf(nil, wording.BeyondMessage(verdict.Violations))...)
		}
	}
	return r
}
