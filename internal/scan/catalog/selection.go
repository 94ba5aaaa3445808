package catalog

import (
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source"
	"schemawatch/models"
)

// Resolve finds the table that a person meant by a name: the exact one, or else
// the only one that fits in another letter case. A table that was read before
// still counts when it is gone, so that no look-alike is read in its place.
func (c *Catalog) Resolve(selector checks.Selector) *Table {
	exact := c.Entry(selector.TableName())
	if exact.Listed() || exact.EverRead() {
		return exact
	}
	alike := c.LookAlikes(selector)
	listed := lists.Keep(alike, (*Table).Listed)
	// A name that has meant one table goes on meaning it when a look-alike turns up.
	meantBefore := lists.Keep(alike, func(t *Table) bool { return t.WasInDataset && !exact.WasInDataset })
	for _, candidates := range [][]*Table{meantBefore, listed, alike} {
		if len(candidates) == 1 {
			return candidates[0]
		}
	}
	if len(listed) > 1 {
		exact.SetUnreachable(problem.New(problem.BadInput,
			"The name %s fits both %s and %s. Write it in the letter case of the one you mean.",
			exact.Label, listed[0].Label, listed[1].Label))
	}
	return exact
}

// match finds, in one pass, the tables under each pattern: those listed, and those whose absence needs explaining.
// If a schema has exactly a pattern's name, schemas in another letter case do not match.
func (c *Catalog) match(selectors ...[]checks.Selector) {
	c.matches = map[checks.Selector][]*Table{}
	patterns := source.NewPatternIndex(lists.Unique(slices.Concat(selectors...)))
	schemaOf := func(t *Table) string { return t.Name.Absolute(c.DefaultSchema).Schema }
	schemas := map[string]bool{}
	for _, t := range c.tables {
		if t.Listed() || t.EverRead() {
			schemas[schemaOf(t)] = true
		}
	}
	for _, t := range c.tables {
		if !t.Listed() && !t.Expected {
			continue
		}
		for pattern := range patterns.Matching(t.Name, c.DefaultSchema) {
			if pattern.Schema.Wild || !schemas[pattern.Schema.Text] || schemaOf(t) == pattern.Schema.Text {
				c.matches[pattern] = append(c.matches[pattern], t)
			}
		}
	}
}

// find takes a name, or a pattern that was given to match.
func (c *Catalog) find(selector checks.Selector) []*Table {
	if selector.IsPattern() {
		return c.matches[selector]
	}
	return []*Table{c.Resolve(selector)}
}

// Find returns the tables that some selectors mean, and a NoMatch for each pattern that matches nothing.
func (c *Catalog) Find(selectors []checks.Selector) (tables []*Table) {
	c.match(selectors)
	for _, selector := range lists.Unique(selectors) {
		found := c.find(selector)
		if len(found) == 0 {
			found = append(found, c.noMatch(selector.String()))
		}
		for _, t := range found {
			t.schemaNamed = t.schemaNamed || !selector.Schema.Wild
		}
		tables = append(tables, found...)
	}
	return lists.Unique(tables)
}

// Select returns a dataset's tables by name, and then a NoMatch for each pattern that matches nothing.
func (c *Catalog) Select(selectors, exclude []checks.Selector) []*Table {
	c.match(selectors, exclude)
	excluded := map[*Table]bool{}
	for _, selector := range exclude {
		for _, t := range c.find(selector) {
			excluded[t] = true
		}
	}
	excludePatterns := source.NewPatternIndex(exclude)
	var selected, unmatched []*Table
	for _, selector := range lists.Unique(selectors) {
		found := c.find(selector)
		if len(found) == 0 {
			unmatched = append(unmatched, c.noMatch(selector.String()))
		}
		membership := ByName
		if selector.IsPattern() {
			membership = ByPattern
		}
		for _, t := range found {
			// find gives a pattern only the tables that exist or should, so a missing name is matched here.
			if excluded[t] || !t.Listed() && !t.Expected && excludePatterns.Matches(t.Name, c.DefaultSchema) {
				continue
			}
			if t.Membership == Outside {
				selected = append(selected, t)
			}
			t.Membership, t.schemaNamed = max(t.Membership, membership), t.schemaNamed || !selector.Schema.Wild
		}
	}
	slices.SortFunc(selected, func(a, b *Table) int { return source.CompareNames(a.Name, b.Name) })
	return append(selected, unmatched...)
}

func (c *Catalog) noMatch(pattern string) *Table {
	return &Table{
		Label: pattern, Row: c.patterns[pattern], State: NoMatch, Membership: ByName,
		Err: problem.New(problem.Missing, "The pattern %s matches no table. Check its spelling and the account's rights.", pattern),
	}
}

// EnabledRules gives the rules in the order that they run: expected schemas first.
func EnabledRules(rules []models.Rule) (ordered []*models.Rule) {
	for _, kind := range []checks.RuleKind{checks.ExpectedRule, checks.SameRule, checks.ChangeRule} {
		for i := range rules {
			if rules[i].Spec.Kind == kind && !rules[i].Spec.Disabled {
				ordered = append(ordered, &rules[i])
			}
		}
	}
	return ordered
}

// Assign selects a dataset's tables and gives each its rules. It adds the missing
// tables that only a rule names, and also returns the rules that cover nothing.
func (c *Catalog) Assign(dataset models.Dataset, rules []*models.Rule) (tables []*Table, idle []*models.Rule) {
	selected := c.Select(dataset.Tables, dataset.Exclude)
	tables = selected
	if narrowed := lists.Map(rules, func(r *models.Rule) []checks.Selector { return r.Spec.Tables }); len(slices.Concat(narrowed...)) > 0 {
		c.match(narrowed...)
	}
	patterns := newSelectorSet(lists.Keep(dataset.Tables, checks.Selector.IsPattern))
	exclude := newSelectorSet(dataset.Exclude)
	wouldBeSelected := func(t *Table) bool {
		return !t.Listed() && patterns.matches(t.Name, c.DefaultSchema) && !exclude.matches(t.Name, c.DefaultSchema)
	}
	for _, rule := range rules {
		used := false
		use := func(t *Table, byName bool) {
			if t.Membership == Outside && len(t.Rules) == 0 {
				tables = append(tables, t)
			}
			t.addRule(rule, byName)
			t.schemaNamed = t.schemaNamed || byName
			used = true
		}
		if len(rule.Spec.Tables) == 0 {
			for _, t := range selected {
				use(t, false)
			}
		}
		for _, selector := range rule.Spec.Tables {
			byName := !selector.IsPattern()
			for _, t := range c.find(selector) {
				if t.Membership != Outside || byName && wouldBeSelected(t) {
					use(t, byName)
				}
			}
		}
		if !used {
			idle = append(idle, rule)
		}
	}
	return tables, idle
}

// addRule lists a rule once, however many of its selectors fit the table.
func (t *Table) addRule(rule *models.Rule, byName bool) {
	last := len(t.Rules) - 1
	if last >= 0 && t.Rules[last].Rule == rule {
		t.Rules[last].ByName = t.Rules[last].ByName || byName
		return
	}
	t.Rules = append(t.Rules, RuleUse{Rule: rule, ByName: byName || t.Membership == ByName})
}
