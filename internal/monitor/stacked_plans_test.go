package monitor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/plan"
	"schemawatch/internal/scan"
	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

func TestPlansThatBuildOnEachOtherAddUp(t *testing.T) {
	const (
		first = "ALTER TABLE orders ALTER note TYPE varchar(50), ADD n int, ADD region text; CREATE TABLE fresh (a int)"
		next  = "ALTER TABLE orders ALTER note TYPE varchar(30), ALTER n TYPE bigint, ALTER region SET NOT NULL; ALTER TABLE fresh ADD b int"
		other = "ALTER TABLE orders ALTER note TYPE varchar(9), ALTER n TYPE text; ALTER TABLE fresh ADD secret int"
	)
	for name, c := range map[string]struct {
		deploys       []string
		open, waiting int
	}{
		"together":        {[]string{first + ";" + next}, 0, 0},
		"one by one":      {[]string{first, next}, 0, 0},
		"only the first":  {[]string{first}, 0, 4},
		"and another way": {[]string{first + ";" + other}, 2, 4},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.Postgres15(t))
			r := newRelease(w, testserver.Postgres15(t), `"*"`,
				"- {assertion: change for schema, warn: [when any changes, when table add], fail: [when breaking change, when change breaks writers]}")
			r.plan(first)
			merged := testserver.Postgres15(t)
			merged.Exec(t, twoTables, first)
			r.dev.Exec(t, next)
			request := scan.CompareRequest{Base: shop, Proposed: dev, Overrides: w.given(dev, r.dev.URL)}
			request.Overrides.Connections[shop] = w.given(shop, merged.URL).Connections[shop]
			second := loaded(w.Plans.Make(t.Context(), "ann", loaded(loaded(w.Scanner.Compare(t.Context(), request)).Draft()), plan.Terms{Note: "release 4.3"}))
			assert.Equal(t, checks.Pass, r.gate().Status)

			open := 0
			for _, deploy := range c.deploys {
				w.exec(deploy)
				open += len(w.scan().Incidents)
			}
			assert.Equal(t, c.open, open)
			assert.Equal(t, c.waiting, r.waiting(second.ID))
		})
	}
}
