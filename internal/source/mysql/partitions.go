package mysql

import (
	"context"
	"regexp"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

var partitionsQuery = catalogQuery{
	text: `SELECT TABLE_SCHEMA, TABLE_NAME, PARTITION_EXPRESSION, SUBPARTITION_EXPRESSION FROM information_schema.PARTITIONS
WHERE PARTITION_ORDINAL_POSITION = 1 AND`,
	width: 4, database: "TABLE_SCHEMA", name: "TABLE_NAME",
}

// readPartitionKeys asks only about tables that may have one, as PARTITIONS is slow.
// The key of a table that it does not answer for stays unknown.
func (d *description) readPartitionKeys(ctx context.Context) error {
	var names []checks.TableName
	for i := range d.drafts {
		if table := &d.drafts[i]; table.mayBePartitioned {
			names = append(names, table.Name)
			table.Schema.Collected &^= checks.PartitionKey
		}
	}
	return d.perTable(ctx, partitionsQuery, scopeOf(names), func(table *draft, row source.Row) {
		table.Schema.Collected |= checks.PartitionKey
		table.Schema.PartitionKey = append(partitionKey(string(row[2])), partitionKey(string(row[3]))...)
	})
}

// partitionKey splits a list of columns or expressions. MySQL 5.7 keeps an
// expression as typed, YEAR( day ), where 8 prints year(`day`), so expressions
// lose their quotes, spaces, capitals and outer brackets.
func partitionKey(list string) (key []string) {
	list = anyQuoted.ReplaceAllStringFunc(list, withBackticks)
	depth, quoted, start := 0, false, 0
	for i, c := range list + "," {
		switch {
		case c == '`':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			if part := strings.TrimSpace(list[start:i]); part != "" {
				key = append(key, keyPart(part))
			}
			start = i + 1
		}
	}
	return key
}

// withBackticks rewrites a name that was stored by a session with ANSI_QUOTES.
func withBackticks(quoted string) string {
	if quoted[0] != '"' {
		return quoted
	}
	return QuoteName(strings.ReplaceAll(quoted[1:len(quoted)-1], `""`, `"`))
}

var (
	anyQuoted  = regexp.MustCompile("`[^`]*`" + `|'[^']*'|"(?:[^"]|"")*"`)
	quotedName = regexp.MustCompile("^`((?:[^`]|``)+)`$")
	bareName   = regexp.MustCompile(`^[\pL\pN_$]+$`)
	padding    = regexp.MustCompile(`\s*([^\pL\pN_$\s])\s*`)
)

func keyPart(part string) string {
	if match := quotedName.FindStringSubmatch(part); match != nil {
		return strings.ReplaceAll(match[1], "``", "`")
	}
	if bareName.MatchString(part) {
		return part
	}
	part = padding.ReplaceAllString(strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(part, "`", ""))), " "), "$1")
	for isBracketed(part) {
		part = part[1 : len(part)-1]
	}
	return part
}

// isBracketed reports whether the first bracket closes at the very end.
func isBracketed(text string) bool {
	depth := 0
	for i, c := range text {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth <= 0 {
			return c == ')' && i > 0 && i == len(text)-1
		}
	}
	return false
}
