package rulefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// writer writes YAML in one style, which reads the same in every YAML library.
type writer struct {
	bytes.Buffer
	indent int
	// dash is true when the next line starts a list item.
	dash bool
}

const (
	lineWidth = 100
	// longestPlainKey stays under the length past which YAML needs a ? before a key.
	longestPlainKey = 1000
)

func (w *writer) line(text string) {
	if w.dash {
		w.WriteString(strings.Repeat(" ", w.indent-2) + "- ")
	} else {
		w.WriteString(strings.Repeat(" ", w.indent))
	}
	w.dash = false
	w.WriteString(text + "\n")
}

// under writes a key, and whatever body writes one level below it.
func (w *writer) under(key string, body func()) {
	w.line(key + ":")
	w.indent += 2
	body()
	w.indent -= 2
}

// item writes whatever body writes as one item of a list.
func (w *writer) item(body func()) {
	w.indent += 2
	w.dash = true
	body()
	w.indent -= 2
}

// text writes a key unless its text is empty.
func (w *writer) text(key, text string) {
	switch {
	case text == "":
	case len(key) > longestPlainKey:
		w.line("? " + key)
		w.line(": " + yamlText(text))
	default:
		w.line(key + ": " + yamlText(text))
	}
}

// lineIf writes a line that only a setting other than the default needs.
func (w *writer) lineIf(needed bool, text string) {
	if needed {
		w.line(text)
	}
}

// list writes names on one line if they fit, and nothing if there are none.
func (w *writer) list(key string, names []string) {
	if len(names) == 0 {
		return
	}
	if line := ListLine(key, names); w.indent+len(line) <= lineWidth {
		w.line(line)
		return
	}
	w.longList(key, names)
}

// longList writes one name to a line.
func (w *writer) longList(key string, names []string) {
	if len(names) == 0 {
		return
	}
	w.under(key, func() {
		for _, name := range names {
			w.line("- " + yamlText(name))
		}
	})
}

var yamlWords = []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}

// yamlText writes text bare where that is safe in any place, and otherwise in quotes.
func yamlText(text string) string {
	switch {
	case isBare(text):
		return text
	case strings.ContainsAny(text, `"\`) && !strings.ContainsFunc(text, func(r rune) bool { return r == '\'' || !strconv.IsPrint(r) }):
		return "'" + text + "'"
	}
	return strconv.Quote(text)
}

func isBare(text string) bool {
	for i, r := range text {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune(" .-/()", r)) {
			return false
		}
	}
	return text != "" && !strings.HasSuffix(text, " ") && strings.Count(text, "(") == strings.Count(text, ")") &&
		!slices.Contains(yamlWords, strings.ToLower(text))
}

// flowJSON writes JSON on one line, with a space after each mark and nothing unprintable.
func flowJSON(data json.RawMessage) string {
	var compact bytes.Buffer
	if json.Compact(&compact, data) != nil {
		return yamlText(string(data))
	}
	var out strings.Builder
	inString, escaped := false, false
	for _, r := range forYAMLLibrary(compact.String()) {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\U%08x`, r)
		}
		if r == '"' && !escaped {
			inString = !inString
		}
		escaped = r == '\\' && !escaped
		if !inString && (r == ':' || r == ',') {
			out.WriteByte(' ')
		}
	}
	return out.String()
}
