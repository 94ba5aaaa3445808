package ruleform

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/ui/field"
)

// Off is the level of a condition that neither warns nor fails.
const Off = "off"

// textFields can spell one value in several ways.
var textFields = []field.Key{
	field.Name, field.Description, field.Tags, field.Tables, field.Fields, field.Types, field.Forbidden, field.IgnoreColumns,
	field.NotNull, field.PrimaryKey,
}

func hasProblem(problems problem.List, key field.Key) bool {
	return slices.ContainsFunc(problems, func(p *problem.Error) bool { return p.Field == string(key) })
}

// ConditionField names the field that holds a condition's level.
func ConditionField(condition checks.Condition) field.Key {
	return field.Key(strings.ReplaceAll(string(condition), " ", "_"))
}

// valuesOf leaves out the other kinds' fields, so that what was typed there is still there on switching back.
func valuesOf(rule checks.Rule) field.Values {
	values := field.Values{
		field.Kind: {string(checks.ChangeRule)}, field.Name: {rule.Name}, field.Description: {rule.Description}, field.Tags: {rulefile.JoinList(rule.Tags)},
		field.Tables: {rulefile.JoinTables(rule.Tables)}, field.Enabled: tick(!rule.Disabled),
		field.TemplateID: tick(strings.HasPrefix(rule.Template, checks.SavedTemplatePrefix)),
	}
	if rule.Kind == checks.ExpectedRule {
		expect := rule.Expect
		maps.Copy(values, field.Values{
			field.Kind: {string(rule.Kind)}, field.Fields: {rulefile.JoinList(expect.Fields)}, field.Types: {joinTypes(expect)},
			field.Forbidden: {rulefile.JoinList(expect.Forbidden)}, field.Strict: tick(expect.NoOtherFields),
			field.NotNull: {rulefile.JoinList(expect.NotNull)}, field.PrimaryKey: {rulefile.JoinList(expect.PrimaryKey)},
			field.Ordered: tick(expect.Ordered), field.Level: levelOf(expect.WarnOnly),
		})
		return values
	}
	values.Set(field.IgnoreColumns, rulefile.JoinList(rule.IgnoreColumns))
	if rule.Kind == checks.SameRule {
		maps.Copy(values, field.Values{
			field.Kind: {string(rule.Kind)}, field.Across: tick(rule.Same.AcrossTables), field.SameLevel: levelOf(rule.Same.WarnOnly),
		})
		return values
	}
	for _, info := range checks.Conditions() {
		level := Off
		if slices.Contains(rule.Fail, info.Condition) {
			level = string(checks.Fail)
		} else if slices.Contains(rule.Warn, info.Condition) {
			level = string(checks.Warn)
		}
		values.Set(ConditionField(info.Condition), level)
	}
	return values
}

func levelOf(warnOnly bool) []string {
	if warnOnly {
		return []string{string(checks.Warn)}
	}
	return []string{string(checks.Fail)}
}

func tick(on bool) []string {
	if on {
		return []string{"on"}
	}
	return nil
}

// ruleIn reads all of a form's fields, of every kind.
func ruleIn(values field.Values) (checks.Rule, problem.List) {
	tables, tablesErr := rulefile.SplitTables(string(field.Tables), values.Get(field.Tables))
	types, problems := splitTypes(values.Get(field.Types))
	rule := checks.Rule{
		Kind: checks.ChangeRule, Name: strings.TrimSpace(values.Get(field.Name)), Description: strings.TrimSpace(unixLines(values.Get(field.Description))),
		Tags: rulefile.SplitList(values.Get(field.Tags)), Tables: tables, Disabled: values.Get(field.Enabled) == "", Template: values.Get(field.TemplateID),
		Expect: checks.Expectation{
			Fields: rulefile.SplitList(values.Get(field.Fields)), Types: types, Forbidden: rulefile.SplitList(values.Get(field.Forbidden)),
			NotNull: rulefile.SplitList(values.Get(field.NotNull)), PrimaryKey: rulefile.SplitList(values.Get(field.PrimaryKey)),
			NoOtherFields: values.Get(field.Strict) != "", Ordered: values.Get(field.Ordered) != "", WarnOnly: values.Get(field.Level) == string(checks.Warn),
		},
		Same:          checks.Sameness{AcrossTables: values.Get(field.Across) != "", WarnOnly: values.Get(field.SameLevel) == string(checks.Warn)},
		IgnoreColumns: rulefile.SplitList(values.Get(field.IgnoreColumns)),
	}
	if kind := checks.RuleKind(values.Get(field.Kind)); kind == checks.ExpectedRule || kind == checks.SameRule {
		rule.Kind = kind
	}
	if rule.Kind != checks.ExpectedRule {
		problems = nil
	}
	for _, info := range checks.Conditions() {
		switch values.Get(ConditionField(info.Condition)) {
		case string(checks.Warn):
			rule.Warn = append(rule.Warn, info.Condition)
		case string(checks.Fail):
			rule.Fail = append(rule.Fail, info.Condition)
		}
	}
	return rule, append(problem.All(tablesErr), problems...)
}

// joinTypes writes a line for each type, in the order of the fields.
func joinTypes(expect checks.Expectation) string {
	var lines []string
	left := maps.Clone(expect.Types)
	for _, name := range slices.Concat(expect.Fields, slices.Sorted(maps.Keys(left))) {
		wanted, ok := left[name]
		if !ok {
			continue
		}
		delete(left, name)
		if strings.ContainsAny(name, `:"`) || name != strings.TrimSpace(name) {
			name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		}
		lines = append(lines, name+": "+wanted)
	}
	return strings.Join(lines, "\n")
}

var typeLine = regexp.MustCompile(`^(?:"((?:[^"]|"")+)"|([^:"]*[^:"\s]))\s*:\s*(\S.*)$`)

func splitTypes(text string) (types map[string]string, problems problem.List) {
	for i, line := range strings.Split(strings.TrimPrefix(unixLines(text), "\n"), "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		parts := typeLine.FindStringSubmatch(line)
		if parts == nil {
			return nil, problem.List{field.Types.Problem("Line %d of the types needs a field, a colon and a type, as in total: numeric(10,2).", i+1)}
		}
		if types == nil {
			types = map[string]string{}
		}
		types[strings.ReplaceAll(parts[1], `""`, `"`)+parts[2]] = parts[3]
	}
	return types, nil
}
