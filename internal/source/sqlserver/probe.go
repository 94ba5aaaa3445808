package sqlserver

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// A DENY hides its object, but not itself: the row names an id that sys.objects lacks.
const hiddenQuery = `SELECT COUNT(*) FROM sys.database_permissions AS p
WHERE p.class = 1 AND p.state = 'D' AND p.type IN ('VW', 'CL') AND p.major_id > 0
	AND NOT EXISTS (SELECT 1 FROM sys.objects AS o WHERE o.object_id = p.major_id)`

// visibility is what the login can see of the database.
type visibility struct {
	// schemas tells, for each schema there is, whether the login sees all of it.
	schemas map[string]bool
	// tables is nil if uncommitted DDL was in the way.
	tables map[checks.TableName]bool
	// hidesSome is true if a DENY may hide single tables.
	hidesSome bool
}

// Probe is needed because a login without rights gets fewer rows, and no error.
func (r *reader) Probe(ctx context.Context, names []checks.TableName) ([]error, error) {
	defer r.sockets.CloseWith(ctx)()
	answers, err := r.probe(ctx, names)
	return answers, explain(err)
}

func (r *reader) probe(ctx context.Context, names []checks.TableName) ([]error, error) {
	seen, err := r.readVisibility(ctx, names)
	if err != nil {
		return nil, err
	}
	if err := r.waitForLocks(ctx, briefWait); err != nil {
		return nil, err
	}
	answers := make([]error, len(names))
	for i, name := range names {
		answers[i], err = r.verdict(ctx, name, seen)
		if err != nil {
			return nil, err
		}
	}
	return answers, r.waitForLocks(ctx, lockWait)
}

// readVisibility reads the rights after the tables, so that a right lost in between is not taken for a drop.
func (r *reader) readVisibility(ctx context.Context, names []checks.TableName) (visibility, error) {
	seen := visibility{schemas: map[string]bool{}, hidesSome: true}
	condition, args := byName(source.SelectorsOf(names))
	objects, err := r.objects(ctx, committed, condition, args...)
	if err == nil {
		seen.tables = map[checks.TableName]bool{}
		for _, o := range objects {
			seen.tables[r.tableKey(o.name)] = true
		}
		err = r.session.Query(ctx, hiddenQuery, 1, func(row source.Row) { seen.hidesSome = source.Number(row[0]) > 0 })
	}
	if err != nil && !isBlocked(err) {
		return seen, err
	}
	return seen, r.session.Query(ctx, schemasQuery, 2, func(row source.Row) { seen.schemas[r.key(string(row[0]))] = isTrue(row[1]) })
}

func (r *reader) tableKey(name checks.TableName) checks.TableName {
	return checks.TableName{Schema: r.key(name.Schema), Name: r.key(name.Name)}
}

func (r *reader) verdict(ctx context.Context, name checks.TableName, seen visibility) (answer, err error) {
	seesAll, schemaExists := seen.schemas[r.key(name.Schema)]
	if !schemaExists {
		return source.SchemaDropped(source.MissingSchema("schema", name.Schema)), nil
	}
	exists := seen.tables[r.tableKey(name)]
	if seen.tables == nil {
		// This is a seek, which only this table's lock can block.
		objects, err := r.objects(ctx, committed, " AND s.name = @p1 AND o.name = @p2", name.Schema, name.Name)
		if isBlocked(err) {
			return lockedTable(), nil
		} else if err != nil {
			return nil, err
		}
		exists = len(objects) > 0
	}
	switch {
	case exists:
		return nil, nil
	case !seesAll:
		return source.Unavailable("The table is not visible: it was dropped, or the account lost its rights. " +
			"Grant the account VIEW DEFINITION on the database, so that the two can be told apart."), nil
	case seen.hidesSome:
		return r.bind(ctx, name)
	}
	return source.ErrDropped, nil
}

// bind has the server look up a name in a query that can return no row. Names
// bind whether or not the login may see them in the catalog, so a hidden table
// gives no error or "permission denied", and a missing one "invalid object name".
func (r *reader) bind(ctx context.Context, name checks.TableName) (answer, err error) {
	err = r.session.Query(ctx, "SELECT 1 FROM "+quoteName(name.Schema)+"."+quoteName(name.Name)+" WHERE 1 = 0", 1, func(source.Row) {})
	switch {
	case isBlocked(err):
		return lockedTable(), nil
	case err == nil, hasNumber(err, selectDenied, columnDenied, viewDoesNotBind):
		return source.Unavailable("The table exists, but a DENY hides it from the account. Revoke the DENY of VIEW DEFINITION or CONTROL on it."), nil
	case hasNumber(err, invalidObject):
		return source.ErrDropped, nil
	}
	return nil, err
}
