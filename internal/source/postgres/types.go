package postgres

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// typeParts lists what the type t, used with the modifier u.typmod, is made of.
// Oids below 16384 are built in, and mean the same on every server.
const typeParts = `SELECT 0::real AS place, NULL::name AS label, t.typbasetype AS oid, t.typtypmod AS typmod WHERE t.typtype = 'd'
  UNION ALL SELECT 0, NULL, t.typelem, u.typmod WHERE t.typtype = 'b' AND t.typcategory = 'A' AND t.oid >= 16384 AND t.typelem <> 0
  UNION ALL SELECT 0, NULL, r.rngsubtype, -1 FROM pg_range r WHERE t.typtype = 'r' AND t.oid >= 16384 AND r.rngtypid = t.oid
  UNION ALL SELECT a.attnum, a.attname, a.atttypid, a.atttypmod FROM pg_attribute a
    WHERE t.typtype = 'c' AND a.attrelid = t.typrelid AND a.attnum > 0 AND NOT a.attisdropped`

// typesQuery names the given types and all those inside them, with a row for each part.
const typesQuery = `WITH RECURSIVE used(oid, typmod) AS (
  SELECT * FROM unnest($1::oid[], $2::int[])
  UNION SELECT p.oid, p.typmod FROM used u, ` + typeRow + `, LATERAL (` + typeParts + `) p
)
SELECT u.oid, u.typmod, format_type(u.oid, u.typmod), t.typtype, t.typnotnull, p.label, p.oid, p.typmod, t.typstorage
FROM used u CROSS JOIN ` + typeRow + `
LEFT JOIN LATERAL (` + typeParts + `
  UNION ALL SELECT e.enumsortorder, e.enumlabel, 0, 0 FROM pg_enum e WHERE t.typtype = 'e' AND e.enumtypid = t.oid) p ON true
ORDER BY p.place`

// OFFSET 0 keeps the planner from hashing all of pg_type, which has two rows for every table.
const typeRow = `LATERAL (SELECT oid, typtype, typcategory, typelem, typrelid, typbasetype, typtypmod, typnotnull, typstorage
  FROM pg_type WHERE oid = u.oid OFFSET 0) t`

// maxDefinitionBytes stops composites whose nesting doubles at each level.
const maxDefinitionBytes = 1 << 20

func errTypeTooLarge() error {
	return source.Unavailable("A column's type takes more than the limit of 1 MB to spell out. Exclude the table from the dataset.")
}

type typeRef struct{ oid, modifier int }

// typePart is an enum's label, a composite's field, or what another type wraps.
type typePart struct {
	label string
	ref   typeRef
}

type pgType struct {
	name    string
	typtype string
	notNull bool
	storage string
	parts   []typePart
	// checks are a domain's, with VALUE for the column. They are read once for all batches.
	checks     []checks.Constraint
	checksRead bool

	resolved   bool
	definition string
	tooLarge   bool
}

type typeCatalog map[typeRef]*pgType

func (r *reader) typeCatalog(ctx context.Context, refs []typeRef) (typeCatalog, error) {
	var oids, modifiers []int
	for _, ref := range refs {
		oids, modifiers = append(oids, ref.oid), append(modifiers, ref.modifier)
	}
	catalog := typeCatalog{}
	err := r.query(ctx, typesQuery, 9, func(row row) {
		ref := typeRef{source.Number(row[0]), source.Number(row[1])}
		if catalog[ref] == nil {
			catalog[ref] = &pgType{name: string(row[2]), typtype: string(row[3]), notNull: isTrue(row[4]), storage: string(row[8])}
		}
		if row[6] != nil {
			catalog[ref].parts = append(catalog[ref].parts, typePart{string(row[5]), typeRef{source.Number(row[6]), source.Number(row[7])}})
		}
	}, numberArray(oids), numberArray(modifiers))
	if err != nil {
		return nil, err
	}
	for _, t := range catalog {
		// This is what format_type prints for a type that is gone.
		if strings.HasPrefix(t.name, "???") {
			return nil, errConcurrentDDL
		}
		for _, part := range t.parts {
			if part.ref.oid != 0 && catalog[part.ref] == nil {
				return nil, errConcurrentDDL
			}
		}
	}
	if slices.ContainsFunc(refs, func(ref typeRef) bool { return catalog[ref] == nil }) {
		return nil, errConcurrentDDL
	}
	return catalog, nil
}

// resolve fills in a type's definition, which stays empty where its name says all.
func (c typeCatalog) resolve(ref typeRef) *pgType {
	t := c[ref]
	if t.resolved {
		return t
	}
	t.resolved = true
	var parts []string
	size, hides := 0, false
	for _, part := range t.parts {
		text := "'" + strings.ReplaceAll(part.label, "'", "''") + "'"
		if t.typtype != "e" {
			inner := c.resolve(part.ref)
			text, hides = cmp.Or(inner.definition, inner.name), inner.definition != ""
			t.notNull = t.notNull || t.typtype == "d" && inner.notNull
			t.tooLarge = inner.tooLarge
		}
		if t.typtype == "c" {
			text = quoteField(part.label) + ":" + text
		}
		size += len(text)
		if t.tooLarge || size > maxDefinitionBytes {
			t.tooLarge = true
			return t
		}
		parts = append(parts, text)
	}
	t.definition = spell(t.typtype, strings.Join(parts, ","), hides)
	return t
}

func spell(typtype, parts string, elementIsDefined bool) string {
	switch {
	case typtype == "e":
		return "enum(" + parts + ")"
	case typtype == "c":
		return "struct<" + parts + ">"
	case typtype == "d":
		return parts
	case typtype == "r" && parts != "":
		return "range<" + parts + ">"
	case elementIsDefined:
		return parts + "[]"
	}
	return ""
}

var plainField = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

func quoteField(name string) string {
	if plainField.MatchString(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
