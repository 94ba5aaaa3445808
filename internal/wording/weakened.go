package wording

import (
	"maps"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// Some names the first few of a list, and counts the rest.
func Some(names []string) string { return firstOf(names, 10) }

func firstOf(names []string, most int) string { return Names(lists.First(names, most), len(names)) }

// Weakened lists what a rule did before an edit and does not do after it, such as "fails on column delete".
func Weakened(before, after checks.Rule) (lost []string) {
	for _, condition := range before.Fail {
		if !stillGives(after, checks.Fail, condition) {
			lost = append(lost, "fails on "+strings.TrimPrefix(string(condition), "when "))
		}
	}
	for _, condition := range before.Warn {
		if !stillGives(after, checks.Warn, condition) {
			lost = append(lost, "warns on "+strings.TrimPrefix(string(condition), "when "))
		}
	}
	if columns := lists.Without(after.IgnoreColumns, before.IgnoreColumns); len(columns) > 0 && before.Kind == after.Kind {
		lost = append(lost, "judges changes to "+Some(columns))
	}
	return slices.Concat(lost, weakenedExpectation(before.Expect, after.Expect), weakenedSameness(before, after))
}

func weakenedSameness(before, after checks.Rule) (lost []string) {
	switch {
	case before.Kind != checks.SameRule:
		return nil
	case after.Kind != checks.SameRule:
		return []string{"compares its tables with each other"}
	case before.Same.AcrossTables && !after.Same.AcrossTables:
		lost = append(lost, "compares tables of different names")
	case !before.Same.AcrossTables && after.Same.AcrossTables:
		lost = append(lost, "notices a schema that lacks a table")
	}
	if after.Same.WarnOnly && !before.Same.WarnOnly {
		lost = append(lost, "fails, and only warns")
	}
	return lost
}

// stillGives reports whether a rule gives at least a level for every change that a condition matches.
func stillGives(rule checks.Rule, level checks.Status, condition checks.Condition) bool {
	for _, kind := range checks.ChangeKinds() {
		for _, verdict := range []checks.Change{{}, {Breaking: true}, {BreaksWriters: true}, {Breaking: true, HitsExposure: true}} {
			verdict.Kind = kind
			change := []checks.Change{verdict}
			matched, _ := checks.Rule{Fail: []checks.Condition{condition}}.Judge(change)
			if given, _ := rule.Judge(change); matched == checks.Fail && given.Rank() < level.Rank() {
				return false
			}
		}
	}
	return true
}

func weakenedExpectation(before, after checks.Expectation) (lost []string) {
	required := func(e checks.Expectation) []string {
		return lists.Unique(slices.Concat(e.Fields, slices.Sorted(maps.Keys(e.Types)), e.NotNull, e.PrimaryKey))
	}
	if gone := lists.Without(required(before), required(after)); len(gone) > 0 {
		lost = append(lost, "requires "+Some(gone))
	}
	var types []string
	for _, name := range required(after) {
		if was := before.Types[name]; was != "" && !strings.EqualFold(was, after.Types[name]) {
			types = append(types, name+" to be "+was)
		}
	}
	if len(types) > 0 {
		lost = append(lost, "expects "+Some(types))
	}
	if gone := lists.Without(before.NotNull, after.NotNull); len(gone) > 0 {
		lost = append(lost, "expects "+Some(gone)+" to be NOT NULL")
	}
	if len(before.PrimaryKey) > 0 && !slices.Equal(slices.Sorted(slices.Values(before.PrimaryKey)), slices.Sorted(slices.Values(after.PrimaryKey))) {
		lost = append(lost, "expects the primary key "+Some(before.PrimaryKey))
	}
	if gone := lists.Without(before.Forbidden, after.Forbidden); len(gone) > 0 {
		lost = append(lost, "forbids "+Some(gone))
	}
	if before.NoOtherFields && !after.NoOtherFields {
		lost = append(lost, "forbids other fields")
	}
	if before.Ordered && !after.Ordered {
		lost = append(lost, "checks the order of its fields")
	}
	if after.WarnOnly && !before.WarnOnly && len(required(before))+len(before.Forbidden) > 0 {
		lost = append(lost, "fails, and only warns")
	}
	return lost
}
