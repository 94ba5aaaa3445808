package rulefile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
)

var (
	dbtRowChecks = []string{"tests", "data_tests", "constraints", "freshness"}
	typeSize     = regexp.MustCompile(`\s*\([\d\s,]*\)`)
)

func isDBT(n *node) bool {
	return n.get("models").is(listNode) || n.get("sources").is(listNode) && !hasConnections(n)
}

func (im *importer) dbt(document *node) {
	for key, value := range document.entries {
		switch keyword(key.text) {
		case "version", "anchors":
		case "models":
			for _, model := range value.items() {
				im.dbtModel(model)
			}
		case "sources":
			for _, source := range value.items() {
				im.dbtSource(source)
			}
		default:
			im.leaveOut(key, quote(key.text), "Only models and sources describe a table's schema.")
		}
	}
}

// dbtSetting finds a setting under config or beside it, in the first of the nodes that has it.
func dbtSetting(nodes []*node, path ...string) *node {
	for _, n := range nodes {
		if value := cmp.Or(n.get("config").get(path...), n.get(path...)); !value.absent() {
			return value
		}
	}
	return nil
}

func (im *importer) dbtModel(model *node) {
	name, ok := im.named(model, "a model", "columns", "config", "versions")
	if !ok {
		return
	}
	im.leaveOutKeys(model, name, dbtRowChecks...)
	columns := im.dbtColumns(model.get("columns").items())
	versions := model.get("versions").items()
	if len(versions) == 0 {
		im.dbtContract([]*node{model}, name, columns)
	}
	for _, version := range versions {
		if !im.isMap(version, "a version", "v", "columns", "config") {
			continue
		}
		if version.get("v").scalar() == "" {
			im.errorf(version.at, "This version has no number. Add v:.")
			continue
		}
		im.copiedColumns += len(columns)
		if im.copiedColumns > maxCopiedColumns {
			im.errorf(model.at, "The versions of the models repeat more than the limit of %d columns. Split the file.", maxCopiedColumns)
			return
		}
		table := name + "_v" + strings.ReplaceAll(version.get("v").text, ".", "_")
		im.leaveOutKeys(version, table, dbtRowChecks...)
		im.dbtContract([]*node{version, model}, table, im.dbtVersionColumns(version, columns))
	}
}

// maxCopiedColumns bounds what a file's model versions inherit, all together.
const maxCopiedColumns = 1_000_000

type dbtColumn struct {
	name, dataType string
	// unusable marks a column whose name is not known here.
	unusable bool
}

func (im *importer) dbtColumns(items []*node) []dbtColumn {
	var columns []dbtColumn
	for _, item := range items {
		name, ok := im.named(item, "a column", "data_type")
		im.leaveOutKeys(item, name, dbtRowChecks...)
		switch {
		case !ok:
		case isTemplated(name):
			im.leaveOut(item, "column "+quote(name), templatedName)
			columns = append(columns, dbtColumn{unusable: true})
		case strings.Contains(name, ".") && withoutQuotes(name) == name && !im.boolean(item, "quote", false):
			im.leaveOut(item, "column "+quote(name), "It is a field inside another column. Add quote: true if the dot is part of its name.")
			parent, _, _ := strings.Cut(name, ".")
			columns = append(columns, dbtColumn{name: parent})
		default:
			columns = append(columns, dbtColumn{name: withoutQuotes(name), dataType: im.columnType(item, "data_type", name)})
		}
	}
	return columns
}

func withoutQuotes(name string) string {
	if len(name) > 2 && slices.Contains([]string{`""`, "``", "[]"}, name[:1]+name[len(name)-1:]) {
		return name[1 : len(name)-1]
	}
	return name
}

// dbtVersionColumns applies a version's include and exclude to the model's columns, and adds its own.
func (im *importer) dbtVersionColumns(version *node, inherited []dbtColumn) []dbtColumn {
	var own []*node
	all, chosen := true, map[string]bool{}
	for _, item := range version.get("columns").items() {
		if !item.has("include") && !item.has("exclude") {
			own = append(own, item)
			continue
		}
		include := keyword(item.get("include").scalar())
		all = include == "all" || include == "*" || !item.has("include")
		for _, name := range im.names(item, "include") {
			chosen[name] = true
		}
		for _, name := range im.names(item, "exclude") {
			chosen[name] = false
		}
	}
	kept := slices.DeleteFunc(slices.Clone(inherited), func(column dbtColumn) bool {
		included, named := chosen[column.name]
		return !included && (named || !all)
	})
	return append(kept, im.dbtColumns(own)...)
}

