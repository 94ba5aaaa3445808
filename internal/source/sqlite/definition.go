package sqlite

import (
	"slices"
	"strings"
)

// definition is what only the text of a CREATE TABLE tells. Names are folded.
type definition struct {
	collations, generations map[string]string
	checks                  []string
	// options are the ON CONFLICT and DEFERRABLE clauses, by what they belong to.
	options       map[clause]string
	autoincrement bool
	subkind       string
}

// clause is a constraint's first word, and its columns as clauseOn writes them.
type clause struct{ word, columns string }

func clauseOn(word string, columns ...string) clause {
	return clause{word, fold(strings.Join(columns, "\x00"))}
}

// telling holds a part of each keyword that parseTable looks for. Most tables have none, and need no parsing.
var telling = []string{"collate", "check", "autoincrement", "conflict", "deferred", "strict", "without", "virtual"}

func parseTable(sql string, hasGenerated bool) (d definition) {
	if folded := fold(sql); !hasGenerated && !slices.ContainsFunc(telling, func(word string) bool { return strings.Contains(folded, word) }) {
		return d
	}
	list := tokenize(sql)
	if list.at(1).is("virtual") {
		return definition{subkind: "virtual, " + list.at(list.find("using")+1).text}
	}
	d = definition{collations: map[string]string{}, generations: map[string]string{}, options: map[clause]string{}}
	inside, rest := list.bracket(list.find("("))
	for _, item := range inside.split() {
		d.parseItem(sql, item)
	}
	d.autoincrement = inside.find("autoincrement") >= 0
	var words []string
	if rest.find("strict") >= 0 {
		words = append(words, "strict")
	}
	if rest.find("without") >= 0 {
		words = append(words, "without rowid")
	}
	d.subkind = strings.Join(words, ", ")
	return d
}

// parseItem reads a column, or constraints of the table.
func (d *definition) parseItem(sql string, item tokens) {
	var column string
	if !item.at(0).is("constraint", "primary", "unique", "check", "foreign") {
		column, item = item.at(0).text, item[min(1, len(item)):]
	}
	var last clause
	for i := 0; i < len(item); i++ {
		switch t := item[i]; {
		case t.is("("):
			inside, _ := item.bracket(i)
			d.parseBracket(item.at(i-1), column, inside.text(sql))
			if column == "" && item.at(i-1).is("key", "unique") {
				last = clauseOn(last.word, inside.names()...)
			}
			i += len(inside) + 1
		case t.is("collate"):
			d.collations[column] = item.at(i + 1).text
		case t.is("primary", "unique", "foreign"), t.is("null") && item.at(i-1).is("not"):
			last = clauseOn(t.text, column)
		case t.is("references") && column != "":
			last = clauseOn("foreign", column)
		case t.is("conflict") && item.at(i-1).is("on") && !item.at(i+1).is("abort"):
			d.options[last] = "on conflict " + item.at(i+1).text
		case t.is("deferrable") && !item.at(i-1).is("not") && item.at(i+2).is("deferred"):
			d.options[last] = "deferrable initially deferred"
		}
	}
}

func (d *definition) parseBracket(before token, column, sql string) {
	if before.is("check") {
		d.checks = append(d.checks, sql)
	} else if before.is("as") {
		d.generations[column] = sql
	}
}

// parseIndex gives the SQL of each part of an index, without its direction, and that of its WHERE.
func parseIndex(sql string) (parts []string, condition string) {
	list := tokenize(sql)
	inside, rest := list.bracket(list.find("("))
	for _, part := range inside.split() {
		if part.at(len(part)-1).is("asc", "desc") {
			part = part[:len(part)-1]
		}
		parts = append(parts, part.text(sql))
	}
	return parts, rest[min(1, len(rest)):].text(sql)
}

// queryOf gives what follows the AS of a CREATE VIEW.
func queryOf(sql string) string {
	list := tokenize(sql)
	return list[list.find("as")+1:].text(sql)
}
