package monitor_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/config"
	"schemawatch/internal/lineage"
	"schemawatch/internal/scan"
	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

const failOnExposure = "- {assertion: change for schema, warn: when breaking change, fail: when change hits exposure}\n"

// uploadBoards gives each table a model and a dashboard on that. The nth dashboard is "Board n", and "Team n" owns it.
func (w *world) uploadBoards(tables ...string) {
	var sources, nodes, exposures []string
	for i, table := range tables {
		schema, name, _ := strings.Cut(table, ".")
		sources = append(sources, fmt.Sprintf(`"s%d": {"schema": %q, "name": %q}`, i, schema, name))
		nodes = append(nodes, fmt.Sprintf(`"m%d": {"compiled_code": "select total", "depends_on": {"nodes": ["s%[1]d"]}}`, i))
		exposures = append(exposures, fmt.Sprintf(`"e%d": {"name": "Board %[1]d", "type": "dashboard", "owner": {"name": "Team %[1]d"}, "depends_on": {"nodes": ["m%[1]d"]}}`, i))
	}
	w.uploadManifest(fmt.Sprintf(`"sources": {%s}, "nodes": {%s}, "exposures": {%s}`, strings.Join(sources, ","), strings.Join(nodes, ","), strings.Join(exposures, ",")))
}

func (w *world) uploadManifest(sections string) {
	manifest := `{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "mart"}, ` + sections + "}"
	_, err := w.Sources.UploadLineage(w.Context(), config.Edit{Actor: "ann"}, loaded(w.read().Source(w.dataset.SourceID)), strings.NewReader(manifest))
	require.NoError(w, err)
}

func TestOnlyWhatReachesAnExposureFails(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.Postgres15(t))
	const tables = "CREATE TABLE orders (id int, total int NOT NULL, note text); CREATE TABLE logs (id int, line text)"
	w.exec(tables, "CREATE VIEW near AS SELECT id, total FROM orders; CREATE VIEW far AS SELECT total FROM near")
	w.watch("[orders, logs]", failOnExposure)
	w.uploadBoards("public.far")
	assert.Empty(t, w.expect("logs pass", "orders pass").Scan.Messages)

	proposed := testserver.Postgres15(t)
	proposed.Exec(t, tables, "ALTER TABLE orders DROP total; ALTER TABLE logs DROP line")
	target := loaded(scan.LoadTarget(w.read(), w.dataset.ID))
	compared := loaded(w.Scanner.Compare(t.Context(), scan.CompareRequest{Base: shop, Proposed: dev, Overrides: w.given(dev, proposed.URL), Targets: []scan.Target{target}}))
	assert.Equal(t, []checks.Status{checks.Warn, checks.Fail}, []checks.Status{compared.Tables[0].Status, compared.Tables[1].Status})
	hit := compared.Tables[1].Downstream
	require.NotNil(t, hit)
	var path []string
	for _, step := range hit.Paths()(hit.Hits[0]) {
		path = append(path, step.Name)
	}
	assert.Equal(t, []string{"near", "far", "m0", "Board 0"}, path)

	w.exec("ALTER TABLE orders DROP note, ADD memo int; ALTER TABLE logs DROP line")
	w.expect("logs warn", "orders warn")
	w.exec("ALTER TABLE orders ALTER total DROP NOT NULL")
	assert.Equal(t, checks.Fail, loaded(w.Scanner.DryRun(t.Context(), target, scan.Request{})).Scan.Status)
	result := w.expect("logs pass", "orders fail").Results[1].Detail
	assert.Equal(t, checks.WhenHitsExposure, result.Condition)
	assert.Empty(t, w.incidents()[0].Finding().Message, "its changes explain its level")

	replay := loaded(w.Scanner.Replay(t.Context(), target.Dataset, target.Rules[0].Spec))
	assert.Equal(t, []int{1, 2}, []int{replay.Failed, replay.Warned})
}

func TestARuleOnExposuresIsNeverQuietForLackOfLineage(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.table("orders", "id int, a int, b int, c int, d int")
		w.table("other", "id int")
		w.watch("orders", failOnExposure)
		for _, lack := range []struct {
			column, says string
			upload       func()
		}{
			{"a", "no dbt lineage", func() {}},
			{"b", "has no exposure", func() { w.uploadManifest(`"nodes": {"m": {"name": "orders", "schema": "main"}}`) }},
			{"c", "matches none of its tables", func() { w.uploadBoards("dbt_ann.orders") }},
		} {
			lack.upload()
			assert.Contains(w, strings.Join(w.expect("orders pass").Scan.Messages, " "), lack.says)
			w.exec("ALTER TABLE orders DROP " + lack.column)
			assert.Contains(w, w.expect("orders fail").Results[0].Detail.Message, lack.says)
		}
		w.uploadBoards("main.other")
		w.exec("ALTER TABLE orders DROP d")
		assert.Empty(w, w.expect("orders warn").Scan.Messages)
	})
}

func TestAnAlertNamesWhatAnyMemberOfAGroupHits(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.SQLite(t))
	tables := []string{"a", "b", "c"}
	for _, table := range tables {
		w.table(table, "id int, total int")
	}
	w.watch(`"*"`, failOnExposure)
	hook := w.channel("hook", true, checks.Warn, checks.Fail)
	w.uploadBoards("main.b", "main.c")
	w.scan()
	for _, table := range tables {
		w.exec("ALTER TABLE " + table + " DROP total")
	}
	w.expect("a warn", "b fail", "c fail")
	w.deliver()

	var payload struct {
		Data struct {
			Groups, Incidents []struct{ Downstream *lineage.Impact }
		}
	}
	require.Len(t, hook.bodies, 1)
	require.NoError(t, json.Unmarshal([]byte(hook.bodies[0]), &payload))
	assert.Equal(t, []string{"Team 0", "Team 1"}, payload.Data.Groups[0].Downstream.Owners)
	assert.Equal(t, []string{"Team 0"}, payload.Data.Incidents[0].Downstream.Owners)
	assert.Nil(t, payload.Data.Incidents[2].Downstream)

	group := loaded(w.Queries.Group(t.Context(), w.incidents()[1].GroupID))
	assert.Equal(t, payload.Data.Groups[0].Downstream, group.Downstream.Impact)
}
