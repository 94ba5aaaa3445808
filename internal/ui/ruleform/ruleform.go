// Package ruleform keeps the rule editor's form and its YAML in step. It is
// pure: a page's values go in, and the next page's values come out.
//
// The YAML is the rule, and the form is a way to edit it. A page carries the
// rule that its form was drawn from, and whatever differs from that in the form
// is an edit, to be made to whatever the YAML says now. So keys that the form
// lacks survive, and both can be edited at once. Text that is not a rule is
// never written over: the form's edits wait beside it.
package ruleform

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/ui/field"
)

// Draft is a rule in the editor.
type Draft struct {
	// Rule is the one that the form shows.
	Rule checks.Rule
	// Values are what the next page's fields hold.
	Values field.Values
	// FileErrors are the YAML's, and Problems the form's.
	FileErrors rulefile.Errors
	Problems   problem.List
	// KeepsText is set while the YAML field holds something that the form must not write over.
	// EditsWait is set if the form then has edits.
	KeepsText, EditsWait bool
}

// Of starts editing a rule.
func Of(rule checks.Rule) Draft {
	d := Draft{Values: field.Values{}}
	d.Set(rule)
	return d
}

// Read applies what was edited in a page.
func Read(typed field.Values) Draft {
	d, rule := Draft{Values: maps.Clone(typed)}, agreedIn(typed)
	if text := typed.Get(field.YAML); digest(text) != typed.Get(field.AgreedYAML) {
		if parsed, err := rulefile.ParseRule([]byte(text)); err == nil {
			rule = parsed
		} else {
			d.FileErrors, _ = errors.AsType[rulefile.Errors](err)
			d.KeepsText = true
		}
	}
	d.applyEdits(typed, rule)
	return d
}

// ReadAs is Read for text in another tool's format, which stands for a rule.
func ReadAs(typed field.Values, rule checks.Rule) Draft {
	d := Draft{Values: maps.Clone(typed), KeepsText: true}
	d.agreeOn(rule, "")
	d.applyEdits(typed, rule)
	return d
}

func (d *Draft) applyEdits(typed field.Values, rule checks.Rule) {
	var edits []edit
	if edits, d.Problems = editsIn(typed, agreedIn(typed)); len(edits) == 0 {
		d.Show(rule)
		return
	}
	before := rule
	rule.Expect.Types = maps.Clone(rule.Expect.Types)
	for _, edit := range edits {
		edit(&rule)
	}
	d.Set(tidied(before, rule))
}

// Err is what keeps the draft from being a rule, if anything.
func (d Draft) Err() error {
	if len(d.FileErrors) > 0 {
		return d.FileErrors
	}
	return d.Problems.OrNil()
}

// IsWholeFile reports whether the YAML field holds more than the editor takes, which Import would.
func (d Draft) IsWholeFile() bool {
	return d.KeepsText && d.Err() != nil && rulefile.IsWholeFile([]byte(d.Values.Get(field.YAML)))
}

// Set replaces the rule, in the form and, unless its text is kept, in the YAML.
func (d *Draft) Set(rule checks.Rule) {
	if d.EditsWait = d.KeepsText; !d.KeepsText {
		d.Values.Set(field.YAML, string(rulefile.MarshalRule(rule)))
	}
	d.Show(rule)
}

// ReplaceText gives up the text that was kept, for the form's rule.
func (d *Draft) ReplaceText() {
	d.KeepsText, d.FileErrors = false, nil
	d.Set(d.Rule)
}

// Show puts a rule in the form, and leaves the YAML as it was typed. A field keeps its
// text too, if that has a problem or already says the same: someone may be typing in it.
func (d *Draft) Show(rule checks.Rule) {
	d.Rule = rule
	if !d.KeepsText {
		d.agreeOn(rule, digest(d.Values.Get(field.YAML)))
	}
	typed, problems := ruleIn(d.Values)
	said, values := valuesOf(typed), valuesOf(rule)
	for _, key := range textFields {
		if said.Has(key) && said.Get(key) == values.Get(key) || hasProblem(problems, key) {
			delete(values, key)
		}
	}
	maps.Copy(d.Values, values)
}

// agreeOn notes the rule from which the form's edits count, and the YAML that is known to stand for it.
func (d *Draft) agreeOn(rule checks.Rule, yamlDigest string) {
	encoded, _ := json.Marshal(rule) // Only metadata could fail, and it was read from JSON or YAML.
	d.Values.Set(field.AgreedRule, string(encoded))
	d.Values.Set(field.AgreedYAML, yamlDigest)
}

func agreedIn(typed field.Values) (rule checks.Rule) {
	if json.Unmarshal([]byte(typed.Get(field.AgreedRule)), &rule) != nil {
		return checks.Rule{}
	}
	return rule
}

// UseTemplate makes the rule check what a template does. A name that the person chose stays.
// It does nothing while the text is kept, as only the YAML can hold the template's id.
func (d *Draft) UseTemplate(template checks.Rule) {
	if d.KeepsText {
		return
	}
	rule := d.Rule
	if rule.Name == "" || isStockName(rule) {
		rule.Name = template.Name
	}
	rule.Template = template.Template
	d.Set(rulefile.WithBodyOf(rule, template))
}

func isStockName(rule checks.Rule) bool {
	for _, stock := range append(checks.SystemTemplates(), checks.SuggestedRule()) {
		if rule.Name == stock.Name {
			return true
		}
	}
	return rule.Template == checks.SavedTemplatePrefix+rule.Name
}

// digest ignores the line breaks that browsers change.
func digest(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Trim(unixLines(text), "\n"))))
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
