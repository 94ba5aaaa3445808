package maxcompute_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/test/sourcetest"
	double "schemawatch/internal/test/testserver/maxcomputedouble"
)

// shop starts a project with the tables t000, t001 and so on.
func shop(t *testing.T, tables int) (*double.Server, *double.Project, source.Reader) {
	t.Helper()
	server := double.Start(t)
	project := server.Project("shop")
	for i := range tables {
		project.Put(double.Table{Name: fmt.Sprintf("t%03d", i), Columns: []double.Column{{Name: "id", Type: "bigint"}}})
	}
	return server, project, sourcetest.OpenURL(t, project.URL())
}

func read(t *testing.T, reader source.Reader, names ...string) ([]source.Table, error) {
	t.Helper()
	return reader.Read(t.Context(), source.Request{Selectors: sourcetest.Selectors(t, names...)})
}

func mustRead(t *testing.T, reader source.Reader, names ...string) []source.Table {
	t.Helper()
	tables, err := read(t, reader, names...)
	require.NoError(t, err)
	return tables
}

func intercept(server *double.Server, when func(*http.Request) bool, answer func(http.ResponseWriter)) {
	server.Behave(double.Behaviour{PageSize: 2, Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		if !when(r) {
			return false
		}
		answer(w)
		return true
	}})
}

func failWith(status int, code, message string) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) { double.Fail(w, status, code, message) }
}

func answerWith(body string) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) { _, _ = io.WriteString(w, body) }
}

func always(*http.Request) bool { return true }

func TestQueriesAndAutomaticPartitions(t *testing.T) {
	_, project, reader := shop(t, 0)
	columns := []double.Column{{Name: "at", Type: "timestamp"}}
	project.Put(double.Table{Name: "v", Type: "VIRTUAL_VIEW", Columns: columns, Query: "select at from t"})
	project.Put(double.Table{Name: "t", Columns: columns, Partitions: []double.Column{
		{Name: "ds", Type: "string", Generation: `[{"leafExprDesc":{"reference":{"name":"at"}}},{"leafExprDesc":{"constant":"day"}},{"functionCall":{"name":"trunc_time"}}]`},
		{Name: "odd", Type: "string", Generation: `[{"other":1}]`},
	}})
	tables := sourcetest.Read(t, reader, "*")
	assert.Equal(t, "select at from t", tables["v"].Schema.Query)
	assert.Equal(t, "trunc_time(at, 'day')", tables["t"].Schema.Columns[1].Attribute(checks.AttributeGeneration))
	assert.Equal(t, checks.AttributesOf(checks.ColumnAttribute{Name: checks.AttributeGeneration, Unknown: true}), tables["t"].Schema.Columns[2].Attributes)
}

func TestReadsEveryAttribute(t *testing.T) {
	_, project, reader := shop(t, 0)
	project.Put(double.Table{
		Name: "orders",
		Columns: []double.Column{
			{Name: "id", Type: "bigint", NotNull: true, Comment: "订单 <b>]]>"},
			{Name: "lines", Type: "array<struct<`a,b`:decimal(10,2)>>", Default: "NULL"},
		},
		Partitions: []double.Column{{Name: "ds", Type: "string"}},
	})
	assert.Equal(t, []source.Table{{
		Name: checks.TableName{Schema: "default", Name: "orders"},
		Schema: checks.Schema{
			Dialect: checks.MaxCompute, Kind: checks.BaseTable, FoldsNames: true,
			Collected:           checks.Nullability | checks.Defaults | checks.Comments | checks.PartitionKey | checks.TableKinds,
			CollectedAttributes: []checks.AttributeName{checks.AttributeGeneration},
			Columns: []checks.Column{
				{Name: "id", Type: "bigint", NotNull: true, Comment: "订单 <b>]]>"},
				{Name: "lines", Type: "array<struct<`a,b`:decimal(10,2)>>", Default: new("NULL")},
				{Name: "ds", Type: "string"},
			},
			PartitionKey: []string{"ds"},
		},
	}}, mustRead(t, reader, "ORDERS"))

	for kind, want := range map[string]checks.TableKind{
		"VIRTUAL_VIEW": checks.View, "MATERIALIZED_VIEW": checks.MaterializedView, "EXTERNAL_TABLE": checks.ForeignTable, "SNAPSHOT": checks.BaseTable,
	} {
		project.Put(double.Table{Name: "v", Type: kind, Columns: []double.Column{{Name: "id", Type: "int"}}})
		assert.Equal(t, want, mustRead(t, reader, "v")[0].Schema.Kind)
	}
}

