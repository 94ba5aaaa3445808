package monitor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/alert"
	"schemawatch/internal/config"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

// watchEverything applies what init would write.
func (w *world) watchEverything(request config.SuggestRequest) config.Suggestion {
	request.Source = shop
	suggestion, err := w.Files.Suggest(w.Context(), request)
	require.NoError(w, err)
	w.apply("init.yaml", string(rulefile.Marshal(suggestion.File)))
	return suggestion
}

func TestOnlineMigrationsGiveOneWarnOnTheTable(t *testing.T) {
	const copyIt, swap = "CREATE TABLE _orders_%s LIKE orders", "RENAME TABLE orders TO _orders_%s, _orders_%s TO orders"
	for tool, steps := range map[string][]string{
		"gh-ost": {
			"CREATE TABLE _orders_ghc (id bigint PRIMARY KEY, hint varchar(64), value varchar(4096))",
			fmt.Sprintf(copyIt, "gho"), "ALTER TABLE _orders_gho ADD note text",
			"CREATE TABLE _orders_del (id int PRIMARY KEY)", "DROP TABLE _orders_del", // It holds the name until the swap.
			fmt.Sprintf(swap, "del", "gho"), "DROP TABLE _orders_ghc", "DROP TABLE _orders_del",
		},
		"pt-online-schema-change": {
			fmt.Sprintf(copyIt, "new"), "ALTER TABLE _orders_new ADD note text", fmt.Sprintf(swap, "old", "new"), "DROP TABLE _orders_old",
		},
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.MySQL8(t))
			pager := w.channel("pager", true, alert.Levels()...)
			w.table("orders", "id int AUTO_INCREMENT PRIMARY KEY, total decimal(10,2) NOT NULL DEFAULT 0, code char(8) UNIQUE")
			w.watchEverything(config.SuggestRequest{})
			w.expect("orders pass")
			for _, step := range steps {
				w.exec(step)
				if strings.HasPrefix(step, "RENAME") {
					assert.Equal(w, []string{"column_add note"}, kinds(w.expect("orders warn").Results[0].Detail.Changes))
				}
				w.expect("orders pass")
			}
			w.expectIncidents("change orders warn r1 open")
			assert.Equal(w, [][]string{{"opened orders"}}, w.messages(pager))
		})
	}
}

func TestWatchingEverythingCoversLaterSchemasAndLeavesOutExtensions(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.Postgres15(t))
	// TimescaleDB keeps its chunks in a schema of the extension, as this one is made to.
	w.exec(`CREATE SCHEMA sales; CREATE TABLE sales.orders (id int); CREATE TABLE sales.orders__dbt_backup (id int);
		CREATE EXTENSION pg_stat_statements; CREATE EXTENSION pg_buffercache SCHEMA sales;
		CREATE SCHEMA _internal; ALTER EXTENSION pg_buffercache ADD SCHEMA _internal; CREATE TABLE _internal.chunk_1 (id int)`)
	suggestion := w.watchEverything(config.SuggestRequest{Expected: true})
	assert.Equal(w, "*.*__dbt_tmp*, *.*__dbt_backup*, _internal.*, sales.pg_buffercache, pg_stat_statements, pg_stat_statements_info", rulefile.JoinTables(w.dataset.Exclude))
	assert.Equal(w, []string{
		"Under exclude, it leaves out the helper tables of dbt. Of today's tables, that is sales.orders__dbt_backup.",
		"It also leaves out what belongs to the extensions pg_buffercache, pg_stat_statements.",
	}, suggestion.Choices)
	assert.Equal(w, 1, suggestion.Tables)
	w.expect("sales.orders pass", "sales.orders pass")

	w.exec(`CREATE TABLE first (id int); CREATE SCHEMA later; CREATE TABLE later.t (id int);
		CREATE TABLE later.t__dbt_tmp (id int); CREATE TABLE _internal.chunk_2 (id int); DROP TABLE _internal.chunk_1`)
	w.expect("first pass", "later.t pass", "sales.orders pass", "sales.orders pass")

	w.watchEverything(config.SuggestRequest{Tables: loaded(rulefile.SplitTables("", "_internal.*, pg_stat_statements, sales.*__dbt_backup"))})
	w.expect("pg_stat_statements pass", "_internal.chunk_2 pass", "sales.orders__dbt_backup pass")
}

func TestWatchingEverythingRecognisesShardsAndTenants(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.Postgres15(t))
	for i := 1; i <= 4; i++ {
		w.exec(fmt.Sprintf(`CREATE SCHEMA tenant_%[1]d; CREATE TABLE tenant_%[1]d.orders (id int, total int); CREATE TABLE tenant_%[1]d.users (id int);
			CREATE TABLE events_2024010%[1]d (id int, kind text); CREATE TABLE carts_%[1]d (id int);
			CREATE TABLE step_%[1]d (column_%[1]d int); CREATE SCHEMA layer_%[1]d; CREATE TABLE layer_%[1]d.facts (column_%[1]d int)`, i))
	}
	w.watchEverything(config.SuggestRequest{})
	assert.Equal(w, "events_20*", rulefile.JoinTables(w.dataset.Shards))
	var written []string
	for _, rule := range w.rules()[1:] {
		require.Equal(w, checks.SameRule, rule.Spec.Kind)
		written = append(written, fmt.Sprintf("%v %+v", rule.Spec.Tables, rule.Spec.Same))
	}
	assert.Equal(w, []string{"[carts_*] {AcrossTables:true WarnOnly:true}", "[tenant_*.*] {AcrossTables:false WarnOnly:true}"}, written,
		"tables whose names alone are alike get no rule")

	pager := w.channel("pager", true, alert.Levels()...)
	w.scan()
	w.exec(`DROP TABLE events_20240101; CREATE TABLE events_20240105 (id int, kind text); CREATE TABLE events_summary (day date);
		CREATE SCHEMA tenant_5; CREATE TABLE tenant_5.orders (id int, total int); CREATE TABLE tenant_5.users (id int)`)
	w.scan()
	assert.Empty(w, w.messages(pager))
	w.exec("CREATE SCHEMA tenant_6; CREATE TABLE tenant_6.orders (id int); CREATE TABLE tenant_6.users (id int); CREATE TABLE events_20240106 (id int)")
	w.scan()
	w.expectIncidents("change events_20240106 fail r1 open", "expectation tenant_6.orders warn r1 open")

	w.watchEverything(config.SuggestRequest{Expected: true})
	for _, rule := range w.rules() {
		assert.NotContains(w, rule.Spec.Name, "events_20", "a shard that expires must not be asked for by name")
	}
}
