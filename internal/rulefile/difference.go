package rulefile

import (
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
)

// Difference is one key that a file would write otherwise after an edit. Before or After is empty where the key is
// left out. For a list that gains or loses some entries, Added and Removed stand in for both.
type Difference struct {
	Key            string
	Before, After  string
	Added, Removed []string
}

// DatasetDifferences compares two datasets. Here and below, before is nil for something new.
func DatasetDifferences(before *spec.Dataset, after spec.Dataset) []Difference {
	// Every dataset has the same type.
	return slices.DeleteFunc(differences(before, after, (*writer).dataset), func(d Difference) bool { return d.Key == "type" })
}

// RuleDifferences compares two rules.
func RuleDifferences(before *checks.Rule, after checks.Rule) []Difference {
	return differences(before, after, (*writer).rule)
}

// TemplateDifferences compares two templates.
func TemplateDifferences(before *Template, after Template) []Difference {
	return differences(before, after, (*writer).template)
}

// SourceDifferences compares two sources.
func SourceDifferences(before *Source, after Source) []Difference {
	return differences(before, after, (*writer).source)
}

// ChannelDifferences compares two channels.
func ChannelDifferences(before *Channel, after Channel) []Difference {
	return differences(before, after, (*writer).channel)
}

// differences compares what is written, so that a new key needs no edit here.
func differences[T any](before *T, after T, write func(*writer, T)) (found []Difference) {
	var old written
	if before != nil {
		old = writtenBy(*before, write)
	}
	next := writtenBy(after, write)
	for _, key := range lists.Unique(slices.Concat(next.keys, old.keys)) {
		was, is := old.values[key], next.values[key]
		if was.text == is.text || before == nil && key == "name" {
			continue
		}
		added, removed := lists.Without(is.items, was.items), lists.Without(was.items, is.items)
		if len(was.items) > 0 && len(is.items) > 0 && len(added)+len(removed) > 0 {
			found = append(found, Difference{Key: key, Added: added, Removed: removed})
		} else {
			found = append(found, Difference{Key: key, Before: was.text, After: is.text})
		}
	}
	return found
}

// written holds keys in their order, the inner ones as outer.inner.
type written struct {
	keys   []string
	values map[string]writtenValue
}

type writtenValue struct {
	text  string
	items []string
}

func writtenBy[T any](thing T, write func(*writer, T)) written {
	var w writer
	write(&w, thing)
	all := written{values: map[string]writtenValue{}}
	documents, _ := readDocuments(w.Bytes()) // What is written reads back.
	for _, document := range documents {
		all.add("", document)
	}
	return all
}

func (all *written) add(prefix string, parent *node) {
	for key, n := range parent.entries {
		value := writtenValue{text: n.text}
		switch {
		case key.text == "metadata":
			value.text = string(n.appendJSON(nil))
		case key.text == "types":
			for name, columnType := range n.entries {
				value.items = append(value.items, name.text+" "+columnType.text)
			}
		case n.kind == mapNode:
			all.add(key.text+".", n)
			continue
		case n.kind == listNode:
			value.items = lists.Map(n.children, func(item *node) string { return item.text })
		}
		if value.items != nil {
			value.text = JoinList(value.items)
		}
		all.keys, all.values[prefix+key.text] = append(all.keys, prefix+key.text), value
	}
}
