package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/internal/test/testserver"
)

func TestCheckShowsAMigrationOnceWithItsStragglers(t *testing.T) {
	for _, where := range []string{"store", "server"} {
		t.Run(where, func(t *testing.T) {
			p := newProject(t)
			p.shop = testserver.Postgres15(t)
			p.source = "shop=" + p.shop.URL
			if where == "server" {
				p.useServer()
			}
			each := func(tenants int, statement string) {
				for n := range tenants {
					p.alter(fmt.Sprintf(statement, fmt.Sprintf("t%02d", n)))
				}
			}
			each(24, "CREATE SCHEMA %[1]s; CREATE TABLE %[1]s.orders (id int, total int)")
			p.write("rules.yaml", strings.Replace(shopDataset, "'*'", "'t*.orders'", 1)+noDeletions)
			p.check(0)
			each(22, "ALTER TABLE %s.orders DROP total")

			const stragglers = "2 tables of the same name did not change: t22.orders, t23.orders"
			assert.Contains(t, p.check(1, "--dry-run", "--format", "markdown").stdout, stragglers)
			text := p.check(1).stdout
			assert.Contains(t, text, "Fail    22 tables  No deletions  when column delete\n        - total deleted (integer)")
			assert.Contains(t, text, stragglers)
			assert.Contains(t, text, "schemawatch accept g1@22\n")
			assert.Less(t, strings.Count(text, "\n"), 16)
			later := p.check(0, "--format", "markdown").stdout
			assert.Contains(t, later, "| `g1@22` | 22 tables |")
			assert.Contains(t, later, stragglers)

			assert.Contains(t, p.run(2, "accept", "g1@21").stderr, "you saw 21")
			assert.Contains(t, p.run(2, "accept", "g").stderr, "g7@197")
			assert.Equal(t, "Accepted 22 incidents by group.\n", p.run(0, "accept", "g1@22").stdout)
			p.check(0, "--fail-on", "incident")
		})
	}
}
