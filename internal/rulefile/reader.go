package rulefile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"schemawatch/checks"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/spec"
)

const (
	maxErrors = 1000
	// maxNameLength is the limit, in characters, on a name of any kind.
	maxNameLength = 1000
	// maxTextLength is the limit on a description, a filter or a type.
	maxTextLength = 100_000
)

// reader takes typed values from nodes, and goes on after an error so that all are reported at once.
type reader struct {
	errs Errors
	// unsupported, if set, is called for DataWorks rules of other kinds, which are otherwise errors.
	unsupported func(assertion *node)
	// unfinished lets a rule of a known kind lack its conditions or fields.
	unfinished bool
}

func (r *reader) errorf(at spec.Position, format string, args ...any) {
	r.add(Error{Position: at, Message: fmt.Sprintf(format, args...)})
}

func (r *reader) add(e Error) {
	if len(r.errs) <= maxErrors {
		r.errs = append(r.errs, e)
	}
}

// err returns the errors in file order. One inside an anchor is listed once, however many aliases it has.
func (r *reader) err() error {
	if len(r.errs) == 0 {
		return nil
	}
	all := slices.Clone(r.errs)
	slices.SortFunc(all, func(a, b Error) int { return cmp.Or(a.Compare(b.Position), cmp.Compare(a.Message, b.Message)) })
	all = slices.Compact(all)
	if len(r.errs) > maxErrors {
		all = append(all, errorAt(all[len(all)-1].Position, "Only the first %d mistakes are listed. Fix them to see the rest.", maxErrors)...)
	}
	return all
}

// isMap checks that a value has keys, none of them twice. Other tools let a key
// repeat, so their files are held to that only for the keys that are read.
func (r *reader) isMap(n *node, what string, keysRead ...string) bool {
	if !n.is(mapNode) {
		r.errorf(n.at, "Expected %s, written as keys and values, but found %s. %s", what, n.describe(),
			cmp.Or(typingHint(n.text), "Check the indentation, and the space after each colon."))
		return false
	}
	seen := make(map[string]spec.Position, len(n.children)/2)
	for key := range n.entries {
		if first, twice := seen[keyword(key.text)]; twice && (keysRead == nil || findWord(key.text, keysRead) != "") {
			r.errorf(key.at, "The key %s is already on line %d. Keep one of the two.", quote(key.text), first.Line)
		}
		seen[keyword(key.text)] = key.at
	}
	return true
}

// onlyKeys reports the keys that are not valid. It returns the valid keys that
// they may stand for, so that a typo is not also reported as a missing key.
func (r *reader) onlyKeys(n *node, what string, valid []string) (misspelled []string) {
	for key := range n.entries {
		if findWord(key.text, valid) == "" && !isIgnoredKey(key.text) && len(r.errs) <= maxErrors {
			r.errorf(key.at, "%s is not a key of %s. %s", quote(key.text), what, suggest(key.text, valid))
			misspelled = append(misspelled, nearest(key.text, valid))
		}
	}
	return misspelled
}

// onlyTypos reports misspelled keys, and lets pass the many others that replies carry.
func (r *reader) onlyTypos(n *node, valid []string) {
	for key := range n.entries {
		word := closest(key.text, valid, func(word string) int { return min(2, len(word)/4) })
		if word != "" && findWord(key.text, valid) == "" {
			r.errorf(key.at, "%s is not a key of a check. Did you mean %q?", quote(key.text), word)
		}
	}
}

// text reads a key that holds free text.
func (r *reader) text(parent *node, key string) string {
	n := parent.get(key)
	if !n.absent() && n.kind != scalarNode {
		r.errorf(n.at, "%s takes one piece of text, but has %s. Put quotes around text that holds a colon or brackets.", key, n.describe())
	}
	return n.scalar()
}

// name reads a key that holds one name.
func (r *reader) name(parent *node, key string) string {
	text := r.text(parent, key)
	switch n := parent.get(key); {
	case text == "" || n.quoted:
	case strings.TrimRight(text, listSeparators) != text:
		r.errorf(n.at, "%s ends in a comma or a semicolon. Remove it, or put quotes around the name.", quote(text))
	case strings.TrimLeft(text, curlyQuotes) != text:
		r.checkTyping(n)
	}
	return text
}

