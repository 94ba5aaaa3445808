package sqlserver

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
)

// objectsQuery takes a table hint, and more conditions at its end.
const objectsQuery = `SELECT o.object_id, s.name, o.name, RTRIM(o.type)
FROM sys.objects AS o %[1]s
JOIN sys.schemas AS s %[1]s ON s.schema_id = o.schema_id
WHERE o.type IN ('U', 'V', 'ET') AND o.is_ms_shipped = 0`

const (
	committed   = ""
	uncommitted = "WITH (NOLOCK)"
	// maxListed is the most names or ids in one query, well under the server's 2,100 parameters.
	maxListed = 500
)

// object is a table or a view.
type object struct {
	id   int
	name checks.TableName
	kind checks.TableKind
}

func (r *reader) objects(ctx context.Context, hint, condition string, args ...any) (objects []object, err error) {
	kinds := map[string]checks.TableKind{"U": checks.BaseTable, "V": checks.View, "ET": checks.ForeignTable}
	err = r.session.Query(ctx, fmt.Sprintf(objectsQuery, hint)+condition, 4, func(row source.Row) {
		objects = append(objects, object{source.Number(row[0]), checks.TableName{Schema: string(row[1]), Name: string(row[2])}, kinds[string(row[3])]})
	}, args...)
	return objects, err
}

// candidates lists the objects that the selectors may match. If uncommitted
// DDL is in the way it lists them without locks, and reports that: such names
// tell only which ids to ask about.
func (r *reader) candidates(ctx context.Context, selectors []checks.Selector) (objects []object, blocked bool, err error) {
	condition, args := byName(selectors)
	objects, err = r.objects(ctx, committed, condition, args...)
	if !isBlocked(err) {
		return objects, false, err
	}
	objects, err = r.objects(ctx, uncommitted, condition, args...)
	return objects, true, err
}

// byName narrows a listing where the selectors name few tables, and none by a pattern.
func byName(selectors []checks.Selector) (condition string, args []any) {
	if len(selectors) == 0 || len(selectors) > maxListed || slices.ContainsFunc(selectors, func(s checks.Selector) bool { return s.Name.Wild }) {
		return "", nil
	}
	var placeholders []string
	for i, selector := range selectors {
		placeholders, args = append(placeholders, "@p"+strconv.Itoa(i+1)), append(args, selector.Name.Text)
	}
	return " AND o.name COLLATE Latin1_General_100_CI_AS IN (" + strings.Join(placeholders, ", ") + ")", args
}

// among narrows a query to some objects. With many, reading them all is cheaper.
func among(column string, objects []object) string {
	if len(objects) > maxListed {
		return ""
	}
	ids := lists.Map(objects, func(o object) string { return strconv.Itoa(o.id) })
	return " AND " + column + " IN (" + strings.Join(ids, ", ") + ")"
}

// isServerMade is true for the history tables that the server names after an
// id, and for dropped ledger tables, which it keeps under a new name.
func (o object) isServerMade() bool {
	return slices.ContainsFunc([]string{"MSSQL_TemporalHistoryFor_", "MSSQL_LedgerHistoryFor_", "MSSQL_DroppedLedger"}, func(prefix string) bool {
		return strings.HasPrefix(o.name.Name, prefix)
	})
}

// NamesOf leaves out the tables that uncommitted DDL holds, whose rename may yet be rolled back.
func (r *reader) NamesOf(ctx context.Context, objectIDs []int64) (map[int64]checks.TableName, error) {
	defer r.sockets.CloseWith(ctx)()
	names := map[int64]checks.TableName{}
	for some := range slices.Chunk(lists.Map(objectIDs, func(id int64) object { return object{id: int(id)} }), maxListed) {
		objects, err := r.objects(ctx, committed, among("o.object_id", some))
		if err != nil && !isBlocked(err) {
			return nil, explain(err)
		}
		for _, o := range objects {
			// A dropped ledger table keeps its id.
			if !o.isServerMade() {
				names[int64(o.id)] = o.name
			}
		}
	}
	return names, nil
}
