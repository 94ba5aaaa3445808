package sibling

import (
	"slices"

	"schemawatch/checks"
)

// Moved is what a table was before it moved to another schema, or its schema was renamed. It is in the table's
// new words wherever the two differ only by that name, as its sequences, types and neighbours moved with it.
func Moved(before, after Table) *checks.Schema {
	reworded := func(old, now string) string {
		if withoutSchema(old, before.Name.Schema) == withoutSchema(now, after.Name.Schema) {
			return now
		}
		return old
	}
	schema := *before.Schema
	schema.Columns, schema.Constraints = slices.Clone(schema.Columns), slices.Clone(schema.Constraints)
	schema.Query = reworded(schema.Query, after.Schema.Query)
	columns := make(map[string]checks.Column, len(after.Schema.Columns))
	for _, column := range after.Schema.Columns {
		columns[column.Name] = column
	}
	for i := range schema.Columns {
		old := &schema.Columns[i]
		now, found := columns[old.Name]
		if !found {
			continue
		}
		old.Type, old.Definition = reworded(old.Type, now.Type), reworded(old.Definition, now.Definition)
		if old.Default != nil && now.Default != nil {
			text := reworded(*old.Default, *now.Default)
			old.Default = &text
		}
		for attribute := range old.Attributes.All {
			if !attribute.Unknown {
				old.SetAttribute(attribute.Name, reworded(attribute.Value, now.Attribute(attribute.Name)))
			}
		}
	}
	constraints := map[string]checks.Constraint{}
	for _, constraint := range after.Schema.Constraints {
		constraints[withoutSchema(constraint.String(), after.Name.Schema)] = constraint
	}
	for i, constraint := range schema.Constraints {
		if now, found := constraints[withoutSchema(constraint.String(), before.Name.Schema)]; found {
			schema.Constraints[i] = now
		}
	}
	return &schema
}
