package starrocks

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/mysql"
)

const (
	starRocksKeysQuery = "SELECT TABLE_NAME, TABLE_ENGINE, PRIMARY_KEY, PARTITION_KEY FROM information_schema.tables_config WHERE TABLE_SCHEMA = ?"
	// A partitioned table has no row here until it has a partition.
	dorisKeysQuery = "SELECT DISTINCT TABLE_NAME, PARTITION_METHOD, PARTITION_EXPRESSION FROM information_schema.partitions WHERE TABLE_SCHEMA = ?"
)

// addKeys reads the keys of an internal catalog's tables. Where a release
// cannot tell them, they stay unknown.
func (r *reader) addKeys(ctx context.Context, db *database, tables []source.Table) error {
	if r.isExternal() || len(tables) == 0 {
		return nil
	}
	schemas := make(map[string]*checks.Schema, len(tables))
	for i := range tables {
		schemas[tables[i].Name.Name] = &tables[i].Schema
	}
	query, width, apply := starRocksKeysQuery, 4, r.applyTableConfig
	if r.isDoris() {
		query, width, apply = dorisKeysQuery, 3, applyPartition
	}
	err := r.queryTables(ctx, db, query, width, func(row source.Row) {
		if schema := schemas[string(row[0])]; schema != nil {
			apply(schema, row)
		}
	})
	if mysql.IsConnectionError(err) {
		return err
	}
	return nil
}

var (
	backticked = regexp.MustCompile("`(.+?)`(?:, |$)")
	// nativeEngine matches the tables that StarRocks stores itself. tables_config leaves the keys of others blank.
	nativeEngine = regexp.MustCompile(`^(OLAP|LAKE|CLOUD_NATIVE|MATERIALIZED_VIEW)`)
)

func (r *reader) applyTableConfig(schema *checks.Schema, row source.Row) {
	names := func(list []byte) (names []string) {
		for _, match := range backticked.FindAllSubmatch(list, -1) {
			names = append(names, string(match[1]))
		}
		return names
	}
	if !nativeEngine.Match(row[1]) && schema.Kind != checks.View {
		return
	}
	if strings.HasSuffix(string(row[1]), "MATERIALIZED_VIEW") {
		schema.Kind = checks.MaterializedView
	}
	schema.Collected |= checks.TableKinds
	setKey(schema, checks.PrimaryKey, &schema.PrimaryKey, names(row[2]))
	// Before 3.3, a table with list partitions can have an empty key, like one without partitions.
	partitionKey := names(row[3])
	if partitionKey != nil || r.releaseOf(r.server.Version).atLeast(3, 3) {
		setKey(schema, checks.PartitionKey, &schema.PartitionKey, partitionKey)
	}
}

func applyPartition(schema *checks.Schema, row source.Row) {
	var names []string
	if string(row[1]) != "UNPARTITIONED" {
		names = strings.Split(string(row[2]), ", ")
	}
	setKey(schema, checks.PartitionKey, &schema.PartitionKey, names)
}

// setKey leaves a key unknown if it names anything but the table's own columns.
func setKey(schema *checks.Schema, attribute checks.Attributes, key *[]string, names []string) {
	for _, name := range names {
		if !slices.ContainsFunc(schema.Columns, func(c checks.Column) bool { return c.Name == name }) {
			return
		}
	}
	*key = names
	schema.Collected |= attribute
}

// describePartitionKey is for external tables of StarRocks, whose key only DESCRIBE marks.
func (r *reader) describePartitionKey(ctx context.Context, conn *mysql.Conn, table *source.Table) error {
	records, err := conn.Records(ctx, "DESCRIBE "+r.path(table.Name.Schema, table.Name.Name))
	if err != nil {
		return err
	}
	var names []string
	for _, record := range records {
		if strings.Contains(record["extra"], "partition key") {
			names = append(names, record["field"])
		}
	}
	// Not every kind of catalog marks its key, so no mark proves nothing.
	if names != nil {
		setKey(&table.Schema, checks.PartitionKey, &table.Schema.PartitionKey, names)
	}
	return nil
}
