package cli

import (
	"fmt"
	"io"
	"strings"

	"schemawatch/internal/api"
	"schemawatch/internal/lib/plain"
)

// Lines writes each text as one inert line.
func Lines(w io.Writer, texts ...string) error {
	t := newTerminal(w, Options{})
	for _, text := range texts {
		t.line(plain.Line(text))
	}
	return t.Flush()
}

// Applied words what applying files did to each dataset.
func Applied(datasets []api.AppliedDataset) []string {
	lines := make([]string, len(datasets))
	for i, dataset := range datasets {
		var edits []string
		for _, edit := range []struct {
			n    int
			verb string
		}{{dataset.RulesAdded, "added"}, {dataset.RulesEdited, "edited"}, {dataset.RulesRemoved, "removed"}} {
			if edit.n > 0 {
				edits = append(edits, plain.Count(edit.n, "rule", "rules")+" "+edit.verb)
			}
		}
		lines[i] = fmt.Sprintf(`Dataset "%s": %s.`, dataset.Name, strings.Join(append([]string{string(dataset.Effect)}, edits...), ", "))
	}
	return lines
}

// Losses words what applying files takes away, under a heading for each dataset.
func Losses(losses []api.Loss) (lines []string) {
	for i, loss := range losses {
		if i == 0 || loss.Dataset != losses[i-1].Dataset {
			heading := "Lost:"
			if loss.Dataset != "" {
				heading = fmt.Sprintf(`Lost in "%s":`, loss.Dataset)
			}
			lines = append(lines, heading)
		}
		lines = append(lines, gap+"- "+loss.Message)
	}
	return lines
}

// Scanned words a scan without its results.
func Scanned(scan api.Scan) string { return "Scanned " + summaryOf(scan) }

// Accepted words the incidents that were accepted, each with what was accepted.
func Accepted(outcome api.AcceptOutcome) []string {
	var lines []string
	for _, incident := range outcome.Incidents {
		lines = append(lines, fmt.Sprintf(`Accepted %s: %s in "%s".`, handleOf(incident), subjectOf(incident), incident.Dataset))
		for _, d := range incidentDetails(incident) {
			lines = append(lines, gap+"- "+d.text)
		}
	}
	if grouped := outcome.Accepted - len(outcome.Incidents); grouped > 0 {
		lines = append(lines, "Accepted "+plain.Count(grouped, "incident", "incidents")+" by group.")
	}
	for _, group := range outcome.Groups {
		if left := group.Size - group.Open - group.Closed; left > 0 {
			lines = append(lines, fmt.Sprintf("%s of %s changed again, and so had left it.", plain.Count(left, "table", "tables"), groupHandle(group)))
		}
	}
	if outcome.Elsewhere > 0 {
		lines = append(lines, "Accepted "+plain.Count(outcome.Elsewhere, "incident", "incidents")+" for the same change under other rules.")
	}
	return lines
}

// Valid words the files that have no errors.
func Valid(files []api.ValidFile) []string {
	lines := make([]string, len(files))
	for i, file := range files {
		holds := plain.Count(file.Datasets, "dataset", "datasets") + ", " + plain.Count(file.Rules, "rule", "rules")
		if file.Templates > 0 {
			holds += ", " + plain.Count(file.Templates, "template", "templates")
		}
		if file.Sources > 0 {
			holds += ", " + plain.Count(file.Sources, "source", "sources")
		}
		if file.Channels > 0 {
			holds += ", " + plain.Count(file.Channels, "channel", "channels")
		}
		lines[i] = fmt.Sprintf("%s is valid: %s.", file.Name, holds)
		if file.Datasets == 0 && file.Rules > 0 {
			lines[i] += " With no dataset it can be pasted into a dataset's page, but not applied."
		}
	}
	return lines
}
