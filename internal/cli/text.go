package cli

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/lib/plain"
)

// Text writes a report for a terminal.
func Text(w io.Writer, report api.Report, options Options) error {
	t := newTerminal(w, options)
	t.grid("Status", resultsGrid(report))
	t.line("")
	t.summary(report.Status, summaryOf(report.Scans...))
	for _, remark := range remarksOn(report, options.FailOn) {
		t.line(plain.Line(remark))
	}
	if len(report.OpenIncidents) > 0 {
		t.line("")
		t.line(t.paint(bold, plain.Count(len(report.OpenIncidents), "open incident", "open incidents")))
		t.grid("Level", incidentsGrid(report))
	}
	if command := acceptCommand(report); command != "" {
		t.line("\nTo accept intended changes: " + command)
	}
	return t.Flush()
}

// style is the parameter of an ANSI escape.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	orange style = "33"
	purple style = "35"
)

var statusStyles = map[checks.Status]style{
	checks.Pass: green, checks.Warn: orange, checks.Fail: red, checks.Error: purple, checks.Skipped: faint,
}

// terminal writes lines. Flush returns the first error of any write.
type terminal struct {
	*bufio.Writer
	colour bool
}

func newTerminal(w io.Writer, options Options) terminal {
	return terminal{bufio.NewWriter(w), options.Colour}
}

func (t terminal) line(text string) { fmt.Fprintln(t, text) }

func (t terminal) paint(s style, text string) string {
	if !t.colour {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (t terminal) summary(status checks.Status, text string) {
	t.line(t.paint(bold+";"+statusStyles[status], plain.Line(status.Label())+".") + " " + plain.Line(text))
}

const (
	gap = "  "
	// widestColumn keeps one long name from pushing every row wide. Such a name is not cut.
	widestColumn = 60
)

func (t terminal) grid(statusHeading string, g grid) {
	headings := append([]string{statusHeading}, g.headings...)
	lines, widths := [][]string{headings}, make([]int, len(headings))
	for _, r := range g.rows {
		lines = append(lines, append([]string{r.statusLabel()}, r.cells...))
	}
	for _, cells := range lines {
		for i := range cells {
			cells[i] = plain.Line(cells[i])
			if width := runewidth.StringWidth(cells[i]); width <= widestColumn {
				widths[i] = max(widths[i], width)
			}
		}
	}
	for i, r := range g.rows {
		if i == 0 {
			t.line(t.paint(faint, strings.ToUpper(aligned(headings, widths))))
		}
		status := lines[i+1][0]
		t.line(t.paint(statusStyles[r.status], status) + strings.TrimPrefix(aligned(lines[i+1], widths), status))
		t.details(strings.Repeat(" ", widths[0])+gap, r.details)
	}
	for _, sentence := range g.folded {
		t.line(sentence)
	}
}

func aligned(cells []string, widths []int) string {
	padded := make([]string, len(cells))
	for i, cell := range cells {
		padded[i] = runewidth.FillRight(cell, widths[i])
	}
	return strings.TrimRight(strings.Join(padded, gap), " ")
}

func (t terminal) details(indent string, details []detail) {
	for _, d := range details {
		text := indent + "- " + plain.Line(d.text)
		if d.verdict != "" {
			verdictStyle := faint
			if d.breaking {
				verdictStyle = red
			}
			text += gap + t.paint(verdictStyle, "["+plain.Line(d.verdict)+"]")
		}
		t.line(text)
		for _, line := range d.diff {
			t.line(indent + gap + plain.Line(line.String()))
		}
		if d.hits != "" {
			t.line(indent + gap + plain.Line(d.hits))
		}
	}
}
