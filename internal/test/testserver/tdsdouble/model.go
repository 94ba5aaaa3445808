package tdsdouble

import (
	"maps"
	"slices"
	"strings"
)

// The ids of the system views that queries name.
const (
	sysColumnsID             = -391
	expressionDependenciesID = -470
)

// catalog is all that DDL changes, and a rollback restores.
type catalog struct {
	schemas     map[string]int
	objects     []object
	types       []sqlType
	collections []collection
	// users maps each user to its default schema.
	users       map[string]string
	permissions []permission
}

type object struct {
	id, schemaID int
	name         string
	// kind is U for a table and V for a view.
	kind         string
	columns      []column
	lastColumnID int
	primaryKey   []int
	partitionBy  int
	foreignKeys  []foreignKey
	uniqueKeys   []uniqueKey
	checks       []string
	// unchecked is true after NOCHECK CONSTRAINT ALL.
	unchecked, versioned bool
	// text is the statement that made a view.
	text string
	// A view reads these columns of this table.
	base        int
	baseColumns []int
	schemaBound bool
}

type column struct {
	id   int
	name string
	sqlType
	notNull bool
	// byDefault and formula are as the server rewrites them, or empty.
	byDefault, formula string
	comment            string
	graphType          int
	// These are nil for none.
	collation, increment, mask any
	period                     int
	persisted, hidden, sparse  bool
}

type foreignKey struct {
	id           int
	name         string
	table        int
	columns, own []int
	onDelete     string
}

type uniqueKey struct {
	columns []int
	// filter is nil for none.
	filter any
}

type collection struct {
	id, schemaID int
	name         string
}

// transaction is DDL that is not committed yet. It locks the objects that it touched.
type transaction struct {
	owner  *session
	before catalog
	locked map[int]bool
	ended  chan struct{}
}

func newCatalog() catalog {
	return catalog{
		schemas: map[string]int{"dbo": 1, "guest": 2, "INFORMATION_SCHEMA": 3, "sys": sysSchemaID},
		types:   systemTypes(),
		users:   map[string]string{},
	}
}

func (c catalog) clone() catalog {
	c.schemas, c.users = maps.Clone(c.schemas), maps.Clone(c.users)
	c.objects, c.types, c.permissions = slices.Clone(c.objects), slices.Clone(c.types), slices.Clone(c.permissions)
	for i := range c.objects {
		c.objects[i].columns = slices.Clone(c.objects[i].columns)
	}
	return c
}

func (s *Server) endTransaction(commit bool) {
	if !commit {
		s.catalog = s.open.before
	}
	close(s.open.ended)
	s.open = nil
	s.views.stale()
}

func (s *session) lock(o *object) *object {
	if s.open != nil && s.open.owner == s {
		s.open.locked[o.id] = true
	}
	return o
}

func (s *Server) sameName(a, b string) bool {
	return a == b || !s.options.CaseSensitive && strings.EqualFold(a, b)
}

func (s *session) defaultSchema() string {
	if schema := s.catalog.users[s.user]; schema != "" {
		return schema
	}
	return "dbo"
}

// resolve returns the schema's id, or 0, and the last part of [schema.]name.
func (s *session) resolve(path []string) (schemaID int, name string) {
	schema := s.defaultSchema()
	if len(path) > 1 {
		schema = path[len(path)-2]
	}
	for known, id := range s.catalog.schemas {
		if s.sameName(known, schema) {
			schemaID = id
		}
	}
	return schemaID, path[len(path)-1]
}

func (s *session) find(path []string) *object {
	schemaID, name := s.resolve(path)
	for i, o := range s.catalog.objects {
		if o.schemaID == schemaID && s.sameName(o.name, name) {
			return &s.catalog.objects[i]
		}
	}
	return nil
}

func (s *session) existing(path []string) *object {
	found := s.find(path)
	if found == nil {
		refuse(4902, "Cannot find the object %q because it does not exist or you do not have permissions.", strings.Join(path, "."))
	}
	return found
}

func (s *Server) findColumn(o *object, name string) int {
	return slices.IndexFunc(o.columns, func(c column) bool { return s.sameName(c.name, name) })
}

func (s *Server) existingColumn(o *object, name string) *column {
	at := s.findColumn(o, name)
	if at < 0 {
		refuse(207, "Invalid column name '%s'.", name)
	}
	return &o.columns[at]
}

func (s *Server) columnIDs(o *object, names []string) []int {
	var ids []int
	for _, name := range names {
		ids = append(ids, s.existingColumn(o, name).id)
	}
	return ids
}
