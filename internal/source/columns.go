package source

import (
	"cmp"
	"slices"
	"strings"

	"schemawatch/checks"
)

// MaxColumns is the most columns that a table may have. No engine here allows
// more in a table of its own.
const MaxColumns = 32767

// SortByID orders columns whose rows may have come in any order.
func SortByID(columns []checks.Column) {
	slices.SortFunc(columns, func(a, b checks.Column) int { return cmp.Compare(a.ID, b.ID) })
}

// ForgetIDs clears ids that are not stable, so that the diff does not infer renames from them.
func ForgetIDs(columns []checks.Column) {
	for i := range columns {
		columns[i].ID = 0
	}
}

// PlaceInKey puts a column at its place in a key, counted from 1. It ignores a place that no key has.
func PlaceInKey(key []string, place int, column string) []string {
	if place >= 1 && place <= MaxColumns {
		key = append(key, make([]string, max(0, place-len(key)))...)
		key[place-1] = column
	}
	return key
}

// SortDependents gives dependents a fixed order, as they are part of a schema's hash.
func SortDependents(dependents []checks.Dependent) {
	slices.SortFunc(dependents, func(a, b checks.Dependent) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name), strings.Compare(a.Constraint, b.Constraint),
			slices.Compare(a.Via, b.Via))
	})
}

// Interner keeps one copy of each text. Column names, types and defaults
// repeat throughout a catalog.
type Interner map[string]*string

// Pointer returns the shared copy, which must not be changed, or nil for nil.
func (in Interner) Pointer(raw []byte) *string {
	if raw == nil {
		return nil
	}
	shared, ok := in[string(raw)]
	if !ok {
		shared = new(string(raw))
		in[*shared] = shared
	}
	return shared
}

// Text returns the shared copy.
func (in Interner) Text(raw []byte) string {
	if len(raw) == 0 {
		return ""
	}
	return *in.Pointer(raw)
}

// ForgetConstraints marks facts as unknown, and takes out the constraints of those kinds.
func ForgetConstraints(schema *checks.Schema, unknown checks.Attributes) {
	schema.Collected &^= unknown
	schema.Constraints = slices.DeleteFunc(schema.Constraints, func(k checks.Constraint) bool {
		return k.Kind == checks.UniqueConstraint && unknown.Has(checks.UniqueKeys) ||
			k.Kind == checks.ForeignKeyConstraint && unknown.Has(checks.ForeignKeys) ||
			k.Kind == checks.CheckConstraint && unknown.Has(checks.CheckConstraints)
	})
	if len(schema.Constraints) == 0 {
		schema.Constraints = nil
	}
}

// Actions gives a foreign key's options for what follows ON DELETE and ON UPDATE.
func Actions(onDelete, onUpdate string) (options []string) {
	for _, option := range []string{"on delete " + strings.ToLower(onDelete), "on update " + strings.ToLower(onUpdate)} {
		if !strings.HasSuffix(option, "no action") {
			options = append(options, option)
		}
	}
	return options
}
