package hive

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"
	hms "github.com/beltran/gohive/hive_metastore"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
	"schemawatch/internal/spec/settings"
)

const batchSize = 100

// metastore reads through the metastore's Thrift API.
type metastore struct {
	conn      *connection
	client    *hms.ThriftHiveMetastoreClient
	creations *source.Creations
	// trustStored skips asking SerDes for their columns.
	trustStored bool
	release     string
	// These are set once the server is found to know only the old, or the new, form of a call.
	oldBatch, oldTable, newDatabase, newFields bool
}

func startMetastore(ctx context.Context, conn *connection, values settings.Values, creations *source.Creations) (*metastore, error) {
	m := &metastore{conn: conn, client: hms.NewThriftHiveMetastoreClient(conn), trustStored: values.Get(serdeColumnsKey) == storedColumns}
	m.creations = creations
	// Without SASL, the metastore trusts the user name that the client sends.
	if user := values.Get(source.User); user != "" && authOf(values) == noSASLAuth {
		if _, err := m.client.SetUgi(ctx, user, []string{}); err != nil {
			return nil, asServerError(err, otherCause)
		}
	}
	var err error
	m.release, err = m.client.GetVersion(ctx)
	if isServerError(err) {
		_, err = m.databases(ctx) // some stand-ins for the metastore have no version call
	}
	return m, err
}

func (m *metastore) version() string {
	// Before Hive 4, every release gives the version of the interface instead of its own.
	if m.release == "3.0" {
		return ""
	}
	return m.release
}

func (m *metastore) close() { m.conn.close() }

// asServerError converts the exceptions that calls declare. NoSuchObjectException gets the cause missing.
func asServerError(err error, missing cause) error {
	if absent, ok := errors.AsType[*hms.NoSuchObjectException](err); ok {
		return &serverError{cause: missing, message: absent.Message}
	}
	if declared, ok := errors.AsType[interface {
		error
		GetMessage() string
	}](err); ok {
		return &serverError{message: declared.GetMessage()}
	}
	// This is how the generated client reports an exception that it does not know.
	if unknown, ok := errors.AsType[thrift.TApplicationException](err); ok {
		return &serverError{message: unknown.Error()}
	}
	return err
}

// withFallback calls first, or other if the server does not know first. useOther remembers which.
func withFallback[T any](useOther *bool, first, other func() (T, error)) (T, error) {
	if !*useOther {
		result, err := first()
		if !hasCause(err, unknownCall) {
			return result, err
		}
		*useOther = true
	}
	return other()
}

func (m *metastore) databases(ctx context.Context) ([]string, error) {
	names, err := m.client.GetAllDatabases(ctx)
	return lists.Map(names, strings.ToLower), asServerError(err, otherCause)
}

func (m *metastore) tableNames(ctx context.Context, database string) ([]string, error) {
	names, err := m.client.GetAllTables(ctx, database)
	return lists.Map(names, strings.ToLower), asServerError(err, noDatabase)
}

func (m *metastore) use(ctx context.Context, database string) error {
	_, err := withFallback(&m.newDatabase,
		func() (*hms.Database, error) { return m.client.GetDatabase(ctx, database) },
		func() (*hms.Database, error) {
			return m.client.GetDatabaseReq(ctx, &hms.GetDatabaseRequest{Name: &database})
		})
	return asServerError(err, noDatabase)
}

func (m *metastore) find(ctx context.Context, database, name string) error {
	_, err := m.table(ctx, database, name)
	return err
}

// capabilities go with each request for tables. Without them, Hive 3 fails one that meets an insert-only table.
func capabilities() *hms.ClientCapabilities {
	return &hms.ClientCapabilities{Values: []hms.ClientCapability{hms.ClientCapability_INSERT_ONLY_TABLES}}
}

func (m *metastore) table(ctx context.Context, database, name string) (*hms.Table, error) {
	table, err := withFallback(&m.oldTable,
		func() (*hms.Table, error) {
			request := hms.NewGetTableRequest()
			request.DbName, request.TblName, request.Capabilities = database, name, capabilities()
			result, err := m.client.GetTableReq(ctx, request)
			if err != nil {
				return nil, err
			}
			return result.Table, nil
		},
		func() (*hms.Table, error) { return m.client.GetTable(ctx, database, name) })
	return table, asServerError(err, noTable)
}

// tables leaves out those that do not exist, and keeps no order.
func (m *metastore) tables(ctx context.Context, database string, names []string) ([]*hms.Table, error) {
	tables, err := withFallback(&m.oldBatch,
		func() ([]*hms.Table, error) {
			request := &hms.GetTablesRequest{DbName: database, TblNames: names, Capabilities: capabilities()}
			result, err := m.client.GetTableObjectsByNameReq(ctx, request)
			if err != nil {
				return nil, err
			}
			return result.Tables, nil
		},
		func() ([]*hms.Table, error) { return m.client.GetTableObjectsByName(ctx, database, names) })
	return tables, asServerError(err, otherCause)
}

func (m *metastore) serdeFields(ctx context.Context, database, name string) ([]*hms.FieldSchema, error) {
	fields, err := withFallback(&m.newFields,
		func() ([]*hms.FieldSchema, error) { return m.client.GetFields(ctx, database, name) },
		func() ([]*hms.FieldSchema, error) {
			request := hms.NewGetFieldsRequest()
			request.DbName, request.TblName = database, name
			response, err := m.client.GetFieldsReq(ctx, request)
			if err != nil {
				return nil, err
			}
			return response.Fields, nil
		})
	return fields, asServerError(err, otherCause)
}

func (m *metastore) read(ctx context.Context, database string, wanted source.Wanted, found foundFunc) error {
	names, err := wanted.Expand(func() ([]string, error) { return m.tableNames(ctx, database) })
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(names, batchSize) {
		if err := m.readBatch(ctx, database, batch, found); err != nil {
			return err
		}
	}
	return nil
}

func (m *metastore) readBatch(ctx context.Context, database string, names []string, found foundFunc) error {
	tables, batchErr := m.tables(ctx, database, names)
	if batchErr != nil && !isServerError(batchErr) {
		return batchErr
	}
	for _, name := range names {
		var table *hms.Table
		var err error
		// One table can fail a whole batch, so each then gets its own answer.
		if batchErr != nil {
			table, err = m.table(ctx, database, name)
		} else {
			table, _ = lists.Find(tables, func(t *hms.Table) bool { return strings.EqualFold(t.TableName, name) })
		}
		switch {
		case hasCause(err, noTable):
		case isServerError(err):
			if err := found(name, checks.Schema{}, err); err != nil {
				return err
			}
		case err != nil:
			return err
		case table != nil && strings.EqualFold(table.TableName, name):
			lastDDL, _ := strconv.ParseInt(table.Parameters["transient_lastDdlTime"], 10, 64)
			m.creations.Note(checks.TableName{Schema: database, Name: name}, source.Creation{Owner: table.Owner, Created: int64(table.CreateTime), LastDDL: lastDDL})
			schema, err := m.schema(ctx, table)
			if err := m.conn.err(ctx); err != nil {
				return err
			}
			if err := found(name, schema, err); err != nil {
				return err
			}
		}
	}
	return nil
}