func TestCallsGrowWithBatchesNotTables(t *testing.T) {
	server, _, reader := shop(t, 250)
	server.Behave(double.Behaviour{PageSize: 100})
	calls := func(want int, names ...string) int {
		before := server.Requests()
		require.Len(t, mustRead(t, reader, names...), want)
		return server.Requests() - before
	}
	assert.Equal(t, 3+3, calls(250, "*"), "three pages and three batches")
	assert.Equal(t, 1+1, calls(10, "t01?"), "the listing is narrowed by prefix")
	assert.Equal(t, 1, calls(2, "t001", "t249", "T001"))
}

func TestParallelCallsAreBounded(t *testing.T) {
	server, _, reader := shop(t, 900)
	var running, arrived atomic.Int32
	full := make(chan struct{})
	release := sync.OnceFunc(func() { close(full) })
	server.Behave(double.Behaviour{Intercept: func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			assert.LessOrEqual(t, running.Add(1), int32(4))
			defer running.Add(-1)
			if arrived.Add(1) == 4 {
				release()
			}
			<-full
		}
		return false
	}})
	assert.Len(t, mustRead(t, reader, "*"), 900)
}

func TestOneTableDoesNotSpoilItsBatch(t *testing.T) {
	server, project, reader := shop(t, 8)
	project.AllowDescribe("", "t002", false)
	project.Put(double.Table{Name: "t003", Partitions: []double.Column{{Name: "ds", Type: "string"}}})
	tables := mustRead(t, reader, "*", "gone")
	require.Len(t, tables, 8)
	assert.NoError(t, tables[1].Err)
	assert.ErrorContains(t, tables[2].Err, "Describe")
	assert.ErrorContains(t, tables[3].Err, "without a readable list of columns")
	assert.Equal(t, tables[2].Err, sourcetest.Probe(t, reader, "", "t002"))
	assert.ErrorIs(t, sourcetest.Probe(t, reader, "", "gone"), source.ErrDropped)
	assert.NoError(t, sourcetest.Probe(t, reader, "", "t001"))

	intercept(server, func(r *http.Request) bool {
		return r.Method == http.MethodPost || strings.HasSuffix(r.URL.Path, "t001")
	},
		failWith(http.StatusBadRequest, "InvalidArgument", "ODPS-0130071: the view is broken"))
	tables = mustRead(t, reader, "t000", "t001")
	assert.NoError(t, tables[0].Err)
	assert.ErrorContains(t, tables[1].Err, "(HTTP 400, InvalidArgument, ODPS-0130071)")
}

func TestSchemas(t *testing.T) {
	_, project, reader := shop(t, 1)
	assert.Empty(t, mustRead(t, reader, "sales.t000"), "a two-tier project has no other schema")
	assert.ErrorContains(t, sourcetest.Probe(t, reader, "sales", "t000"), `no schema "sales"`)
	assert.ErrorContains(t, sourcetest.Probe(t, reader, "shop", "t000"), "is the project")

	project.Put(double.Table{Schema: "sales", Name: "t000", Columns: []double.Column{{Name: "other", Type: "int"}}})
	names, err := reader.List(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []checks.TableName{{Schema: "default", Name: "t000"}, {Schema: "sales", Name: "t000"}}, names)
	assert.Len(t, mustRead(t, reader, "*.t000"), 2)

	inSales := sourcetest.OpenURL(t, project.URL()+"&schema=Sales")
	assert.Equal(t, "other", mustRead(t, inSales, "t000", "gone")[0].Schema.Columns[0].Name)
	project.DropSchema("sales")
	assert.ErrorContains(t, sourcetest.Probe(t, inSales, "", "t000"), `no schema "sales"`)
}

