package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

func (p *project) dumpTo(path string, args ...string) {
	p.Helper()
	p.run(0, append([]string{"dump", "--source", p.source, "--output", path}, args...)...)
}

func (p *project) textOf(path string) string {
	text, err := os.ReadFile(path)
	require.NoError(p, err)
	return string(text)
}

func TestADumpIsTheSameForTheSameSchemaAndEqualsItsDatabase(t *testing.T) {
	const orders = "CREATE TABLE orders (id int PRIMARY KEY, %s code varchar(9) NOT NULL DEFAULT 'a' UNIQUE, total numeric(10,2) CHECK (total > 0))"
	rest := []string{"CREATE TABLE items (order_id int, FOREIGN KEY (order_id) REFERENCES orders (id))", "CREATE VIEW big AS SELECT id FROM orders WHERE total > 9"}
	for name, start := range map[string]func(testing.TB) *testserver.Database{"postgres": testserver.Postgres18, "mysql": testserver.MySQL8, "sqlite": testserver.SQLite} {
		t.Run(name, func(t *testing.T) {
			p, db := newProject(t), start(t)
			p.source = "shop=" + db.URL
			db.Exec(t, append([]string{strings.Replace(orders, "%s", "old int,", 1), "ALTER TABLE orders DROP COLUMN old"}, rest...)...)
			p.dumpTo("first.json")
			db.Exec(t, append([]string{"DROP VIEW big", "DROP TABLE items", "DROP TABLE orders", strings.Replace(orders, "%s", "", 1)}, rest...)...)
			assert.Equal(t, p.textOf("first.json"), p.run(0, "dump", "--source", p.source).stdout)
			assert.NotContains(t, p.textOf("first.json"), "127.0.0.1")
			p.dumpTo("packed.json.gz")
			assert.Equal(t, p.textOf("first.json"), p.run(0, "dump", "--source", "any=dump:packed.json.gz").stdout)
			for _, sides := range [][]string{{"shop", "pr"}, {"pr", "shop"}} {
				out := p.run(0, "diff", sides[0], sides[1], "--source", p.source, "--source", "pr=dump:first.json").stdout
				assert.Contains(t, out, "0 of 3 tables would change.")
				assert.NotContains(t, out, "engines differ")
			}
			assert.NoDirExists(t, ".schemawatch")
		})
	}
}

func TestAPartitionIsNotDroppedForBeingOutsideADump(t *testing.T) {
	p, db := newProject(t), testserver.Postgres18(t)
	p.source = "shop=" + db.URL
	db.Exec(t, "CREATE TABLE events (day int) PARTITION BY LIST (day)", "CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1)", "CREATE SCHEMA spare")
	compare := func(status int, args ...string) string {
		return p.run(status, append([]string{"diff", "shop", "pr", "--source", p.source, "--source", "pr=dump:pr.json"}, args...)...).stdout
	}
	p.dumpTo("pr.json")
	assert.Contains(t, p.textOf("pr.json"), `"spare"`)
	assert.Contains(t, compare(3, "--tables", "events_1"), "is a partition")
	p.dumpTo("pr.json", "--tables", "*,events_1")
	assert.Contains(t, compare(0, "--tables", "events_1"), "0 of 1 table")
	assert.Contains(t, compare(0, "--tables", "*"), "0 of 1 table")
}

func TestADumpOfSomeTablesSaysNothingOfTheOthers(t *testing.T) {
	bothWays(t, func(p *project) {
		p.alter("CREATE TABLE customers (id int)")
		p.dumpTo("all.json")
		p.dumpTo("some.json", "--tables", "ord*")
		for _, files := range [][]string{{"all.json", "some.json"}, {"some.json", "all.json"}} {
			args := []string{"diff", "shop", "pr", "--source", "shop=dump:" + files[0], "--source", "pr=dump:" + files[1]}
			assert.Regexp(p, `(?s)0 of 1 table would change.*compared: ord\*`, p.run(0, args...).stdout)
			assert.Regexp(p, `Error +customers .*The dump holds only ord\*`, p.run(3, append(args, "--rules", "rules.yaml")...).stdout)
		}
		p.run(0, "check", "rules.yaml", "--source", "shop=dump:all.json")
		assert.Contains(p, p.run(3, "check", "rules.yaml", "--source", "shop=dump:some.json").stdout, "holds only ord*")
		p.alter("DROP TABLE customers")
		p.dumpTo("all.json")
		p.run(1, "check", "rules.yaml", "--source", "shop=dump:all.json")
	})
}

