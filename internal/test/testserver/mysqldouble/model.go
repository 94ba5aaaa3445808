package mysqldouble

import (
	"slices"
	"strings"
)

type catalog map[string]*database

type database struct {
	name   string
	tables []*table
}

type tableKind string

// The kinds, as StarRocks names them in a grant.
const (
	baseTable        tableKind = "TABLE"
	view             tableKind = "VIEW"
	materializedView tableKind = "MATERIALIZED VIEW"
)

type table struct {
	name    string
	kind    tableKind
	columns []column
	// model is DUPLICATE, AGGREGATE, UNIQUE or PRIMARY.
	model        string
	key          []string
	partitionKey []string
	partitions   int
	// byRange is false for list partitions.
	byRange bool
	query   string
	// hidden are the columns that the engine added.
	hidden []column
}

type column struct {
	name     string
	dataType dataType
	notNull  bool
	// byDefault and formula are a string or nil.
	byDefault, formula any
	comment            string
}

// path names a catalog, a database or a table. An empty part stands for all.
type path struct{ catalog, database, table string }

type grant struct {
	on path
	// kind is empty where the grant covers every kind.
	kind tableKind
}

type account struct {
	password string
	grants   []grant
}

func (s *session) mayRead(at path, kind tableKind) bool {
	return s.user == Admin || slices.ContainsFunc(s.account.grants, func(g grant) bool {
		return g.on.catalog == at.catalog && g.on.database == at.database &&
			(g.on.table == "" || g.on.table == at.table) && (g.kind == "" || g.kind == kind)
	})
}

func (s *session) maySee(at path) bool {
	return s.user == Admin || slices.ContainsFunc(s.account.grants, func(g grant) bool {
		return g.on.catalog == at.catalog && g.on.database == at.database
	})
}

func (s *session) visibleTables(at path) []*table {
	var visible []*table
	if db := s.catalogs[at.catalog][at.database]; db != nil {
		for _, t := range db.tables {
			if s.mayRead(path{at.catalog, at.database, t.name}, t.kind) {
				visible = append(visible, t)
			}
		}
	}
	return visible
}

func (s *Server) findTable(db *database, name string) *table {
	for _, t := range db.tables {
		if t.name == name || s.options.FoldTableNames && strings.EqualFold(t.name, name) {
			return t
		}
	}
	return nil
}

func (s *Server) findColumn(t *table, name string) int {
	return slices.IndexFunc(t.columns, func(c column) bool {
		return c.name == name || s.options.Flavor != Lindorm && strings.EqualFold(c.name, name)
	})
}

func (s *Server) listedColumns(t *table) []column {
	if s.options.ShowHidden {
		return slices.Concat(t.columns, t.hidden)
	}
	return t.columns
}

func (db *database) remove(name string) {
	db.tables = slices.DeleteFunc(db.tables, func(t *table) bool { return t.name == name })
}
