//go:build slow

package e2e_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/test/e2e"
	"schemawatch/internal/test/testserver"
)

const revenueManifest = `{
  "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "mart"},
  "sources": {"source.mart.shop.paid_orders": {"name": "paid_orders", "schema": "public"}},
  "nodes": {"model.mart.revenue": {"resource_type": "model", "name": "revenue", "schema": "mart",
    "compiled_code": "select sum(total) from public.paid_orders", "depends_on": {"nodes": ["source.mart.shop.paid_orders"]}}},
  "exposures": {"exposure.mart.board": {"name": "board", "label": "Weekly revenue", "type": "dashboard",
    "owner": {"name": "Finance"}, "depends_on": {"nodes": ["model.mart.revenue"]}}}
}`

func TestOneAlertNamesTheColumnItsAuthorAndTheDashboard(t *testing.T) {
	t.Parallel()
	db, receiver, product := testserver.Postgres15(t), e2e.NewReceiver(t), newProduct(t)
	reader := db.NewAccount(t)
	db.Exec(t, "CREATE ROLE deploy", "GRANT ALL ON SCHEMA public TO deploy",
		"SET LOCAL ROLE deploy; CREATE TABLE orders (id int, total int); CREATE VIEW paid_orders AS SELECT id, total FROM orders")
	product.Write("rules.yaml", "datasets:\n- {name: Orders, dataSource: {name: shop}, tables: [orders]}\n"+
		"rules:\n- {assertion: change for schema, fail: when change hits exposure}\n")
	product.Write("manifest.json", revenueManifest)
	p := firstAdmin(t, product)
	p.addWebhook("ops", receiver.URL)
	p.addSource("shop", "Prod", reader.URL)
	p.follow("Set up the DDL log")
	p.press("Check now")
	p.sees("Not installed")
	p.inspect("ddl log")

	db.Exec(t, product.Run(0, "ddl-log", "--engine", "postgres", "--reader", reader.User).Stdout)
	product.Run(0, "lineage", "manifest.json", "--source", "shop")
	product.Run(0, "check", "rules.yaml")
	p.visit("/sources/1")
	p.sees("installed and readable")
	p.inspect("source with a ddl log")

	const drop = "ALTER TABLE orders DROP COLUMN total CASCADE"
	require.NoError(t, db.Client("psql", "-d", db.Name, "-c", "SET SESSION AUTHORIZATION deploy", "-c", drop).Run())
	printed := product.Run(1, "check", "rules.yaml").Stdout
	require.Eventually(t, func() bool { return len(receiver.Attempts()) > 0 }, time.Minute, 20*time.Millisecond)
	body := receiver.Attempts()[0].Body
	for _, words := range []string{"total", "deploy", "Weekly revenue", "Finance", drop} {
		assert.Contains(t, body, words)
		assert.Contains(t, printed, words)
	}
	var alert struct {
		Data struct {
			Link      string
			Incidents []struct{ Changes []checks.Change }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(body), &alert))
	assert.Equal(t, &checks.Author{Role: "deploy", Application: "psql", Statement: drop}, alert.Data.Incidents[0].Changes[0].Author)

	p.Open(alert.Data.Link)
	p.follow("Assign to me")
	p.fill("Add a comment", "Asked deploy to roll back.")
	p.follow("Comment")
	p.sees("Made by deploy from psql", drop, "paid_orders", "revenue", "Weekly revenue", "Finance", "assigned to ann@example.com", "Asked deploy to roll back.")
	p.inspect("incident with an author")
	p.visit("/changes")
	p.inspect("changes with an author")
	assert.Len(t, receiver.Attempts(), 1)
}
