package rulefile

import (
	"cmp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

const (
	changeAssertion   = "change for schema"
	expectedAssertion = "expected schema"
	sameAssertion     = "same schema"
)

var (
	assertions   = []string{changeAssertion, expectedAssertion, sameAssertion}
	changeKeys   = []string{"warn", "fail"}
	expectedKeys = []string{"fields", "allowOtherFields", "types", "notNull", "primaryKey", "forbidden", "ordered", "level"}
	ruleKeys     = slices.Concat(
		[]string{"assertion", "templateId", "name", "identity", "description", "tags", "enabled", "tables"},
		changeKeys, expectedKeys, []string{"across", "ignoreColumns"},
		[]string{"severity", "coverage", "filter", "rowFields", "metadata", "pass", "templateParameters"},
	)
	templateKeys = slices.Concat(ruleKeys, []string{"locked"})
)

// rule reads one entry of rules or templates. It returns false for a DataWorks rule of another kind.
func (r *reader) rule(n *node, keys []string) (rule checks.Rule, supported bool) {
	if n.is(scalarNode) && typingHint(n.text) == "" {
		n = &node{kind: mapNode, at: n.at, children: []*node{{kind: scalarNode, text: "assertion", at: n.at}, n}}
	}
	if !r.isMap(n, "a rule") {
		return rule, true
	}
	if other := otherKind(n); other != nil {
		r.reportUnsupported(other)
		return rule, false
	}
	before := len(r.errs)
	misspelled := r.onlyKeys(n, "a rule", keys)
	rule = checks.Rule{
		Name:        r.text(n, "name"),
		Identity:    r.text(n, "identity"),
		Description: r.text(n, "description"),
		Tags:        r.names(n, "tags"),
		Disabled:    !r.boolean(n, "enabled", true),
		Tables:      r.selectors(n, "tables"),
		Template:    templateID(r.text(n, "templateId")),
		Kept:        r.kept(n),
	}
	r.notEmpty(n, "tables", "Name a table, or remove the key to check all of the dataset's tables.")
	r.body(n, &rule)
	found := validateRule(rule)
	if len(misspelled) > 0 || r.unfinished && rule.Kind != "" || len(r.errs) > before && n.has("assertion") && rule.Kind == "" {
		found = slices.DeleteFunc(found, func(e keyError) bool { return e.missing })
	}
	r.report(n, found)
	return rule, true
}

// otherKind returns the assertion or templateId that makes a rule one about rows rather than a typo.
func otherKind(n *node) *node {
	assertion, template := n.get("assertion"), n.get("templateId")
	id := strings.ToLower(strings.Join(strings.Fields(template.scalar()), ""))
	switch text := keyword(assertion.scalar()); {
	case strings.Contains(text, "schema") && !strings.ContainsAny(text, "<>=("), text != "" && isTypoOf(text, assertions):
		return nil
	case text != "":
		return assertion
	case id == "", strings.HasPrefix(id, "save"), strings.Contains(id, "schema"), isTypoOf(id, systemTemplateIDs()):
		return nil
	}
	return template
}

func (r *reader) reportUnsupported(n *node) {
	if r.unsupported != nil {
		r.unsupported(n)
		return
	}
	r.errorf(n.at, "The rule %s is unsupported: Schemawatch checks schemas only, with %q, %q and %q. Remove the rule, or import the file to leave it out.",
		quote(n.text), changeAssertion, expectedAssertion, sameAssertion)
}

// templateID gives an id its own spelling, and leaves one that is unknown as it is.
func templateID(text string) string {
	if prefix, name, ok := strings.Cut(text, ":"); ok && strings.EqualFold(strings.TrimSpace(prefix)+":", checks.SavedTemplatePrefix) {
		return checks.SavedTemplatePrefix + strings.TrimSpace(name)
	}
	return cmp.Or(findWord(strings.Join(strings.Fields(text), ""), systemTemplateIDs()), text)
}

func systemTemplateIDs() []string {
	return lists.Map(checks.SystemTemplates(), func(template checks.Rule) string { return template.Template })
}

// templateConditions returns what a system template fails on, and nil for any other id.
func templateConditions(id string) []checks.Condition {
	for _, template := range checks.SystemTemplates() {
		if template.Template == id {
			return template.Fail
		}
	}
	return nil
}

func (r *reader) body(n *node, rule *checks.Rule) {
	assertion := r.choice(n, "assertion", assertions...)
	fromTemplate := templateConditions(rule.Template)
	given := func(key string) bool { return !n.get(key).absent() }
	switch {
	case assertion == expectedAssertion:
		rule.Kind = checks.ExpectedRule
	case assertion == sameAssertion:
		rule.Kind = checks.SameRule
	case assertion == changeAssertion, fromTemplate != nil, slices.ContainsFunc(changeKeys, given):
		rule.Kind = checks.ChangeRule
	case given("across"):
		rule.Kind = checks.SameRule
	case slices.ContainsFunc(expectedKeys, given):
		rule.Kind = checks.ExpectedRule
	}
	if rule.Kind != "" && !given("assertion") && rule.Template == "" && !hasTypoOf(n, "assertion", "templateId") {
		r.errorf(n.at, "This rule has no assertion. Add assertion: %s.", AssertionOf(rule.Kind))
	}
	rule.Warn, rule.Fail = r.conditions(n, "warn"), r.conditions(n, "fail")
	rule.IgnoreColumns = r.names(n, "ignoreColumns")
	rule.Expect = r.expectation(n)
	rule.Same.AcrossTables = r.choice(n, "across", "schemas", "tables") == "tables"
	if rule.Kind == checks.SameRule {
		rule.Same.WarnOnly, rule.Expect.WarnOnly = rule.Expect.WarnOnly, false
	}
	// A system template's condition fails unless the rule says otherwise.
	ownBody := assertion != "" && len(rule.Warn) > 0 || len(rule.Fail) > 0
	if rule.Kind == checks.ChangeRule && fromTemplate != nil && !ownBody && !slices.Contains(rule.Warn, fromTemplate[0]) {
		rule.Fail = fromTemplate
	}
}

func hasTypoOf(n *node, keys ...string) bool {
	for key := range n.entries {
		if findWord(key.text, templateKeys) == "" && nearest(key.text, keys) != "" {
			return true
		}
	}
	return false
}

// AssertionOf is what a rule file calls a kind of rule.
func AssertionOf(kind checks.RuleKind) string {
	switch kind {
	case checks.ExpectedRule:
		return expectedAssertion
	case checks.SameRule:
		return sameAssertion
	default:
		return changeAssertion
	}
}

func conditionWords() []string {
	return lists.Map(checks.Conditions(), func(info checks.ConditionInfo) string { return string(info.Condition) })
}

// conditions leaves an unknown condition as typed, for validateRule to name.
func (r *reader) conditions(parent *node, key string) []checks.Condition {
	var conditions []checks.Condition
	for _, item := range r.scalars(parent.get(key), key) {
		conditions = append(conditions, checks.Condition(cmp.Or(findWord(item.text, conditionWords()), item.text)))
	}
	return conditions
}

func (r *reader) expectation(n *node) checks.Expectation {
	return checks.Expectation{
		Fields:        r.names(n, "fields"),
		NoOtherFields: !r.boolean(n, "allowOtherFields", true),
		Types:         r.types(n.get("types")),
		NotNull:       r.names(n, "notNull"),
		PrimaryKey:    r.names(n, "primaryKey"),
		Forbidden:     r.names(n, "forbidden"),
		Ordered:       r.boolean(n, "ordered", false),
		WarnOnly:      r.choice(n, "level", "fail", "warn") == "warn",
	}
}

// types reads column names and their types. Unlike keywords, names that differ in case are different keys.
func (r *reader) types(n *node) map[string]string {
	if !n.absent() && n.kind != mapNode {
		r.errorf(n.at, "Expected names with their types, as in {id: bigint}, but found %s.", n.describe())
	}
	var types map[string]string
	names := uniqueNames{}
	for key, value := range n.entries {
		names.add(r, key, "field")
		r.checkTyping(key)
		if !value.is(scalarNode) || !value.quoted && strings.HasSuffix(value.text, ",") {
			r.errorf(key.at, "The field %s needs one type, such as bigint, but has %s. Put quotes around a type that holds commas or brackets.", quote(key.text), value.describe())
			continue
		}
		if types == nil {
			types = map[string]string{}
		}
		types[key.text] = value.text
	}
	return types
}

func (r *reader) kept(n *node) checks.Kept {
	kept := checks.Kept{
		Severity:  r.choice(n, "severity", severities...),
		Coverage:  r.number(n, "coverage"),
		Filter:    r.text(n, "filter"),
		RowFields: r.names(n, "rowFields"),
	}
	if metadata := n.get("metadata"); !metadata.absent() {
		kept.Metadata = metadata.appendJSON(nil)
	}
	return kept
}

// report places errors at the keys and entries that they concern.
func (r *reader) report(n *node, found keyErrors) {
	itemsOf := map[string][]*node{}
	for _, e := range found {
		at := n.at
		key, value := n.entry(e.key)
		switch {
		case key == nil || e.missing:
		case e.item != noItem:
			if itemsOf[e.key] == nil {
				itemsOf[e.key] = new(reader).scalars(value, e.key)
			}
			at = key.at
			if e.item < len(itemsOf[e.key]) {
				at = itemsOf[e.key][e.item].at
			}
		case value.is(scalarNode):
			at = value.at
		default:
			at = key.at
		}
		r.errorf(at, "%s", e.message)
	}
}
