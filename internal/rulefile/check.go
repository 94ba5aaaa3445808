package rulefile

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/schedule"
)

var severities = []string{"High", "Normal"}

// CheckRule checks a rule that a form or the API built, as Parse checks one
// from a file. Each problem's Field is the rule file's key for the value.
func CheckRule(rule checks.Rule) error { return validateRule(rule).problems().OrNil() }

// keyError is an error in the value of a key, or in one item of its list. It has no position yet.
type keyError struct {
	key     string
	item    int
	message string
	// missing marks a value that is absent, which a misspelled key would explain.
	missing bool
}

// noItem is the item of an error that concerns a key's whole value.
const noItem = -1

type keyErrors []keyError

func (errs keyErrors) problems() problem.List {
	return lists.Map(errs, func(e keyError) *problem.Error { return problem.InField(e.key, "%s", e.message) })
}

func (errs *keyErrors) add(key string, item int, format string, args ...any) {
	if len(*errs) <= maxErrors {
		*errs = append(*errs, keyError{key: key, item: item, message: fmt.Sprintf(format, args...)})
	}
}

func (errs *keyErrors) addMissing(key, message string) {
	*errs = append(*errs, keyError{key: key, item: noItem, message: message, missing: true})
}

func (errs *keyErrors) checkText(key string, item int, text string, limit int) {
	switch {
	case utf8.RuneCountInString(text) > limit:
		errs.add(key, item, "The text in %s is longer than the limit of %d characters. Shorten it.", key, limit)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		errs.add(key, item, "The text in %s holds a NUL character or bytes that are not UTF-8. Remove them.", key)
	}
}

func (errs *keyErrors) checkNames(key string, names []string) {
	for i, name := range names {
		if name == "" {
			errs.add(key, i, "An entry of %s is empty. Fill it in or remove it.", key)
		}
		errs.checkText(key, i, name, maxNameLength)
	}
}

func (errs *keyErrors) checkSelectors(key string, selectors []checks.Selector) {
	for i, selector := range selectors {
		if _, err := checks.ParseSelector(selector.String()); err != nil {
			errs.add(key, i, "%s", sentence(err))
		}
		errs.checkText(key, i, selector.String(), maxTextLength)
	}
}

func validateDataset(dataset spec.Dataset) keyErrors {
	var errs keyErrors
	errs.checkText("name", noItem, dataset.Name, maxNameLength)
	errs.checkText("identity", noItem, dataset.Identity, maxNameLength)
	errs.checkText("dataSource", noItem, dataset.Source.Name, maxNameLength)
	errs.checkText("owner", noItem, dataset.Owner, maxNameLength)
	errs.checkText("filter", noItem, dataset.Filter, maxTextLength)
	errs.checkSelectors("tables", dataset.Tables)
	errs.checkSelectors("exclude", dataset.Exclude)
	errs.checkSelectors("shards", dataset.Shards)
	for i, shards := range dataset.Shards {
		if !shards.IsPattern() {
			errs.add("shards", i, "%s is one table, but shards takes patterns. Put * where the names differ, as in events_*.", quote(shards.String()))
		}
	}
	errs.checkNames("tags", dataset.Tags)
	errs.checkNames("channels", dataset.Channels)
	return errs
}

func validateRule(rule checks.Rule) keyErrors {
	var errs keyErrors
	errs.checkText("name", noItem, rule.Name, maxNameLength)
	errs.checkText("identity", noItem, rule.Identity, maxNameLength)
	errs.checkText("description", noItem, rule.Description, maxTextLength)
	errs.checkNames("tags", rule.Tags)
	errs.checkSelectors("tables", rule.Tables)
	errs.checkTemplate(rule)
	errs.checkKept(rule.Kept)
	errs.checkNames("ignoreColumns", rule.IgnoreColumns)
	switch used := bodyKeysUsed(rule); {
	case rule.Kind == checks.ChangeRule:
		errs.checkConditions(rule)
	case rule.Kind == checks.ExpectedRule:
		errs.checkExpectation(rule.Expect)
	case rule.Kind == checks.SameRule:
	case rule.Kind == "" && rule.Template != "" && len(used) == 0:
	case rule.Kind == "" && rule.Template != "" && slices.Equal(used, []string{"ignoreColumns"}):
		errs.add("ignoreColumns", noItem, "A rule that only names a saved template checks what that does. Put ignoreColumns in the template, or give the rule an assertion of its own.")
		return errs
	default:
		errs.addMissing("assertion", fmt.Sprintf("This rule does not say what to check. Give it the assertion %q, %q or %q, or a templateId.", changeAssertion, expectedAssertion, sameAssertion))
		return errs
	}
	errs.checkKeysFit(rule)
	return errs
}

func (errs *keyErrors) checkTemplate(rule checks.Rule) {
	errs.checkText("templateId", noItem, rule.Template, len(checks.SavedTemplatePrefix)+maxNameLength)
	switch name, saved := strings.CutPrefix(rule.Template, checks.SavedTemplatePrefix); {
	case saved && strings.TrimSpace(name) == "":
		errs.add("templateId", noItem, "The templateId names no template. Put a saved template's name after %s.", checks.SavedTemplatePrefix)
	case saved || rule.Template == "":
	case templateConditions(rule.Template) == nil:
		errs.add("templateId", noItem, "%s is not a template. %s", quote(rule.Template),
			suggest(rule.Template, append(systemTemplateIDs(), checks.SavedTemplatePrefix+"<name>")))
	case rule.Kind != checks.ChangeRule:
		errs.add("templateId", noItem, "The system templates are %q rules. Remove the templateId or change the assertion.", changeAssertion)
	}
}

