package starrocks_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver/mysqldouble"
)

var withFacts = []string{
	"CREATE TABLE t (k int, s largeint, g int AS (k * 2)) AGGREGATE KEY (k)", "CREATE VIEW v AS SELECT k FROM `shop`.`t`",
}

func TestFacts(t *testing.T) {
	onBoth(t, mysqldouble.Options{}, func(t *testing.T, c cluster) {
		c.exec(t, withFacts...)
		want := []string{"k options=aggregate key", "g generation=k * 2"}
		if c.isDoris() {
			want = want[:1]
		}
		assert.Equal(t, want, sourcetest.Attributes(sourcetest.Schema(t, c.connection, "t")))
		c.Reply("information_schema.columns", listedHeadings,
			[]any{"t", "1", "k", "int", "YES", nil, "", "AGG", nil}, []any{"t", "2", "s", "unknown", "YES", nil, "", "", nil},
			[]any{"t", "3", "g", "int", "YES", nil, "", "", "k * 2"}, []any{"v", "1", "k", "int", "YES", nil, "", "", nil})
		assert.Equal(t, want, sourcetest.Attributes(sourcetest.Schema(t, c.connection, "t")), "with types from SHOW")
	})
}

func TestAViewsQueryAndKind(t *testing.T) {
	onBoth(t, mysqldouble.Options{}, func(t *testing.T, c cluster) {
		c.exec(t, withFacts...)
		view := sourcetest.Schema(t, c.connection, "v")
		assert.Equal(t, "SELECT k FROM `t`", view.Query)
		c.exec(t, "CREATE TABLE u (k int)", "DROP VIEW v", "CREATE VIEW v AS SELECT k FROM u")
		assert.Equal(t, []string{string(checks.ViewDefinitionChange)}, sourcetest.Facts(view, sourcetest.Schema(t, c.connection, "v")))
		c.exec(t, "DROP VIEW v", "CREATE TABLE v (k int)")
		assert.Equal(t, []string{string(checks.ViewDefinitionChange) + " kind"}, sourcetest.Facts(view, sourcetest.Schema(t, c.connection, "v")))
	})
}

func TestFactsThatAnUpgradeRevealsAreNoChange(t *testing.T) {
	for _, flavor := range []mysqldouble.Flavor{mysqldouble.StarRocks, mysqldouble.Doris} {
		old, upgraded := start(t, mysqldouble.Options{Flavor: flavor, Old: true}), start(t, mysqldouble.Options{Flavor: flavor})
		old.exec(t, withFacts...)
		upgraded.exec(t, withFacts...)
		for _, name := range []string{"t", "v"} {
			assert.Empty(t, sourcetest.Facts(sourcetest.Schema(t, old.connection, name), sourcetest.Schema(t, upgraded.connection, name)))
		}
	}
}
