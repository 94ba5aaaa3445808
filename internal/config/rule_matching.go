package config

import (
	"encoding/json"

	"schemawatch/checks"
	"schemawatch/internal/rulefile"
	"schemawatch/models"
)

// setRules puts a file's rules in a draft. Each stored rule that one of them
// is an edit of keeps its id, and so its baselines.
func (tx *editTx) setRules(d *draft, written []rulefile.Rule) error {
	specs := make([]checks.Rule, len(written))
	var errs rulefile.Errors
	for i, rule := range written {
		var err error
		specs[i], err = withTemplate(tx.Queries, rule.Rule)
		if err := collectFileErrors(&errs, atPosition(rule.At, err)); err != nil {
			return err
		}
	}
	if len(errs) > 0 {
		return errs
	}
	d.rules = matchRules(d.storedRules, specs)
	for i := range d.rules {
		// A rule that only names its template keeps the body it has: a locked
		// template has passed its edits on already, and an unlocked one does not.
		if stored := d.rules[i].Spec; written[i].Kind == "" && stored.Template == specs[i].Template {
			specs[i] = rulefile.WithBodyOf(specs[i], stored)
		}
		d.rules[i].Spec = specs[i]
	}
	return nil
}

// ruleKeys are the ways to match a file's rule with a stored one, the most reliable first. An empty key matches
// nothing.
var ruleKeys = []func(checks.Rule) string{
	func(r checks.Rule) string { return r.Identity },
	func(r checks.Rule) string { return r.Name },
	jsonKey,
	func(r checks.Rule) string { return jsonKey(rulefile.WithBodyOf(checks.Rule{Tables: r.Tables}, r)) },
	func(r checks.Rule) string {
		if r.Name != "" || r.Identity != "" {
			return ""
		}
		return string(r.Kind)
	},
}

func jsonKey(rule checks.Rule) string {
	text, _ := json.Marshal(rule) // A rule that does not encode matches nothing.
	return string(text)
}

// matchRules returns, for each wanted rule, the stored one that it is an edit of, or a zero Rule.
func matchRules(stored []models.Rule, wanted []checks.Rule) []models.Rule {
	matched := make([]models.Rule, len(wanted))
	taken := map[int64]bool{}
	for _, keyOf := range ruleKeys {
		unmatched := map[string][]models.Rule{}
		for _, rule := range stored {
			if !taken[rule.ID] {
				key := keyOf(rule.Spec)
				unmatched[key] = append(unmatched[key], rule)
			}
		}
		for i, rule := range wanted {
			if matched[i].ID != 0 || len(unmatched) == 0 {
				continue
			}
			if key := keyOf(rule); key != "" && len(unmatched[key]) > 0 {
				matched[i], unmatched[key] = unmatched[key][0], unmatched[key][1:]
				taken[matched[i].ID] = true
			}
		}
	}
	return matched
}
