package dump

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"schemawatch/checks"
)

// vocabulary pairs the format's words, which never change, with what the rest of the program calls the same things.
type vocabulary[T comparable] []struct {
	word    string
	meaning T
}

// word is empty for a meaning that the format lacks.
func (v vocabulary[T]) word(meaning T) string {
	for _, entry := range v {
		if entry.meaning == meaning {
			return entry.word
		}
	}
	return ""
}

func (v vocabulary[T]) meaning(what, word string) (meaning T, err error) {
	for _, entry := range v {
		if entry.word == word {
			return entry.meaning, nil
		}
	}
	return meaning, unknownWord(what, word, v.words())
}

func (v vocabulary[T]) words() (words []string) {
	for _, entry := range v {
		words = append(words, entry.word)
	}
	return words
}

func unknownWord(what, word string, known []string) error {
	return fmt.Errorf("%s is %.100q, and must be one of %s", what, word, strings.Join(known, ", "))
}

// collection is what was read of a table.
type collection struct {
	facts      checks.Attributes
	attributes []checks.AttributeName
}

func collectable() []string { return slices.Concat(facts.words(), attributes.words()) }

// words is never nil.
func (c collection) words() []string {
	words := []string{}
	for _, fact := range facts {
		if c.facts.Has(fact.meaning) {
			words = append(words, fact.word)
		}
	}
	for _, attribute := range attributes {
		if slices.Contains(c.attributes, attribute.meaning) {
			words = append(words, attribute.word)
		}
	}
	return words
}

func collectionOf(words []string) (c collection, err error) {
	known := collectable()
	for _, word := range words {
		if !slices.Contains(known, word) {
			return c, unknownWord(`a word in "collected"`, word, known)
		}
	}
	for _, fact := range facts {
		if slices.Contains(words, fact.word) {
			c.facts |= fact.meaning
		}
	}
	for _, attribute := range attributes {
		if slices.Contains(words, attribute.word) {
			c.attributes = append(c.attributes, attribute.meaning)
		}
	}
	return c, nil
}

// lines is text that is written as a list of its lines, so that a diff shows which one changed. A string is read too.
type lines []string

func (l *lines) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*l = lines{""}
		return json.Unmarshal(data, &(*l)[0])
	}
	return json.Unmarshal(data, (*[]string)(l))
}
