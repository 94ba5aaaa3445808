package checks

import (
	"cmp"
	"slices"
)

// ExpectationOf requires the columns and types that a table has now, and allows others.
func ExpectationOf(s *Schema) Expectation {
	s = orEmpty(s)
	var e Expectation
	seen := map[string]bool{}
	for i := range s.Columns {
		column := columnOf{&s.Columns[i], s}
		if seen[column.Name] {
			continue
		}
		seen[column.Name] = true
		e.Fields = append(e.Fields, column.Name)
		if column.typeIsReported() {
			e.setType(column.Name, column.Type)
		}
	}
	return e
}

func (e *Expectation) setType(field, wanted string) {
	if wanted == "" {
		return
	}
	if e.Types == nil {
		e.Types = map[string]string{}
	}
	e.Types[field] = wanted
}

// UpdatedFor returns the expectation with the smallest edit that makes it hold
// for a table. If nothing would be left of it, it requires the table's columns.
func (e Expectation) UpdatedFor(s *Schema) Expectation {
	m := e.match(s)
	updated := Expectation{NoOtherFields: e.NoOtherFields, Ordered: e.Ordered, WarnOnly: e.WarnOnly}
	updated.NotNull, updated.PrimaryKey = m.updatedKeys(e)
	for _, f := range m.updatedFields(e) {
		// A field that nothing else names any longer is still required.
		if f.listed || f.wantedType == "" && !slices.Contains(updated.NotNull, f.name) && !slices.Contains(updated.PrimaryKey, f.name) {
			updated.Fields = append(updated.Fields, f.name)
		}
		updated.setType(f.typeKey, f.wantedType)
	}
	m = updated.match(s)
	for _, entry := range e.Forbidden {
		if !slices.ContainsFunc(m.sample.Columns, func(c Column) bool { return m.forbids(entry, c.Name) }) {
			updated.Forbidden = append(updated.Forbidden, entry)
		}
	}
	if len(updated.Fields)+len(updated.Types)+len(updated.Forbidden)+len(updated.NotNull)+len(updated.PrimaryKey) == 0 {
		updated.Fields = ExpectationOf(s).Fields
	}
	return updated
}

func (m *match) updatedFields(e Expectation) []expectedField {
	var fields []expectedField
	for _, f := range m.fields {
		if f.column == none {
			continue
		}
		if f.violates(WrongType) {
			f.wantedType = m.sample.Columns[f.column].Type
		}
		fields = append(fields, f)
	}
	if e.NoOtherFields {
		fields = m.withOtherColumns(fields)
	}
	if e.Ordered {
		slices.SortStableFunc(fields, func(a, b expectedField) int { return cmp.Compare(a.column, b.column) })
	}
	return fields
}

// withOtherColumns lists each column that no field names after the column before it.
func (m *match) withOtherColumns(fields []expectedField) []expectedField {
	required := m.requiredColumns()
	for j := range m.sample.Columns {
		name := m.sample.Columns[j].Name
		if required[name] {
			continue
		}
		required[name] = true
		at := slices.IndexFunc(fields, func(f expectedField) bool { return f.column == j-1 }) + 1
		fields = slices.Insert(fields, at, expectedField{name: name, listed: true, column: j})
	}
	return fields
}
