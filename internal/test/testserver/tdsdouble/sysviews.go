package tdsdouble

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"

	_ "modernc.org/sqlite" // Runs the queries.
)

var errLocked = errors.New("the query met a row that uncommitted DDL has locked")

// sysColumns gives each view's columns, as Microsoft documents them. A view
// that DDL can lock starts with the id that it is indexed by.
func sysColumns(options Options) map[string]string {
	columns := `object_id int, name sysname, column_id int, system_type_id int, user_type_id int, max_length int, precision int,
		scale int, is_nullable bit, is_computed bit, default_object_id int, xml_collection_id int, is_xml_document bit,
		collation_name sysname, is_identity bit, generated_always_type int, is_hidden bit, is_masked bit, encryption_type_desc nvarchar,
		is_sparse bit, is_filestream bit, is_column_set bit, is_rowguidcol bit`
	if !options.Old {
		columns += ", graph_type int, vector_dimensions int, vector_base_type_desc sysname"
	}
	return map[string]string{
		"schemas":                "schema_id int, name sysname",
		"objects":                "object_id int, name sysname, schema_id int, type char2, is_ms_shipped bit",
		"columns":                columns,
		"all_columns":            "object_id int, name sysname",
		"types":                  "user_type_id int, system_type_id int, name sysname, schema_id int",
		"xml_schema_collections": "xml_collection_id int, name sysname, schema_id int",
		"default_constraints":    "object_id int, definition nvarchar",
		"computed_columns":       "object_id int, column_id int, definition nvarchar, is_persisted bit",
		"identity_columns":       "object_id int, column_id int, increment_value sql_variant",
		"masked_columns":         "object_id int, column_id int, masking_function nvarchar",
		"tables":                 "object_id int, temporal_type int, is_memory_optimized bit",
		"sql_modules":            "object_id int, definition nvarchar",
		"check_constraints":      "parent_object_id int, object_id int, is_ms_shipped bit, is_disabled bit, definition nvarchar",
		"foreign_keys": `parent_object_id int, object_id int, is_ms_shipped bit, is_disabled bit,
			delete_referential_action_desc nvarchar, update_referential_action_desc nvarchar`,
		"extended_properties": "major_id int, minor_id int, class int, name sysname, value sql_variant",
		"indexes": `object_id int, index_id int, is_primary_key bit, is_unique bit, is_hypothetical bit, is_disabled bit,
			ignore_dup_key bit, has_filter bit, filter_definition nvarchar`,
		"index_columns": "object_id int, index_id int, column_id int, key_ordinal int, partition_ordinal int",
		"foreign_key_columns": `referenced_object_id int, referenced_column_id int, constraint_object_id int, constraint_column_id int,
			parent_object_id int, parent_column_id int`,
		"sql_expression_dependencies": "referenced_id int, referenced_minor_id int, referenced_class int, referencing_id int, referencing_class int",
		"sql_dependencies":            "referenced_major_id int, referenced_minor_id int, class int, object_id int",
		"database_permissions":        "major_id int, class int, type char2, state char2",
	}
}

// sysViews holds one login's view of the catalog in SQLite.
type sysViews struct {
	db *sql.DB
	// filledFor is whose view it holds, if anyone's.
	filledFor viewer
}

// viewer tells apart the sessions that see different rows.
type viewer struct {
	user          string
	inTransaction bool
}

func openSysViews(options Options) (*sysViews, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	names := "text COLLATE NOCASE"
	if options.CaseSensitive {
		names = "text"
	}
	types := strings.NewReplacer(" sysname", " "+names, " char2", " text COLLATE RTRIM", " nvarchar", " text")
	script := "CREATE TABLE effective (securable, securable_class, permission, held int);"
	for view, columns := range sysColumns(options) {
		// Reading a locked row overflows, so a query blocks just when its plan touches one.
		script += fmt.Sprintf(`CREATE TABLE rows_%[1]s (%[2]s, row_state int);
			CREATE INDEX by_id_%[1]s ON rows_%[1]s (%[3]s);
			CREATE VIEW sys_%[1]s AS SELECT * FROM rows_%[1]s WHERE abs(-9223372036854775807 - min(row_state, 1));
			CREATE VIEW uncommitted_%[1]s AS SELECT * FROM rows_%[1]s WHERE row_state <> %[4]d;`,
			view, types.Replace(columns), strings.Fields(columns)[0], rowDeleted)
	}
	_, err = db.Exec(script + "CREATE INDEX by_name ON rows_objects (name, schema_id);")
	return &sysViews{db: db}, err
}

func (v *sysViews) stale() { v.filledFor = viewer{} }

func (v *sysViews) query(s *session, text string) (result, error) {
	if asking := (viewer{s.user, s.open != nil && s.open.owner == s}); v.filledFor != asking {
		if err := v.fill(s); err != nil {
			return result{}, &Error{50000, "The double could not fill its views: " + err.Error()}
		}
		v.filledFor = asking
	}
	set, err := v.collect(text)
	switch {
	case err == nil:
		return set, nil
	case strings.Contains(err.Error(), "integer overflow"):
		return set, errLocked
	case strings.Contains(err.Error(), "no such column"):
		return set, &Error{207, "Invalid column name: " + err.Error()}
	}
	return set, &Error{102, "Incorrect syntax: " + err.Error()}
}

func (v *sysViews) collect(text string) (result, error) {
	rows, err := v.db.Query(text)
	if err != nil {
		return result{}, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return result{}, err
	}
	var set result
	for rows.Next() {
		row, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			into[i] = &row[i]
		}
		if err := rows.Scan(into...); err != nil {
			return result{}, err
		}
		set.rows = append(set.rows, row)
	}
	for i, column := range columns {
		set.names = append(set.names, column.Name())
		set.types = append(set.types, wireType(column.DatabaseTypeName(), set.rows, i))
	}
	return set, rows.Err()
}

func wireType(declared string, rows [][]any, column int) byte {
	if strings.EqualFold(declared, "bit") {
		return typeBit
	}
	for _, row := range rows {
		if _, isNumber := row[column].(int64); isNumber {
			return typeInt
		}
	}
	return typeNVarChar
}

func (v *sysViews) fill(s *session) error {
	tx, err := v.db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It fails only after the commit.
	script := "DELETE FROM effective;"
	for view := range sysColumns(s.options) {
		script += "DELETE FROM rows_" + view + ";"
	}
	if _, err := tx.Exec(script); err != nil {
		return err
	}
	for table, rows := range s.visibleRows() {
		insert, err := tx.Prepare("INSERT INTO " + table + " VALUES (?" + strings.Repeat(", ?", len(rows[0])-1) + ")")
		if err != nil {
			return err
		}
		for _, row := range rows {
			if _, err := insert.Exec(row...); err != nil {
				return err
			}
		}
	}
	return tx.Commit()
}
