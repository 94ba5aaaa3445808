package wording

import (
	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
)

// Dependent reads "view totals", "view report through totals" or "foreign key lines_fk of lines".
func Dependent(d checks.Dependent) Phrase {
	phrase := Phrase{words(string(d.Kind) + " ")}
	if d.Constraint != "" {
		phrase = append(phrase, code(d.Constraint), words(" "))
	}
	if d.Kind == checks.DependentForeignKey {
		phrase = append(phrase, words("of "))
	}
	phrase = append(phrase, code(d.Name))
	if len(d.Via) > 0 {
		phrase = append(phrase, words(" through "), code(d.Via[0]))
	}
	switch rest := len(d.Via) - 1; {
	case rest == 1:
		phrase = append(phrase, words(" and "), code(d.Via[1]))
	case rest > 1:
		phrase = append(phrase, words(" and "+plain.Number(rest)+" more views"))
	}
	return phrase
}

// Hit describes one dependent that a change hits.
func Hit(c checks.Change, hit checks.Dependent) Phrase {
	if uncertain(c, hit) {
		return append(Phrase{words("May hit the ")}, Dependent(hit)...)
	}
	return append(Phrase{words("Hits the ")}, Dependent(hit)...)
}

// Hits lists in one line the first few dependents that a change hits. It is empty if there are none.
func Hits(c checks.Change, most int) string {
	if len(c.Hits) == 0 {
		return ""
	}
	names := lists.Map(c.Hits, func(hit checks.Dependent) string {
		if uncertain(c, hit) {
			return Dependent(hit).String() + " (perhaps)"
		}
		return Dependent(hit).String()
	})
	return "hits " + firstOf(names, most)
}

// uncertain is true where the engine knows that the table is used, but not which of its columns.
func uncertain(c checks.Change, hit checks.Dependent) bool {
	return hit.ColumnsUnknown && !ConcernsTable(c)
}
