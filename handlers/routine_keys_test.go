package handlers

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/models"
)

func TestTheDatasetFormFoldsGraceAndShardsAwayUntilTheyAreUsed(t *testing.T) {
	t.Parallel()
	s := newScene(t, sceneOrders, noDeletionsRule())
	form := s.editor.get("/datasets/1/edit")
	assert.False(t, form.doc.Find("#routine-work").Is("[open]"))

	wrong := form.submit("Save dataset", url.Values{"grace": {"15"}})
	assert.Contains(t, wrong.text("#routine-work[open] #field-grace-error"), "a number and a unit")
	assert.Equal(t, "15", wrong.value("grace"))
	wrong = wrong.submit("Save dataset", url.Values{"grace": {"90 minutes"}, "shards": {"events"}})
	assert.Contains(t, wrong.text("#field-shards-error"), "shards takes patterns")
	assert.Contains(t, wrong.submit("Save dataset", url.Values{"shards": {"events_*"}}).text(".fact-strip"), "1h30m")
	assert.Equal(t, 90*time.Minute, s.stored().Grace)

	asked := s.editor.get("/datasets/1/edit").submit("Save dataset", url.Values{"grace": {""}, "shards": {""}}).text("[data-problems]")
	assert.Contains(t, asked, "The grace of 1h30m is removed")
	assert.Contains(t, asked, "no longer treats events_* as shards")
}

func TestTheRuleEditorAsksBeforeASameSchemaRuleIsWeakened(t *testing.T) {
	t.Parallel()
	s := newScene(t, sceneOrders, checks.Rule{Kind: checks.SameRule, Same: checks.Sameness{AcrossTables: true}})
	asked := s.editor.get("/rules/1").submit("Save", url.Values{"across": nil, "same_level": {"warn"}, "ignoreColumns": {"note"}})
	for _, loss := range []string{"judges changes to note", "compares tables of different names", "fails, and only warns"} {
		assert.Contains(t, asked.text("[data-problems]"), "no longer "+loss)
	}
	assert.Contains(t, asked.submit("Save anyway", nil).text("main"), "Warn unless tables of one name match")
}

func TestTheAPIKeepsTheKeysForRoutineWork(t *testing.T) {
	t.Parallel()
	s := newAPIShop(t, models.Location{Dir: t.TempDir()})
	const put, dataset = "PUT /api/datasets/1", `{"name": "Shop", "source_id": 1, "tables": ["*"]`
	assert.Contains(t, s.refused("body.grace", put, dataset+`, "grace": "soon"}`), "a number and a unit")
	assert.Contains(t, s.refused("body.shards", put, dataset+`, "shards": ["events"]}`), "patterns")
	s.want(200, put, dataset+`, "grace": "15m", "shards": ["events_*"]}`)
	kept := decoded[api.Dataset](s.want(200, put, dataset+`}`))
	assert.Equal(t, []any{"15m", []string{"events_*"}}, []any{*kept.Grace, kept.Shards}, "a program that does not know them")
	cleared := decoded[api.Dataset](s.want(200, put, dataset+`, "grace": "", "shards": []}`))
	assert.Equal(t, []any{"", []string{}}, []any{*cleared.Grace, cleared.Shards})

	const body = `"assertion": "same schema", "enabled": true, "across": "tables", "level": "warn", "ignoreColumns": ["_x*"]`
	assert.JSONEq(t, "{"+body+"}", keyIn(s.want(201, "POST /api/datasets/1/rules", "{"+body+"}"), "definition"))
	s.want(201, "POST /api/templates", `{"name": "Peers", "locked": true, `+body+"}")
	assert.JSONEq(t, `{"templateId": "SAVED:Peers", `+body+"}", keyIn(s.want(201, "POST /api/datasets/1/rules", `{"templateId": "SAVED:Peers"}`), "definition"))
}