func TestAListingIsWholeOrAnError(t *testing.T) {
	for want, answer := range map[string]func(http.ResponseWriter){
		"unavailable":             failWith(http.StatusServiceUnavailable, "ServiceUnavailable", "try later"),
		"grant it List":           failWith(http.StatusForbidden, "NoPermission", "ODPS-0420095: Access Denied"),
		"repeats a page":          answerWith("<Tables><Marker>again</Marker></Tables>"),
		"not one of MaxCompute's": answerWith("<Tables><Table><Name>t002</Name></Table>"),
		"usually /api":            answerWith("<html></html>"),
		"limit of 64 MB":          answerWith(strings.Repeat(" ", 64<<20+1)),
		"never followed": func(w http.ResponseWriter) {
			w.Header().Set("Location", "/api/projects/shop/tables")
			w.WriteHeader(http.StatusFound)
		},
		"was cut": func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", "1000")
			_, _ = io.WriteString(w, "<Tables></Tables>")
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			server, _, reader := shop(t, 5)
			intercept(server, func(r *http.Request) bool { return r.URL.Query().Has("marker") }, answer)
			_, err := read(t, reader, "*")
			require.ErrorContains(t, err, want)
			_, again := read(t, reader, "*")
			assert.Equal(t, err, again)
		})
	}
}

func TestEachWordingOfAMissingTableIsADrop(t *testing.T) {
	server, _, reader := shop(t, 2)
	for _, answer := range []func(http.ResponseWriter){
		failWith(http.StatusNotFound, "NoSuchObject", "ODPS-0422111:Table not found - Table t001 does not exist"),
		failWith(http.StatusNotFound, "NoSuchObject", "ODPS-0422111: Table not found - shop.t001"),
		failWith(http.StatusNotFound, "NoSuchObject", "ODPS-0130131:Table not found - 'shop.t001' table not found"),
		failWith(http.StatusNotFound, "NoSuchObject", "Table not found - 'shop.t001'."),
		failWith(http.StatusNotFound, "NoSuchTable", "gone"),
	} {
		intercept(server, func(r *http.Request) bool {
			return r.Method == http.MethodPost || strings.HasSuffix(r.URL.Path, "t001")
		}, answer)
		assert.Len(t, mustRead(t, reader, "*"), 1, "dropped after the listing")
		assert.ErrorIs(t, sourcetest.Probe(t, reader, "", "t001"), source.ErrDropped)
	}
}

func TestOnlyTheServicesOwnWordIsADrop(t *testing.T) {
	server, _, reader := shop(t, 1)
	for _, answer := range []func(http.ResponseWriter){
		func(w http.ResponseWriter) { w.WriteHeader(http.StatusNotFound) },
		failWith(http.StatusNotFound, "NoSuchObject", "not found"),
		failWith(http.StatusNotFound, "", "table not found"),
		failWith(http.StatusNotFound, "NoSuchObject", "ODPS-0422111:Schema not found"),
		failWith(http.StatusNotFound, "NoSuchObject", "ODPS-0420111:Schema not found"),
		answerWith(`<Table><Name>t000</Name><SchemaName>other</SchemaName></Table>`),
	} {
		intercept(server, always, answer)
		err := sourcetest.Probe(t, reader, "", "t000")
		require.Error(t, err)
		assert.NotErrorIs(t, err, source.ErrDropped)
	}
}

func TestThrottling(t *testing.T) {
	server, _, reader := shop(t, 3)
	server.Behave(double.Behaviour{Throttle: 2})
	assert.Len(t, mustRead(t, reader, "t000", "t001"), 2)

	server.Behave(double.Behaviour{Throttle: 1000, RetryAfter: "0"})
	before := server.Requests()
	_, err := read(t, reader, "t000", "t001")
	assert.ErrorContains(t, err, "throttled")
	assert.Equal(t, 8, server.Requests()-before)
}
