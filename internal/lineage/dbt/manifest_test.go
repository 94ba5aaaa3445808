package dbt

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/lineage"
)

const head = `{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
	"project_name": "shop", "dbt_version": "1.9.0", "adapter_type": "postgres", "generated_at": "2025-03-01T10:00:00.5Z"},`

const manifest = head + `
"nodes": {
	"model.shop.orders.v2": {"resource_type": "model", "name": "orders", "version": 2, "database": "db", "schema": "mart", "alias": "orders_v2",
		"compiled_code": "select total from raw.orders", "depends_on": {"nodes": ["source.shop.raw.orders", "model.gone"]}, "group": "finance",
		"config": {"contract": {"enforced": true}}, "columns": {"total": {"name": "total", "data_type": "numeric"}, "id": {"name": "id", "data_type": "int"}}},
	"model.shop.inlined": {"resource_type": "model", "name": "inlined", "schema": "mart", "raw_code": "select 1", "version": null,
		"config": {"materialized": "ephemeral", "meta": {"owner": ["@data", "@ops"]}}, "meta": null},
	"test.shop.t": {"resource_type": "test", "name": "t", "schema": "audit", "column_name": "id", "compiled_code": "select * from x"},
	"analysis.shop.a": {"resource_type": "analysis", "name": "a"},
	"model.shop.off": {"resource_type": "model", "name": "off", "config": {"enabled": false}}
},
"macros": {"macro.x": {"name": 1}}, "disabled": [{"name": "x"}], "selectors": null, "child_map": {"a": ["b"]},
"sources": {"source.shop.raw.orders": {"name": "orders", "database": null, "schema": "raw", "identifier": "\"Orders\""}},
"exposures": {"exposure.shop.board": {"name": "board", "label": "Sales board", "type": "dashboard", "url": "https://bi.example/1",
	"owner": {"name": null, "email": ["bi@example.com"]}, "depends_on": {"nodes": ["metric.shop.revenue"]}}},
"metrics": {"metric.shop.revenue": {"name": "revenue", "type": "simple", "depends_on": {"nodes": ["model.shop.orders.v2"]}}},
"groups": {"group.shop.finance": {"name": "finance", "owner": {"name": "Finance", "email": "fin@example.com", "slack": {"id": 1}}}}
}`

func TestAManifestsNodesAreKeptWithTheirLinks(t *testing.T) {
	p, err := Read(strings.NewReader(manifest))
	require.NoError(t, err)
	assert.Equal(t, lineage.Summary{
		Name: "shop", Adapter: "postgres", DBTVersion: "1.9.0", GeneratedAt: time.Date(2025, 3, 1, 10, 0, 0, 5e8, time.UTC),
		Counts: lineage.Counts{"model": 2, "test": 1, "source": 1, "exposure": 1, "metric": 1}, Uncompiled: 1,
	}, p.Summary)
	assert.True(t, p.Nodes[0].Reads.Uses("total"))
	assert.True(t, p.Nodes[2].Reads.Uses("id"))
	assert.False(t, p.Nodes[2].Reads.Uses("total"))
	for i := range p.Nodes {
		p.Nodes[i].Reads = lineage.Reads{}
	}
	assert.Equal(t, []lineage.Node{
		{
			ID: "model.shop.orders.v2", Kind: "model", Name: "orders v2", Owner: "Finance", OwnerEmail: "fin@example.com",
			Table: lineage.Relation{Database: "db", Schema: "mart", Name: "orders_v2"}, Parents: []int32{3},
		},
		{ID: "model.shop.inlined", Kind: "model", Name: "inlined", Owner: "@data, @ops"},
		{ID: "test.shop.t", Kind: "test", Name: "t"},
		{ID: "source.shop.raw.orders", Kind: "source", Name: "orders", Table: lineage.Relation{Schema: "raw", Name: "Orders"}},
		{ID: "exposure.shop.board", Kind: "exposure", Name: "Sales board", Type: "dashboard", URL: "https://bi.example/1", OwnerEmail: "bi@example.com", Parents: []int32{5}},
		{ID: "metric.shop.revenue", Kind: "metric", Name: "revenue", Parents: []int32{0}},
	}, p.Nodes)
}

