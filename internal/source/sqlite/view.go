package sqlite

import (
	"slices"

	"schemawatch/checks"
)

// viewQuery is what a view's text says it reads. SQLite keeps no record of that.
type viewQuery struct {
	tokens
	// tables maps each table that is read to the names it goes by in the query.
	tables map[string][]string
	// naming holds the places of the tokens that name a table.
	naming map[int]bool
	// ambiguous is true where a name could belong to more than one scope, or columns are used unnamed.
	ambiguous bool
}

// nesting is the state within one pair of parentheses.
type nesting struct {
	inFrom, inWith, wantsTable bool
	commonTables               []string
}

func parseView(sql string) *viewQuery {
	list := tokenize(sql)
	v := &viewQuery{tokens: list[list.find("as")+1:], tables: map[string][]string{}, naming: map[int]bool{}}
	nest := []*nesting{{}}
	for i, t := range v.tokens {
		v.ambiguous = v.ambiguous || t.is("with", "natural") || i > 0 && t.is("select", "values")
		switch inner := nest[len(nest)-1]; {
		case t.is("("):
			nest = append(nest, &nesting{inFrom: inner.wantsTable, wantsTable: inner.wantsTable})
			v.ambiguous, inner.wantsTable = v.ambiguous || inner.wantsTable, false
		case t.is(")") && len(nest) > 1:
			nest = nest[:len(nest)-1]
		default:
			v.step(i, nest)
		}
	}
	return v
}

func (v *viewQuery) step(i int, nest []*nesting) {
	t, before, inner := v.at(i), v.at(i-1), nest[len(nest)-1]
	switch {
	case t.is("with") && (i == 0 || before.is("(")):
		inner.inWith, inner.inFrom, inner.wantsTable = true, false, false
	case t.is("select", "values", "where", "group", "having", "order", "limit"), t.is("window") && v.at(i+2).is("as"):
		inner.inWith, inner.inFrom, inner.wantsTable = false, false, false
	case t.is("from") && !before.is("distinct"), t.is("join"), t.is(",") && inner.inFrom:
		inner.inFrom, inner.wantsTable = true, true
	case !t.canBeName():
	case inner.inWith && before.is("with", "recursive", ","):
		inner.commonTables = append(inner.commonTables, t.text)
	case inner.wantsTable, before.is("in"):
		// "x IN t" reads a whole table.
		v.ambiguous, inner.wantsTable = v.ambiguous || before.is("in"), false
		v.addTable(i, nest)
	}
}

func (v *viewQuery) addTable(i int, nest []*nesting) {
	v.naming[i] = true
	if v.at(i + 1).is(".") {
		i += 2
	} else if slices.ContainsFunc(nest, func(n *nesting) bool { return slices.Contains(n.commonTables, v.at(i).text) }) {
		return
	}
	table, alias := v.at(i).text, v.at(i).text
	switch next := v.at(i + 1); {
	case next.is("as"):
		alias, v.naming[i+2] = v.at(i+2).text, true
	case next.is("("):
		// The arguments of a virtual table fill its hidden columns.
		v.ambiguous = true
	case next.canBeName() && !next.is(afterTable...):
		alias, v.naming[i+1] = next.text, true
	}
	v.tables[table], v.naming[i] = append(v.tables[table], alias), true
}

var (
	afterTable = []string{
		"where", "group", "having", "window", "order", "limit", "union", "except", "intersect",
		"join", "natural", "left", "right", "full", "inner", "cross", "on", "using", "indexed", "not",
	}
	// An operand, and so a column, can follow these.
	beforeOperand = []string{
		"select", "distinct", "all", "where", "on", "by", "having", "and", "or", "not", "is", "from",
		"between", "like", "glob", "case", "when", "then", "else",
		"(", ",", "+", "-", "*", "/", "%", "=", "<", ">", "|", "&", "~",
	}
	// These can stand where an operand does and yet be no column.
	operandKeywords = []string{
		"distinct", "all", "not", "null", "case", "when", "from", "in", "between", "like", "glob", "regexp", "match",
		"order", "partition", "where", "rows", "range", "groups", "unbounded", "current", "indexed",
		"current_date", "current_time", "current_timestamp",
	}
)

// columnsOf returns the columns of a table that the view uses, if its text leaves no doubt.
func (v *viewQuery) columnsOf(table string, columns []checks.Column) (used []string, known bool) {
	if v.ambiguous {
		return nil, false
	}
	certain, everything := v.mentions(v.tables[table])
	for _, column := range columns {
		switch sure, mentioned := certain[fold(column.Name)]; {
		case sure || everything:
			used = append(used, column.Name)
		case mentioned:
			return nil, false
		}
	}
	return used, true
}

// mentions finds the names that could be columns of a table with these aliases, and says of each whether it must be.
// In a single SELECT, a bare name that a table has is that table's: SQLite refuses it if two have it.
func (v *viewQuery) mentions(aliases []string) (certain map[string]bool, everything bool) {
	certain = map[string]bool{}
	labels, ordering := map[string]bool{}, false
	for i, t := range v.tokens {
		before, qualified := v.at(i-1), v.at(i-1).is(".")
		ordering = ordering || t.is("order")
		switch {
		case v.naming[i], qualified && !slices.Contains(aliases, v.at(i-2).text):
		case t.is("*"):
			everything = everything || before.is("select", "distinct", "all", ",", ".")
		case qualified && t.canBeName():
			certain[t.text] = true
		case before.is("collate"), v.at(i+1).is("(", "."):
		case before.is("as"):
			labels[t.text] = true
		case t.isIdentifier():
			// ORDER BY prefers a result's label to a column.
			sure := before.is(beforeOperand...) && !t.is(operandKeywords...) && (!ordering || !labels[t.text])
			labels[t.text] = labels[t.text] || !sure
			certain[t.text] = certain[t.text] || sure
		}
	}
	return certain, everything
}
