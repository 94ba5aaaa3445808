package models

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"schemawatch/internal/lib/lists"
)

// ownTables lists every table of ours, each after those it refers to. River's
// jobs are not among them: a server makes new ones for any work it finds undone.
var ownTables = []string{
	"facts", "audit_entries", "sources", "datasets", "templates", "rules", "rule_versions", "lineage_projects", "pushes",
	"snapshots", "tables", "dataset_tables", "table_versions", "changes", "change_counts", "scans", "results", "rule_states", "runs",
	"incidents", "incident_revisions", "acknowledgements", "channels", "deliveries", "alert_drafts", "maintenance_windows",
	"incident_groups", "stragglers", "paged_groups", "comments", "plans", "planned_tables",
	"users", "identities", "sessions", "tokens", "invalid_tokens", "invitations", "new_secrets", "watchers",
}

// ReplaceWith makes this store hold exactly what another held at one moment,
// in one transaction. Either may be in use, and of either kind.
func (s *Store) ReplaceWith(ctx context.Context, from *Store) error {
	pool, err := from.reader.DB()
	if err != nil {
		return err
	}
	source, err := pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return fmt.Errorf("begin reading the store: %w", err)
	}
	defer source.Rollback() //nolint:errcheck // It only read.
	return s.Write(ctx, func(tx Tx) error {
		for _, table := range slices.Backward(ownTables) {
			if err := tx.db.Exec("DELETE FROM " + table).Error; err != nil {
				return fmt.Errorf("empty %s: %w", table, err)
			}
		}
		for _, table := range ownTables {
			if err := tx.copyTable(source, table); err != nil {
				return fmt.Errorf("copy %s: %w", table, err)
			}
		}
		return nil
	})
}

func (tx Tx) copyTable(source *sql.Tx, table string) error {
	rows, err := source.Query("SELECT * FROM " + table)
	if err != nil {
		return err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	columns := lists.Map(types, (*sql.ColumnType).Name)
	write := bulkWrite[[]any]{table: table, columns: strings.Join(columns, ", "), values: func(row *[]any) []any { return *row }}
	var batch [][]any
	for rows.Next() {
		row, err := scanAnyRow(rows, types)
		if err != nil {
			return err
		}
		batch = append(batch, row)
		if len(batch) == batchSize {
			if err := write.run(tx, batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	if err := cmp.Or(rows.Err(), write.run(tx, batch)); err != nil || columns[0] != "id" {
		return err
	}
	return tx.skipUsedIDs(table)
}

func scanAnyRow(rows *sql.Rows, types []*sql.ColumnType) ([]any, error) {
	row, addresses := make([]any, len(types)), make([]any, len(types))
	for i := range row {
		addresses[i] = &row[i]
	}
	err := rows.Scan(addresses...)
	for i, column := range types {
		// SQLite keeps a boolean as a number, which PostgreSQL would refuse.
		if number, ok := row[i].(int64); ok && column.DatabaseTypeName() == "BOOLEAN" {
			row[i] = number != 0
		}
	}
	return row, err
}

// skipUsedIDs moves a PostgreSQL sequence past the copied ids, and never back. SQLite does so by itself.
func (tx Tx) skipUsedIDs(table string) error {
	if tx.db.Name() != "postgres" {
		return nil
	}
	return tx.db.Exec(`SELECT setval(name, GREATEST(nextval(name), (SELECT MAX(id) FROM `+table+`)))
		FROM pg_get_serial_sequence(?, 'id') AS name WHERE name IS NOT NULL`, table).Error
}

// IsEmpty reports whether nobody has added a user or a source yet.
func (q Queries) IsEmpty() (empty bool, err error) {
	err = q.db.Raw("SELECT NOT EXISTS (SELECT 1 FROM users) AND NOT EXISTS (SELECT 1 FROM sources)").Scan(&empty).Error
	return empty, err
}
