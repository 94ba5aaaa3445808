package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lineage"
	"schemawatch/internal/wording"
)

const (
	// maxCommentBytes leaves room under GitHub's limit for the headings, and for what a job adds.
	maxCommentBytes = 60_000
	// These two keep a long section from crowding out the later ones.
	maxChangesBytes = 15_000
	maxUnreadBytes  = 5_000
	maxOwned        = 15
	maxRemarks      = 10
)

// ComparisonMarkdown writes a comment for a pull request: what breaks and whose it is, and then the rest.
func ComparisonMarkdown(w io.Writer, comparison api.Comparison, options Options) error {
	var out strings.Builder
	r := reviewOf(comparison, options.FailOn)
	fmt.Fprintf(&out, "## Schemawatch: %s\n\n%s\n", reviewHeading(comparison, r, options), markdownText(comparisonSummary(comparison)))
	for _, remark := range lists.First(comparisonRemarks(comparison, options), maxRemarks) {
		fmt.Fprintf(&out, "\n%s\n", markdownText(remark))
	}
	table := func(parts []api.ComparedTable, label string, maxBytes int) {
		markdownGridWithin(min(maxBytes, maxCommentBytes-out.Len()), &out, "Status", reviewGrid(parts, label, options.FailOn))
	}
	if len(r.breaks) > 0 {
		out.WriteString("\n### What breaks\n")
		markdownOwners(&out, r.breaks)
		table(r.breaks, "", maxTableBytes)
	}
	if len(r.unread) > 0 {
		out.WriteString("\n### Not compared\n")
		table(r.unread, "", maxUnreadBytes)
	}
	if len(r.planned) > 0 {
		out.WriteString("\n### Planned\n\nThese breaks were announced as intended.\n")
		table(r.planned, "Planned", maxChangesBytes)
	}
	folded := func(parts []api.ComparedTable, title, label string) {
		if len(parts) > 0 {
			fmt.Fprintf(&out, "\n<details>\n<summary>%s in %s</summary>\n", title, plain.Count(len(parts), "table", "tables"))
			table(parts, label, maxChangesBytes)
			out.WriteString("\n</details>\n")
		}
	}
	folded(r.safe, "Safe changes", "")
	folded(r.already, "Older faults, which the base has too,", "As before")
	_, err := io.WriteString(w, out.String())
	return err
}

// reviewHeading is read by the GitHub Action, which starts no comment to say "No change".
func reviewHeading(comparison api.Comparison, r review, options Options) string {
	status := options.FailOn.StatusOf(comparison)
	switch {
	case status != checks.Pass:
		return status.Label()
	case !slices.ContainsFunc(comparison.Tables, differs) && len(r.unread) == 0:
		return "No change"
	case isJudged(comparison, options):
		return status.Label()
	default:
		return "Not judged"
	}
}

// markdownOwners lists the exposures that some tables' changes hit, and then the other nodes that have an owner.
func markdownOwners(out *strings.Builder, tables []api.ComparedTable) {
	impact := lineage.Merge(lists.Map(tables, downstreamOfTable))
	if impact == nil {
		return
	}
	owned := lists.Keep(impact.Hits, func(hit lineage.Hit) bool {
		return hit.Kind == lineage.Exposure || hit.Kind != lineage.Test && hit.OwnedBy() != ""
	})
	for i, hit := range lists.First(owned, maxOwned) {
		if i == 0 {
			out.WriteString("\n| Downstream | Owner | How sure |\n|---|---|---|\n")
		}
		const maxBytes = 200
		cell := func(text string) string { return plain.Cut(markdownText(text), maxBytes) }
		fmt.Fprintf(out, "| %s **%s** | %s | %s |\n", cell(wording.NodeKind(hit)), cell(strings.TrimSpace(hit.Name)),
			cell(cmp.Or(hit.OwnedBy(), "none given")), cell(wording.NodeUse(hit).String()))
	}
	fmt.Fprintf(out, "\nDownstream in all: %s.\n", markdownText(wording.NodeCounts(impact.Counts)))
}
