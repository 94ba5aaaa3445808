package rulefile

import (
	"fmt"
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/schedule"
)

var (
	documentKeys = []string{"datasets", "rules", "templates", "sources", "channels", "computeResource"}
	datasetKeys  = []string{"type", "name", "identity", "tables", "exclude", "shards", "grace", "dataSource", "schedule", "timezone", "live", "owner", "tags", "channels", "filter"}
	sourceKeys   = []string{"name", "envType"}
)

// noRules is the value of rules for datasets that have none on purpose.
const noRules = "none"

// Parse reads a rule file. Its error is Errors, and holds all of them.
func Parse(data []byte) (File, error) {
	documents, errs := readDocuments(data)
	if errs != nil {
		return File{}, errs
	}
	var r reader
	file := r.file(documents)
	if err := r.err(); err != nil {
		return File{}, err
	}
	return file, nil
}

// ParseRule reads one rule: a list of one, or its keys alone. Its error is Errors.
// The rule may still lack its conditions or fields, which CheckRule reports.
func ParseRule(data []byte) (checks.Rule, error) {
	documents, errs := readDocuments(data)
	if errs != nil {
		return checks.Rule{}, errs
	}
	items := ruleItems(documents)
	switch {
	case len(items) == 0:
		return checks.Rule{}, errorAt(documents[0].at, "There is no rule here. Start one with assertion: %s.", changeAssertion)
	case len(items) > 1:
		return checks.Rule{}, errorAt(items[1].at, "A second rule starts here, but only one fits. Remove it, or import the text as a rule file.")
	case hasFileKeys(items[0]) && detect(items[0]).name == FormatRuleFile:
		return checks.Rule{}, errorAt(items[0].at, "This is a whole file, but only one rule fits here. Import it, or keep just the rule.")
	}
	r := reader{unfinished: true}
	if r.rejectOtherFormat(items[0]) {
		return checks.Rule{}, r.err()
	}
	rule, _ := r.rule(items[0], ruleKeys)
	if err := r.err(); err != nil {
		return checks.Rule{}, err
	}
	return rule, nil
}

// ruleItems returns what stands where ParseRule looks for a rule.
func ruleItems(documents []*node) (items []*node) {
	for _, document := range documents {
		if document.has("rules") && len(document.children) == 2 {
			document = document.get("rules")
		}
		items = append(items, document.items()...)
	}
	return items
}

// IsWholeFile reports whether text is for Import rather than ParseRule: several rules,
// a file with datasets or templates, or another tool's format.
func IsWholeFile(data []byte) bool {
	documents, errs := readDocuments(data)
	if errs != nil || detect(documents[0]).name == "" {
		return false
	}
	items := ruleItems(documents)
	if len(items) != 1 {
		return len(items) > 1
	}
	return hasFileKeys(items[0]) || !isRuleFile(items[0]) && detect(items[0]).name != ""
}

func hasFileKeys(n *node) bool {
	return n.has("datasets") || n.has("rules") || n.has("templates") || hasConnections(n)
}

// rejectOtherFormat gives one error, instead of many, for a document in another tool's format.
func (r *reader) rejectOtherFormat(n *node) bool {
	name := detect(n).name
	if isDBTManifest(n) {
		name = FormatDBT
	}
	if advice := unsupportedAdvice(n); name == "" && advice != "" {
		r.errorf(n.at, "%s", advice)
		return true
	}
	if name == "" || name == FormatRuleFile || isRuleFile(n) {
		return false
	}
	r.add(Error{Position: n.at, Message: fmt.Sprintf("This is in the %s format. Import it to turn it into rules.", name), NeedsImport: true})
	return true
}

func (r *reader) file(documents []*node) File {
	var file File
	datasetNames, identities, templateNames := uniqueNames{}, uniqueNames{}, uniqueNames{}
	for _, n := range documents {
		if r.rejectOtherFormat(n) {
			continue
		}
		if n.is(listNode) {
			r.errorf(n.at, "A rule file starts with datasets: or rules:, but this is a bare list. Put rules: on the line above it.")
			continue
		}
		if !r.isMap(n, "datasets and rules") {
			continue
		}
		if document := r.document(n, datasetNames); len(document.Rules) > 0 || hasNoRules(n) {
			file.Documents = append(file.Documents, document)
		}
		for _, item := range n.get("datasets").items() {
			identities.add(r, item.get("identity"), "identity")
		}
		r.connections(n, &file)
		r.notEmpty(n, "templates", "Add a template, or remove the key.")
		for _, item := range n.get("templates").items() {
			if rule, supported := r.rule(item, templateKeys); supported {
				file.Templates = append(file.Templates, r.template(item, rule))
				templateNames.add(r, item.get("name"), "template name")
			}
		}
	}
	return file
}

