package rulefile

import (
	"slices"
	"strconv"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// WithBodyOf returns a rule that checks what another does, under its own name and on its own tables.
func WithBodyOf(rule, other checks.Rule) checks.Rule {
	rule.Kind, rule.Warn, rule.Fail, rule.IgnoreColumns = other.Kind, other.Warn, other.Fail, other.IgnoreColumns
	rule.Expect, rule.Same = other.Expect, other.Same
	return rule
}

// bodyKeys are the keys that say what each kind of rule checks.
var bodyKeys = map[string][]string{
	changeAssertion:   {"warn", "fail", "ignoreColumns"},
	expectedAssertion: expectedKeys,
	sameAssertion:     {"across", "level", "ignoreColumns"},
}

// bodyKeysUsed lists those that differ from their defaults.
func bodyKeysUsed(rule checks.Rule) (keys []string) {
	e := rule.Expect
	for key, used := range map[string]bool{
		"warn": len(rule.Warn) > 0, "fail": len(rule.Fail) > 0, "ignoreColumns": len(rule.IgnoreColumns) > 0,
		"fields": len(e.Fields) > 0, "allowOtherFields": e.NoOtherFields, "types": len(e.Types) > 0, "forbidden": len(e.Forbidden) > 0,
		"notNull": len(e.NotNull) > 0, "primaryKey": len(e.PrimaryKey) > 0,
		"ordered": e.Ordered, "level": e.WarnOnly || rule.Same.WarnOnly, "across": rule.Same.AcrossTables,
	} {
		if used {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// checkKeysFit refuses the keys of another kind of rule, which would have no effect.
func (errs *keyErrors) checkKeysFit(rule checks.Rule) {
	for _, key := range lists.Without(bodyKeysUsed(rule), bodyKeys[AssertionOf(rule.Kind)]) {
		fix := "Move it to a rule of its own."
		switch {
		case slices.Contains(changeKeys, key):
			fix = "Move it to a rule of its own, or use level: warn here."
		case key == "ignoreColumns":
			fix = "Remove it: this rule allows other columns unless allowOtherFields is false."
		}
		owners := lists.Keep(assertions, func(assertion string) bool { return slices.Contains(bodyKeys[assertion], key) })
		errs.add(key, noItem, "%s belongs to %s rules. %s", key, strings.Join(lists.Map(owners, strconv.Quote), " and "), fix)
	}
}
