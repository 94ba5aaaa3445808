package wording

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lineage"
)

// These keep the exposures and their owners within one line of an alert.
const (
	exposuresNamed = 3
	ownersNamed    = 3
	maxNodeBytes   = 60
)

// NodeKind is "model", or an exposure's own type, such as "dashboard".
func NodeKind(hit lineage.Hit) string {
	if hit.Type == "ml" {
		return "ML model"
	}
	return cmp.Or(hit.Type, kindWord(hit.Kind))
}

func kindWord(kind lineage.Kind) string { return strings.ReplaceAll(string(kind), "_", " ") }

// Downstream says in one line what some changes hit: the exposures with their owners, then how many others. It is empty for nil.
func Downstream(impact *lineage.Impact) string {
	if impact == nil {
		return ""
	}
	rest, told := maps.Clone(impact.Counts), []string(nil)
	var names []string
	for _, hit := range lists.First(impact.Hits, exposuresNamed) {
		if hit.Kind != lineage.Exposure {
			break
		}
		name := NodeKind(hit) + " " + plain.Cut(hit.Name, maxNodeBytes)
		if owner := hit.OwnedBy(); owner != "" {
			name, told = name+" (owner "+plain.Cut(owner, maxNodeBytes)+")", append(told, owner)
		}
		names = append(names, name)
		rest[lineage.Exposure]--
	}
	parts := []string{strings.Join(names, ", ")}
	if owners := lists.Map(lists.Without(impact.Owners, told), func(o string) string { return plain.Cut(o, maxNodeBytes) }); len(owners) > 0 {
		label := plain.Noun(len(owners), "owner ", "owners ")
		if len(told) > 0 {
			label = "other " + label
		}
		parts = append(parts, label+firstOf(owners, ownersNamed))
	}
	parts = append(parts, nodeCounts(rest, len(names) > 0))
	return "Downstream: " + strings.Join(lists.Without(parts, []string{""}), "; ")
}

// NodeCounts reads "1 exposure, 12 models, 30 tests".
func NodeCounts(counts lineage.Counts) string { return nodeCounts(counts, false) }

func nodeCounts(counts lineage.Counts, moreExposures bool) string {
	kinds := slices.SortedFunc(maps.Keys(counts), func(a, b lineage.Kind) int { return cmp.Or(a.Rank()-b.Rank(), cmp.Compare(a, b)) })
	var parts []string
	for _, kind := range lists.Keep(kinds, func(kind lineage.Kind) bool { return counts[kind] > 0 }) {
		noun := kindWord(kind)
		if kind == lineage.Exposure && moreExposures {
			noun = "more " + noun
		}
		parts = append(parts, plain.Count(counts[kind], noun, strings.Replace(noun+"s", "querys", "queries", 1)))
	}
	return strings.Join(parts, ", ")
}

// NodeUse says how sure it is that a change reaches a node: "uses total" or "may be hit".
func NodeUse(hit lineage.Hit) Phrase {
	const named = 3
	switch {
	case hit.Use != lineage.Uses:
		return Phrase{words("may be hit")}
	case len(hit.Columns) == 0:
		return Phrase{words("uses the table")}
	default:
		return Phrase{words("uses "), code(firstOf(hit.Columns, named))}
	}
}

// Matched says how many of a project's tables its source has.
func Matched(m lineage.Match) string {
	text := plain.Number(m.Matched) + " of " + plain.Count(m.Tables, "table", "tables") + " matched"
	if m.WatchedOnly {
		text += " among those that scans have seen"
	}
	return text
}

// Unmatched names a few of the tables that the source lacks. It is empty if there are none.
func Unmatched(m lineage.Match) string {
	if len(m.Unmatched) == 0 {
		return ""
	}
	return "Not found: " + Names(m.Unmatched, m.Tables-m.Matched) + "."
}

// oldManifest is the age from which a manifest is likely to lack models.
const oldManifest = 30 * 24 * time.Hour

// LineageWarnings lists why a project may tell less than its owner expects.
func LineageWarnings(p lineage.Summary, now time.Time) (warnings []string) {
	if p.Match.Matched == 0 {
		warnings = append(warnings, "None of its tables was found in this source. Check that dbt made the manifest for this database, and not for a dev target.")
	}
	if p.Uncompiled > 0 {
		warnings = append(warnings, plain.Count(p.Uncompiled, "model has", "models have")+
			" no compiled SQL, so columns that macros use are not seen. Upload the manifest of dbt compile.")
	}
	if p.GeneratedAt.IsZero() {
		warnings = append(warnings, "Its age is not known, as it has no time in metadata.generated_at.")
	} else if now.Sub(p.GeneratedAt) > oldManifest {
		warnings = append(warnings, "It is more than 30 days old, so newer models and exposures are missing. Upload one with each deployment.")
	}
	return warnings
}
