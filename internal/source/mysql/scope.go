package mysql

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
)

// fewTables is how many tables a server is asked for one by one, in a
// UNION. Only an equality spares it from going through the whole database.
const fewTables = 32

// scope narrows a catalog query. The answer may hold other tables too: servers
// differ on letter case, so names are always compared again here.
type scope struct {
	databases []string
	// tables is nil for all that the databases have.
	tables []checks.TableName
}

func scopeOf(tables []checks.TableName) scope {
	databases := lists.Map(tables, func(table checks.TableName) string { return table.Schema })
	slices.Sort(databases)
	return scope{databases: slices.Compact(databases), tables: tables}
}

// catalogQuery is a SELECT that ends in WHERE or AND, and whose first two
// columns are a table's database and name.
type catalogQuery struct {
	text           string
	width          int
	database, name string
	// unindexed is true where the server scans everything even for an equality, so a UNION would repeat the scan.
	unindexed bool
}

func (r *reader) inScope(ctx context.Context, q catalogQuery, s scope, each func(source.Row)) error {
	if len(s.databases) == 0 {
		return nil
	}
	var text string
	var args []any
	if !q.unindexed && s.tables != nil && len(s.tables) <= fewTables {
		text = strings.Join(slices.Repeat([]string{q.text + " " + q.database + " = ? AND " + q.name + " = ?"}, len(s.tables)), "\nUNION ALL ")
		for _, table := range s.tables {
			args = append(args, table.Schema, table.Name)
		}
	} else {
		text = q.text + " " + r.oneOf(q.database, len(s.databases))
		for _, database := range s.databases {
			args = append(args, database)
		}
		if s.tables != nil {
			text += " AND " + r.oneOf(q.name, len(s.tables))
		}
		for _, table := range s.tables {
			args = append(args, table.Name)
		}
	}
	return r.Query(ctx, text, q.width, each, args...)
}

func (r *reader) oneOf(column string, count int) string {
	if count == 1 {
		return column + " = ?"
	}
	if !r.dictionary && !r.server.FoldsTableNames {
		// MariaDB takes IN ('cs', 'Cs') for = 'cs', and then finds only that table.
		column = "CAST(" + column + " AS BINARY)"
	}
	return column + " IN (?" + strings.Repeat(",?", count-1) + ")"
}

var tablesQuery = catalogQuery{
	text:  "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, CREATE_OPTIONS LIKE '%partitioned%', ENGINE FROM information_schema.TABLES WHERE",
	width: 5, database: "TABLE_SCHEMA", name: "TABLE_NAME",
}

type listedTable struct {
	name                             checks.TableName
	view, mayBePartitioned, sequence bool
	// unopened is true if the server could not open the table, and so tells less of it.
	unopened bool
	subkind  string
	// ddl is from just before the listing.
	ddl *ddlCount
}

// subkindOf counts only the storage engines that do not keep rows as a table does.
func subkindOf(tableType, engine string) string {
	switch engine = strings.ToLower(engine); {
	case tableType == "SEQUENCE", tableType == "SYSTEM VERSIONED":
		return strings.ToLower(tableType)
	case slices.Contains([]string{"blackhole", "memory", "federated", "connect", "spider", "mrg_myisam"}, engine):
		return engine
	}
	return ""
}

func (r *reader) list(ctx context.Context, s scope) (listed []listedTable, err error) {
	ddl, err := r.countDDL(ctx)
	if err != nil {
		return nil, err
	}
	databases := source.Interner{}
	err = r.inScope(ctx, tablesQuery, s, func(row source.Row) {
		table := listedTable{
			name: checks.TableName{Schema: databases.Text(row[0]), Name: string(row[1])},
			view: strings.HasSuffix(string(row[2]), "VIEW"), sequence: string(row[2]) == "SEQUENCE", ddl: ddl,
		}
		// MariaDB gives NULL for a table that it could not open.
		table.mayBePartitioned = !table.view && string(row[3]) != "0"
		table.unopened, table.subkind = !table.view && (row[3] == nil || row[4] == nil), subkindOf(string(row[2]), string(row[4]))
		listed = append(listed, table)
	})
	slices.SortFunc(listed, func(a, b listedTable) int { return source.CompareNames(a.name, b.name) })
	return slices.CompactFunc(listed, func(a, b listedTable) bool { return a.name == b.name }), err
}

// named lists those of the tables, which are sorted, that exist under exactly these names.
func (r *reader) named(ctx context.Context, names []checks.TableName) ([]listedTable, error) {
	listed, err := r.list(ctx, scopeOf(names))
	return slices.DeleteFunc(listed, func(table listedTable) bool {
		_, asked := slices.BinarySearchFunc(names, table.name, source.CompareNames)
		return !asked
	}), err
}

// matching lists the tables that selectors want, and the cheapest scope that holds them.
func (r *reader) matching(ctx context.Context, selectors []checks.Selector) ([]listedTable, scope, error) {
	// A server that folds names may echo our spelling instead of giving its own.
	if names, ok := source.ExactNames(selectors); ok && !slices.ContainsFunc(names, r.needsListing) {
		if listed, err := r.named(ctx, names); err != nil || len(listed) == len(names) {
			return listed, scopeOf(names), err
		}
	}
	databases, err := r.databases(ctx)
	if err != nil {
		return nil, scope{}, err
	}
	matcher := source.NewMatcher(selectors)
	listed, err := r.list(ctx, scope{databases: slices.DeleteFunc(databases, func(name string) bool {
		return !matcher.MatchesSchema(name) || r.isSystem(name) && !slices.ContainsFunc(selectors, func(s checks.Selector) bool { return s.Schema.Text == name })
	})})
	all := len(listed)
	listed = slices.DeleteFunc(listed, func(table listedTable) bool {
		return !matcher.Matches(table.name) || table.sequence && !matcher.Names(table.name)
	})
	s := scopeOf(namesOf(listed))
	if len(listed) > all/2 {
		s.tables = nil
	}
	return listed, s, err
}

// needsListing is true for a name that is unsafe to look up directly. No name
// holds a character outside the BMP, and comparing with one is an error.
func (r *reader) needsListing(table checks.TableName) bool {
	both := table.Schema + table.Name
	return r.server.FoldsTableNames && both != strings.ToLower(both) ||
		strings.ContainsFunc(both, func(c rune) bool { return c == 0 || c >= utf8.RuneError })
}

func namesOf(listed []listedTable) []checks.TableName {
	return lists.Map(listed, func(table listedTable) checks.TableName { return table.name })
}
