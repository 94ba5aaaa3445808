package handlers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/config"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/test/storetest"
	"schemawatch/models"
)

func TestAGroupOfDropsIsWordedForManyAndInNaturalOrder(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, store models.Location) {
		s, db := tenantScene(t, store, "")
		file, err := rulefile.Parse([]byte(`{datasets: {name: Drops, dataSource: {name: shop}, tables: "t*.*"},
rules: {assertion: change for schema, fail: when any changes}}`))
		require.NoError(t, err)
		outcome, err := s.Monitor.Files.Apply(t.Context(), config.ApplyRequest{Files: []config.RuleFile{{File: file}}})
		require.NoError(t, err)
		s.dataset = outcome.Datasets[0].Dataset
		s.scan()
		db.Exec(t, "DROP TABLE t1.orders, t3.orders, t4.orders, t5.orders, t6.orders, t7.orders, t8.orders, t9.orders, t11.orders, t12.orders")
		s.scan()

		list, page := s.editor.get("/incidents").text("main"), s.editor.get("/incidents/groups/1").text("main")
		assert.Contains(t, list, "The tables were dropped.")
		assert.Contains(t, page, "10 tables dropped")
		assert.NotRegexp(t, `(?i)table (was )?dropped`, list+page)
		assert.Regexp(t, `t2\.orders.*t10\.orders`, page, "the stragglers")
		assert.Regexp(t, `t3\.orders.*t9\.orders.*t11\.orders`, page, "the members")
	})
}
