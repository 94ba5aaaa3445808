package handlers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/scan"
	"schemawatch/internal/ui/paths"
)

func factsScene(t *testing.T) (s *scene, orders, sales scan.Result) {
	rule := checks.SuggestedRule()
	rule.Warn = append(rule.Warn, "when view definition change")
	s = newScene(t, `CREATE TABLE orders (id INTEGER PRIMARY KEY, email TEXT UNIQUE, total INT CHECK (total > 0), twice INT AS (total * 2), note TEXT);
CREATE VIEW sales AS SELECT id, total FROM orders WHERE total > 10 ORDER BY id; CREATE VIEW top AS SELECT * FROM sales`, rule)
	s.scan()
	results := s.scan(`DROP VIEW sales; DROP TABLE orders;
CREATE TABLE orders (id INTEGER PRIMARY KEY, email TEXT COLLATE nocase, total REAL CHECK (total >= 0), twice INT AS (total * 3), note TEXT, region TEXT NOT NULL);
CREATE VIEW sales AS SELECT id, total FROM orders WHERE note <> '<b>' ORDER BY id`).Results
	require.Len(t, results, 3)
	return s, results[0], results[1]
}

func TestPagesShowConstraintsAttributesQueriesAndWriters(t *testing.T) {
	t.Parallel()
	s, orders, sales := factsScene(t)
	comparison := s.check(orders).text("#comparison")
	for _, want := range []string{
		"Constraint dropped Breaking: rows may now repeat", "unique (email)", "check (total > 0) → check (total >= 0)", "Collation changed",
		"total * 2 → total * 3", "Breaks writers: inserts that leave it out fail", "view top through sales",
	} {
		assert.Contains(t, comparison, want)
	}
	page := s.check(sales)
	assert.Equal(t, "- WHERE total > 10", page.text(".query-diff del"))
	assert.Equal(t, "+ WHERE note <> '<b>'", page.text(".query-diff ins"))

	table := s.editor.get(paths.Table(orders.TableID)).text("main")
	assert.Contains(t, table, "check (total >= 0)")
	assert.Contains(t, table, "generated as total * 3")
	assert.Contains(t, s.editor.get(paths.Table(sales.TableID)).text(".query-diff"), "SELECT id, total FROM orders")
}
