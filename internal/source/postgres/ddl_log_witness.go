package postgres

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// logEntry is what one statement did to one table.
type logEntry struct {
	checks.Author
	schema, command string
	txid            int64
	at              time.Time
	// touched holds part:column, where a part of the whole table has the column 0.
	touched []string
}

// keepFirstTouches takes the versions off. A statement also lists what the earlier ones of its transaction wrote.
func keepFirstTouches(entries []*logEntry) {
	seen := map[string]bool{}
	for _, entry := range entries {
		var own []string
		for _, touch := range entry.touched {
			if strings.Count(touch, ":") < 2 {
				own = append(own, touch)
			} else if !seen[touch] {
				seen[touch] = true
				own = append(own, touch[:strings.LastIndex(touch, ":")])
			}
		}
		entry.touched = own
	}
}

// trail is the entries that may explain a table's changes.
type trail struct {
	stretch
	byTable        map[int64][]*logEntry
	droppedIndexes []*logEntry
}

// witness names an author only if every statement that can have made the change is that role's.
func (t trail) witness(change checks.Change, before, after *checks.Schema) (*checks.Author, time.Time) {
	var suspects []*logEntry
	if before != nil && after != nil && before.ObjectID != after.ObjectID {
		suspects = t.rebuilders(t.byTable[before.ObjectID], t.byTable[after.ObjectID])
	} else {
		entries := t.byTable[cmp.Or(before, after).ObjectID]
		for _, c := range cluesFor(change, before, after) {
			found := t.fitting(c, entries)
			if len(found) == 0 {
				return nil, time.Time{}
			}
			suspects = append(suspects, found...)
		}
	}
	return agreed(suspects)
}

// rebuilders are all who had a hand in a table that was made anew.
func (t trail) rebuilders(old, current []*logEntry) []*logEntry {
	if len(t.fitting(tableMade, current)) == 0 {
		return nil
	}
	earlier := lists.Keep(old, func(e *logEntry) bool { return e.command != "DROP TABLE" && e.command != "DROP VIEW" })
	return lists.Keep(slices.Concat(earlier, current), func(e *logEntry) bool { return t.holds(e) && len(e.touched) > 0 })
}

// clue describes the statements that can make some change.
type clue struct {
	// parts are those of which it touches one.
	parts []string
	// words, if set, are in any such statement.
	words *regexp.Regexp
	// proves is true if touching a part is making the change.
	proves bool
	// needsWords is true if something that the log does not follow, such as a schema's rename, can make the change too.
	needsWords bool
}

func anyWord(words string) *regexp.Regexp { return regexp.MustCompile(`(?i)\b(` + words + `)\b`) }

var (
	addWords      = anyWord("ADD|CREATE|RENAME")
	renameWords   = anyWord("RENAME")
	typeWords     = anyWord("TYPE|DOMAIN|CREATE")
	nullWords     = anyWord("NULL|PRIMARY|CONSTRAINT")
	defaultWords  = anyWord("DEFAULT|TYPE|DROP|EXPRESSION")
	tableMade     = clue{parts: []string{"name:0"}, words: anyWord("CREATE|SELECT|IMPORT|RENAME|SCHEMA")}
	tableMovedOff = clue{parts: []string{"name:0", "gone:0"}, words: anyWord("DROP|RENAME|SCHEMA")}
)

const (
	// A dropped index does not tell its table, so it is a suspect for every table of its schema.
	droppedIndex = "index:0"
	// maxDroppedIndexes keeps that from taking quadratic time.
	maxDroppedIndexes = 2000
)

func (t trail) fitting(c clue, entries []*logEntry) (found []*logEntry) {
	if slices.Contains(c.parts, droppedIndex) {
		if len(t.droppedIndexes) > maxDroppedIndexes {
			return nil
		}
		entries = slices.Concat(entries, t.droppedIndexes)
	}
	// Where statements may be missing from the log, it is not enough to be the only suspect.
	sure := c.proves || t.complete() && !c.needsWords
	for _, entry := range entries {
		if !t.holds(entry) || !slices.ContainsFunc(c.parts, func(part string) bool { return slices.Contains(entry.touched, part) }) {
			continue
		}
		saysSo := c.words != nil && c.words.MatchString(entry.command+" "+entry.Statement)
		if wholeStatement := entry.Statement != "" && !strings.HasSuffix(entry.Statement, "..."); saysSo || c.words == nil || !wholeStatement {
			found, sure = append(found, entry), sure || saysSo
		}
	}
	if !sure {
		return nil
	}
	return found
}

func part(name string, column *checks.Column) string { return name + ":" + strconv.Itoa(column.ID) }

func findColumn(schema *checks.Schema, is func(checks.Column) bool) *checks.Column {
	if i := slices.IndexFunc(schema.Columns, is); i >= 0 {
		return &schema.Columns[i]
	}
	return nil
}

