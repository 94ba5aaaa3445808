package mysql

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// piece is a symbol, a space, a quoted text, or a word or names with dots between them, in SQL that the server printed.
type piece struct {
	text string
	// path holds the names, without their quotes.
	path []string
	// table is true where the path names a table or a common table, and not a column.
	table bool
}

func (p piece) is(word string) bool { return strings.EqualFold(p.text, word) }

func (p piece) isSpace() bool { return p.text == " " || p.text == "\n" }

// firstPiece uses no regular expression, which would take seconds for a warehouse's views.
func firstPiece(sql string) (p piece) {
	if sql[0] == '\'' {
		length, _ := quotedLength(sql)
		return piece{text: sql[:length]}
	}
	end := 1
	for at := 0; nameLength(sql[at:]) > 0; at = end + 1 {
		end = at + nameLength(sql[at:])
		name := sql[at:end]
		if name[0] == '`' {
			name = strings.ReplaceAll(strings.TrimSuffix(name[1:], "`"), "``", "`")
		}
		if p.path = append(p.path, name); !strings.HasPrefix(sql[end:], ".") {
			break
		}
	}
	p.text = sql[:end]
	return p
}

func nameLength(sql string) int {
	if strings.HasPrefix(sql, "`") {
		length, _ := quotedLength(sql)
		return length
	}
	for i, c := range sql {
		if c < utf8.RuneSelf && c != '_' && c != '$' && !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			return i
		}
	}
	return len(sql)
}

func quotedLength(sql string) (length int, closed bool) {
	quote := sql[0]
	for i := 1; i < len(sql); i++ {
		switch {
		case sql[i] == '\\' && quote != '`', sql[i] == quote && i+1 < len(sql) && sql[i+1] == quote:
			i++
		case sql[i] == quote:
			return i + 1, true
		}
	}
	return len(sql), false
}

// endsWhole is false for SQL that stops inside quotes.
func endsWhole(sql string) bool {
	for at := strings.IndexAny(sql, "'`"); at >= 0; at = strings.IndexAny(sql, "'`") {
		length, closed := quotedLength(sql[at:])
		if !closed {
			return false
		}
		sql = sql[at+length:]
	}
	return true
}
