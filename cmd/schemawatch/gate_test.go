package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/internal/test/testserver"
)

// branch dumps a scratch database that some statements have built, and returns it as a value of --source.
func (p *project) branch(name string, statements ...string) string {
	db := testserver.SQLite(p)
	db.Exec(p, statements...)
	p.run(0, "dump", "--source", "scratch="+db.URL, "--output", name+".json")
	return "--source=" + name + "=dump:" + name + ".json"
}

const (
	wholeOrders = "CREATE TABLE orders (id integer, name text, qty int, total numeric(10,2))"
	noTotal     = "CREATE TABLE orders (id integer, name text, qty int)"
)

func TestABreakFailsWithNoRulesOnlyIfAsked(t *testing.T) {
	p := newProject(t)
	// This is for check, and diff must go on ignoring it.
	t.Setenv("SCHEMAWATCH_FAIL_ON", "incident")
	diff := []string{"diff", "main", "pr", p.branch("main", wholeOrders), p.branch("pr", noTotal)}
	assert.Contains(t, p.run(0, append(diff, "--format=markdown")...).stdout, "## Schemawatch: Not judged")
	for format, want := range map[string]string{"text": "Fail. If", "json": `"status": "pass"`, "junit": `failures="1"`, "markdown": "## Schemawatch: Fail"} {
		assert.Contains(t, p.run(1, append(diff, "--fail-on=breaking", "--format", format)...).stdout, want)
	}
	p.run(0, "diff", "pr", "main", diff[3], diff[4], "--fail-on=breaking")
	p.run(2, append(diff, "--fail-on=incident")...)
}

func TestTheGateCountsOnlyNewFaults(t *testing.T) {
	p := newProject(t)
	p.write("rules.yaml", shopDataset+noDeletions+
		"- {assertion: expected schema, tables: orders, fields: [name, placed_at]}\n"+
		`- {assertion: same schema, tables: "log_*", across: tables}`+"\n")
	logs := "CREATE TABLE log_a (id int, at int); CREATE TABLE log_b (id int, at int); CREATE TABLE log_c (id int)"
	base := p.branch("shop", wholeOrders, logs)
	diff := func(status int, statements ...string) string {
		return p.run(status, "diff", "shop", "pr", base, p.branch("pr", statements...), "--rules", "rules.yaml").stdout
	}
	assert.Contains(t, diff(0, wholeOrders, logs), "(placed_at) are not present. That is so in the base too")
	diff(0, wholeOrders, logs, "ALTER TABLE orders ADD note text", "ALTER TABLE log_a ADD x int; ALTER TABLE log_b ADD x int; ALTER TABLE log_c ADD x int")
	assert.Contains(t, diff(1, noTotal, logs), "when column delete", "the old failure does not abort the change rule")
	assert.Contains(t, diff(1, "CREATE TABLE orders (id integer, qty int, total numeric(10,2))", logs), "(name, placed_at) are not present.\n")
	assert.Contains(t, diff(1, wholeOrders, logs, "ALTER TABLE log_a ADD x int; ALTER TABLE log_b ADD x int"), "against log_a: x deleted")
}

func TestProductionsPastDoesNotFailTheGate(t *testing.T) {
	bothWays(t, func(p *project) {
		p.write("rules.yaml", shopDataset+noDeletions+"- {assertion: expected schema, fields: total}\n")
		p.run(0, "apply", "rules.yaml", "--source", p.source)
		p.check(0)
		// The failed expectation opens an incident, and keeps the change rule at its older baseline.
		p.alter("ALTER TABLE orders DROP total")
		p.check(1)
		p.run(0, "diff", "shop", "pr", p.branch("pr", noTotal), "--dataset", "shop")
		p.run(0, "diff", "shop", "pr", p.branch("pr", noTotal, "ALTER TABLE orders ADD note text"), "--dataset", "shop")
		p.run(1, "diff", "shop", "pr", p.branch("pr", noTotal, "ALTER TABLE orders DROP qty"), "--dataset", "shop")
	})
}

func TestTwoDumpsGoByTheDatasetsRulesAndLineage(t *testing.T) {
	bothWays(t, func(p *project) {
		p.withLineage()
		p.run(0, "lineage", "manifest.json", "--source", "shop")
		p.check(0)
		merged := []string{wholeOrders, "ALTER TABLE orders DROP qty", "CREATE VIEW totals AS SELECT total FROM orders"}
		for _, base := range []string{"main", "shop"} {
			diff := func(status int, statements ...string) string {
				return p.run(status, "diff", base, "pr", p.branch(base, merged...), p.branch("pr", statements...), "--dataset", "shop", "--format", "markdown").stdout
			}
			assert.Contains(p, diff(0, merged...), "## Schemawatch: No change", "what is merged and not yet deployed does not count")
			comment := diff(1, append(merged, "DROP VIEW totals", "ALTER TABLE orders DROP total")...)
			assert.Contains(p, comment, "| dashboard **Sales** | Finance |")
			assert.NotContains(p, comment, "qty")
		}
	})
}

