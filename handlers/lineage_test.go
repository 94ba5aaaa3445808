package handlers

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/lineage"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/view"
)

// chainManifest has a row of models that starts at orders, and some exposures on the last.
func chainManifest(models, exposures int, link string) string {
	var nodes, ends []string
	for i := range models {
		nodes = append(nodes, fmt.Sprintf(`"n%d": {"name": "step_%[1]d", "compiled_code": "select total", "depends_on": {"nodes": ["n%d"]}}`, i+1, i))
	}
	for i := range exposures {
		ends = append(ends, fmt.Sprintf(`"e%d": {"name": "<b>Board %[1]d</b>", "type": "dashboard", "url": %q,
			"owner": {"name": "Finance", "email": "fin@example.com"}, "depends_on": {"nodes": ["n%d"]}}`, i+1, link, models))
	}
	return fmt.Sprintf(`{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "a/b & c", "generated_at": "2020-01-01T00:00:00Z"},
		"sources": {"n0": {"name": "orders", "schema": "main"}}, "nodes": {%s}, "exposures": {%s}}`, strings.Join(nodes, ","), strings.Join(ends, ","))
}

func (s *scene) uploadManifest(content string) *testReply {
	return s.sendManifest(s.editor.get("/sources/1").value(string(field.CSRFToken)), content)
}

func (s *scene) sendManifest(token, content string) *testReply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(s.t, form.WriteField(string(field.CSRFToken), token))
	file, err := form.CreateFormFile(string(field.File), "manifest.json")
	require.NoError(s.t, err)
	_, err = io.WriteString(file, content)
	require.NoError(s.t, err)
	require.NoError(s.t, form.Close())
	return s.editor.send(http.MethodPost, s.url+"/sources/1/lineage", &body, http.Header{"Content-Type": {form.FormDataContentType()}})
}

func TestLineageShowsOnAnIncidentThatIsAlreadyOpen(t *testing.T) {
	s := newScene(t, sceneOrders, noDeletionsRule())
	s.scan()
	s.scan("ALTER TABLE orders DROP total")
	assert.NotContains(t, s.editor.get("/incidents/1").text("h2"), "What it hits")

	source := s.uploadManifest(chainManifest(1, 1, "https://bi.example/1"))
	assert.Regexp(t, `1 of 2 tables matched · made .* Not found: step_1\. It is more than 30 days old`, source.text(".lineage-project"))
	page := s.editor.get("/incidents/1")
	assert.Equal(t, "orders total model · uses total step_1 dashboard · may be hit <b>Board 1</b> Owner: Finance", page.text(".graph-node > *"))
	assert.Equal(t, "https://bi.example/1", page.doc.Find(".graph a").AttrOr("href", ""))
	assert.Contains(t, page.text(".downstream-list"), "owner Finance, fin@example.com orders → step_1 → <b>Board 1</b>")
	assert.Equal(t, "table orders model step_1 dashboard <b>Board 1</b> Owner: Finance", s.editor.get("/tables/1").text(".graph-node > *"))

	report := s.scan()
	assert.Equal(t, checks.Pass, report.Scan.Status)
	assert.Equal(t, 1, report.Incidents[0].Revision)

	s.uploadManifest(chainManifest(300, 50, "javascript:alert(1)"))
	page = s.editor.get("/incidents/1")
	assert.Equal(t, 10, page.doc.Find(".graph-node").Length())
	assert.Equal(t, "298 more steps", page.text(".graph-gap"))
	assert.Equal(t, view.ListedNodes+1, page.doc.Find(".downstream-list li").Length())
	assert.Zero(t, page.doc.Find(".downstream a").Length())

	assert.NotContains(t, s.as(viewer).get("/sources/1").text("main"), "Upload a manifest")
	assert.Empty(t, s.editor.get("/sources/1").follow("Remove").submit("Remove lineage", nil).text(".lineage-project"))
	assert.Empty(t, s.editor.get("/incidents/1").text(".graph"))
}

