package alike

import (
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/plain"
)

// names are those of the tables that a finding is about, which turn up in their own types, defaults and errors.
type names []checks.TableName

// The marks that stand in for a name. No catalog has these characters in a type or a default.
const (
	schemaMark = "\x01"
	tableMark  = "\x02"
)

func namesOf(tables ...string) (own names) {
	for _, table := range tables {
		if selector, err := checks.ParseStoredName(table); err == nil && table != "" {
			own = append(own, selector.TableName())
		}
	}
	return own
}

// hide makes nextval('acme.orders_id_seq') read the same for every tenant and table.
// A table's name counts only before an underscore or after its schema, as a table may be called date or text.
func (own names) hide(text string) string {
	for _, name := range own {
		text = plain.ReplaceWord(text, name.Schema, schemaMark, plain.EndsWord)
		text = plain.ReplaceWord(text, name.Name, tableMark, func(rest string) bool { return strings.HasPrefix(rest, "_") })
		text = plain.ReplaceWord(text, schemaMark+"."+name.Name, schemaMark+"."+tableMark, plain.EndsWord)
	}
	return unquote(text)
}

func (own names) hideInMessage(text string) string {
	for _, name := range own {
		text = plain.ReplaceWord(text, name.Schema, schemaMark, plain.EndsWord)
		text = plain.ReplaceWord(text, name.Name, tableMark, plain.EndsWord)
	}
	// A table of the default schema goes by its bare name.
	return strings.ReplaceAll(unquote(text), schemaMark+"."+tableMark, tableMark)
}

// Only some tenants' names need quotes.
var quotes = strings.NewReplacer(`"`+schemaMark+`"`, schemaMark, `"`+tableMark+`"`, tableMark)

func unquote(text string) string {
	if !strings.Contains(text, `"`) {
		return text
	}
	return quotes.Replace(text)
}
