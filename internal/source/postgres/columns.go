package postgres

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
)

// None of these queries opens a user's table, so none waits for a lock on one.
// Each takes a batch's oids. OFFSET 0 keeps the planner to the index: it would
// otherwise go through a whole catalog table for every batch.
const (
	// A row for each column would cost both sides more than finding it does, so a table's columns come
	// in one binary value. Each is attnum (negative for NOT NULL), attstorage, atttypmod, atttypid and attname,
	// with a NUL before the next. Types are named once each afterwards. The query takes isGenerated and mayBeSpecial.
	columnsQuery = `SELECT t.oid, a.* FROM unnest($1::oid[]) AS t(oid), LATERAL (
  SELECT string_agg(int4send(CASE WHEN attnotnull THEN -attnum ELSE attnum END::int * 256 + attstorage::int) ||
    int8send((atttypmod::int8 << 32) | atttypid::int8) || namesend(attname), decode('00', 'hex')), bool_or(%s), bool_or(%s)
  FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped) a`
	isGenerated = `attgenerated <> ''`

	// Given the table's oid, pg_get_expr would lock it. Without, it fails on
	// the expression of a generated column, which is no default anyway.
	defaultsQuery = `SELECT d.adrelid, d.adnum, pg_get_expr(d.adbin, 0)
FROM unnest($1::oid[]) AS t(oid), LATERAL (SELECT * FROM pg_attrdef WHERE adrelid = t.oid OFFSET 0) d`
	notGenerated = ` WHERE (SELECT a.attgenerated = '' FROM pg_attribute a WHERE a.attrelid = d.adrelid AND a.attnum = d.adnum)`

	// From PostgreSQL 18 on, attnotnull is set even while old rows may hold NULL.
	unvalidatedQuery = `SELECT k.conrelid, k.conkey[1]
FROM unnest($1::oid[]) AS t(oid), LATERAL (SELECT * FROM pg_constraint WHERE conrelid = t.oid AND contype = 'n' AND NOT convalidated OFFSET 0) k`

	commentsQuery = `SELECT d.objoid, d.objsubid, d.description
FROM unnest($1::oid[]) AS t(oid),
LATERAL (SELECT * FROM pg_description WHERE objoid = t.oid AND classoid = 'pg_class'::regclass AND objsubid > 0 OFFSET 0) d`
)

func (d *description) readColumns(ctx context.Context) error {
	var garbled error
	query := fmt.Sprintf(columnsQuery, d.since(12, isGenerated, "false"), d.mayBeSpecial())
	err := d.stream(ctx, pgx.BinaryFormatCode, query, 4, func(row row) {
		var table *draft
		if len(row[0]) == 4 {
			table = d.drafts[int(binary.BigEndian.Uint32(row[0]))]
		}
		if !d.unpackColumns(table, row[1]) {
			garbled = source.WrongProtocol.Problem()
			return
		}
		d.anyGenerated, table.special = d.anyGenerated || string(row[2]) == "\x01", string(row[3]) == "\x01"
	}, d.oids)
	if err := cmp.Or(err, garbled); err != nil {
		return err
	}
	return d.convertColumnNames(ctx)
}

// unpackColumns reports whether the value is what columnsQuery gives.
func (d *description) unpackColumns(table *draft, packed []byte) bool {
	const nameAt = 12
	if table == nil {
		return false
	}
	table.Schema.Columns, table.types = make([]checks.Column, 0, table.width), make([]typeUse, 0, table.width)
	// The names share this one copy.
	text := string(packed)
	for len(packed) > nameAt {
		attnum := int(int32(binary.BigEndian.Uint32(packed)) >> 8)
		ref := typeRef{oid: int(binary.BigEndian.Uint32(packed[8:])), modifier: int(int32(binary.BigEndian.Uint32(packed[4:])))}
		index, known := d.typeIndex[ref]
		if !known {
			index = int32(len(d.types))
			d.typeIndex[ref], d.types = index, append(d.types, ref)
		}
		name, rest, _ := strings.Cut(text[nameAt:], "\x00")
		table.Schema.Columns = append(table.Schema.Columns, checks.Column{ID: max(attnum, -attnum), Name: name, NotNull: attnum < 0})
		table.types = append(table.types, typeUse{index, packed[3]})
		text, packed = rest, packed[len(packed)-len(rest):]
	}
	return len(packed) == 0
}

func (d *description) readValidation(ctx context.Context) error {
	if d.major < 18 {
		return nil
	}
	return d.perTable(ctx, unvalidatedQuery, 2, func(table *draft, row row) {
		// The columns are not in order yet.
		for i := range table.Schema.Columns {
			if column := &table.Schema.Columns[i]; column.ID == source.Number(row[1]) {
				column.NotNull, column.Unvalidated = false, true
			}
		}
	})
}

// readTypes also puts the columns in order, which the later steps rely on.
func (d *description) readTypes(ctx context.Context) error {
	if unknown := lists.Keep(d.types, func(ref typeRef) bool { return d.catalog[ref] == nil }); len(unknown) > 0 {
		more, err := d.typeCatalog(ctx, unknown)
		if err != nil {
			return err
		}
		maps.Copy(d.catalog, more)
	}
	resolved := make([]*pgType, len(d.types))
	for i, ref := range d.types {
		resolved[i] = d.catalog.resolve(ref)
	}
	for _, table := range d.drafts {
		for i, use := range table.types {
			column, t := &table.Schema.Columns[i], resolved[use.index]
			column.Type, column.Definition = t.name, t.definition
			// An outer join can put a NULL in a view's column, whatever its domain says.
			if t.notNull && table.Schema.Kind == checks.BaseTable {
				column.NotNull, column.Unvalidated = true, false
			}
			d.noteType(table, column, use, t)
			if t.tooLarge {
				table.Err = errTypeTooLarge()
			}
		}
		source.SortByID(table.Schema.Columns)
	}
	return nil
}

// lostObject is how a default prints whose sequence or type was just dropped.
var lostObject = regexp.MustCompile(`nextval\('\d+'::regclass\)$|::\?\?\?$`)

func (d *description) readDefaults(ctx context.Context) error {
	query := defaultsQuery
	if d.anyGenerated {
		query += notGenerated
	}
	var lost error
	err := d.perColumn(ctx, query, func(column *checks.Column, expression []byte) {
		column.Default = d.texts.Pointer(expression)
		if (bytes.HasSuffix(expression, []byte("?")) || bytes.HasPrefix(expression, []byte("nextval('"))) && lostObject.Match(expression) {
			lost = errConcurrentDDL
		}
	})
	return cmp.Or(err, lost)
}

func (d *description) readComments(ctx context.Context) error {
	return d.perColumn(ctx, commentsQuery, func(column *checks.Column, comment []byte) { column.Comment = string(comment) })
}
