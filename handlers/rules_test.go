package handlers

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/test/browsertest"
)

const bringInStep = "Sync form and YAML"

func TestRuleEditorMergesFormAndYAML(t *testing.T) {
	s := newShopSetup(t)
	page := s.addDataset("Orders", "orders")
	const typed = "# mine\r\n- identity: r1\r\n  assertion: change for schema\r\n  severity: High\r\n  fail: [when table add]"
	page = page.submit(bringInStep, url.Values{"yaml": {typed}})
	assert.Contains(t, page.value("yaml"), "# mine")
	assert.Equal(t, "fail", page.value("when_table_add"))
	assert.Equal(t, "off", page.value("when_any_changes"))
	assert.Contains(t, page.text("#rule-kept"), "High")

	wrong := page.submit("Save", url.Values{"yaml": {typed + "\r\n  wran: [when any changes]"}, "name": {"Mine"}})
	assert.Equal(t, http.StatusUnprocessableEntity, wrong.status)
	assert.Contains(t, wrong.text("[data-problems]"), "Line 6, column 3")
	assert.Equal(t, "Mine", wrong.value("name"))
	assert.Empty(t, s.storedRules())

	empty := page.submit("Save", url.Values{"when_table_add": {"off"}})
	assert.Contains(t, empty.text("#field-fail"), "no condition")

	wrong.submit("Save", url.Values{"yaml": {typed + "\r\n  warn: [when any changes]"}})
	assert.Equal(t, []checks.Rule{{
		Kind: checks.ChangeRule, Name: "Mine", Identity: "r1", Kept: checks.Kept{Severity: "High"},
		Warn: []checks.Condition{checks.WhenAnyChanges}, Fail: []checks.Condition{checks.WhenTableAdd},
	}}, s.storedRules())
}

func TestExpectedFieldsAreTickedAndLaterMatched(t *testing.T) {
	s := newShopSetup(t)
	page := s.addDataset("Shop", "orders, customers").submit(bringInStep, url.Values{"kind": {"expected"}})
	page = page.submit("Show columns", url.Values{"columns_of": {"orders"}}).submit(bringInStep, url.Values{"column": {"2"}})
	page = page.submit(bringInStep, url.Values{"column": {"0", "2"}})
	assert.Equal(t, "id, total", page.value("fields"))
	assert.Equal(t, "orders", page.value("tables"))
	page = page.submit("Tick all, with types", nil).submit(bringInStep, url.Values{"column": {"0", "2"}})
	assert.Equal(t, "id: INTEGER\ntotal: NUMERIC(10,2)", page.value("types"))
	assert.Contains(t, page.submit("Save", url.Values{"types": {"id"}}).text("#field-types-error"), "Line 1")
	page.submit("Save", nil)

	s.exec("ALTER TABLE orders DROP COLUMN total")
	preview := s.admin.get("/rules/1").submit("Preview", nil)
	assert.Contains(t, preview.text("#rule-outcome"), "The required fields (total) are not present.")
	assert.Zero(t, s.storedDataset().LastScanID)

	match := s.admin.get(fmt.Sprintf("/rules/1/match?table=%d", s.tableID("orders")))
	assert.Equal(t, "No longer required total", match.text("main dt, main dd"))
	s.exec("ALTER TABLE orders DROP COLUMN id; ALTER TABLE orders ADD COLUMN id TEXT")
	newer := match.submit("Save and run", nil)
	assert.Equal(t, http.StatusConflict, newer.status)
	assert.Equal(t, "/runs/1", newer.submit("Save and run", nil).path)
	assert.Equal(t, checks.Expectation{Fields: []string{"id"}, Types: map[string]string{"id": "TEXT"}}, s.storedRules()[0].Expect)
}

func TestReplayLinksToEachVersion(t *testing.T) {
	s := newShopSetup(t)
	s.addDataset("Orders", "orders").submit("Save", nil)
	for _, step := range []string{"SELECT 1", "ALTER TABLE orders ADD a", "ALTER TABLE orders ADD b", "ALTER TABLE orders DROP total"} {
		s.exec(step)
		s.scanNow()
	}
	page := s.admin.get("/rules/1")
	assert.Contains(t, page.text("#rule-replay"), "would have failed once and warned 2 times in 90 days")
	assert.Equal(t, 3, page.doc.Find(`#rule-replay a[href^="/tables/1/compare?to="]`).Length())

	asked := s.admin.get("/rules").submit("Disable", nil)
	assert.Contains(t, asked.text("main"), "Incident 1 (Fail, orders) closes")
	asked.submit("Disable rule", nil)
	assert.True(t, s.storedRules()[0].Disabled)
	page.follow("Delete rule").submit("Delete rule", nil)
	assert.Empty(t, s.storedRules())
}

