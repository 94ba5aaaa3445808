package mysql

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// The places of a column's attributes in a row of columnsQuery.
const (
	atCharacterSet = iota + 9
	atCollation
	atExtra
	atGeneration
	atSRID
	columnsWidth
)

func (r *reader) columnsQuery() catalogQuery {
	return catalogQuery{
		text: `SELECT TABLE_SCHEMA, TABLE_NAME, ORDINAL_POSITION, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, COLUMN_DEFAULT, COLUMN_COMMENT, COLUMN_KEY,
CHARACTER_SET_NAME, COLLATION_NAME, EXTRA, ` + columnOrNull(r.hasGeneratedColumns(), "GENERATION_EXPRESSION") + ", " + columnOrNull(r.dictionary, "SRS_ID") + `
FROM information_schema.COLUMNS WHERE`,
		width: columnsWidth, database: "TABLE_SCHEMA", name: "TABLE_NAME",
	}
}

func columnOrNull(exists bool, name string) string {
	if exists {
		return name
	}
	return "NULL"
}

// collectedAttributes are those of tables. A view's columns have none of their own:
// their character set can be that of the session that created it.
func (r *reader) collectedAttributes() []checks.AttributeName {
	names := []checks.AttributeName{
		checks.AttributeCharacterSet, checks.AttributeCollation, checks.AttributeIdentity, checks.AttributeOnUpdate,
		checks.AttributeVisibility, checks.AttributeOptions,
	}
	if r.hasGeneratedColumns() {
		names = append(names, checks.AttributeGeneration, checks.AttributeGenerationStorage)
	}
	if r.dictionary {
		names = append(names, checks.AttributeSRID)
	}
	return names
}

// attributes returns one list for all columns that are alike, as most of a catalog's are.
func (d *description) attributes(row source.Row) checks.ColumnAttributes {
	key := make([]byte, 0, 128)
	for _, value := range row[atCharacterSet:columnsWidth] {
		key = append(append(key, value...), 0)
	}
	list, known := d.attributeLists[string(key)]
	if !known {
		list = d.parseAttributes(row)
		d.attributeLists[string(key)] = list
	}
	return list
}

var onUpdate = regexp.MustCompile(`on update current_timestamp(\(\d\))?`)

func (r *reader) parseAttributes(row source.Row) checks.ColumnAttributes {
	var column checks.Column
	column.SetAttribute(checks.AttributeCharacterSet, string(row[atCharacterSet]))
	column.SetAttribute(checks.AttributeCollation, string(row[atCollation]))
	column.SetAttribute(checks.AttributeSRID, string(row[atSRID]))
	extra := strings.ToLower(string(row[atExtra]))
	column.SetAttribute(checks.AttributeOnUpdate, strings.TrimPrefix(onUpdate.FindString(extra), "on update "))
	for _, word := range []struct {
		text, value string
		name        checks.AttributeName
	}{
		{"auto_increment", "auto_increment", checks.AttributeIdentity},
		{"invisible", "invisible", checks.AttributeVisibility},
		{"virtual generated", "virtual", checks.AttributeGenerationStorage},
		{"stored generated", "stored", checks.AttributeGenerationStorage},
		{"not secondary", "not secondary", checks.AttributeOptions},
		{"without system versioning", "without system versioning", checks.AttributeOptions},
	} {
		if strings.Contains(extra, word.text) {
			column.SetAttribute(word.name, word.value)
		}
	}
	if generation := r.expression(row[atGeneration]); r.cutsExpressions() && !endsWhole(generation) {
		column.ForgetAttribute(checks.AttributeGeneration)
	} else {
		column.SetAttribute(checks.AttributeGeneration, generation)
	}
	return column.Attributes
}

var (
	catalogEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`)
	beyondASCII    = regexp.MustCompile(`[\x{80}-\x{FF}]+`)
)

// expression gives the SQL of a generated column, a check or an index as it would be typed. MySQL 8 escapes
// it once more, and shows each of its bytes as a character, so that é comes as Ã©.
func (r *reader) expression(listed []byte) string {
	if !r.dictionary {
		return string(listed)
	}
	return beyondASCII.ReplaceAllStringFunc(catalogEscapes.Replace(string(listed)), func(shown string) string {
		var bytes []byte
		for _, c := range shown {
			bytes = append(bytes, byte(c))
		}
		if utf8.Valid(bytes) {
			return string(bytes)
		}
		return shown
	})
}