// cluesFor says what must be in the log for a change of a table that kept its identity. It is empty if the log cannot tell.
func cluesFor(change checks.Change, before, after *checks.Schema) []clue {
	switch {
	case before == nil:
		return []clue{tableMade}
	case after == nil:
		return []clue{tableMovedOff}
	case change.Kind == checks.ViewDefinitionChange:
		return []clue{{parts: []string{"query:0"}, proves: true}}
	case change.Kind == checks.PrimaryKeyChange, change.Kind == checks.ConstraintChange:
		return constraintClues(change)
	}
	named := func(c checks.Column) bool { return c.Name == change.Column }
	was, is := findColumn(before, named), findColumn(after, named)
	inBoth := func(column *checks.Column, other *checks.Schema) bool {
		return findColumn(other, func(c checks.Column) bool { return c.ID == column.ID }) != nil
	}
	switch {
	case change.Kind == checks.ColumnDelete && was != nil && inBoth(was, after):
		return []clue{{parts: []string{part("column", was)}, words: renameWords}}
	case change.Kind == checks.ColumnDelete && was != nil:
		return []clue{{parts: []string{part("dropped", was)}, proves: true}}
	case is == nil:
		return nil
	case change.Kind == checks.ColumnAdd && inBoth(is, before):
		return []clue{{parts: []string{part("column", is)}, words: renameWords}}
	case change.Kind == checks.ColumnAdd:
		return []clue{{parts: []string{part("column", is)}, words: addWords}}
	case inBoth(is, before) && (was == nil || was.ID == is.ID):
		return columnClues(change, findColumn(before, func(c checks.Column) bool { return c.ID == is.ID }), is)
	case was != nil:
		// Another column has taken the name.
		return []clue{{parts: []string{part("dropped", was), part("column", was)}}, {parts: []string{part("column", is), part("default", is), part("comment", is)}}}
	}
	return nil
}

func columnClues(change checks.Change, was, column *checks.Column) []clue {
	own := part("column", column)
	switch change.Kind {
	case checks.ColumnTypeChange:
		if was.Type == column.Type {
			// What changed is inside the type.
			return []clue{{parts: []string{part("type", column)}}}
		}
		return []clue{{parts: []string{own, part("type", column)}, words: typeWords, needsWords: strings.Contains(was.Type, ".") && strings.Contains(column.Type, ".")}}
	case checks.NullabilityChange:
		if column.Definition != "" {
			return []clue{{parts: []string{own, part("type", column)}}}
		}
		return []clue{{parts: []string{own}, words: nullWords}}
	case checks.DefaultChange:
		if column.Default == nil {
			return []clue{{parts: []string{own, "undefault:0"}, words: defaultWords}}
		}
		return []clue{{parts: []string{part("default", column)}, words: defaultWords}}
	case checks.CommentChange:
		return []clue{{parts: []string{part("comment", column)}, proves: true}}
	case checks.AttributeChange:
		return []clue{{parts: []string{own, part("default", column)}}}
	default:
		return nil
	}
}

// constraintClues ask for both halves of a constraint that was replaced.
func constraintClues(change checks.Change) (clues []clue) {
	partOf := func(text string) string {
		switch {
		case change.Kind == checks.PrimaryKeyChange:
			return "primary:0"
		case strings.HasPrefix(text, string(checks.UniqueConstraint)):
			return "unique:0"
		case strings.HasPrefix(text, string(checks.ForeignKeyConstraint)):
			return "foreign:0"
		}
		return "check:0"
	}
	if change.After != "" {
		clues = append(clues, clue{parts: []string{partOf(change.After)}})
	}
	if change.Before != "" {
		lost := clue{parts: []string{"lost:0"}}
		if partOf(change.Before) == "unique:0" {
			lost.parts = append(lost.parts, droppedIndex)
		}
		if change.After != "" {
			// It may have been altered in place, as by VALIDATE.
			lost.parts = append(lost.parts, partOf(change.After))
		}
		clues = append(clues, lost)
	}
	return clues
}

// agreed keeps what all of some entries say alike. They have a time only if they are one transaction's.
func agreed(entries []*logEntry) (*checks.Author, time.Time) {
	if len(entries) == 0 {
		return nil, time.Time{}
	}
	author, at := entries[0].Author, entries[0].at
	keep := func(field *string, other string) {
		if *field != other {
			*field = ""
		}
	}
	for _, entry := range entries[1:] {
		if entry.Role != author.Role {
			return nil, time.Time{}
		}
		keep(&author.Login, entry.Login)
		keep(&author.Application, entry.Application)
		keep(&author.Statement, entry.Statement)
		if entry.txid != entries[0].txid {
			at = time.Time{}
		} else if !at.IsZero() && entry.at.After(at) {
			at = entry.at
		}
	}
	if author.Login == author.Role {
		author.Login = ""
	}
	return &author, at
}
