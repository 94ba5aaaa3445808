package sqlite

import (
	"regexp"
	"slices"
	"strings"

	"schemawatch/internal/lib/lists"
)

type tokenKind int

const (
	// A word is a keyword or a name without quotes.
	word tokenKind = iota + 1
	quotedName
	// SQLite takes a text literal for a name where only a name can stand.
	textLiteral
	otherLiteral
	symbol
)

// token has its text folded and without quotes.
type token struct {
	kind tokenKind
	text string
	// start and end are its place in the SQL.
	start, end int
}

// is reports whether the token is one of some keywords or symbols.
func (t token) is(texts ...string) bool {
	return (t.kind == word || t.kind == symbol) && slices.Contains(texts, t.text)
}

func (t token) isIdentifier() bool { return t.kind == word || t.kind == quotedName }

func (t token) canBeName() bool { return t.isIdentifier() || t.kind == textLiteral }

var tokenPattern = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?(?:\*/|$)|[xX]'[^']*'|'(?:[^']|'')*'|"(?:[^"]|"")*"|` +
	"`(?:[^`]|``)*`" + `|\[[^\]]*\]|\.?\d[\w.]*|[\w$[:^ascii:]]+|\S`)

type tokens []token

func tokenize(sql string) (list tokens) {
	folded := fold(sql)
	for _, place := range tokenPattern.FindAllStringIndex(folded, -1) {
		text := folded[place[0]:place[1]]
		t := token{kind: symbol, text: text, start: place[0], end: place[1]}
		opening, long := text[:1], len(text) > 1
		unquoted := func() string { return strings.ReplaceAll(text[1:len(text)-1], opening+opening, opening) }
		switch {
		case strings.HasPrefix(text, "--"), strings.HasPrefix(text, "/*"):
			continue
		case long && opening == "'":
			t.kind, t.text = textLiteral, unquoted()
		case long && (opening == `"` || opening == "`"):
			t.kind, t.text = quotedName, unquoted()
		case long && opening == "[":
			t.kind, t.text = quotedName, text[1:len(text)-1]
		case strings.HasPrefix(text, "x'"), long && opening == ".", opening >= "0" && opening <= "9":
			t.kind = otherLiteral
		case opening >= "a" && opening <= "z", opening == "_", text[0] >= 0x80:
			t.kind = word
		}
		list = append(list, t)
	}
	return list
}

// at gives an empty token beyond either end.
func (list tokens) at(i int) token {
	if i < 0 || i >= len(list) {
		return token{}
	}
	return list[i]
}

func (list tokens) find(text string) int {
	return slices.IndexFunc(list, func(t token) bool { return t.is(text) })
}

// text gives the part of the SQL that the tokens come from.
func (list tokens) text(sql string) string { return sql[list.at(0).start:list.at(len(list)-1).end] }

// bracket gives what the bracket at i holds, and what follows it.
func (list tokens) bracket(i int) (inside, rest tokens) {
	for end, depth := i, 0; end >= 0 && end < len(list); end++ {
		if list[end].is("(") {
			depth++
		} else if list[end].is(")") {
			if depth--; depth == 0 {
				return list[i+1 : end], list[end+1:]
			}
		}
	}
	return nil, nil
}

// split cuts a list at its outermost commas.
func (list tokens) split() (items []tokens) {
	start := 0
	for i := 0; i < len(list); i++ {
		if list[i].is("(") {
			inside, _ := list.bracket(i)
			i += len(inside) + 1
		} else if list[i].is(",") {
			items, start = append(items, list[start:i]), i+1
		}
	}
	return append(items, list[start:])
}

// names gives the first word of each item of a list.
func (list tokens) names() []string {
	return lists.Map(list.split(), func(item tokens) string { return item.at(0).text })
}

// fold ignores letter case as SQLite does: in ASCII only.
func fold(name string) string {
	folded := []byte(name)
	for i, b := range folded {
		if 'A' <= b && b <= 'Z' {
			folded[i] = b + 'a' - 'A'
		}
	}
	return string(folded)
}
