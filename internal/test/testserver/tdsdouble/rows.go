package tdsdouble

import (
	"slices"
	"strings"
)

// What another session's open transaction has done to a row.
const (
	rowCommitted = iota
	rowLocked
	rowDeleted
)

// tableRows maps SQLite's tables to their rows.
type tableRows map[string][][]any

// adder adds a row to a sys view.
type adder func(view string, values ...any)

func (r tableRows) adder(state int) adder {
	return func(view string, values ...any) { r["rows_"+view] = append(r["rows_"+view], append(values, state)) }
}

func (s *session) visibleRows() tableRows {
	rows := tableRows{"effective": {{"[" + Database + "]", "DATABASE", viewDefinition, s.holds(viewDefinition, securable{})}}}
	add := rows.adder(rowCommitted)
	for name, id := range s.catalog.schemas {
		add("schemas", id, name)
		quoted := "[" + strings.ReplaceAll(name, "]", "]]") + "]"
		rows["effective"] = append(rows["effective"], []any{quoted, "SCHEMA", viewDefinition, s.holds(viewDefinition, schemaScopes(id)...)})
	}
	for definition := range strings.SplitSeq(sysColumns(s.options)["columns"], ",") {
		add("all_columns", sysColumnsID, strings.Fields(definition)[0])
	}
	for _, t := range s.catalog.types {
		if t.schemaID == sysSchemaID || s.holds(viewDefinition, schemaScopes(t.schemaID)...) {
			add("types", t.userID, t.systemID, t.typeName, t.schemaID)
		}
	}
	for _, c := range s.catalog.collections {
		if s.holds(viewDefinition, schemaScopes(c.schemaID)...) {
			add("xml_schema_collections", c.id, c.name, c.schemaID)
		}
	}
	for _, p := range s.catalog.permissions {
		if p.user == s.user || s.holds(viewDefinition, securable{}) {
			code := map[string]string{viewDefinition: "VW  ", "SELECT": "SL  "}[p.name]
			add("database_permissions", p.on.id, p.on.class, code, map[bool]string{true: "D", false: "G"}[p.denied])
		}
	}
	add("objects", 99, "spt_monitor", 1, "U ", true)
	s.addObjects(rows)
	return rows
}

func (s *session) addObjects(rows tableRows) {
	var locked map[int]bool
	if s.open != nil && s.open.owner != s {
		locked = s.open.locked
		for _, o := range s.open.before.objects {
			if locked[o.id] && !slices.ContainsFunc(s.catalog.objects, func(now object) bool { return now.id == o.id }) {
				s.addObject(&o, rows.adder(rowDeleted))
			}
		}
	}
	for _, o := range s.catalog.objects {
		if locked[o.id] {
			s.addObject(&o, rows.adder(rowLocked))
		} else {
			s.addObject(&o, rows.adder(rowCommitted))
		}
	}
}

func (s *session) addObject(o *object, add adder) {
	if !s.sees(o) {
		return
	}
	add("objects", o.id, o.name, o.schemaID, o.kind+" ", false)
	// Nothing promises an order, so nothing may rely on one.
	for _, c := range slices.Backward(o.columns) {
		s.addColumnRows(o, c, add)
	}
	s.addIndexRows(o, add)
	for _, key := range o.foreignKeys {
		add("objects", key.id, key.name, o.schemaID, "F ", false)
		add("foreign_keys", o.id, key.id, false, o.unchecked, key.onDelete, "NO_ACTION")
		for i, id := range key.columns {
			add("foreign_key_columns", key.table, id, key.id, i+1, o.id, key.own[i])
		}
	}
	for i, check := range o.checks {
		add("check_constraints", o.id, -i, false, o.unchecked, s.definition(o, check))
	}
	if o.kind == "V" {
		add("sql_modules", o.id, s.definition(o, o.text))
	} else {
		add("tables", o.id, map[bool]int{true: 2}[o.versioned], false)
	}
	if o.kind != "V" || !s.holds(viewDefinition, securable{}) {
		return
	}
	add("sql_expression_dependencies", o.base, 0, classObject, o.id, classObject)
	for _, id := range o.baseColumns {
		add("sql_dependencies", o.base, id, o.schemaBound, o.id)
		if o.schemaBound {
			add("sql_expression_dependencies", o.base, id, classObject, o.id, classObject)
		}
	}
}

// definition is NULL for an account that may only select.
func (s *session) definition(o *object, text any) any {
	if s.holdsOn(viewDefinition, o) {
		return text
	}
	return nil
}

func (s *session) addColumnRows(o *object, c column, add adder) {
	defaultID := 0
	if c.byDefault != "" {
		defaultID = o.id*1000 + c.id
		add("default_constraints", defaultID, s.definition(o, c.byDefault))
	}
	if c.formula != "" {
		add("computed_columns", o.id, c.id, s.definition(o, c.formula), c.persisted)
	}
	if c.increment != nil {
		add("identity_columns", o.id, c.id, c.increment)
	}
	if c.mask != nil {
		add("masked_columns", o.id, c.id, c.mask)
	}
	if textTypes := []int{35, 99, 167, 175, 231, 239}; c.collation == nil && slices.Contains(textTypes, c.systemID) {
		c.collation = "SQL_Latin1_General_CP1_CI_AS"
	}
	if c.comment != "" {
		add("extended_properties", o.id, c.id, classObject, "MS_Description", c.comment)
		add("extended_properties", o.id, c.id, classObject, "Owner", "finance")
	}
	row := []any{o.id, c.name, c.id, c.systemID, c.userID, c.length, c.precision, c.scale, !c.notNull, c.formula != "", defaultID, c.collectionID, c.document}
	row = append(row, c.collation, c.increment != nil, c.period, c.hidden, c.mask != nil, nil, c.sparse, false, false, false)
	if !s.options.Old {
		var graphType any
		if c.graphType != 0 {
			graphType = c.graphType
		}
		row = append(row, graphType, c.dimensions, c.element)
	}
	add("columns", row...)
}

// addIndexRows gives a table its heap (0), or its primary key as the clustered index (1).
func (s *session) addIndexRows(o *object, add adder) {
	if o.kind != "U" {
		return
	}
	index := min(len(o.primaryKey), 1)
	add("indexes", o.id, index, index == 1, index == 1, false, false, false, false, nil)
	for i, key := range o.uniqueKeys {
		add("indexes", o.id, i+2, false, true, false, false, false, key.filter != nil, s.definition(o, key.filter))
		for place, id := range key.columns {
			add("index_columns", o.id, i+2, id, place+1, 0)
		}
	}
	for _, c := range o.columns {
		if ordinal := slices.Index(o.primaryKey, c.id) + 1; ordinal > 0 || c.id == o.partitionBy {
			add("index_columns", o.id, index, c.id, ordinal, c.id == o.partitionBy)
		}
	}
}
