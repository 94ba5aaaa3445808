package postgres

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
)

var (
	// plainAttributes need no lock, and allAttributes add the one that does.
	plainAttributes = []checks.AttributeName{
		checks.AttributeCollation, checks.AttributeIdentity, checks.AttributeGenerationStorage,
		checks.AttributeStorage, checks.AttributeCompression, checks.AttributeOptions,
	}
	// queriedAttributes are those of attributesQuery, in its order.
	queriedAttributes = lists.Without(plainAttributes, []checks.AttributeName{checks.AttributeStorage})
	allAttributes     = append(slices.Clip(plainAttributes), checks.AttributeGeneration)
)

// mayBeSpecial tells that a column may have an attribute that attributesQuery reads. Few have one. 100 is the default collation.
func (r *reader) mayBeSpecial() string {
	return `(attidentity <> '' OR attcollation NOT IN (0, 100) OR attfdwoptions IS NOT NULL OR ` +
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
  CASE %s WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END,
  (SELECT string_agg(o, ', ' ORDER BY o COLLATE "C") FROM unnest(a.attfdwoptions) o)
FROM unnest($1::oid[]) AS t(oid),
LATERAL (SELECT * FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped AND %s OFFSET 0) a,
LATERAL (SELECT oid, typcollation FROM pg_type WHERE oid = a.atttypid OFFSET 0) y`

// A domain's checks name no table, so printing them takes no lock.
const domainChecksQuery = `WITH RECURSIVE chain(top, oid) AS (SELECT t, t FROM unnest($1::oid[]) t
  UNION SELECT top, (SELECT typbasetype FROM pg_type WHERE oid = chain.oid) FROM chain WHERE oid <> 0)
SELECT top, pg_get_expr(k.conbin, 0, true), NOT k.convalidated
FROM chain, LATERAL (SELECT * FROM pg_constraint WHERE contypid = chain.oid AND contype = 'c' OFFSET 0) k WHERE chain.oid <> 0`

// domainUse is a column whose type is a domain.
type domainUse struct {
	table  *draft
	column string
	domain *pgType
}

var storageWords = map[byte]string{'p': "plain", 'm': "main", 'e': "external", 'x': "extended"}

// noteType takes what follows from a column's type, which saves most tables a second look at their columns.
func (d *description) noteType(table *draft, column *checks.Column, use typeUse, t *pgType) {
	if table.Schema.Kind == checks.View {
		return
	}
	if t.storage != "" && t.storage[0] != use.storage {
		column.SetAttribute(checks.AttributeStorage, storageWords[use.storage])
	}
	if t.typtype == "d" && table.Schema.Kind != checks.MaterializedView {
		oid := d.types[use.index].oid
		d.domains[oid] = append(d.domains[oid], domainUse{table, column.Name, t})
	}
}

// readAttributes passes over views, whose columns have what their query gives them.
func (d *description) readAttributes(ctx context.Context) error {
	var oids []int
	for oid, table := range d.drafts {
		if table.special && table.Schema.Kind != checks.View {
			oids = append(oids, oid)
		}
	}
	var domains []int
	for oid, uses := range d.domains {
		if slices.ContainsFunc(uses, func(use domainUse) bool { return !use.domain.checksRead }) {
			domains = append(domains, oid)
		}
	}
	defer d.addDomainChecks()
	if len(oids)+len(domains) == 0 {
		return nil
	}
	slices.Sort(oids)
	query := fmt.Sprintf(attributesQuery, d.since(12, "a.attgenerated", "''"), d.since(14, "a.attcompression", "''"), d.mayBeSpecial())
	err := d.optionally(ctx, func() (err error) {
		if len(oids) > 0 {
			err = d.query(ctx, query, 2+len(queriedAttributes), d.addAttributes, numberArray(oids))
		}
		if err != nil || len(domains) == 0 {
			return err
		}
		return d.readDomainChecks(ctx, domains)
	})
	if !errors.Is(err, errUnread) {
		return err
	}
	for _, oid := range oids {
		d.drafts[oid].Schema.CollectedAttributes = nil
	}
	return nil
}

func (d *description) addAttributes(row row) {
	table := d.drafts[source.Number(row[0])]
	if table == nil {
		return
	}
	column := table.column(source.Number(row[1]))
	if column == nil {
		return
	}
	for i, name := range queriedAttributes {
		column.SetAttribute(name, d.texts.Text(row[2+i]))
	}
	table.needsPrinting = table.needsPrinting || column.Attribute(checks.AttributeGenerationStorage) != ""
}

var valueOrQuoted = regexp.MustCompile(`'[^']*'|"[^"]*"|\bVALUE\b`)

func (d *description) readDomainChecks(ctx context.Context, oids []int) error {
	found := map[int][]checks.Constraint{}
	err := d.query(ctx, domainChecksQuery, 3, func(row row) {
		oid := source.Number(row[0])
		found[oid] = append(found[oid], checks.Constraint{Kind: checks.CheckConstraint, Condition: string(row[1]), Unvalidated: isTrue(row[2])})
	}, numberArray(oids))
	for _, oid := range oids {
		for _, use := range d.domains[oid] {
			use.domain.checks, use.domain.checksRead = found[oid], err == nil
		}
	}
	return err
}

// addDomainChecks counts a domain's check as one of each column that has the domain.
func (d *description) addDomainChecks() {
	for _, uses := range d.domains {
		for _, use := range uses {
			schema := &use.table.Schema
			if !use.domain.checksRead {
				schema.Collected &^= checks.CheckConstraints
			}
			for _, check := range use.domain.checks {
				check.Condition = valueOrQuoted.ReplaceAllStringFunc(check.Condition, func(word string) string {
					if strings.ContainsAny(word, `'"`) {
						return word
					}
					return quoteField(use.column)
				})
				schema.Constraints = append(schema.Constraints, check)
			}
		}
	}
}
