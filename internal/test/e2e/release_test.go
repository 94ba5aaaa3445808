package e2e_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/test/e2e"
	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

const boardManifest = `{
  "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "mart"},
  "sources": {"source.mart.shop.orders": {"name": "orders", "schema": "public"}},
  "nodes": {"model.mart.revenue": {"resource_type": "model", "name": "revenue", "schema": "mart",
    "compiled_code": "select sum(total) from public.orders", "depends_on": {"nodes": ["source.mart.shop.orders"]}}},
  "exposures": {"exposure.mart.board": {"name": "board", "label": "Weekly revenue", "type": "dashboard",
    "owner": {"name": "Finance"}, "depends_on": {"nodes": ["model.mart.revenue"]}}}
}`

func TestAReleaseFromItsPullRequestToItsDeploy(t *testing.T) {
	t.Parallel()
	product, production, scratch := newProduct(t), testserver.Postgres15(t), testserver.Postgres15(t)
	const schema, migration = "CREATE TABLE orders (id int, total int, note text); CREATE TABLE customers (id int, fax text, email text)", "ALTER TABLE orders DROP total"
	production.Exec(t, schema)

	// The team's server watches production, knows its dashboards, and pages.
	team, pager, chat := &stage{T: t, Product: product}, e2e.NewReceiver(t), e2e.NewReceiver(t)
	admin, editor, viewer := team.account("ann@example.com", models.Admin), team.account("ed@example.com", models.Editor), team.account("ci@example.com", models.Viewer)
	server := product.Serve()
	product.Env = []string{"SCHEMAWATCH_SERVER=" + server.URL, "SCHEMAWATCH_TOKEN=" + admin.Reveal()}
	product.Write("rules.yaml", "datasets:\n- {name: shop, dataSource: {name: shop}, tables: ['*']}\n"+
		"rules:\n- {assertion: change for schema, fail: when breaking change}\n")
	product.Write("manifest.json", boardManifest)
	product.Run(0, "apply", "rules.yaml", "--source", "shop="+production.URL)
	product.Run(0, "lineage", "manifest.json", "--source", "shop")
	for _, channel := range []string{
		fmt.Sprintf(`{"name": "pager", "kind": "pagerduty", "settings": {"url": %q}, "secrets": {"routing_key": "0123456789abcdef0123456789abcdef"}}`, pager.URL),
		fmt.Sprintf(`{"name": "chat", "kind": "slack", "secrets": {"url": %q}}`, chat.URL),
	} {
		product.Write("channel.json", channel)
		shell(t, product, `curl -sS --fail-with-body -H "Authorization: Bearer $SCHEMAWATCH_TOKEN" --json @channel.json "$SCHEMAWATCH_SERVER/api/channels"`)
	}
	saved := shell(t, product, `curl -sS -H "Authorization: Bearer $SCHEMAWATCH_TOKEN" "$SCHEMAWATCH_SERVER/api/channels"`)
	require.Contains(t, saved, pager.URL, "or else a page would go to PagerDuty itself")
	product.Env = []string{"SCHEMAWATCH_SERVER=" + server.URL, "SCHEMAWATCH_TOKEN=" + editor.Reveal()}
	product.Check(0, "rules.yaml")

	// The pull request fails, and its comment names the dashboard.
	scratch.Exec(t, schema)
	product.Run(0, "dump", "--source", "scratch="+scratch.URL, "--output", "base.json")
	scratch.Exec(t, migration)
	product.Run(0, "dump", "--source", "scratch="+scratch.URL, "--output", "pr.json")
	ci, gate := newRunner(t, product), gateOn("pr", inputs{"dataset": "shop", "server": server.URL, "token": viewer.Reveal()})
	ci.action(1, gate)
	require.Len(t, ci.github.byWorkflow(), 1)
	assert.Regexp(t, `(?s)Schemawatch: Fail.*dashboard \*\*Weekly revenue\*\* \| Finance.*total deleted`, ci.github.byWorkflow()[0])

	// An editor plans the break, which a viewer may not. The channel hears of it, and the gate passes.
	plan := []string{"diff", "main", "pr", "--source", "main=dump:base.json", "--source", "pr=dump:pr.json", "--dataset", "shop", "--plan", "release 4.2"}
	product.Run(2, append(plan, "--token", viewer.Reveal())...)
	product.Run(0, plan...)
	require.Eventually(t, func() bool { return len(chat.Attempts()) > 0 }, e2e.Patience, e2e.Poll)
	assert.Contains(t, chat.Attempts()[0].Body, "release 4.2")
	ci.action(0, gate)
	require.Len(t, ci.github.byWorkflow(), 1)
	assert.Regexp(t, `(?s)Schemawatch: Pass.*### Planned.*Weekly revenue.*planned: release 4\.2`, ci.github.byWorkflow()[0])
	assert.NotContains(t, ci.github.byWorkflow()[0], "What breaks")

	// The deploy has the planned drop, and one that nobody announced.
	production.Exec(t, migration, "ALTER TABLE customers DROP email")
	report := product.Check(1, "rules.yaml", "--fail-on", "incident")
	assert.Equal(t, []checks.Status{checks.Fail, checks.Fail}, lists.Map(report.Results, func(r api.Result) checks.Status { return r.Status }))
	require.Len(t, report.OpenIncidents, 1)
	assert.Equal(t, "customers", report.OpenIncidents[0].Table)

	// A channel's alerts go out in order, so once the page is resolved nothing else is on its way.
	require.Eventually(t, func() bool { return len(pager.Attempts()) > 0 }, e2e.Patience, e2e.Poll)
	product.Run(0, "accept", fmt.Sprint(report.OpenIncidents[0].ID))
	product.Check(0, "rules.yaml", "--fail-on", "incident")
	require.Eventually(t, func() bool { return len(pager.Attempts()) > 1 }, e2e.Patience, e2e.Poll)
	pages := pager.Attempts()
	assert.Equal(t, []string{"trigger", "resolve"}, lists.Map(pages, func(page e2e.Attempt) string {
		var event struct {
			Action string `json:"event_action"`
		}
		require.NoError(t, json.Unmarshal([]byte(page.Body), &event))
		return event.Action
	}))
	assert.Contains(t, pages[0].Body, "email")
	assert.NotContains(t, pages[0].Body, "orders")
}
