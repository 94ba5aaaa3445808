package handlers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/api"
	"schemawatch/internal/rulefile"
	"schemawatch/models"
)

func TestTheAPIKeepsADatasetsProjectAndIdentity(t *testing.T) {
	t.Parallel()
	s := newAPIShop(t, models.Location{Dir: t.TempDir()})
	const put, dataset = "PUT /api/datasets/1", `{"name": "Shop", "source_id": 1, "tables": ["*"]`
	s.want(200, put, dataset+`, "identity": "shop-1"}`)
	files := []api.File{{Content: s.want(200, "GET /api/export", nil).body}}
	assert.Contains(t, s.refused("body.project", "POST /api/apply", api.ApplyRequest{Files: files, Prune: true}), "needs one")
	assert.Contains(t, s.refused("body.prune", "POST /api/check", api.ApplyRequest{Files: files, Project: "sales", Prune: true}), "Prune with apply")
	s.want(200, "POST /api/apply", api.ApplyRequest{Files: files, Project: "sales"})

	kept := decoded[api.Dataset](s.want(200, put, dataset+`, "owner": "ann"}`))
	assert.Equal(t, []string{"shop-1", "sales"}, []string{*kept.Identity, kept.Project}, "a program that does not know them")
	assert.Len(t, listed[api.Dataset](s, "/api/datasets?project=sales"), 1)
	assert.Empty(t, listed[api.Dataset](s, "/api/datasets?project=finance"))
	assert.Contains(t, s.refused("body.identity", "POST /api/datasets", `{"name": "Copy", "identity": "shop-1", "source_id": 1, "tables": ["*"]}`),
		`"Shop" has the identity`)
}

func TestPagesShowADatasetsProject(t *testing.T) {
	t.Parallel()
	s := newScene(t, sceneOrders, noDeletionsRule())
	assert.NotContains(t, s.editor.get("/datasets/1").text(".fact-strip"), "Project")
	service := api.Service{Monitor: s.Monitor, Store: s.Store, Actor: "ci"}
	file, err := service.Export(t.Context(), api.ExportRequest{})
	require.NoError(t, err)
	_, err = service.Apply(t.Context(), api.ApplyRequest{Files: []api.File{api.FileOf("rules.yaml", file)}, Project: "sales"})
	require.NoError(t, err)
	assert.Contains(t, s.editor.get("/datasets/1").text(".fact-strip"), "sales")
	assert.Contains(t, s.editor.get("/datasets?q=sales").text(".summary-name"), "Project sales")
}

func TestTheRuleFileSchemaNeedsNoLogin(t *testing.T) {
	t.Parallel()
	assert.JSONEq(t, rulefile.JSONSchema, newTestApp(t).anonymous().get("/api/rules.schema.json").body)
}
