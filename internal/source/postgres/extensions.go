package postgres

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// TimescaleDB's chunks are no members of the extension, but the schema that holds them is.
const extensionPartsQuery = `SELECT e.extname, n.nspname, coalesce(c.relname, '')
FROM pg_depend d
JOIN pg_extension e ON d.refclassid = 'pg_extension'::regclass AND d.refobjid = e.oid AND d.deptype = 'e'
LEFT JOIN pg_class c ON d.classid = 'pg_class'::regclass AND d.objid = c.oid AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
JOIN pg_namespace n ON n.oid = CASE WHEN d.classid = 'pg_namespace'::regclass THEN d.objid ELSE c.relnamespace END
ORDER BY 1, 2, 3`

func (r *reader) ExtensionParts(ctx context.Context) (parts []source.ExtensionPart, err error) {
	err = r.inSnapshot(ctx, func() error {
		parts = nil
		return r.query(ctx, extensionPartsQuery, 3, func(row row) {
			if table := (checks.TableName{Schema: string(row[1]), Name: string(row[2])}); !r.isSystem(table.Schema) {
				parts = append(parts, source.ExtensionPart{Extension: string(row[0]), Table: table})
			}
		})
	})
	return parts, err
}