func (r *reader) document(n *node, datasetNames uniqueNames) Document {
	var document Document
	misspelled := r.onlyKeys(n, "a rule file", documentKeys)
	holdsOther := n.has("templates") || n.has("sources") || n.has("channels")
	if !n.has("rules") && !slices.Contains(misspelled, "rules") && (n.has("datasets") || !holdsOther && len(misspelled) == 0) {
		r.errorf(n.at, "There are no rules here, so nothing would be checked. Add a rules list.")
	}
	r.notEmpty(n, "datasets", "Add a dataset with its tables and its dataSource.")
	r.notEmpty(n, "rules", "Add a rule, or write rules: none to check nothing for now.")
	before := len(r.errs)
	for _, item := range n.get("datasets").items() {
		document.Datasets = append(document.Datasets, r.dataset(item))
		if last := len(document.Datasets) - 1; item.has("live") && !document.Datasets[last].Live {
			document.SayNotLive = append(document.SayNotLive, last)
		}
		datasetNames.add(r, item.get("name"), "dataset name")
	}
	datasetsAreSound := len(document.Datasets) > 0 && len(r.errs) == before
	if hasNoRules(n) {
		return document
	}
	names, identities, scope := uniqueNames{}, uniqueNames{}, newScope(document.Datasets)
	for _, item := range n.get("rules").items() {
		rule, supported := r.rule(item, ruleKeys)
		if !supported {
			continue
		}
		document.Rules = append(document.Rules, Rule{Rule: rule, SaysEnabled: item.has("enabled"), At: item.at})
		names.add(r, item.get("name"), "rule name")
		identities.add(r, item.get("identity"), "identity")
		// A disabled rule may wait for a table to come back to the dataset.
		if datasetsAreSound && !rule.Disabled {
			r.checkCovered(item.get("tables"), scope)
		}
	}
	return document
}

func hasNoRules(document *node) bool {
	return document.has("datasets") && keyword(document.get("rules").scalar()) == noRules
}

// uniqueNames remembers where each name first stood.
type uniqueNames map[string]spec.Position

func (u uniqueNames) add(r *reader, n *node, what string) {
	name := n.scalar()
	if first, twice := u[name]; twice {
		r.errorf(n.at, "The %s %s is already used on line %d. Give each its own.", what, quote(name), first.Line)
	} else if name != "" {
		u[name] = n.at
	}
}

func (r *reader) dataset(n *node) spec.Dataset {
	if !r.isMap(n, "a dataset") {
		return spec.Dataset{}
	}
	misspelled := r.onlyKeys(n, "a dataset", datasetKeys)
	r.choice(n, "type", "Table")
	dataset := spec.Dataset{
		Name:     r.text(n, "name"),
		Identity: r.text(n, "identity"),
		Tables:   r.selectors(n, "tables"),
		Exclude:  r.selectors(n, "exclude"),
		Shards:   r.selectors(n, "shards"),
		Grace:    r.grace(n),
		Schedule: r.text(n, "schedule"),
		Timezone: r.text(n, "timezone"),
		Live:     r.boolean(n, "live", false),
		Owner:    r.text(n, "owner"),
		Tags:     r.names(n, "tags"),
		Channels: r.names(n, "channels"),
		Filter:   r.text(n, "filter"),
		At:       n.at,
	}
	r.notEmpty(n, "tables", `Name a table, or write ["*"] for all of them.`)
	if !n.has("tables") && !slices.Contains(misspelled, "tables") {
		r.errorf(n.at, "This dataset has no tables. Add a list such as tables: [orders].")
	}
	if source := n.get("dataSource"); !source.absent() {
		dataset.Source = r.source(source)
	} else if !slices.Contains(misspelled, "dataSource") {
		r.errorf(n.at, "This dataset names no source. Add dataSource: {name: NAME}.")
	}
	r.checkSchedule(n, dataset)
	r.report(n, validateDataset(dataset))
	return dataset
}

func (r *reader) source(n *node) spec.SourceRef {
	if n.is(scalarNode) {
		r.errorf(n.at, "dataSource takes keys. Write it as dataSource: {name: %s}.", quote(n.text))
		return spec.SourceRef{}
	}
	if !r.isMap(n, "a dataSource") {
		return spec.SourceRef{}
	}
	misspelled := r.onlyKeys(n, "dataSource", sourceKeys)
	source := spec.SourceRef{Name: r.name(n, "name"), Environment: spec.Prod}
	if source.Name == "" && len(misspelled) == 0 {
		r.errorf(n.at, "This dataSource has no name. Add name: with the name of a source.")
	}
	if r.choice(n, "envType", string(spec.Prod), string(spec.Dev)) == string(spec.Dev) {
		source.Environment = spec.Dev
	}
	return source
}

func (r *reader) grace(n *node) time.Duration {
	grace, err := schedule.ParseGrace(r.text(n, "grace"))
	if err != nil {
		r.errorf(n.get("grace").at, "%v", err)
	}
	return grace
}

func (r *reader) checkSchedule(n *node, dataset spec.Dataset) {
	if dataset.Schedule == "" && dataset.Timezone == "" {
		return
	}
	_, err := schedule.Parse(dataset.Schedule, dataset.Timezone)
	for _, found := range problem.All(err) {
		r.report(n, keyErrors{{key: found.Field, item: noItem, message: found.Message}})
	}
}

func (r *reader) template(n *node, rule checks.Rule) Template {
	if n.is(mapNode) && rule.Name == "" {
		r.errorf(n.at, "This template has no name. Add name:, which rules use as templateId: \"%sname\".", checks.SavedTemplatePrefix)
	}
	if rule.Kind == "" && rule.Template != "" {
		r.errorf(n.at, "A template cannot just point to another saved template. Give it an assertion of its own.")
	}
	return Template{Rule: rule, Locked: r.boolean(n, "locked", false), At: n.at}
}
