package view

import (
	"bytes"
	"maps"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/rulefile"
	"schemawatch/models"
)

// RuleMatch is the edit that makes an expected schema rule fit a table as it is now.
type RuleMatch struct {
	Form
	Dataset models.Dataset
	Table   models.Table
	Rule    models.Rule
	Updated checks.Rule
	// Digest, sent back, agrees to this edit and no other.
	Digest string
}

func (m RuleMatch) Edits() bool {
	return !bytes.Equal(rulefile.MarshalRule(m.Rule.Spec), rulefile.MarshalRule(m.Updated))
}

// ReachesOthers reports whether the rule may check tables beside this one.
func (m RuleMatch) ReachesOthers() bool {
	tables := m.Rule.Spec.Tables
	return m.Dataset.TableCount > 1 && (len(tables) != 1 || tables[0].IsPattern())
}

// ExpectationEdit is one line of an edit: what happens, and to which names.
type ExpectationEdit struct {
	Label string
	Tone  Tone
	Names []string
}

func ExpectationEdits(before, after checks.Expectation) []ExpectationEdit {
	var retyped, reordered []string
	for _, name := range slices.Sorted(maps.Keys(before.Types)) {
		if now := after.Types[name]; now != "" && now != before.Types[name] {
			retyped = append(retyped, name+" "+before.Types[name]+" → "+now)
		}
	}
	removed, added := lists.Without(before.Fields, after.Fields), lists.Without(after.Fields, before.Fields)
	if !slices.Equal(lists.Without(before.Fields, removed), lists.Without(after.Fields, added)) {
		reordered = after.Fields
	}
	return slices.DeleteFunc([]ExpectationEdit{
		{"No longer required", ToneFail, removed},
		{"Now required", TonePass, added},
		{"Another type", ToneRetyped, retyped},
		{"May now be null", ToneNeutral, lists.Without(before.NotNull, after.NotNull)},
		{"No longer in the primary key", ToneNeutral, lists.Without(before.PrimaryKey, after.PrimaryKey)},
		{"Now in the primary key", ToneNeutral, lists.Without(after.PrimaryKey, before.PrimaryKey)},
		{"No longer forbidden", ToneNeutral, lists.Without(before.Forbidden, after.Forbidden)},
		{"New order", ToneMoved, reordered},
	}, func(e ExpectationEdit) bool { return len(e.Names) == 0 })
}