func TestAScratchDatabaseWithNoTablesIsNoticed(t *testing.T) {
	bothWays(t, func(p *project) {
		p.write("rules.yaml", shopDataset+noDeletions)
		p.run(0, "apply", "rules.yaml", "--source", p.source)
		diff := []string{"diff", "main", "pr", p.branch("main", "CREATE TABLE x (id int); DROP TABLE x"), p.branch("pr", noTotal)}
		assert.Contains(p, p.run(0, append(diff, "--fail-on=breaking")...).stdout, "all count as new. Check that its migrations ran")
		assert.Contains(p, p.run(1, "diff", "pr", "main", diff[3], diff[4], "--fail-on=breaking").stdout, "The dump of main has none of these tables")
		p.run(0, append(diff, "--dataset", "shop")...)
		p.check(0)
		assert.Contains(p, p.run(3, append(diff, "--dataset", "shop")...).stdout, "no break could be found")
		assert.Contains(p, p.run(2, append(diff, "--dataset", "shop", "--plan", "x")...).stderr, "Nothing was planned")
	})
}

func TestADroppedSchemaIsABreakWhereNobodyNamedIt(t *testing.T) {
	p, db := newProject(t), testserver.Postgres15(t)
	db.Exec(t, wholeOrders, "CREATE SCHEMA sales; CREATE TABLE sales.leads (id int)")
	p.run(0, "dump", "--source", "scratch="+db.URL, "--output", "main.json")
	db.Exec(t, "DROP SCHEMA sales CASCADE")
	p.run(0, "dump", "--source", "scratch="+db.URL, "--output", "pr.json")
	for _, proposed := range []string{"dump:pr.json", db.URL} {
		diff := []string{"diff", "main", "pr", "--source=main=dump:main.json", "--source=pr=" + proposed, "--fail-on=breaking"}
		assert.Contains(t, p.run(1, diff...).stdout, "table dropped")
		p.run(3, append(diff, "--tables", "sales.*")...)
	}
}

func TestAPlanLetsNoOtherBreakThrough(t *testing.T) {
	p := newProject(t)
	p.withLineage()
	p.run(0, "lineage", "manifest.json", "--source", "shop")
	p.check(0)
	diff := func(status int, schema string, flags ...string) string {
		return p.run(status, append([]string{"diff", "shop", "pr", p.branch("shop", wholeOrders, "CREATE VIEW totals AS SELECT total FROM orders"), p.branch("pr", schema), "--dataset", "shop"}, flags...)...).stdout
	}
	const noQty = "CREATE TABLE orders (id integer, name text)"
	assert.Contains(t, diff(1, noQty, "--format=markdown"), "dashboard **Sales**")
	diff(0, noTotal, "--plan", "release 4.2")
	assert.NotContains(t, diff(1, noQty, "--format=markdown"), "dashboard **Sales**", "only the planned drop hits that")

	p.alter("DROP VIEW totals; ALTER TABLE orders DROP total; ALTER TABLE orders DROP qty")
	p.check(1, "--fail-on", "incident", "--dry-run")
	assert.Contains(t, p.check(1, "--fail-on", "incident").stdout, "while a Fail incident is open")
}

func TestAScratchSchemaOfAnotherNameIsNoChange(t *testing.T) {
	p, db := newProject(t), testserver.Postgres15(t)
	const migrations = `CREATE TYPE state AS ENUM ('new'); CREATE TABLE users (id serial PRIMARY KEY);
		CREATE TABLE orders (id serial, buyer int REFERENCES users, s state DEFAULT 'new', n int); CREATE VIEW recent AS SELECT id FROM orders`
	db.Exec(t, migrations)
	p.run(0, "dump", "--source", "scratch="+db.URL, "--output", "main.json")
	scratch := testserver.Postgres15(t)
	scratch.Exec(t, "CREATE SCHEMA ci_7; SET LOCAL search_path = ci_7; "+migrations)
	diff := []string{"diff", "main", "pr", "--source=main=dump:main.json", "--source=pr=" + scratch.URL + "&search_path=ci_7", "--fail-on=breaking"}
	assert.Contains(t, p.run(0, diff...).stdout, "0 of 3 tables would change")
	scratch.Exec(t, "ALTER TABLE ci_7.orders DROP n")
	assert.Contains(t, p.run(1, diff...).stdout, "1 change\n")
}
