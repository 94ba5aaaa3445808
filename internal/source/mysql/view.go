package mysql

import (
	"context"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// The definition is empty for an account that lacks SELECT or SHOW VIEW.
var definitionsQuery = catalogQuery{
	text:  "SELECT TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION, CHECK_OPTION, COLLATION_CONNECTION FROM information_schema.VIEWS WHERE",
	width: 5, database: "TABLE_SCHEMA", name: "TABLE_NAME",
}

func (d *description) readQueries(ctx context.Context) error {
	var views []checks.TableName
	for i := range d.drafts {
		if d.drafts[i].Schema.Kind == checks.View {
			views = append(views, d.drafts[i].Name)
		}
	}
	return d.perTable(ctx, definitionsQuery, scopeOf(views), func(view *draft, row source.Row) {
		if len(row[2]) == 0 {
			return
		}
		characterSet, _, _ := strings.Cut(string(row[4]), "_")
		view.Schema.Query = parseView(string(row[2])).portable(view.Name.Schema, characterSet)
		if option := strings.ToLower(string(row[3])); option != "none" && option != "" {
			view.Schema.Query += " with " + option + " check option"
		}
		view.Schema.Collected |= checks.ViewQuery
	})
}

// viewQuery is a view's SQL as the server prints it: with no *, and with its database before each table.
type viewQuery []piece

func parseView(sql string) (query viewQuery) {
	// The FROM of extract(year from x) has no SELECT within the same brackets.
	selecting, wantsTable := []bool{false}, false
	for sql != "" {
		p := firstPiece(sql)
		sql = sql[len(p.text):]
		switch inner := len(selecting) - 1; {
		case p.isSpace():
		case p.is("("):
			selecting = append(selecting, false)
		case p.is(")"):
			selecting, wantsTable = selecting[:max(inner, 1)], false
		case p.is("select"):
			selecting[inner], wantsTable = true, false
		case p.is("from") && selecting[inner], p.is("join"), p.is("straight_join") && !query.before(len(query)).is("select"):
			wantsTable = true
		default:
			p.table, wantsTable = wantsTable && p.path != nil, false
		}
		query = append(query, p)
	}
	return query
}

func (q viewQuery) before(i int) piece { return q.next(i, -1) }

func (q viewQuery) after(i int) piece { return q.next(i, 1) }

func (q viewQuery) next(i, step int) piece {
	for i += step; i >= 0 && i < len(q); i += step {
		if !q[i].isSpace() {
			return q[i]
		}
	}
	return piece{}
}

// portable leaves out the view's own database, so that its copies in other databases read alike. It also
// leaves out the character set that a cast took from the session which created the view.
func (q viewQuery) portable(database, characterSet string) string {
	var sql strings.Builder
	for i := 0; i < len(q); i++ {
		p := q[i]
		switch {
		case p.isSpace() && i+3 < len(q) && q[i+1].is("charset") && q[i+3].is(characterSet):
			i += 3
		case len(p.path) > 1 && p.path[0] == database && (p.table || len(p.path) == 3 || q.after(i).is("(") && !q[i+1].isSpace()):
			sql.WriteString(p.text[nameLength(p.text)+1:])
		default:
			sql.WriteString(p.text)
		}
	}
	return sql.String()
}

// tablesIn names each table or view of a database that the view reads.
func (q viewQuery) tablesIn(database string) (names []string) {
	for _, p := range q {
		if p.table && len(p.path) == 2 && p.path[0] == database && !slices.Contains(names, p.path[1]) {
			names = append(names, p.path[1])
		}
	}
	return names
}

// columnsOf returns the columns of a table that the view uses, if its text leaves no doubt.
func (q viewQuery) columnsOf(table checks.TableName, columns []checks.Column) (used []string, known bool) {
	// An alias after PARTITION (p), or one that lacks its quotes, could be missed.
	for i, p := range q {
		if p.table && len(p.path) == 2 && (p.text[0] != '`' || q.after(i).is("partition")) {
			return nil, false
		}
	}
	own, others := q.aliases(table)
	certain, doubtful := map[string]bool{}, map[string]bool{}
	for i, p := range q {
		if p.table || p.path == nil || q.before(i).is("as") {
			continue
		}
		name := strings.ToLower(p.path[len(p.path)-1])
		switch {
		case len(p.path) == 1 && p.text[0] == '`':
			doubtful[name] = true
		case len(p.path) == 3 && p.path[0] == table.Schema && p.path[1] == table.Name:
			certain[name] = true
		case len(p.path) > 1 && own[p.path[len(p.path)-2]] && (len(p.path) == 2 || p.path[0] == table.Schema):
			certain[name], doubtful[name] = certain[name] || !others[p.path[len(p.path)-2]], true
		}
	}
	for _, column := range columns {
		switch name := strings.ToLower(column.Name); {
		case certain[name]:
			used = append(used, column.Name)
		case doubtful[name]:
			return nil, false
		}
	}
	return used, len(own) > 0
}

// aliases gives the names that the table goes by, and those that anything else in a FROM goes by.
func (q viewQuery) aliases(table checks.TableName) (own, others map[string]bool) {
	own, others = map[string]bool{}, map[string]bool{}
	isAlias := func(p piece) bool { return len(p.path) == 1 && p.text[0] == '`' }
	for i, p := range q {
		names, next := others, q.after(i)
		if slices.Equal(p.path, []string{table.Schema, table.Name}) && p.table {
			names = own
		}
		switch {
		case (p.table || p.is(")")) && isAlias(next):
			names[next.path[0]] = true
		case p.table:
			names[p.path[len(p.path)-1]] = true
		}
	}
	return own, others
}
