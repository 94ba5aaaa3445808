package wording

import (
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// WritersVerdict reads "breaks writers: refuses nulls". It is empty where the verdict for readers says enough.
func WritersVerdict(c checks.Change) string {
	if !c.BreaksWriters || c.Breaking || c.Ignored {
		return ""
	}
	return "breaks writers: " + c.WritersReason
}

// Values shows what one of the other changes changed. It is empty where the diff of a query does.
func Values(c checks.Change) Phrase {
	switch {
	case c.Diff != "":
		return nil
	case c.Kind == checks.ConstraintChange && (c.Before == "" || c.After == ""):
		return Phrase{code(c.Before + c.After)}
	}
	return Arrow(c.Before, c.After)
}

// DiffSign starts a line of a diff.
type DiffSign string

// The signs. Gap stands for lines that are left out.
const (
	Kept    DiffSign = " "
	Removed DiffSign = "-"
	Added   DiffSign = "+"
	Gap     DiffSign = "@"
)

// DiffLine is one line of the diff of a query.
type DiffLine struct {
	Sign DiffSign
	Text string
}

func (l DiffLine) String() string {
	if l.Sign == Gap {
		return l.Text
	}
	return string(l.Sign) + " " + l.Text
}

// DiffLines leaves out line numbers, as the lines are not those of any file.
func DiffLines(c checks.Change) (lines []DiffLine) {
	for line := range strings.Lines(c.Diff) {
		sign, text := DiffSign(line[:1]), strings.ReplaceAll(strings.TrimSuffix(line[1:], "\n"), "\t", "  ")
		if sign == Gap {
			if len(lines) == 0 {
				continue
			}
			if text = "… " + strings.Trim(text, "@ "); strings.HasPrefix(text, "… -") {
				text = "…"
			}
		}
		lines = append(lines, DiffLine{sign, text})
	}
	return lines
}

// ChangedLines are the removed and added lines of a diff.
func ChangedLines(c checks.Change) []DiffLine {
	return lists.Keep(DiffLines(c), func(l DiffLine) bool { return l.Sign == Removed || l.Sign == Added })
}
