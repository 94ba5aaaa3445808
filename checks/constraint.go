package checks

import (
	"cmp"
	"slices"
	"strings"
)

// ConstraintKind says what a constraint demands of rows.
type ConstraintKind string

// The kinds of constraint.
const (
	// UniqueConstraint is a unique key or a unique index, but not the primary key.
	UniqueConstraint     ConstraintKind = "unique"
	ForeignKeyConstraint ConstraintKind = "foreign key"
	CheckConstraint      ConstraintKind = "check"
	// ExclusionConstraint is collected with CheckConstraints.
	ExclusionConstraint ConstraintKind = "exclude"
)

// Constraint is a demand on a table's rows. It has no name, as only its meaning counts.
type Constraint struct {
	Kind ConstraintKind `json:"kind"`
	// Columns are the plain columns of a key, unquoted. Expressions are its other parts as SQL, such as lower(email).
	Columns     []string `json:"columns,omitempty"`
	Expressions []string `json:"expressions,omitempty"`
	// Condition is the SQL of a check, or of a partial index's WHERE.
	Condition string `json:"condition,omitempty"`
	// References is a foreign key's table as TableName.String writes it, without the schema if that is the table's own.
	References        string   `json:"references,omitempty"`
	ReferencedColumns []string `json:"referenced_columns,omitempty"`
	// Options are the clauses that differ from the usual, in lower case and in a fixed order, such as "on delete cascade".
	Options []string `json:"options,omitempty"`
	// Unvalidated is true if only new rows are checked, and Unenforced if none are.
	Unvalidated bool `json:"unvalidated,omitempty"`
	Unenforced  bool `json:"unenforced,omitempty"`
}

// String writes the constraint much as SQL would.
func (k Constraint) String() string {
	words := []string{string(k.Kind)}
	if parts := slices.Concat(k.Columns, k.Expressions); len(parts) > 0 {
		words = append(words, "("+strings.Join(parts, ", ")+")")
	}
	if k.References != "" {
		words = append(words, "references", k.References)
	}
	if len(k.ReferencedColumns) > 0 {
		words = append(words, "("+strings.Join(k.ReferencedColumns, ", ")+")")
	}
	if k.Condition != "" {
		if k.Kind != CheckConstraint {
			words = append(words, "where")
		}
		words = append(words, "("+withoutOuterBrackets(k.Condition)+")")
	}
	words = append(words, k.Options...)
	if k.Unenforced {
		words = append(words, "not enforced")
	} else if k.Unvalidated {
		words = append(words, "not valid")
	}
	return strings.Join(words, " ")
}

// SortConstraints gives constraints a fixed order, as they are part of a schema's hash.
func SortConstraints(constraints []Constraint) {
	slices.SortFunc(constraints, func(a, b Constraint) int {
		if a.Kind != b.Kind {
			return cmp.Compare(b.Kind, a.Kind)
		}
		return strings.Compare(a.String(), b.String())
	})
}
