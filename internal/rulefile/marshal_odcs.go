package rulefile

import (
	"cmp"
	"fmt"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// The custom properties for what ODCS has no key of its own.
const (
	odcsTable            = "schemawatchTable"
	odcsAllowOtherFields = "schemawatchAllowOtherFields"
	odcsOrdered          = "schemawatchOrdered"
	odcsForbidden        = "schemawatchForbidden"
	// odcsNotNull and odcsPrimaryKey are about the definition, where required and primaryKey are about values.
	odcsNotNull    = "schemawatchNotNull"
	odcsPrimaryKey = "schemawatchPrimaryKey"
	odcsLevel      = "schemawatchLevel"
	// odcsInFields is false on a column that only types names, which has no place in the order.
	odcsInFields = "schemawatchInFields"
)

// ODCSTable is one table of a data contract.
type ODCSTable struct {
	Table  checks.TableName
	Expect checks.Expectation
}

// MarshalODCS writes an ODCS v3.1.0 data contract that Import reads back as the same expectations.
func MarshalODCS(name string, tables []ODCSTable) []byte {
	var w writer
	w.line("apiVersion: v3.1.0")
	w.line("kind: DataContract")
	w.text("id", cmp.Or(name, "schemawatch"))
	w.text("name", name)
	w.line("version: 1.0.0")
	w.line("status: active")
	if len(tables) == 0 {
		return w.Bytes()
	}
	w.under("schema", func() {
		uses := map[checks.TableName]int{}
		for _, table := range tables {
			label := table.Table.String()
			uses[table.Table]++
			if uses[table.Table] > 1 {
				label = fmt.Sprintf("%s (%d)", label, uses[table.Table])
			}
			w.item(func() { w.odcsTable(label, table) })
		}
	})
	return w.Bytes()
}

func (w *writer) odcsTable(label string, table ODCSTable) {
	expect := table.Expect
	w.text("name", label)
	w.text("physicalName", table.Table.Name)
	w.line("logicalType: object")
	var custom []customProperty
	addIf := func(needed bool, name, value string) {
		if needed {
			custom = append(custom, customProperty{name, value})
		}
	}
	addIf(table.Table.String() != table.Table.Name, odcsTable, yamlText(table.Table.String()))
	addIf(expect.NoOtherFields, odcsAllowOtherFields, "false")
	addIf(expect.Ordered, odcsOrdered, "true")
	addList := func(name string, list []string) {
		addIf(len(list) > 0, name, "["+strings.Join(lists.Map(list, yamlText), ", ")+"]")
	}
	addList(odcsForbidden, expect.Forbidden)
	addList(odcsNotNull, expect.NotNull)
	addList(odcsPrimaryKey, expect.PrimaryKey)
	addIf(expect.WarnOnly, odcsLevel, "warn")
	w.customProperties(custom...)
	names, listed := requiredNames(expect), len(lists.Unique(expect.Fields))
	if len(names) == 0 {
		return
	}
	w.under("properties", func() {
		for i, name := range names {
			w.item(func() {
				w.text("name", name)
				w.text("physicalType", expect.Types[name])
				if i >= listed {
					w.customProperties(customProperty{odcsInFields, "false"})
				}
			})
		}
	})
}

type customProperty struct{ name, yaml string }

func (w *writer) customProperties(properties ...customProperty) {
	if len(properties) == 0 {
		return
	}
	w.under("customProperties", func() {
		for _, property := range properties {
			w.item(func() {
				w.line("property: " + property.name)
				w.line("value: " + property.yaml)
			})
		}
	})
}
