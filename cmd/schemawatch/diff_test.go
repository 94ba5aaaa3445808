package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/internal/test/testserver"
)

func TestDiffNamesBothTypesOfAWrongType(t *testing.T) {
	p := newProject(t)
	dev := testserver.SQLite(t)
	dev.Exec(t, "CREATE TABLE orders (id integer, name text, qty text, total numeric(10,2))")
	p.write("rules.yaml", shopDataset+"rules:\n- {assertion: expected schema, types: {qty: integer}}\n")
	printed := p.run(1, "diff", "shop", "shop@Dev", "--source", p.source, "--source", "shop@Dev="+dev.URL, "--rules", "rules.yaml")
	assert.Regexp(t, "(?i)qty.*(text.*integer|integer.*text)", printed.stdout)
}
