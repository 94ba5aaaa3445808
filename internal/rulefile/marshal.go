package rulefile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/schedule"
)

// Marshal writes a rule file that Parse reads back as the same.
func Marshal(file File) []byte {
	var w writer
	w.connections(file)
	writeList(&w, "templates", file.Templates, (*writer).template)
	for _, document := range file.Documents {
		w.lineIf(w.Len() > 0, "---")
		w.document(document)
	}
	return w.Bytes()
}

// MarshalRule writes one rule as a list of one, ready to paste under rules.
func MarshalRule(rule checks.Rule) []byte {
	var w writer
	w.item(func() { w.rule(rule) })
	return w.Bytes()
}

func (w *writer) template(template Template) {
	w.rule(template.Rule)
	w.lineIf(template.Locked, "locked: true")
}

func (w *writer) document(document Document) {
	if len(document.Datasets) > 0 {
		w.under("datasets", func() {
			for _, dataset := range document.Datasets {
				w.item(func() { w.dataset(dataset) })
			}
		})
	}
	if len(document.Rules) == 0 {
		w.lineIf(len(document.Datasets) > 0, "rules: "+noRules)
		return
	}
	w.under("rules", func() {
		for _, rule := range document.Rules {
			w.item(func() { w.rule(rule.Rule) })
		}
	})
}

func (w *writer) dataset(dataset spec.Dataset) {
	w.text("name", dataset.Name)
	w.text("identity", dataset.Identity)
	w.line("type: Table")
	w.list("tables", lists.Map(dataset.Tables, checks.Selector.String))
	if exclude := lists.Map(dataset.Exclude, checks.Selector.String); len(exclude) > 2 {
		w.longList("exclude", exclude) // It is the list that people prune by hand.
	} else {
		w.list("exclude", exclude)
	}
	w.list("shards", lists.Map(dataset.Shards, checks.Selector.String))
	w.lineIf(dataset.Grace > 0, "grace: "+schedule.GraceText(dataset.Grace))
	w.under("dataSource", func() {
		w.text("name", dataset.Source.Name)
		w.text("envType", string(dataset.Source.Environment))
	})
	w.text("schedule", dataset.Schedule)
	w.text("timezone", dataset.Timezone)
	w.lineIf(dataset.Live, "live: true")
	w.text("owner", dataset.Owner)
	w.list("tags", dataset.Tags)
	w.list("channels", dataset.Channels)
	w.text("filter", dataset.Filter)
}

func (w *writer) rule(rule checks.Rule) {
	w.text("name", rule.Name)
	w.text("identity", rule.Identity)
	w.text("description", rule.Description)
	w.text("templateId", rule.Template)
	justTemplate := len(rule.Warn) == 0 && len(rule.Fail) > 0 && slices.Equal(rule.Fail, templateConditions(rule.Template))
	if !justTemplate && (rule.Kind != "" || rule.Template == "") {
		w.text("assertion", AssertionOf(rule.Kind))
	}
	w.list("tables", lists.Map(rule.Tables, checks.Selector.String))
	if !justTemplate {
		w.longList("warn", lists.Map(rule.Warn, conditionText))
		w.longList("fail", lists.Map(rule.Fail, conditionText))
	}
	w.expectation(rule.Expect)
	w.lineIf(rule.Same.AcrossTables, "across: tables")
	w.lineIf(rule.Expect.WarnOnly || rule.Same.WarnOnly, "level: warn")
	w.list("ignoreColumns", rule.IgnoreColumns)
	w.list("tags", rule.Tags)
	w.lineIf(rule.Disabled, "enabled: false")
	w.kept(rule.Kept)
}

func conditionText(condition checks.Condition) string { return string(condition) }

func (w *writer) expectation(expect checks.Expectation) {
	w.list("fields", expect.Fields)
	w.lineIf(expect.NoOtherFields, "allowOtherFields: false")
	w.lineIf(expect.Ordered, "ordered: true")
	if len(expect.Types) > 0 {
		w.under("types", func() {
			for _, name := range requiredNames(expect) {
				w.text(yamlText(name), expect.Types[name])
			}
		})
	}
	w.list("notNull", expect.NotNull)
	w.list("primaryKey", expect.PrimaryKey)
	w.list("forbidden", expect.Forbidden)
}

// requiredNames lists the fields in their order, then the names that only types has.
func requiredNames(expect checks.Expectation) []string {
	return lists.Unique(slices.Concat(expect.Fields, slices.Sorted(maps.Keys(expect.Types))))
}

func (w *writer) kept(kept checks.Kept) {
	w.text("severity", kept.Severity)
	if kept.Coverage != nil {
		w.line("coverage: " + strconv.FormatFloat(*kept.Coverage, 'f', -1, 64))
	}
	w.text("filter", kept.Filter)
	w.list("rowFields", kept.RowFields)
	if len(kept.Metadata) > 0 {
		w.line("metadata: " + flowJSON(kept.Metadata))
	}
}

// ListLine writes a key and its list on one line, for a person to copy into a file.
func ListLine(key string, names []string) string {
	return key + ": [" + strings.Join(lists.Map(names, yamlText), ", ") + "]"
}
