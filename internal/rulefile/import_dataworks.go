package rulefile

import (
	"fmt"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/spec"
)

func isRuleFile(n *node) bool {
	for key, value := range n.entries {
		if value.kind != scalarNode && closest(key.text, []string{"datasets", "rules", "templates"}, func(string) int { return 2 }) != "" {
			return true
		}
	}
	return hasConnections(n) || slices.ContainsFunc(n.items(), isBareRule)
}

func isBareRule(n *node) bool { return n.has("assertion") || n.has("templateId") }

func (im *importer) ruleFile(documents []*node) {
	for i, n := range documents {
		if slices.ContainsFunc(n.items(), isBareRule) {
			documents[i] = &node{kind: mapNode, at: n.at, children: []*node{{kind: scalarNode, text: "rules", at: n.at}, n}}
		}
	}
	im.unsupported = func(assertion *node) { im.leaveOut(assertion, quote(assertion.text), notASchemaCheck) }
	im.addFile(im.file(documents), "")
}

// addFile takes over a rule file, and names the datasets that have no name.
func (im *importer) addFile(file File, name string) {
	for _, document := range file.Documents {
		for _, dataset := range document.Datasets {
			im.uniqueName("", "name", dataset.Name)
		}
	}
	for _, document := range file.Documents {
		if len(document.Datasets) == 0 && im.table != nil {
			document.Datasets = []spec.Dataset{{Source: im.chosenSource(), Tables: []checks.Selector{inSchema(*im.table, im.options.Schema)}}}
			im.checkScope(document)
		} else if len(document.Datasets) == 0 {
			im.chosenSource()
			im.need("table", "The file has rules but no datasets. Give the table that they are for, or paste them into a dataset's page.")
		}
		for i := range document.Datasets {
			im.completeDataset(&document.Datasets[i], name)
		}
		im.File.Documents = append(im.File.Documents, document)
	}
	im.File.Templates = append(im.File.Templates, file.Templates...)
	const onlyApply = "Only schemawatch apply saves sources and channels."
	for _, source := range file.Sources {
		im.LeftOut = append(im.LeftOut, LeftOut{source.At, "the source " + quote(source.Ref.String()), onlyApply})
	}
	for _, channel := range file.Channels {
		im.LeftOut = append(im.LeftOut, LeftOut{channel.At, "the channel " + quote(channel.Name), onlyApply})
	}
}

func (im *importer) checkScope(document Document) {
	s := newScope(document.Datasets)
	for _, rule := range document.Rules {
		for _, table := range rule.Tables {
			if !table.IsPattern() && !s.covers(table.TableName()) {
				im.errorf(rule.At, "This rule is for the table %s, not for the table given. Give a pattern that covers both, or remove the rule's tables.", quote(table.String()))
			}
		}
	}
}

func (im *importer) completeDataset(dataset *spec.Dataset, name string) {
	if dataset.Name == "" && len(dataset.Tables) > 0 {
		if name == "" {
			name = dataset.Tables[0].String()
		}
		dataset.Name = im.uniqueName("", "name", datasetName(name, dataset.Source, "DataWorks"))
		for _, e := range validateDataset(spec.Dataset{Name: dataset.Name, Source: dataset.Source}) {
			im.errorf(dataset.At, "%s", e.message)
		}
	}
	if im.options.Source.Name != "" && im.options.Source != dataset.Source {
		im.note(fmt.Sprintf("The file names its own source, %s, which is kept. Edit its dataSource to use another.", quote(dataset.Source.String())))
	}
	if dataset.Filter != "" {
		im.note("A dataset's filter selects rows, so it is kept but has no effect.")
	}
}

func isDataWorksAPI(n *node) bool {
	return n.has("DataQualityScan") || n.has("Spec") && !n.has("apiVersion")
}

func (im *importer) dataWorksAPI(n *node) {
	if n.has("DataQualityScan") {
		n = n.get("DataQualityScan")
	}
	if !im.isMap(n, "a DataQualityScan", "Name", "Spec") {
		return
	}
	for _, name := range []string{"Trigger", "Hooks"} {
		if key, value := n.entry(name); len(value.items()) > 0 {
			im.leaveOut(key, name, "It works only inside DataWorks. Give the dataset a schedule and channels instead.")
		}
	}
	spec := n.get("Spec")
	if spec.absent() {
		im.errorf(n.at, "There is no Spec here. It holds the datasets and rules: copy the whole request or reply.")
		return
	}
	im.addFile(im.spec(spec), im.text(n, "Name"))
}

// spec reads the rule file that a Spec holds as a string. Messages give the position inside that string.
func (im *importer) spec(value *node) File {
	within := func(at spec.Position) string {
		if value.kind != scalarNode {
			return ""
		}
		return fmt.Sprintf("In Spec, at line %d, column %d: ", at.Line, at.Column)
	}
	inner := reader{unsupported: func(assertion *node) { im.leaveOut(value, quote(assertion.text), notASchemaCheck) }}
	documents := []*node{value}
	if value.kind == scalarNode {
		documents, inner.errs = readDocuments([]byte(value.text))
	}
	file := inner.file(documents)
	for _, e := range inner.errs {
		im.errorf(value.at, "%s%s", within(e.Position), e.Message)
	}
	for _, document := range file.Documents {
		for i := range document.Datasets {
			document.Datasets[i].At = value.at
			if name := document.Datasets[i].Name; name != "" && im.uses[nameUse{"", "name", name}] > 0 {
				im.errorf(value.at, "The dataset name %s is already used above. Give each its own.", quote(name))
			}
		}
		for i := range document.Rules {
			document.Rules[i].At = value.at
		}
	}
	return file
}
