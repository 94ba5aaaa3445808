package scan

import (
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/scan/catalog"
)

// The engine rewrites a foreign key when the table or a column that it refers to is renamed.
// The key demands what it did before, so the rename is a change of the other table alone.

// tableNamed finds one of the scan's tables, or gives nil.
func (r *reading) tableNamed(name checks.TableName) *catalog.Table {
	if r.byName == nil {
		r.byName = make(map[checks.TableName]*catalog.Table, len(r.tables))
		for _, t := range r.tables {
			r.byName[t.Name] = t
		}
	}
	return r.byName[name.Relative(r.defaultSchema)]
}

// followTargets gives an earlier version of a table whose foreign keys have followed the renames that this scan found.
func (s *schemas) followTargets(t *catalog.Table, before *checks.Schema) *checks.Schema {
	now := s.sample(t)
	if before == nil || now == nil || s.tableNamed == nil {
		return before
	}
	followed, home := before, t.Name.Absolute(s.defaultSchema).Schema
	for i, key := range before.Constraints {
		if key.References == "" || refersAlike(now, key) {
			continue
		}
		if key = s.followTarget(key, home); refersAlike(now, key) {
			if followed == before {
				followed = new(*before)
				followed.Constraints = slices.Clone(before.Constraints)
			}
			followed.Constraints[i] = key
		}
	}
	return followed
}

// refersAlike reports whether a table has a foreign key to the same columns as another key.
func refersAlike(schema *checks.Schema, key checks.Constraint) bool {
	return slices.ContainsFunc(schema.Constraints, func(k checks.Constraint) bool {
		return k.References == key.References && slices.Equal(k.ReferencedColumns, key.ReferencedColumns)
	})
}

// followTarget gives a key of a table in the schema home with today's names for what it refers to.
func (s *schemas) followTarget(key checks.Constraint, home string) checks.Constraint {
	name, err := checks.ParseStoredName(key.References)
	if err != nil {
		return key
	}
	was := s.tableNamed(name.TableName().Absolute(home))
	if was == nil || !was.EverRead() {
		return key
	}
	is := was
	if was.RenamedTo != nil {
		is = was.RenamedTo
		key.References = is.Name.Absolute(s.defaultSchema).Relative(home).String()
	}
	if is.State != catalog.Present {
		return key
	}
	old := key.ReferencedColumns
	key.ReferencedColumns = slices.Clone(old)
	for _, change := range checks.Diff(s.schema(lastVersion(was)), s.sample(is)) {
		if i := slices.Index(old, change.Column); i >= 0 && change.Kind == checks.ColumnDelete && change.Rename != nil {
			key.ReferencedColumns[i] = change.Rename.To
		}
	}
	return key
}
