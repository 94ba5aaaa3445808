package plain

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// ReplaceWord replaces a name wherever it starts a word, and the rest of the text passes a test.
func ReplaceWord(text, name, with string, ends func(rest string) bool) string {
	if name == "" || !strings.Contains(text, name) {
		return text
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, name)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		if last, _ := utf8.DecodeLastRuneInString(out.String()); !inWord(last) && ends(rest) {
			out.WriteString(with)
		} else {
			out.WriteString(name)
		}
		text = rest
	}
}

// EndsWord reports whether a word is over where the rest of a text starts.
func EndsWord(rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	return !inWord(next)
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
