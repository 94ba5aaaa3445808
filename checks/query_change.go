package checks

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A change is stored and sent in full, so it holds only so much of a query. The snapshot has all.
const (
	maxQueryRunes    = 2000
	maxDiffLines     = 200
	maxDiffLineRunes = 300
)

// AttributeKind is the Attribute of a view definition change in which a table became another kind of thing.
const AttributeKind AttributeName = "kind"

func (c *comparison) definitionChanges() (changes []Change) {
	before, after := c.baseline, c.sample
	if c.collected(TableKinds) && (before.Kind != after.Kind || !strings.EqualFold(before.Subkind, after.Subkind)) {
		change := Change{Kind: ViewDefinitionChange, Attribute: AttributeKind, Before: before.FullKind(), After: after.FullKind()}
		writers := safe(writesStillWork)
		if after.isView() && after.Kind != before.Kind {
			writers = breaks("writes may fail on a " + string(after.Kind))
		}
		changes = append(changes, change.judged(safe("queries still work"), writers))
	}
	if !c.collected(ViewQuery) || before.Query == "" || after.Query == "" || before.Query == after.Query {
		return changes
	}
	if reading := (sqlReading{loose: c.sql.loose}); reading.meaning(before.Query, before.Dialect) == reading.meaning(after.Query, after.Dialect) {
		return changes
	}
	change := Change{Kind: ViewDefinitionChange, Diff: queryDiff(before, after)}
	change.Before, change.After = Contrast(oneLine(before.Query), oneLine(after.Query), maxQueryRunes)
	return append(changes, change.judged(safe("queries still work, but may give other rows"), safe(writesStillWork)))
}

func (s *Schema) isView() bool { return s.Kind == View || s.Kind == MaterializedView }

// FullKind reads "view" or "table (unlogged)".
func (s *Schema) FullKind() string {
	if s.Subkind == "" {
		return string(s.Kind)
	}
	return string(s.Kind) + " (" + s.Subkind + ")"
}

func oneLine(sql string) string {
	var lines []string
	for line := range strings.Lines(sql) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.TrimSpace(strings.Join(lines, " "))
}

// queryDiff is a unified diff without the two lines that name files.
func queryDiff(before, after *Schema) string {
	lines := strings.Split(strings.TrimSuffix(udiff.Unified("", "", before.queryLines(), after.queryLines()), "\n"), "\n")
	lines = lines[min(2, len(lines)):]
	if len(lines) > maxDiffLines {
		lines = append(lines[:maxDiffLines], "@@ and "+counted(len(lines)-maxDiffLines, "more line")+" @@")
	}
	for i, line := range lines {
		lines[i] = around([]rune(line), 0, maxDiffLineRunes)
	}
	return strings.Join(lines, "\n")
}

// queryLines breaks up a query that the engine keeps in one line, and any other line that is long.
func (s *Schema) queryLines() string {
	query := strings.TrimSpace(s.Query)
	isOneLine := !strings.Contains(query, "\n")
	var lines []string
	for line := range strings.Lines(query) {
		if line = strings.TrimRight(line, " \t\r\n"); isOneLine || len(line) > maxDiffLineRunes {
			lines = append(lines, splitClauses(line, s.Dialect)...)
		} else {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

var clauseWords = strings.Fields("select from where group having order limit union except intersect on and or")

// splitClauses starts a line at each clause, and at each item of a list that is outermost or long.
func splitClauses(sql string, d Dialect) (lines []string) {
	list := tokenize(sql, d)
	depth, start, indent := 0, 0, ""
	for i, t := range list {
		isClause := i > 0 && t.kind == wordToken && t.end-t.start == len(t.text) && slices.Contains(clauseWords, t.text)
		isItem := list.at(i-1).is(",") && (depth == 0 || t.start-start > maxDiffLineRunes/3)
		if isClause || isItem {
			lines = append(lines, indent+strings.TrimSpace(sql[start:t.start]))
			if start, indent = t.start, ""; isItem {
				indent = "  "
			}
		}
		if t.is("(") {
			depth++
		} else if t.is(")") {
			depth--
		}
	}
	return append(lines, indent+sql[start:])
}