func TestAFailedDumpLeavesTheOldFile(t *testing.T) {
	p := newProject(t)
	p.write("schema.json", `{"schemawatch_dump": 1, `)
	p.run(3, "dump", "--source", "shop=sqlite:missing.db", "--output", "schema.json")
	assert.Contains(t, p.run(2, "dump", "--source", "shop=dump:schema.json").stderr, "schema.json: The dump ends early")
	assert.Contains(t, p.run(2, "dump", "--source", "shop=dump:nowhere.json").stderr, "nowhere.json cannot be read")
	p.run(2, "dump", "--source", p.source, "--output", ".")
	files, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, files, 2)
}

func TestAViewerComparesADumpAndTheServerConnectsNowhere(t *testing.T) {
	p := newProject(t)
	server := p.useServer()
	p.alter("CREATE TABLE old (id int)")
	p.run(0, "apply", "rules.yaml", "--source", p.source)
	gate := []string{"diff", "shop", "pr", "--source", "pr=dump:pr.json", "--dataset", "shop"}
	p.dumpTo("base.json")
	p.run(0, "check", "rules.yaml")
	assert.Equal(t, p.textOf("base.json"), p.run(0, "dump", "--source", "shop").stdout, "a saved source is dumped by the server")
	p.alter("ALTER TABLE orders DROP total", "CREATE TABLE fresh (id int)", "DROP TABLE old")
	p.dumpTo("pr.json")
	assert.Contains(t, p.run(0, gate...).stdout, "0 of 2 tables", "an editor has the source read now")

	p.useToken(server, models.Viewer)
	viewers, out := os.Getenv("SCHEMAWATCH_TOKEN"), p.run(1, gate...).stdout
	for _, text := range []string{"total deleted", "3 of 3 tables would change", "shop is compared as it was scanned on"} {
		assert.Contains(t, out, text)
	}
	assert.Contains(t, p.run(1, append(gate, "--source", "shop=dump:base.json")...).stdout, "total deleted")
	assert.Contains(t, p.run(2, append(gate, "--source", p.source)...).stderr, "needs the admin role")
	assert.Contains(t, p.run(2, "diff", "shop", "shop@Dev").stderr, "needs the editor role")
	p.run(2, "dump", "--source", "shop")
	p.run(2, "dump", "--source", p.source, "--push")

	require.NoError(t, os.WriteFile(strings.TrimPrefix(p.shop.URL, "sqlite:"), []byte(strings.Repeat("no database ", 100)), 0o600))
	p.useToken(server, models.Editor)
	p.run(3, "check", "rules.yaml")
	p.Setenv("SCHEMAWATCH_TOKEN", viewers)
	assert.Contains(t, p.run(3, gate...).stdout, "The last scan could not check this table", "an older schema does not pass for the table's")
}

func TestPushesFeedASource(t *testing.T) {
	p := newProject(t)
	p.dumpTo("first.json")
	p.run(0, "apply", "rules.yaml", "--source", "shop=dump:first.json")
	require.NoError(t, os.Remove("first.json"))
	p.run(0, "check", "rules.yaml")
	p.alter("ALTER TABLE orders DROP total")
	pushed := p.run(0, "dump", "--source", p.source, "--push")
	assert.Regexp(t, `Pushed 1 table to shop.\nScanned .*1 fail`, pushed.stderr)
	assert.Empty(t, pushed.stdout)

	p.alter("ALTER TABLE orders ADD note text")
	p.dumpTo("third.json")
	p.run(0, "check", "rules.yaml", "--source", "shop=dump:third.json")
	assert.Empty(t, p.report(p.run(0, "check", "rules.yaml", "--format", "json")).Results[0].Changes, "the next scan does not go back to the older push")

	assert.Contains(t, p.run(2, "dump", "--source", "shop", "--push").stderr, "needs something to read")
	assert.Contains(t, p.run(2, "dump", "--source", "crm="+p.shop.URL, "--push").stderr, "Pushed dumps")
	p.run(0, "init", "--source", "live="+p.shop.URL, "--apply")
	assert.Contains(t, p.run(2, "dump", "--source", "live="+p.shop.URL, "--push").stderr, "takes no pushes")

	server := p.useServer()
	p.run(0, "init", "--source", "shop=dump:third.json", "--apply")
	p.useToken(server, models.Editor)
	assert.Contains(t, p.run(0, "dump", "--source", p.source, "--push").stderr, "The server scans 1 dataset now.")
	assert.Contains(t, p.run(2, "init", "--source", "new=dump:third.json", "--apply").stderr, "admin role")
	p.run(0, "check", "rules.yaml", "--dry-run", "--force", "--source", "shop=dump:third.json")
}