func (errs *keyErrors) checkKept(kept checks.Kept) {
	if kept.Severity != "" && !slices.Contains(severities, kept.Severity) {
		errs.add("severity", noItem, "%s is not a valid severity. %s", quote(kept.Severity), suggest(kept.Severity, severities))
	}
	if c := kept.Coverage; c != nil && (*c < 0 || *c > 1 || *c != *c) {
		errs.add("coverage", noItem, "coverage must be between 0 and 1, but is %v.", *c)
	}
	errs.checkText("filter", noItem, kept.Filter, maxTextLength)
	errs.checkNames("rowFields", kept.RowFields)
	errs.checkText("metadata", noItem, string(kept.Metadata), maxTextLength)
	if len(kept.Metadata) > 0 && !isPlainObject(kept.Metadata) {
		errs.add("metadata", noItem, "metadata must be keys and values, nested at most %d deep, as in {team: sales}.", maxMetadataNesting)
	}
}

// maxMetadataNesting leaves room for the levels of the file that the metadata is exported in.
const maxMetadataNesting = maxNesting / 2

func isPlainObject(metadata json.RawMessage) bool {
	if !json.Valid(metadata) {
		return false
	}
	documents, _ := readDocuments([]byte(flowJSON(metadata)))
	return len(documents) == 1 && documents[0].is(mapNode) && documents[0].height <= maxMetadataNesting
}

func (errs *keyErrors) checkConditions(rule checks.Rule) {
	words := conditionWords()
	for side, conditions := range [][]checks.Condition{rule.Warn, rule.Fail} {
		for i, condition := range conditions {
			if text := string(condition); !slices.Contains(words, text) && len(*errs) <= maxErrors {
				errs.add(changeKeys[side], i, "%s is not a condition. %s", quote(text), suggestCondition(text, words))
			}
		}
	}
	if len(rule.Warn)+len(rule.Fail) == 0 {
		errs.addMissing("fail", fmt.Sprintf("This rule has no condition, so it could never warn or fail. Add one, such as %q, to warn or fail.", checks.WhenAnyChanges))
	}
}

func suggestCondition(text string, words []string) string {
	if len(SplitList(text)) > 1 {
		return "Write several conditions as a list, like [when column add, when column delete]."
	}
	if word := nearest("when "+text, words); word != "" && !strings.HasPrefix(keyword(text), "w") {
		text = word
	}
	return suggest(text, words)
}

func (errs *keyErrors) checkExpectation(expect checks.Expectation) {
	errs.checkNames("fields", expect.Fields)
	errs.checkNames("forbidden", expect.Forbidden)
	required := make(map[string]bool, len(expect.Fields))
	for i, name := range expect.Fields {
		if required[name] {
			errs.add("fields", i, "The field %s is listed twice. Remove one.", quote(name))
		}
		required[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(expect.Types)) {
		if name == "" || strings.TrimSpace(expect.Types[name]) == "" {
			errs.add("types", noItem, "Each entry of types needs a field's name and a type, but %s has %s.", quote(name), quote(expect.Types[name]))
		}
		errs.checkText("types", noItem, name, maxNameLength)
		errs.checkText("types", noItem, expect.Types[name], maxTextLength)
		required[name] = true
	}
	for _, list := range []struct {
		key   string
		names []string
	}{{"notNull", expect.NotNull}, {"primaryKey", expect.PrimaryKey}} {
		errs.checkNames(list.key, list.names)
		listed := make(map[string]bool, len(list.names))
		for i, name := range list.names {
			if listed[name] {
				errs.add(list.key, i, "The field %s is listed twice. Remove one.", quote(name))
			}
			listed[name], required[name] = true, true
		}
	}
	for i, name := range expect.Forbidden {
		if required[name] {
			errs.add("forbidden", i, "The field %s is both required and forbidden, so the rule could never pass. Remove one of the two.", quote(name))
		}
	}
	switch {
	case len(required) == 0 && (len(expect.Forbidden) == 0 || expect.NoOtherFields):
		errs.addMissing("fields", "This rule has no fields. List the columns that the table must have.")
	case expect.Ordered && len(expect.Fields) == 0:
		errs.addMissing("fields", "An ordered rule needs fields. List the columns in their order.")
	}
}

// CheckDataset checks a dataset that a form or the API built. Each problem's
// Field is the rule file's key for the value.
func CheckDataset(dataset spec.Dataset) problem.List {
	var list problem.List
	if len(dataset.Tables) == 0 {
		list = append(list, problem.InField("tables", "Choose at least one table, or write a pattern such as sales.*."))
	}
	_, err := schedule.Parse(dataset.Schedule, dataset.Timezone)
	return slices.Concat(list, validateDataset(dataset).problems(), problem.All(err))
}
