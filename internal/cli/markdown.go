package cli

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
)

// The limits keep a report within GitHub's 65,536 characters for a comment.
const (
	maxTableBytes = 22_000
	maxCellBytes  = 500
	maxDetails    = 20
	maxListed     = 10
)

// Markdown writes a report for a job's summary or a comment on a pull request.
func Markdown(w io.Writer, report api.Report, options Options) error {
	var out strings.Builder
	status := report.Status
	if options.FailOn.Fails(report) {
		status = checks.Fail
	}
	fmt.Fprintf(&out, "## Schemawatch: %s\n\n%s\n", markdownText(status.Label()), markdownText(summaryOf(report.Scans...)))
	for _, remark := range remarksOn(report, options.FailOn) {
		fmt.Fprintf(&out, "\n%s\n", markdownText(remark))
	}
	markdownGrid(&out, "Status", resultsGrid(report))
	markdownList(&out, "Lost", lists.Map(report.Losses, func(l api.Loss) string { return cmp.Or(l.Dataset, "Templates") + ": " + l.Message }))
	markdownList(&out, "Notes", report.Notes)
	if len(report.OpenIncidents) > 0 {
		out.WriteString("\n### Open incidents\n")
		markdownGrid(&out, "Level", incidentsGrid(report))
	}
	if command := acceptCommand(report); command != "" {
		fmt.Fprintf(&out, "\nTo accept intended changes: `%s`\n", command)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// issueLink is GitHub's other way to write #12.
var issueLink = regexp.MustCompile(`(?i)\b(gh-)(\d)`)

func markdownText(text string) string {
	return plain.Cut(issueLink.ReplaceAllString(plain.Markdown(text), "$1&#8203;$2"), maxCellBytes)
}

// markdownList repeats what went to standard error, which the reviewer of a rule file does not see.
func markdownList(out *strings.Builder, heading string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(out, "\n### %s\n\n", heading)
	}
	for _, item := range lists.First(items, maxListed) {
		fmt.Fprintf(out, "- %s\n", markdownText(item))
	}
	if more := len(items) - maxListed; more > 0 {
		fmt.Fprintf(out, "- and %s more\n", plain.Number(more))
	}
}

func markdownGrid(out *strings.Builder, statusHeading string, g grid) {
	markdownGridWithin(maxTableBytes, out, statusHeading, g)
}

func markdownGridWithin(maxBytes int, out *strings.Builder, statusHeading string, g grid) {
	// Who made the changes, and when, is listed below the table, whose cells are full enough.
	var made strings.Builder
	start := out.Len()
	for i, r := range g.rows {
		if i == 0 {
			fmt.Fprintf(out, "\n| %s | %s |\n|%s\n", statusHeading, strings.Join(g.headings, " | "), strings.Repeat("---|", len(g.headings)+1))
		}
		line, authors := markdownRow(r), markdownAuthors(g, r)
		if out.Len()-start+len(line)+made.Len()+len(authors) > maxBytes {
			g.fold(len(g.rows)-i, "more row is", "more rows are", "left out here. The text and JSON formats list all.")
			break
		}
		out.WriteString(line)
		made.WriteString(authors)
	}
	if made.Len() > 0 {
		out.WriteString("\n" + made.String())
	}
	for _, sentence := range g.folded {
		fmt.Fprintf(out, "\n%s\n", sentence)
	}
}

func markdownAuthors(g grid, r row) (lines string) {
	for _, d := range r.details {
		if d.made {
			lines += "- **" + markdownText(r.cells[slices.Index(g.headings, "Table")]) + "** · " + markdownText(d.text) + "\n"
		}
	}
	return lines
}

func markdownRow(r row) string {
	cells := []string{"**" + markdownText(r.statusLabel()) + "**"}
	for _, cell := range r.cells {
		if incidentHandle.MatchString(cell) {
			// Escaping would put an invisible character into what is meant to be copied.
			cells = append(cells, "`"+cell+"`")
		} else {
			cells = append(cells, markdownText(cell))
		}
	}
	last := &cells[len(cells)-1]
	details := lists.Keep(r.details, func(d detail) bool { return !d.made })
	for i, d := range details {
		if i == maxDetails {
			*last += "<br>and " + plain.Number(len(details)-i) + " more"
			break
		}
		*last += "<br>• " + markdownText(d.String())
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

var incidentHandle = regexp.MustCompile(`^g?\d+@\d+$`)
