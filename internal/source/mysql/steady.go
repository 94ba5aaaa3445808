package mysql

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"schemawatch/internal/source"
)

// These count the statements, as they begin, that can take a table out of one query's answer.
const ddlCountQuery = `SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_alter_table', 'Com_create_table', 'Com_drop_table',
'Com_rename_table', 'Com_truncate', 'Com_create_index', 'Com_drop_index')`

// ddlCount is how much DDL a server without snapshots had begun at some time.
type ddlCount struct {
	counts string
	at     time.Time
}

func (r *reader) countDDL(ctx context.Context) (*ddlCount, error) {
	count := &ddlCount{at: time.Now()}
	if r.dictionary || r.server.Product == tiDB {
		return count, nil
	}
	err := r.Query(ctx, ddlCountQuery, 2, func(row source.Row) { count.counts += string(row[1]) + " " })
	if IsConnectionError(err) {
		return nil, err
	}
	return count, nil
}

// steadyKeys tells which tables' keys can be trusted. A table that is being rebuilt is missing from some answers, and
// would seem to have lost them. So if any DDL has run since the listing, a second look must agree, and the table must be older.
func (d *description) steadyKeys(ctx context.Context, found keysByTable) (func(*draft) bool, error) {
	now, err := d.countDDL(ctx)
	if err != nil || now.counts == d.ddl.counts {
		return func(*draft) bool { return true }, err
	}
	again, err := d.readKeys(ctx)
	if err != nil {
		return nil, err
	}
	// The catalog's times are cut to whole seconds.
	seconds := int(time.Since(d.ddl.at).Seconds()) + 2
	olderQuery := catalogQuery{
		text: fmt.Sprintf(`SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES
WHERE (CREATE_TIME IS NULL AND (ENGINE IS NOT NULL OR TABLE_TYPE = 'VIEW') OR CREATE_TIME < NOW() - INTERVAL %d SECOND) AND`, seconds),
		width: 2, database: "TABLE_SCHEMA", name: "TABLE_NAME",
	}
	older := map[*draft]bool{}
	err = d.perTable(ctx, olderQuery, d.scope, func(table *draft, _ source.Row) { older[table] = true })
	return func(table *draft) bool { return older[table] && reflect.DeepEqual(found.of(table), again.of(table)) }, err
}
