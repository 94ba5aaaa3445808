package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

var (
	// plainAttributes need no lock, and allAttributes add the one that does.
	plainAttributes = []checks.AttributeName{
		checks.AttributeCollation, checks.AttributeIdentity, checks.AttributeGenerationStorage,
		checks.AttributeStorage, checks.AttributeCompression, checks.AttributeOptions,
	}
	allAttributes = append(slices.Clip(plainAttributes), checks.AttributeGeneration)
)

// mayBeSpecial tells, without a look at its type, that a column may have an attribute. Few have one.
// 100 is the default collation, and numeric, inet and cidr are the usual types that are stored as "main".
func (r *reader) mayBeSpecial() string {
	return `(attidentity <> '' OR attcollation NOT IN (0, 100) OR atttypid >= 16384 OR attfdwoptions IS NOT NULL OR
  attlen = -1 AND attstorage <> CASE WHEN atttypid IN (1700, 869, 650) THEN 'm' ELSE 'x' END::"char" OR ` +
		r.since(12, "attgenerated <> ''", "false") + ` OR ` + r.since(14, "attcompression <> ''", "false") + `)`
}

// since gives SQL that a release added, or else what stands in for it.
func (r *reader) since(major int, sql, before string) string {
	if r.major >= major {
		return sql
	}
	return before
}

// attributesQuery leaves out a sequence's start and bounds, which move with the data in a rebuild.
// The collation of a built-in type is no attribute: that of name changed in PostgreSQL 12.
const attributesQuery = `SELECT a.attrelid, a.attnum,
  (SELECT collname FROM pg_collation WHERE oid = a.attcollation AND oid <> 100 AND (oid <> y.typcollation OR y.oid >= 16384)),
  CASE a.attidentity WHEN 'a' THEN 'always' WHEN 'd' THEN 'by default' END || coalesce((
    SELECT concat(' increment by ' || nullif(s.seqincrement, 1), CASE WHEN s.seqcycle THEN ' cycle' END)
    FROM pg_depend d JOIN pg_sequence s ON s.seqrelid = d.objid
    WHERE a.attidentity <> '' AND d.refclassid = 'pg_class'::regclass AND d.refobjid = a.attrelid AND d.refobjsubid = a.attnum
      AND d.classid = 'pg_class'::regclass AND d.deptype = 'i' LIMIT 1), ''),
  CASE %s WHEN 's' THEN 'stored' WHEN 'v' THEN 'virtual' END,
  CASE nullif(a.attstorage, y.typstorage) WHEN 'p' THEN 'plain' WHEN 'm' THEN 'main' WHEN 'e' THEN 'external' WHEN 'x' THEN 'extended' END,
  CASE %s WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END,
  (SELECT string_agg(o, ', ' ORDER BY o COLLATE "C") FROM unnest(a.attfdwoptions) o),
  CASE WHEN y.typtype = 'd' THEN a.atttypid END
FROM unnest($1::oid[]) AS t(oid),
LATERAL (SELECT * FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped AND %s OFFSET 0) a,
LATERAL (SELECT oid, typtype, typcollation, typstorage FROM pg_type WHERE oid = a.atttypid OFFSET 0) y`

// A domain's checks name no table, so printing them takes no lock.
const domainChecksQuery = `WITH RECURSIVE chain(top, oid) AS (SELECT t, t FROM unnest($1::oid[]) t
  UNION SELECT top, (SELECT typbasetype FROM pg_type WHERE oid = chain.oid) FROM chain WHERE oid <> 0)
SELECT top, pg_get_expr(k.conbin, 0, true), NOT k.convalidated
FROM chain, LATERAL (SELECT * FROM pg_constraint WHERE contypid = chain.oid AND contype = 'c' OFFSET 0) k WHERE chain.oid <> 0`

// domainUse is a column whose type is a domain.
type domainUse struct {
	table  *draft
	column string
}

// readAttributes passes over views, whose columns have what their query gives them.
func (d *description) readAttributes(ctx context.Context) error {
	var oids []int
	for oid, table := range d.drafts {
		if table.special && table.Schema.Kind != checks.View {
			oids = append(oids, oid)
		}
	}
	if len(oids) == 0 {
		return nil
	}
	slices.Sort(oids)
	query := fmt.Sprintf(attributesQuery, d.since(12, "a.attgenerated", "''"), d.since(14, "a.attcompression", "''"), d.mayBeSpecial())
	domains := map[int][]domainUse{}
	err := d.optionally(ctx, func() error {
		err := d.query(ctx, query, 3+len(plainAttributes), func(row row) { d.addAttributes(row, domains) }, numberArray(oids))
		if err != nil || len(domains) == 0 {
			return err
		}
		return d.readDomainChecks(ctx, domains)
	})
	if !errors.Is(err, errUnread) {
		return err
	}
	for _, oid := range oids {
		schema := &d.drafts[oid].Schema
		schema.CollectedAttributes, schema.Collected = nil, schema.Collected&^checks.CheckConstraints
	}
	return nil
}

func (d *description) addAttributes(row row, domains map[int][]domainUse) {
	table := d.drafts[source.Number(row[0])]
	if table == nil {
		return
	}
	column := table.column(source.Number(row[1]))
	if column == nil {
		return
	}
	for i, name := range plainAttributes {
		column.SetAttribute(name, d.texts.Text(row[2+i]))
	}
	table.needsPrinting = table.needsPrinting || column.Attribute(checks.AttributeGenerationStorage) != ""
	if domain := row[2+len(plainAttributes)]; domain != nil && table.Schema.Kind != checks.MaterializedView {
		domains[source.Number(domain)] = append(domains[source.Number(domain)], domainUse{table, column.Name})
	}
}

var valueOrQuoted = regexp.MustCompile(`'[^']*'|"[^"]*"|\bVALUE\b`)

// readDomainChecks counts a domain's check as one of each column that has the domain.
func (d *description) readDomainChecks(ctx context.Context, domains map[int][]domainUse) error {
	oids := slices.Collect(maps.Keys(domains))
	return d.query(ctx, domainChecksQuery, 3, func(row row) {
		for _, use := range domains[source.Number(row[0])] {
			condition := valueOrQuoted.ReplaceAllStringFunc(string(row[1]), func(word string) string {
				if strings.ContainsAny(word, `'"`) {
					return word
				}
				return quoteField(use.column)
			})
			schema := &use.table.Schema
			schema.Constraints = append(schema.Constraints, checks.Constraint{Kind: checks.CheckConstraint, Condition: condition, Unvalidated: isTrue(row[2])})
		}
	}, numberArray(oids))
}
