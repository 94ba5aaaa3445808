package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/internal/test/testserver"
)

func TestCheckListsAColumnBeforeTheViewsThatItsCascadeDropped(t *testing.T) {
	p, db := newProject(t), testserver.Postgres15(t)
	db.Exec(t, "CREATE TABLE orders (id int, total int)",
		"CREATE VIEW v1 AS SELECT total FROM orders", "CREATE VIEW a10 AS SELECT total FROM orders", "CREATE VIEW a2 AS SELECT total FROM orders")
	p.write("rules.yaml", `{datasets: {name: Shop, dataSource: {name: shop}, tables: "*"}, rules: {assertion: change for schema, fail: when any changes}}`)
	p.run(0, "check", "rules.yaml", "--source", "shop="+db.URL)
	db.Exec(t, "ALTER TABLE orders DROP total CASCADE")
	out := p.run(1, "check", "rules.yaml", "--source", "shop="+db.URL).stdout
	assert.Regexp(t, `(?s)Fail +orders .*Fail +3 tables .*- tables dropped.*In a2, a10, v1.*open incidents.* orders .* 3 tables`, out)
	assert.NotContains(t, out, "was dropped")
	out = p.run(1, "check", "rules.yaml", "--source", "shop="+db.URL, "--fail-on", "incident").stdout
	assert.Contains(t, out, "- tables dropped")
	assert.NotContains(t, out, "was dropped")
}