func TestAnOldManifestNamesItsProjectOnlyByAHash(t *testing.T) {
	p, err := Read(strings.NewReader(`{"nodes": {
		"model.utils.a": {"package_name": "utils", "name": "a", "compiled_sql": "select total"}, "model.utils.b": {"package_name": "utils"},
		"model.jaffle_shop.c": {"package_name": "jaffle_shop"}},
		"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v4.json", "project_id": "06e5b98c2db46f8a72cc4f66410e9b3b"}}`))
	require.NoError(t, err)
	assert.Equal(t, "jaffle_shop", p.Name)
	assert.True(t, p.Nodes[0].Reads.Uses("total"))
}

func packed(text string) string {
	var file bytes.Buffer
	packer := gzip.NewWriter(&file)
	_, _ = io.WriteString(packer, text)
	_ = packer.Close()
	return file.String()
}

func TestAManifestReadsAlikeHoweverItWasSaved(t *testing.T) {
	want, err := Read(strings.NewReader(manifest))
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(manifest)
	require.NoError(t, err)
	for _, file := range []string{"\ufeff" + manifest, utf16, packed(manifest), packed(utf16), strings.ReplaceAll(manifest, "\n", "\r\n") + "\n"} {
		got, err := Read(strings.NewReader(file))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestAWrongFileIsRefusedWithItsCause(t *testing.T) {
	whole := packed(manifest)
	for file, cause := range map[string]string{
		"":                    "is empty",
		"version: 2":          "a JSON object",
		"[1]":                 "a JSON object",
		`{"name": "app"}`:     "not a manifest",
		head + `"nodes": {}}`: "has no model",
		head + `"nodes": {,}`: "not valid JSON",
		manifest + manifest:   "More text follows",
		whole[:len(whole)-3]:  "ends early",

		whole[:len(whole)-8] + "12345678":                                                        "damaged",
		head + `"nodes": {"model.a": {"depends_on": {"nodes": "b"}}}}`:                           `"model.a" has an unexpected string as its depends_on.nodes`,
		`{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/catalog/v1.json"}}`: "dbt's catalog file",
	} {
		_, err := Read(strings.NewReader(file))
		assert.ErrorContains(t, err, cause)
		assert.True(t, problem.Is(err, problem.BadInput), cause)
	}
	for end := 1; end < len(manifest); end++ {
		_, err := Read(strings.NewReader(manifest[:end]))
		require.ErrorIs(t, err, errCutOff, "cut at %d", end)
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestTheLimitsEndAFileThatDoesNot(t *testing.T) {
	_, err := Read(io.MultiReader(strings.NewReader(head+`"macros": {"a": "`), endless('x')))
	assert.ErrorIs(t, err, errEntryTooLarge)

	s := stream{text: endless(' '), read: MaxBytes, entryStart: MaxBytes}
	_, err = s.Read(make([]byte, 1))
	assert.ErrorIs(t, err, ErrTooLarge)
}

func TestContractsOutlastTheCuttingDown(t *testing.T) {
	small, err := OnlyContracts(strings.NewReader(manifest))
	require.NoError(t, err)
	require.True(t, IsManifest(small))
	contracts, err := Contracts(bytes.NewReader(small))
	require.NoError(t, err)
	require.Len(t, contracts, 1)
	assert.Equal(t, Columns{{Name: "total", DataType: "numeric"}, {Name: "id", DataType: "int"}}, contracts[0].Columns)
	assert.False(t, IsManifest([]byte("# from https://schemas.getdbt.com/dbt/manifest/v12.json\nmodels: []")))
}
