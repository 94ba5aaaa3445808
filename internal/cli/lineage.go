package cli

import (
	"fmt"
	"time"

	"schemawatch/internal/api"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/wording"
)

// LineageProject words what a dbt project holds, how well it fits its source, and how old it is.
func LineageProject(p api.LineageProject, now time.Time) []string {
	lines := []string{fmt.Sprintf(`dbt project "%s": %s.`, p.Name, wording.NodeCounts(p.Counts)), "  " + wording.Matched(p.Match()) + "."}
	if unmatched := wording.Unmatched(p.Match()); unmatched != "" {
		lines[1] += " " + unmatched
	}
	if !p.GeneratedAt.IsZero() {
		age := "less than a day"
		if days := int(now.Sub(p.GeneratedAt).Hours() / 24); days > 0 {
			age = plain.Count(days, "day", "days")
		}
		lines = append(lines, fmt.Sprintf("  The manifest is %s old, from %s.", age, p.GeneratedAt.UTC().Format("2006-01-02 15:04 UTC")))
	}
	for _, warning := range p.Warnings {
		lines = append(lines, "  "+warning)
	}
	return lines
}
