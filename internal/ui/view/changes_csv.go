package view

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/models"
)

// ChangeHeader is the first record of the changes as CSV.
func ChangeHeader() []string {
	return []string{
		"seen_at", "source", "environment", "table", "kind", "column", "before", "after", "breaking", "reason", "hits",
		"attribute", "breaks_writers", "writers_reason",
		"made_after", "made_before", "made_at", "role", "application", "statement",
	}
}

// ChangeRecord is a change in the order of ChangeHeader.
func ChangeRecord(change models.Change, source models.Source) []string {
	d := change.Detail
	hits := lists.Map(d.Hits, func(hit checks.Dependent) string { return string(hit.Kind) + " " + hit.Name })
	if d.HitsUnknown {
		hits = append(hits, "unknown")
	}
	breaksWriters := ""
	if d.WritersReason != "" {
		breaksWriters = strconv.FormatBool(d.BreaksWriters)
	}
	record := []string{
		change.SeenAt.UTC().Format(time.RFC3339), source.Name, string(source.Environment), change.Table.Name,
		string(d.Kind), d.Column, d.Before, d.After, strconv.FormatBool(d.Breaking), d.Reason, strings.Join(hits, "; "),
		string(d.Attribute), breaksWriters, d.WritersReason,
	}
	when, author := cmp.Or(d.When, &checks.Period{}), cmp.Or(d.Author, &checks.Author{})
	record = append(record, timeCell(when.After), timeCell(when.Before), timeCell(when.At), author.Role, author.Application, author.Statement)
	for i, cell := range record {
		// Line also keeps escapes from a terminal that prints the file.
		record[i] = plain.Cell(plain.Line(cell))
	}
	return record
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