// dbtContract imports one table. Its settings come from a version and then its model.
func (im *importer) dbtContract(nodes []*node, name string, columns []dbtColumn) {
	n, what := nodes[0], "model "+quote(name)
	table := cmp.Or(dbtSetting(nodes, "alias").scalar(), name)
	enforced := dbtSetting(nodes, "contract", "enforced")
	isEnforced := im.isTrue(enforced, false)
	allTyped := !slices.ContainsFunc(columns, func(column dbtColumn) bool { return column.dataType == "" })
	expect := im.dbtExpectation(columns, im.isTrue(dbtSetting(nodes, "contract", "alias_types"), true))
	switch {
	case isTemplated(table):
		im.leaveOut(n, what, templatedName)
	case !im.isTrue(dbtSetting(nodes, "enabled"), true), keyword(dbtSetting(nodes, "materialized").scalar()) == "ephemeral":
		im.leaveOut(n, what, "It is disabled or ephemeral, so it has no table.")
	case len(expect.Fields) == 0:
		im.leaveOut(n, what, "It lists no columns.")
	case !isEnforced && (!allTyped || enforced != nil && !isTemplated(enforced.text)):
		im.leaveOut(n, what, "It has no enforced contract, so its columns are only documentation.")
	default:
		if !isEnforced {
			im.note("A model with a data_type on every column may have its contract enforced in dbt_project.yml. Its columns are required, and others are allowed.")
		}
		expect.NoOtherFields = isEnforced && !slices.ContainsFunc(columns, func(column dbtColumn) bool { return column.unusable })
		im.checkModelSchema(name, dbtSetting(nodes, "schema").scalar())
		im.addForTable(n, im.chosenSource(), checks.TableName{Schema: im.options.Schema, Name: table}.Selector(), expectedRule("dbt contract", expect))
	}
}

// isTrue reads a setting that may be a Jinja expression, which counts as not given.
func (im *importer) isTrue(n *node, otherwise bool) bool {
	if isTemplated(n.scalar()) {
		return otherwise
	}
	return im.truth(n, "This setting", otherwise)
}

func (im *importer) checkModelSchema(model, custom string) {
	switch {
	case custom != "" && im.options.Schema == "":
		im.need("schema", fmt.Sprintf("The model %s has a custom schema, whose real name depends on the dbt project. Give the schema.", quote(model)))
	case custom != "":
		im.note(fmt.Sprintf("The model %s has the custom schema %s, but is looked for in the schema given. Correct its dataset if that is wrong.", quote(model), quote(custom)))
	case im.options.Schema == "":
		im.note("A model's schema comes from the dbt profile. None was given, so models are looked for in the source's default schema.")
	}
}

func (im *importer) dbtExpectation(columns []dbtColumn, aliasTypes bool) checks.Expectation {
	var expect checks.Expectation
	for _, column := range columns {
		dataType := typeSize.ReplaceAllString(column.dataType, "")
		if dataType != column.dataType {
			im.note("As in dbt, a type's length, precision and scale are not compared. Add them under types to compare them.")
		}
		if aliasTypes && keyword(dataType) == "string" {
			im.note("dbt turns the type string into another type on each engine, so such a column may have any type here.")
			dataType = ""
		}
		if !column.unusable {
			requireField(&expect, column.name, dataType)
		}
	}
	return expect
}

func (im *importer) dbtSource(source *node) {
	sourceName, ok := im.named(source, "a source", "schema", "tables")
	if !ok {
		return
	}
	im.leaveOutKeys(source, sourceName, dbtRowChecks...)
	schema, tables := cmp.Or(im.name(source, "schema"), sourceName), source.get("tables").items()
	if len(tables) == 0 {
		im.leaveOut(source, "source "+quote(sourceName), "It lists no tables.")
	}
	for _, n := range tables {
		if name, ok := im.named(n, "a table", "identifier", "columns"); ok {
			im.leaveOutKeys(n, name, dbtRowChecks...)
			im.dbtSourceTable([]*node{n, source}, name, schema)
		}
	}
}

func (im *importer) dbtSourceTable(nodes []*node, name, schema string) {
	n, what := nodes[0], "table "+quote(name)
	table := withoutQuotes(cmp.Or(im.name(n, "identifier"), name))
	if isTemplated(table) && !isTemplated(name) {
		table = name
		im.note("An identifier that holds a variable is not evaluated. The table's name is used instead: check that it is right.")
	}
	expect := im.dbtExpectation(im.dbtColumns(n.get("columns").items()), true)
	switch {
	case isTemplated(table):
		im.leaveOut(n, what, templatedName)
	case !im.isTrue(dbtSetting(nodes, "enabled"), true):
		im.leaveOut(n, what, "It is disabled.")
	case len(expect.Fields) == 0:
		im.leaveOut(n, what, "It lists no columns.")
	default:
		if isTemplated(schema) {
			schema = im.options.Schema
			if schema == "" {
				im.need("schema", "A source's schema holds a variable, which is not evaluated here. Give the schema.")
			}
		}
		im.note("dbt does not check a source's columns. Here those listed are required, and others are allowed.")
		im.addForTable(n, im.chosenSource(), checks.TableName{Schema: withoutQuotes(schema), Name: table}.Selector(), expectedRule("dbt source", expect))
	}
}
