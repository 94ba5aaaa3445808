package starrocks_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver/mysqldouble"
)

// These tests send fixed rows, in the forms that the two projects' own test results and source code
// show. So they hold even where the double's model of an engine is wrong.

var (
	listedHeadings = strings.Fields(
		"TABLE_NAME ORDINAL_POSITION COLUMN_NAME COLUMN_TYPE IS_NULLABLE COLUMN_DEFAULT COLUMN_COMMENT COLUMN_KEY GENERATION_EXPRESSION")
	shownHeadings = strings.Fields("Field Type Collation Null Key Default Extra Privileges Comment")
)

// listType makes information_schema.columns give the table t one column, v.
func (c cluster) listType(typeText string) {
	c.Reply("information_schema.columns", listedHeadings, []any{"t", "1", "v", typeText, "YES", nil, "", "", nil})
}

func (c cluster) showType(typeText string) {
	c.Reply("SHOW FULL COLUMNS", shownHeadings, []any{"v", typeText, "", "YES", "NO", nil, "NONE", "", ""})
}

func TestRealSpellingsOfOneTypeAreNoChange(t *testing.T) {
	for flavor, groups := range map[mysqldouble.Flavor][][]string{
		mysqldouble.StarRocks: {
			{"tinyint(4)", "tinyint"},
			{"decimal64(12, 2)", "decimal(12, 2)", "decimal(12,2)"},
			{"struct<zip int(11), tags array<int(11)>>", "struct<`zip` int(11), `tags` array<int(11)>>"},
		},
		mysqldouble.Doris: {
			{"smallint(6)", "smallint"},
			{"string", "text"},
			{"array<tinyint(1)>", "array<boolean>"},
			{"map<decimalv3(9, 2),datetime>", "map<decimal(9,2),datetime>", "MAP<DECIMAL(9, 2),DATETIME>"},
			{"STRUCT<day:DATE,price:DECIMAL>", "struct<day:date,price:decimal(9,0)>"},
		},
	} {
		c := start(t, mysqldouble.Options{Flavor: flavor})
		c.exec(t, "CREATE TABLE t (v int)")
		read := func(typeText string) *checks.Schema {
			c.listType(typeText)
			c.showType(typeText)
			return sourcetest.Schema(t, c.connection, "t")
		}
		for _, spellings := range groups {
			first := read(spellings[0])
			assert.Len(t, sourcetest.Changes(first, read("date")), 1, spellings[0])
			for _, spelling := range spellings[1:] {
				assert.Empty(t, sourcetest.Changes(first, read(spelling)), spelling)
			}
		}
	}
}

func TestStarRocksColumnRows(t *testing.T) {
	c := start(t, mysqldouble.Options{Flavor: mysqldouble.StarRocks})
	c.exec(t, "CREATE TABLE t (v int)")
	c.Reply("information_schema.columns", listedHeadings,
		[]any{"t", "1", "day", "date", "NO", "2000-01-01", "", "DUP", nil},
		[]any{"t", "2", "code", "varchar(30)", "NO", "", "", "DUP", nil},
		[]any{"t", "3", "id", "int(11)", "NO", nil, "", "", nil})
	listed := sourcetest.Schema(t, c.connection, "t")
	assert.Equal(t, []checks.Column{
		{Name: "day", Type: "date", NotNull: true, Default: new("2000-01-01")},
		{Name: "code", Type: "varchar(30)", NotNull: true, Default: new("")},
		{Name: "id", Type: "int(11)", NotNull: true},
	}, listed.Columns)

	c.listType("unknown")
	c.Reply("SHOW FULL COLUMNS", shownHeadings,
		[]any{"day", "date", "", "NO", "YES", "2000-01-01", "", "", ""},
		[]any{"code", "varchar(30)", "", "NO", "YES", "", "", "", ""},
		[]any{"id", "int", "", "NO", "NO", nil, "", "", ""})
	assert.Empty(t, sourcetest.Changes(listed, sourcetest.Schema(t, c.connection, "t")))
}

func TestStarRocksKeyRows(t *testing.T) {
	c := start(t, mysqldouble.Options{Flavor: mysqldouble.StarRocks})
	c.exec(t, "CREATE TABLE t (id int, day date)", "CREATE VIEW v AS SELECT id FROM t")
	read := func(row ...any) *checks.Schema {
		c.Reply("tables_config", strings.Fields("TABLE_NAME TABLE_ENGINE PRIMARY_KEY PARTITION_KEY"), row)
		return sourcetest.Schema(t, c.connection, row[0].(string))
	}
	const keys = checks.PrimaryKey | checks.PartitionKey
	for _, engine := range []string{"OLAP", "OLAP_EXTERNAL", "LAKE", "CLOUD_NATIVE", "CLOUD_NATIVE_MATERIALIZED_VIEW"} {
		schema := read("t", engine, "`id`, `day`", "")
		assert.Equal(t, []string{"id", "day"}, schema.PrimaryKey, engine)
		assert.True(t, schema.Collected.Has(keys), engine)
	}
	assert.True(t, read("v", "", "", "").Collected.Has(keys), "a view has no keys")
	for _, placeholder := range []any{"", "def", nil} {
		assert.Zero(t, read("t", placeholder, placeholder, placeholder).Collected&keys, "a table of another system")
	}
}

func TestDorisPartitionRows(t *testing.T) {
	c := start(t, mysqldouble.Options{Flavor: mysqldouble.Doris})
	c.exec(t, "CREATE TABLE t (id int, region varchar(8))")
	read := func(method, expression string) *checks.Schema {
		c.Reply("information_schema.partitions", strings.Fields("TABLE_NAME PARTITION_METHOD PARTITION_EXPRESSION"), []any{"t", method, expression})
		return sourcetest.Schema(t, c.connection, "t")
	}
	assert.Equal(t, []string{"id", "region"}, read("LIST", "id, region").PartitionKey)
	assert.Len(t, sourcetest.Changes(read("UNPARTITIONED", "NULL"), read("RANGE", "id")), 1)
	assert.False(t, read("RANGE", "NULL").Collected.Has(checks.PartitionKey), "a partition that is being dropped")
}
