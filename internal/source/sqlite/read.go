package sqlite

import (
	"context"
	"maps"
	"slices"
	"strings"

	codes "modernc.org/sqlite/lib"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

const (
	// Views and virtual tables have no root page.
	objectsQuery = `SELECT rowid, name, type = 'view', coalesce(rootpage, 0) = 0 FROM sqlite_schema
WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`

	shadowsQuery = `SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'shadow'`

	// Unlike table_info, table_xinfo lists generated and hidden columns.
	columnsQuery = `SELECT s.rowid, c.name, c.type, c."notnull", c.dflt_value, c.pk, c.hidden` + wantedObjects + `
CROSS JOIN pragma_table_xinfo(s.name, 'main') AS c`
)

// object is a row of sqlite_schema.
type object struct {
	rowID string
	name  checks.TableName
	view  bool
	// derived objects get their columns from a query or a module, which can fail.
	derived bool
	// shadow tables hold the data of a virtual table.
	shadow bool
}

func (r *reader) objects(ctx context.Context) ([]object, error) {
	var objects []object
	err := r.session.Query(ctx, objectsQuery, 4, func(row source.Row) {
		objects = append(objects, object{
			rowID: string(row[0]), name: checks.TableName{Schema: mainSchema, Name: string(row[1])},
			view: string(row[2]) == "1", derived: string(row[3]) == "1",
		})
	})
	if err != nil || !slices.ContainsFunc(objects, func(o object) bool { return o.derived && !o.view }) {
		return objects, err
	}
	shadows := map[string]bool{}
	err = r.session.Query(ctx, shadowsQuery, 1, func(row source.Row) {
		shadows[string(row[0])] = true
	})
	for i := range objects {
		objects[i].shadow = shadows[objects[i].name.Name]
	}
	return objects, err
}

func (r *reader) Read(ctx context.Context, request source.Request) (tables []source.Table, err error) {
	matcher := source.NewMatcher(request.Selectors)
	err = r.inSnapshot(ctx, func() error {
		objects, err := r.objects(ctx)
		if err != nil {
			return err
		}
		tables, err = r.readObjects(ctx, slices.DeleteFunc(objects, func(o object) bool {
			return !matcher.Matches(o.name) || o.shadow && !matcher.Names(o.name)
		}))
		if err != nil {
			return err
		}
		return r.addDependents(ctx, tables)
	})
	request.Progress(len(tables))
	return tables, err
}

// readObjects reads derived objects one by one, as a broken one fails its whole query.
func (r *reader) readObjects(ctx context.Context, objects []object) ([]source.Table, error) {
	tables := make([]source.Table, len(objects))
	texts := source.Interner{}
	stored, readable := map[string]*checks.Schema{}, map[string]*checks.Schema{}
	for i, o := range objects {
		tables[i] = source.Table{Name: o.name, Schema: checks.Schema{
			Dialect: checks.SQLite, Kind: checks.BaseTable, FoldsNames: true,
			Collected: checks.Nullability | checks.Defaults | checks.PrimaryKey,
		}}
		if o.view {
			tables[i].Schema.Kind = checks.View
		}
		if readable[o.rowID] = &tables[i].Schema; !o.derived {
			stored[o.rowID] = &tables[i].Schema
			continue
		}
		err := r.readColumns(ctx, map[string]*checks.Schema{o.rowID: &tables[i].Schema}, texts)
		if resultCode(err) == codes.SQLITE_ERROR {
			tables[i].Err = source.QuoteError("SQLite cannot work out the columns of this view or virtual table", err.Error(), "Repair its definition, or exclude it.")
			delete(readable, o.rowID)
		} else if err != nil {
			return nil, err
		}
	}
	if err := r.readColumns(ctx, stored, texts); err != nil {
		return nil, err
	}
	return tables, r.addFacts(ctx, readable)
}

func jsonList(byRowID map[string]*checks.Schema) string {
	return "[" + strings.Join(slices.Collect(maps.Keys(byRowID)), ",") + "]"
}

func (r *reader) readColumns(ctx context.Context, byRowID map[string]*checks.Schema, texts source.Interner) error {
	return r.session.Query(ctx, columnsQuery, 7, func(row source.Row) {
		schema := byRowID[string(row[0])]
		column := checks.Column{Name: texts.Text(row[1]), Type: texts.Text(row[2]), NotNull: string(row[3]) == "1", Default: texts.Pointer(row[4])}
		switch string(row[6]) {
		case "1":
			column.SetAttribute(checks.AttributeVisibility, "hidden")
		case "2":
			column.SetAttribute(checks.AttributeGenerationStorage, "virtual")
		case "3":
			column.SetAttribute(checks.AttributeGenerationStorage, "stored")
		}
		schema.Columns = append(schema.Columns, column)
		schema.PrimaryKey = source.PlaceInKey(schema.PrimaryKey, source.Number(row[5]), column.Name)
	}, jsonList(byRowID))
}
