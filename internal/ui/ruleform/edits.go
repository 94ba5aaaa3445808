package ruleform

import (
	"maps"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/ui/field"
)

// edit is one thing that was done in the form.
type edit func(*checks.Rule)

// editsIn compares the form with how it would show the agreed rule. Both are
// read alike, so a difference in spelling alone is no edit.
func editsIn(typed field.Values, agreed checks.Rule) ([]edit, problem.List) {
	if !typed.Has(field.Kind) {
		return nil, nil
	}
	now, problems := ruleIn(typed)
	was, _ := ruleIn(valuesOf(agreed))
	// What cannot be read yet is no edit yet.
	if hasProblem(problems, field.Tables) {
		now.Tables = was.Tables
	}
	if hasProblem(problems, field.Types) {
		now.Expect.Types = was.Expect.Types
	}
	edits := slices.Concat(
		valueEdit(&was, &now, func(r *checks.Rule) *string { return &r.Name }),
		valueEdit(&was, &now, func(r *checks.Rule) *string { return &r.Description }),
		valueEdit(&was, &now, func(r *checks.Rule) *bool { return &r.Disabled }),
		listEdit(&was, &now, func(r *checks.Rule) *[]string { return &r.Tags }),
		listEdit(&was, &now, func(r *checks.Rule) *[]checks.Selector { return &r.Tables }),
	)
	if was.Template != "" && now.Template == "" {
		edits = append(edits, func(r *checks.Rule) { r.Template = "" })
	}
	edits = append(edits, bodyEdits(&was, &now)...)
	if now.Kind == checks.ExpectedRule {
		edits = append(edits, tickEdits(typed)...)
	}
	return edits, problems
}

// bodyEdits are those to what the rule checks. A change of kind takes all of that from the form.
func bodyEdits(was, now *checks.Rule) []edit {
	ignored := listEdit(was, now, func(r *checks.Rule) *[]string { return &r.IgnoreColumns })
	switch {
	case now.Kind != was.Kind:
		return []edit{func(r *checks.Rule) { *r = rulefile.WithBodyOf(*r, *now) }}
	case now.Kind == checks.ChangeRule:
		return slices.Concat(
			listEdit(was, now, func(r *checks.Rule) *[]checks.Condition { return &r.Warn }),
			listEdit(was, now, func(r *checks.Rule) *[]checks.Condition { return &r.Fail }),
			ignored,
		)
	case now.Kind == checks.SameRule:
		return slices.Concat(
			valueEdit(was, now, func(r *checks.Rule) *bool { return &r.Same.AcrossTables }),
			valueEdit(was, now, func(r *checks.Rule) *bool { return &r.Same.WarnOnly }),
			ignored,
		)
	}
	return slices.Concat(
		listEdit(was, now, func(r *checks.Rule) *[]string { return &r.Expect.Fields }),
		listEdit(was, now, func(r *checks.Rule) *[]string { return &r.Expect.Forbidden }),
		listEdit(was, now, func(r *checks.Rule) *[]string { return &r.Expect.NotNull }),
		listEdit(was, now, func(r *checks.Rule) *[]string { return &r.Expect.PrimaryKey }),
		typesEdit(was.Expect.Types, now.Expect.Types),
		valueEdit(was, now, func(r *checks.Rule) *bool { return &r.Expect.NoOtherFields }),
		valueEdit(was, now, func(r *checks.Rule) *bool { return &r.Expect.Ordered }),
		valueEdit(was, now, func(r *checks.Rule) *bool { return &r.Expect.WarnOnly }),
	)
}

func valueEdit[T comparable](was, now *checks.Rule, part func(*checks.Rule) *T) []edit {
	if *part(was) == *part(now) {
		return nil
	}
	return []edit{func(r *checks.Rule) { *part(r) = *part(now) }}
}

// listEdit takes the form's list or, if the YAML's was edited too, adds and removes what the form did.
func listEdit[T comparable](was, now *checks.Rule, part func(*checks.Rule) *[]T) []edit {
	before, after := *part(was), *part(now)
	if slices.Equal(before, after) {
		return nil
	}
	return []edit{func(r *checks.Rule) {
		if written := *part(r); len(lists.Without(written, before))+len(lists.Without(before, written)) > 0 {
			*part(r) = lists.Unique(append(lists.Without(written, lists.Without(before, after)), lists.Without(after, before)...))
		} else {
			*part(r) = after
		}
	}}
}

// typesEdit sets and removes the types that the form did, and leaves the YAML's others.
func typesEdit(before, after map[string]string) []edit {
	if maps.Equal(before, after) {
		return nil
	}
	return []edit{func(r *checks.Rule) {
		types := map[string]string{}
		maps.Copy(types, r.Expect.Types)
		maps.DeleteFunc(types, func(name, _ string) bool { return before[name] != "" && after[name] == "" })
		for name, wanted := range after {
			if wanted != before[name] {
				types[name] = wanted
			}
		}
		r.Expect.Types = types
	}}
}

// tidied drops what the form's edits have made untrue.
func tidied(before, rule checks.Rule) checks.Rule {
	switch rule.Kind {
	case checks.ExpectedRule:
		rule.Warn, rule.Fail, rule.IgnoreColumns, rule.Same = nil, nil, nil, checks.Sameness{}
	case checks.SameRule:
		rule.Warn, rule.Fail, rule.Expect = nil, nil, checks.Expectation{}
	default:
		rule.Expect, rule.Same = checks.Expectation{}, checks.Sameness{}
	}
	if rule.Kind != before.Kind {
		if isStockName(rule) {
			rule.Name = ""
		}
		rule.Template = ""
	}
	sameConditions := slices.Equal(rule.Warn, before.Warn) && slices.Equal(rule.Fail, before.Fail)
	if !sameConditions && !strings.HasPrefix(rule.Template, checks.SavedTemplatePrefix) {
		rule.Template = ""
	}
	return rule
}