func TestLockedTemplatePassesItsEditsOn(t *testing.T) {
	s := newShopSetup(t)
	editorPage := s.addDataset("Orders", "orders")
	system := editorPage.submit("Schema change - Column deletion", nil)
	assert.Contains(t, system.value("yaml"), "SYSTEM:table:schema:column_delete")
	assert.NotContains(t, system.submit(bringInStep, url.Values{"when_column_add": {"warn"}}).value("yaml"), "templateId")

	s.admin.get("/templates/new").submit("Save template", url.Values{"name": {"House"}, "locked": {"on"}}).follow("Use House").submit("Save", nil)
	asked := s.admin.get("/templates/1").submit("Save template", url.Values{"when_any_changes": {"off"}})
	assert.Contains(t, asked.text("[data-problems]"), "The rule “House” no longer warns on any changes.")
	asked.submit("Save anyway", nil)
	assert.NotContains(t, s.storedRules()[0].Warn, checks.WhenAnyChanges)
	differing := s.admin.get("/rules/1").submit("Save", url.Values{"when_column_add": {"warn"}})
	assert.Contains(t, differing.text("#field-templateId-error"), "locked")
	differing.submit("Save", url.Values{"templateId": nil})
	assert.Contains(t, s.storedRules()[0].Warn, checks.WhenColumnAdd)

	assert.Equal(t, "fail", editorPage.submit(bringInStep, url.Values{"yaml": {"templateId: SAVED:House"}}).value("when_breaking_change"))
	assert.Contains(t, s.admin.get("/templates/1/delete").submit("Delete template", nil).text("#flash"), "deleted")
}

func TestQualyticsPayloadInTheEditor(t *testing.T) {
	s := newShopSetup(t)
	s.addDataset("Orders", "orders")
	page := s.addDataset("Customers", "customers")
	literal := page.submit("Save", url.Values{"yaml": {`{"rule": "expectedSchema", "container_id": {container_id}, "properties": {"list": ["id"]}}`}})
	assert.Contains(t, literal.text("[data-problems]"), "container_id")
	page = page.submit("Preview", url.Values{"yaml": {s.qualyticsPayload("orders")}})
	assert.Contains(t, page.text("#rule-verdict"), "new rule in the dataset Orders")
	assert.Contains(t, page.text("#rule-outcome"), "1 Pass")
	assert.Equal(t, "/datasets/1/rules", page.submit("Save", nil).path)
	assert.Contains(t, s.as(viewer).get("/rules/1").text("#rule-kept"), "DATA-1")
}

func TestRuleEditorFollowsInABrowser(t *testing.T) {
	s := newShopSetup(t)
	path := s.addDataset("Orders", "orders").path
	b := s.browserAs(editor)
	yamlHolds := func(text string) {
		b.WaitFor(fmt.Sprintf("document.querySelector('#field-yaml').value.includes(%q)", text))
	}
	b.Open(s.url + path)
	b.Click("[name=when_column_delete][value=fail]")
	yamlHolds("when column delete")

	b.Type("#field-yaml", "{identity: r1, assertion: change for schema, warn: when colum add}")
	b.WaitText("#rule-verdict", "Line 1, column 52")
	b.Type("#field-yaml", "{identity: r1, assertion: change for schema, warn: when column add}")
	b.WaitFor("document.querySelector('[name=when_column_add][value=warn]').checked && document.querySelector('[name=when_column_delete][value=off]').checked")
	b.WaitText("#rule-badge", "Valid")

	b.Type("#field-name", "Has a total")
	yamlHolds("name: Has a total")
	b.Click("[name=kind][value=expected]")
	b.WaitFor("document.querySelector('#column-ticks') && !document.querySelector('form[data-state=checking]')")
	b.Click("[name=column][value='2']")
	yamlHolds("total]")
	assert.Equal(t, "total", browsertest.Eval[string](b, "document.querySelector('#field-fields').value"))
	b.Follow("button[value=save]")
	assert.Equal(t, []checks.Rule{{
		Kind: checks.ExpectedRule, Name: "Has a total", Identity: "r1", Expect: checks.Expectation{Fields: []string{"total"}},
	}}, s.storedRules())
}

func TestTheRuleThatATemplateWasSavedFromFollowsIt(t *testing.T) {
	s := newShopSetup(t)
	saved := s.addDataset("Orders", "orders").submit("Save as a template", url.Values{"name": {"House"}})
	assert.Contains(t, saved.text("[data-problems]"), "follows the template while that is locked")
	saved.submit("Save", nil)
	s.admin.get("/templates/1").submit("Save template", url.Values{"locked": {"on"}, "when_table_add": {"warn"}}).submit("Save anyway", nil)
	assert.Contains(t, s.storedRules()[0].Warn, checks.WhenTableAdd)
}

func TestARuleThatOnlyForbidsIsListedWithoutACountOfFields(t *testing.T) {
	s := newShopSetup(t)
	list := s.addDataset("Orders", "orders").submit("Save", url.Values{"yaml": {"{assertion: expected schema, forbidden: [ssn]}"}})
	assert.Contains(t, list.text("main table"), "Fail unless it has no forbidden field")
}