func TestAManifestMayBeLargerThanOtherRequests(t *testing.T) {
	s := newScene(t, sceneOrders, noDeletionsRule())
	padding := strings.Repeat(" ", maxBodyBytes)
	assert.Contains(t, s.uploadManifest(chainManifest(1, 1, "")+padding).text(".lineage-project"), "1 exposure")

	refused := s.uploadManifest("version: 2" + padding)
	assert.Contains(t, refused.text("details[open] #field-file-error"), "not a dbt manifest")
	assert.Contains(t, refused.text(".lineage-project"), "1 exposure", "the earlier one stays")
	assert.Contains(t, s.editor.get("/sources/1").submit("Upload", nil).text("#field-file-error"), "Choose the")
	assert.Equal(t, http.StatusForbidden, s.sendManifest("stale", chainManifest(1, 1, "")).status)
}

func TestTheAPIHasAllOfTheLineage(t *testing.T) {
	onAPIShops(t, func(t *testing.T, s *apiShop) {
		s.want(201, "POST /api/datasets/1/rules", `{"assertion": "change for schema", "fail": ["when column delete"]}`)
		s.serve().scan()
		s.want(404, "POST /api/lineage?source=other", chainManifest(1, 1, ""))
		s.want(422, "POST /api/lineage?source=shop", `{"metadata": {}}`)
		s.want(200, "POST /api/lineage?source=shop", strings.Replace(chainManifest(1, 1, ""), "a/b & c", `with \u0000`, 1))
		s.want(200, `DELETE /api/lineage?source=shop&project=`+url.QueryEscape(fetched[api.Lineage](s, "/api/lineage?source=shop").Projects[0].Name), nil)
		s.want(200, "POST /api/lineage?source=shop", chainManifest(300, 2, ""))

		report := s.scan("ALTER TABLE orders DROP total")
		hit := report.OpenIncidents[0].Downstream
		require.NotNil(t, hit)
		assert.Equal(t, lineage.Counts{lineage.Exposure: 2, lineage.Model: 300}, hit.Counts)
		assert.Len(t, hit.Hits, 302)
		assert.Equal(t, hit, report.Results[1].Downstream)
		assert.Nil(t, report.Results[0].Downstream)
		assert.Equal(t, hit, fetched[api.IncidentDetails](s, "/api/incidents/1").Downstream)
		assert.Equal(t, hit.Counts, fetched[api.TableDetails](s, "/api/tables/%d", report.Results[1].TableID).Downstream.Counts)

		s.want(204, "DELETE /api/sources/1", nil)
		assert.Nil(t, fetched[api.IncidentDetails](s, "/api/incidents/1").Downstream)
	})
}

func TestAGroupsPageShowsWhatAnyMemberHits(t *testing.T) {
	s := newScene(t, sceneOrders+"; CREATE TABLE archive (id INTEGER, total NUMERIC(10,2))", noDeletionsRule())
	s.uploadManifest(chainManifest(1, 1, ""))
	s.scan()
	s.scan("ALTER TABLE orders DROP total; ALTER TABLE archive DROP total")
	assert.Contains(t, s.editor.get("/incidents/groups/1").text(".downstream-list"), "The group's tables → step_1 → <b>Board 1</b>")
	assert.Contains(t, s.editor.get("/incidents/1").text("main"), "No dbt model or exposure is known to be downstream.")
}

// An alert of several incidents links to their scan.
func TestAScansPagesShowThePathFromTheColumn(t *testing.T) {
	s := newScene(t, "CREATE TABLE raw (id INTEGER, total INTEGER); CREATE VIEW orders AS SELECT total FROM raw", noDeletionsRule())
	s.uploadManifest(chainManifest(1, 1, ""))
	s.scan()
	report := s.scan("DROP VIEW orders; ALTER TABLE raw DROP total")
	const path = "raw total view · uses total orders model · uses total step_1 dashboard · may be hit <b>Board 1</b> Owner: Finance"
	assert.Equal(t, path, s.editor.get("/scans/2").text(".graph-node > *"))
	raw := report.Results[1]
	assert.Equal(t, path, s.editor.get(fmt.Sprintf("/scans/2/rules/%d/tables/%d", raw.RuleID, raw.TableID)).text(".graph-node > *"))
	assert.Empty(t, s.editor.get("/scans/1").text(".graph"))
}