// checkTyping catches an unquoted name that is really several, or that has the remains of quotes.
func (r *reader) checkTyping(n *node) {
	first, _ := utf8.DecodeRuneInString(n.text)
	switch {
	case n.joined:
		r.errorf(n.at, "%s runs over several lines, which YAML joins into one name. Start each name with a dash and a space, lined up, or put commas between them in brackets. Put quotes around it if it is one name.", quote(n.text))
	case n.quoted:
	case strings.ContainsRune(curlyQuotes, first):
		r.errorf(n.at, "%s has curly quotes. Replace them with straight ones.", quote(n.text))
	case strings.ContainsAny(n.text, listSeparators) && !strings.ContainsAny(n.text, "\"`["):
		r.errorf(n.at, "%s holds a comma, a semicolon or a tab. Write several names as a list, like [a, b], or put quotes around it if it is one name.", quote(n.text))
	}
}

// scalars reads a list of single values. In a list, null is a name like any other.
func (r *reader) scalars(list *node, key string) []*node {
	var found []*node
	for _, item := range list.items() {
		switch {
		case item.kind == emptyNode || item.kind == scalarNode && item.text == "":
			r.errorf(item.at, "An entry of %s is empty. Fill it in or remove it.", key)
		case item.kind != scalarNode:
			r.errorf(item.at, "An entry of %s must be a single value, but this is %s. Put quotes around a name that holds a colon or brackets.", key, item.describe())
		default:
			found = append(found, item)
		}
	}
	return found
}

func (r *reader) names(parent *node, key string) []string {
	var names []string
	for _, item := range r.scalars(parent.get(key), key) {
		r.checkTyping(item)
		names = append(names, item.text)
	}
	return names
}

func (r *reader) selectors(parent *node, key string) []checks.Selector {
	var selectors []checks.Selector
	for _, item := range r.scalars(parent.get(key), key) {
		r.checkTyping(item)
		selector, err := checks.ParseSelector(item.text)
		if err != nil {
			r.errorf(item.at, "%s", sentence(err))
			continue
		}
		selectors = append(selectors, selector)
	}
	return selectors
}

// notEmpty reports a key that is written but lists nothing.
func (r *reader) notEmpty(parent *node, name, fix string) {
	if key, value := parent.entry(name); key != nil && len(value.items()) == 0 {
		r.errorf(key.at, "The %s list is empty. %s", name, fix)
	}
}

// choice reads a key that holds one of some words, and returns it in its own spelling.
func (r *reader) choice(parent *node, key string, valid ...string) string {
	text := r.text(parent, key)
	word := findWord(text, valid)
	if text != "" && word == "" {
		r.errorf(parent.get(key).at, "%s is not a valid %s. %s", quote(text), key, suggest(text, valid))
	}
	return word
}

func (r *reader) boolean(parent *node, key string, otherwise bool) bool {
	return r.truth(parent.get(key), key, otherwise)
}

func (r *reader) truth(n *node, key string, otherwise bool) bool {
	if n.absent() {
		return otherwise
	}
	switch keyword(n.scalar()) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	}
	r.errorf(n.at, "%s must be true or false, but is %s.", key, n.describe())
	return otherwise
}

func (r *reader) number(parent *node, key string) *float64 {
	n := parent.get(key)
	if n.absent() {
		return nil
	}
	value, err := strconv.ParseFloat(n.scalar(), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		r.errorf(n.at, "%s must be a number such as 0.5, but is %s.", key, n.describe())
		return nil
	}
	return &value
}

// sentence words a Go error for people.
func sentence(err error) string {
	return plain.Capitalised(strings.TrimSuffix(err.Error(), ".")) + "."
}

// isIgnoredKey is true for a person's own keys, and for the one that tells an editor a JSON file's schema.
func isIgnoredKey(key string) bool { return strings.HasPrefix(key, "x-") || key == "$schema" }
