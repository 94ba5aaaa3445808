package rulefile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
)

// customProperties turns an element's list of custom properties into a map.
func customProperties(n *node) *node {
	custom := &node{kind: mapNode, at: n.at}
	for _, item := range n.get("customProperties").items() {
		if item.has("property") && item.has("value") {
			custom.children = append(custom.children, item.get("property"), item.get("value"))
		}
	}
	return custom
}

func isODCS(n *node) bool {
	return keyword(n.get("kind").scalar()) == "datacontract" || n.has("apiVersion") && n.get("schema").is(listNode)
}

func (im *importer) odcs(n *node) {
	im.isMap(n, "a contract", "schema", "servers")
	if version := n.get("apiVersion"); !version.absent() && !strings.HasPrefix(strings.TrimPrefix(keyword(version.text), "v"), "3.") {
		im.errorf(version.at, "Only version 3 of ODCS can be imported, but this is %s. Convert the contract to v3 first.", version.describe())
		return
	}
	name := cmp.Or(im.text(n, "name"), im.text(n, "id"), "contract")
	im.leaveOutKeys(n, name, "slaProperties")
	servers := n.get("servers").items()
	schemas := lists.Unique(lists.Map(servers, func(server *node) string { return server.get("schema").scalar() }))
	schemas = slices.DeleteFunc(schemas, func(schema string) bool { return schema == "" })
	for _, object := range n.get("schema").items() {
		table, expect, ok := im.odcsObject(object)
		if !ok {
			continue
		}
		if table.Schema.Text == "" {
			table = inSchema(table, im.odcsSchema(schemas))
		}
		source := im.chosenSource()
		rule := expectedRule(fmt.Sprintf("Contract for %.800s", table), expect)
		rule.Tables = []checks.Selector{table}
		dataset := im.add(object, spec.Dataset{Name: datasetName(name, source, im.Format), Source: source}, rule)
		if im.uniqueName(dataset.Name, "tables", table.String()) == table.String() {
			dataset.Tables = append(dataset.Tables, table)
		}
	}
}

// odcsSchema prefers the schema given, as a contract's servers differ by environment.
func (im *importer) odcsSchema(ofServers []string) string {
	switch {
	case im.options.Schema != "" || len(ofServers) == 0:
		return im.options.Schema
	case len(ofServers) > 1 || isTemplated(ofServers[0]) || strings.Contains(ofServers[0], "{"):
		im.need("schema", "The contract's servers do not name one schema. Give the schema.")
	}
	return ofServers[0]
}

func (im *importer) odcsObject(n *node) (table checks.Selector, expect checks.Expectation, ok bool) {
	name, ok := im.named(n, "a table", "physicalName", "properties", "customProperties")
	if !ok {
		return table, expect, false
	}
	if kind := keyword(n.get("physicalType").scalar()); kind == "topic" || kind == "file" {
		im.leaveOut(n, kind+" "+quote(name), "It is not a table or a view.")
		return table, expect, false
	}
	im.leaveOutKeys(n, name, "quality", "relationships")
	custom := customProperties(n)
	expect = checks.Expectation{
		NoOtherFields: !im.boolean(custom, odcsAllowOtherFields, true),
		Ordered:       im.boolean(custom, odcsOrdered, false),
		Forbidden:     im.names(custom, odcsForbidden),
		NotNull:       im.names(custom, odcsNotNull),
		PrimaryKey:    im.names(custom, odcsPrimaryKey),
		WarnOnly:      im.choice(custom, odcsLevel, "fail", "warn") == "warn",
	}
	for _, property := range n.get("properties").items() {
		im.odcsProperty(property, &expect)
	}
	if len(expect.Fields)+len(expect.Types)+len(expect.Forbidden)+len(expect.NotNull)+len(expect.PrimaryKey) == 0 {
		im.leaveOut(n, "table "+quote(name), "It lists no properties.")
		return table, expect, false
	}
	table, ok = im.tableNamed(n, cmp.Or(im.text(custom, odcsTable), im.name(n, "physicalName"), name))
	return table, expect, ok
}

// bracketedLength is how some contracts write varchar(50).
var bracketedLength = regexp.MustCompile(`(?i)^(n?varchar|n?char|bpchar)\[(\d+)\]$`)

func (im *importer) odcsProperty(n *node, expect *checks.Expectation) {
	name, ok := im.named(n, "a property", "physicalName", "physicalType")
	if !ok {
		return
	}
	name = cmp.Or(im.name(n, "physicalName"), name)
	im.leaveOutKeys(n, name, "quality", "relationships")
	columnType := bracketedLength.ReplaceAllString(im.typeText(n, "physicalType"), "$1($2)")
	for _, key := range []string{"properties", "items"} {
		if at, nested := n.entry(key); !nested.absent() {
			im.leaveOut(at, key+" of "+quote(name), "What a column holds is compared only as far as its physicalType spells it out.")
		}
	}
	if slices.Contains([]string{"array", "struct", "map", "object", "record"}, keyword(columnType)) && n.has("logicalType") {
		columnType = ""
	}
	if columnType == "" && n.has("logicalType") {
		im.note("A logicalType is not compared. A column without a whole physicalType may have any type.")
	}
	if slices.ContainsFunc([]string{"required", "unique", "primaryKey"}, func(key string) bool { return keyword(n.get(key).scalar()) == "true" }) {
		im.note("required, unique and primaryKey are about values, and are not checked. Every property must exist as a column, required or not.")
	}
	requireField(expect, name, columnType)
	if columnType != "" && !im.boolean(customProperties(n), odcsInFields, true) {
		expect.Fields = expect.Fields[:len(expect.Fields)-1]
	}
}
