package mysqldouble

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"schemawatch/internal/test/testserver/sqltext"
)

func (s *session) selection(c *sqltext.Cursor) result {
	one := func(value string) result { return result{[]string{"value"}, [][]any{{value}}} }
	switch {
	case c.Accept("VERSION ( )"):
		return one(s.mysqlVersion())
	case s.options.Flavor == StarRocks && c.Accept("current_version ( )"):
		return one(s.version())
	case s.options.Flavor != Lindorm:
		return s.selectFromCatalog(c)
	case s.options.Old || !c.Accept("@@VERSION"):
		s.abort(9001, "Unsupported syntax")
	}
	return result{[]string{"VERSION", "BUILD_TIME", "GIT_COMMIT"}, [][]any{{s.version(), "2025-06-01 10:00:00", "0a1b2c3"}}}
}

// selectFromCatalog runs the one form that the engines answer without reading
// every database: plain columns, with TABLE_SCHEMA and perhaps TABLE_NAME fixed.
func (s *session) selectFromCatalog(c *sqltext.Cursor) result {
	distinct := c.Accept("DISTINCT")
	wanted := c.Until("FROM").Split(",")
	c.Expect("FROM")
	from := s.tablePath(c)
	c.Expect("WHERE TABLE_SCHEMA =")
	at := path{catalog: from.catalog, database: c.Text()}
	tables := s.visibleTables(at)
	if c.Accept("AND TABLE_NAME =") {
		name := c.Text()
		tables = slices.DeleteFunc(tables, func(t *table) bool { return t.name != name })
	}
	limit := cmp.Or(s.options.SelectLimit, math.MaxInt)
	if c.Accept("LIMIT") {
		limit = c.Int()
	}
	answer := s.project(s.catalogRows(from, at, tables), wanted, distinct)
	answer.rows = answer.rows[:min(limit, len(answer.rows))]
	return answer
}

func (s *session) catalogRows(from, at path, tables []*table) result {
	switch name := from.database + "." + strings.ToLower(from.table); {
	case at.catalog != s.internalCatalog():
	case name == "information_schema.columns":
		return s.columnRows(at, tables)
	case name == "information_schema.views":
		return s.viewRows(tables)
	case name == "information_schema.tables_config" && s.options.Flavor == StarRocks:
		return s.configRows(tables)
	case name == "information_schema.partitions" && s.options.Flavor == Doris:
		return s.partitionRows(tables)
	}
	s.abort(s.number(5502, 1051, 0), "Unknown table '%s.%s'", from.database, from.table)
	return result{}
}

func (s *session) project(all result, wanted []*sqltext.Cursor, distinct bool) result {
	answer := result{rows: make([][]any, len(all.rows))}
	for _, expression := range wanted {
		name := expression.Name()
		expression.ExpectEnd()
		at := slices.Index(all.columns, strings.ToUpper(name))
		if at < 0 {
			s.abort(1054, "Unknown column '%s'", name)
		}
		answer.columns = append(answer.columns, name)
		for i, row := range all.rows {
			answer.rows[i] = append(answer.rows[i], row[at])
		}
	}
	if distinct {
		answer.rows = slices.CompactFunc(answer.rows, slices.Equal)
	}
	// Nothing promises an order, so nothing may rely on one.
	slices.Reverse(answer.rows)
	return answer
}

func (s *session) columnRows(at path, tables []*table) result {
	labels := tables
	if gone := slices.IndexFunc(tables, func(t *table) bool { return t.name == s.vanishing }); gone >= 0 {
		s.database(at).remove(s.vanishing)
		s.vanishing = ""
		tables = slices.Delete(slices.Clone(tables), gone, gone+1)
		// Doris counts back from the end of the names that it listed.
		labels = labels[1:]
		if s.options.Flavor != Doris {
			labels = tables
		}
	}
	answer := result{columns: strings.Fields(
		"TABLE_SCHEMA TABLE_NAME COLUMN_NAME ORDINAL_POSITION COLUMN_TYPE IS_NULLABLE COLUMN_DEFAULT COLUMN_COMMENT COLUMN_KEY GENERATION_EXPRESSION")}
	for i, t := range tables {
		for position, c := range s.listedColumns(t) {
			if s.options.Old {
				c.byDefault, c.notNull = nil, c.notNull || s.options.Flavor == StarRocks
			}
			if s.options.Old || s.options.Flavor == Doris {
				c.formula = nil
			}
			key := ""
			if slices.Contains(t.key, c.name) {
				key = t.model[:3]
			}
			answer.rows = append(answer.rows, []any{
				at.database, labels[i].name, c.name, strconv.Itoa(position + 1), s.listedType(c.dataType), yesNo(!c.notNull), c.byDefault, c.comment, key, c.formula,
			})
		}
	}
	return answer
}

// viewRows has no definitions on old builds of Doris.
func (s *Server) viewRows(tables []*table) result {
	answer := result{columns: []string{"TABLE_NAME", "VIEW_DEFINITION"}}
	for _, t := range tables {
		if t.kind == view && s.options.Old && s.options.Flavor == Doris {
			answer.rows = append(answer.rows, []any{t.name, ""})
		} else if t.kind == view {
			answer.rows = append(answer.rows, []any{t.name, t.query})
		}
	}
	return answer
}

// configRows leaves out the key of list partitions on old builds, and the engine of a view on all.
func (s *Server) configRows(tables []*table) result {
	backticked := func(names []string) string {
		if names == nil {
			return ""
		}
		return "`" + strings.Join(names, "`, `") + "`"
	}
	answer := result{columns: []string{"TABLE_NAME", "TABLE_ENGINE", "PRIMARY_KEY", "PARTITION_KEY"}}
	for _, t := range tables {
		engine := map[tableKind]string{baseTable: "OLAP", materializedView: "MATERIALIZED_VIEW"}[t.kind]
		key := ""
		if t.model == "PRIMARY" || t.model == "UNIQUE" {
			key = backticked(t.key)
		}
		partitionKey := ""
		if t.byRange || !s.options.Old {
			partitionKey = backticked(t.partitionKey)
		}
		answer.rows = append(answer.rows, []any{t.name, engine, key, partitionKey})
	}
	return answer
}

// partitionRows has a row for each partition, and none on builds before 2.1.
func (s *Server) partitionRows(tables []*table) result {
	answer := result{columns: []string{"TABLE_NAME", "PARTITION_METHOD", "PARTITION_EXPRESSION"}}
	for _, t := range tables {
		if s.options.Old || t.kind == view {
			continue
		}
		if t.partitionKey == nil {
			answer.rows = append(answer.rows, []any{t.name, "UNPARTITIONED", "NULL"})
		}
		for range t.partitions {
			answer.rows = append(answer.rows, []any{t.name, "RANGE", strings.Join(t.partitionKey, ", ")})
		}
	}
	return answer
}
