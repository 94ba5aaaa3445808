package mysqldouble

import (
	"slices"

	"schemawatch/internal/test/testserver/sqltext"
)

func (s *session) administer(c *sqltext.Cursor) {
	switch {
	case c.Accept("CREATE EXTERNAL CATALOG"), c.Accept("CREATE CATALOG"):
		s.catalogs[c.Name()] = catalog{}
		c.Expect("PROPERTIES")
		c.Group()
	case c.Accept("CREATE DATABASE"):
		at := s.databasePath(c)
		s.catalog(at.catalog)[at.database] = &database{name: at.database}
	case c.Accept("DROP DATABASE IF EXISTS"):
		at := s.databasePath(c)
		c.Accept("FORCE")
		delete(s.catalog(at.catalog), at.database)
	case c.Accept("DROP DATABASE"):
		at := s.databasePath(c)
		c.Accept("FORCE")
		delete(s.catalog(at.catalog), s.database(at).name)
	case c.Accept("CREATE TABLE"):
		s.createTable(c)
	case s.options.Flavor != Lindorm && c.Accept("CREATE VIEW"):
		s.createView(c, view)
	case s.options.Flavor != Lindorm && c.Accept("CREATE MATERIALIZED VIEW"):
		s.createView(c, materializedView)
	case c.Accept("DROP TABLE IF EXISTS"):
		at := s.tablePath(c)
		s.database(at).remove(at.table)
	case c.Accept("DROP TABLE"), c.Accept("DROP VIEW"), c.Accept("DROP MATERIALIZED VIEW"):
		at := s.tablePath(c)
		c.Accept("FORCE")
		s.database(at).remove(s.table(at).name)
	case c.Accept("ALTER TABLE"):
		s.alterTable(s.table(s.tablePath(c)), c)
	case c.Accept("INSERT INTO"), s.options.Flavor == Lindorm && c.Accept("UPSERT INTO"):
		s.table(s.tablePath(c))
		c.Until()
	default:
		s.manageAccounts(c)
	}
}

func (s *session) add(at path, t *table) {
	db := s.database(at)
	if s.findTable(db, t.name) != nil {
		s.abort(1050, "Table '%s' already exists", t.name)
	}
	db.tables = append(db.tables, t)
}

func (s *session) createTable(c *sqltext.Cursor) {
	at := s.tablePath(c)
	t := &table{name: at.table, kind: baseTable}
	for definitions, more := c.Group(), true; more; more = definitions.Accept(",") {
		if s.options.Flavor == Lindorm && definitions.Accept("PRIMARY KEY") {
			t.model, t.key = "PRIMARY", definitions.Names()
		} else {
			s.addColumn(t, definitions)
		}
		if !definitions.Peek().Is(",") {
			definitions.ExpectEnd()
		}
	}
	if s.options.Flavor == Lindorm && t.key == nil {
		s.abort(1064, "A table needs a primary key")
	}
	if s.options.Flavor != Lindorm {
		s.tableOptions(t, c)
	}
	s.add(at, t)
}

func (s *session) tableOptions(t *table, c *sqltext.Cursor) {
	for _, model := range []string{"DUPLICATE", "AGGREGATE", "UNIQUE", "PRIMARY"} {
		if (model != "PRIMARY" || s.options.Flavor == StarRocks) && c.Accept(model+" KEY") {
			t.model, t.key = model, c.Names()
		}
	}
	for i, name := range t.key {
		if s.findColumn(t, name) != i {
			s.abort(1064, "Key columns must be the first few columns of the schema")
		}
	}
	if s.options.Flavor == Doris && t.model == "UNIQUE" {
		t.hidden = []column{{name: "__DORIS_DELETE_SIGN__", dataType: dataType{name: "tinyint"}}}
	}
	if c.Accept("PARTITION BY") {
		s.partitioning(t, c)
	}
	if c.Accept("DISTRIBUTED BY") {
		c.Until("PROPERTIES")
	}
	if c.Accept("PROPERTIES") {
		c.Group()
	}
}

func (s *session) partitioning(t *table, c *sqltext.Cursor) {
	t.byRange = c.Accept("RANGE")
	switch {
	case t.byRange, c.Accept("LIST"):
		t.partitionKey = c.Names()
		t.partitions = len(c.Group().Split(","))
	case c.Peek().Is("("):
		t.partitionKey = c.Names()
	case s.options.Flavor == StarRocks:
		c.Name()
		c.Group()
		t.hidden = []column{{name: "__generated_partition_column_0", dataType: dataType{name: "bigint"}}}
		t.partitionKey = []string{t.hidden[0].name}
	default:
		c.Fail()
	}
}

func (s *session) column(c *sqltext.Cursor) column {
	defined := column{name: c.Name(), dataType: s.parseType(c)}
	defined.notNull = c.Accept("NOT NULL")
	if !defined.notNull {
		c.Accept("NULL")
	}
	if s.options.Flavor == Lindorm {
		return defined
	}
	if c.Accept("AS") {
		defined.formula = c.Group().Source()
	}
	if c.Accept("DEFAULT") {
		defined.byDefault = c.Text()
	}
	if c.Accept("COMMENT") {
		defined.comment = c.Text()
	}
	return defined
}

func (s *session) addColumn(t *table, c *sqltext.Cursor) {
	added := s.column(c)
	if s.findColumn(t, added.name) >= 0 {
		s.abort(1060, "Duplicate column name '%s'", added.name)
	}
	t.columns = append(t.columns, added)
}

func (s *session) existingColumn(t *table, name string) int {
	at := s.findColumn(t, name)
	if at < 0 {
		s.abort(1054, "Unknown column '%s'", name)
	}
	return at
}

func (s *session) alterTable(t *table, c *sqltext.Cursor) {
	switch {
	case c.Accept("ADD COLUMN"):
		s.addColumn(t, c)
	case c.Accept("DROP COLUMN"):
		at := s.existingColumn(t, c.Name())
		t.columns = slices.Delete(t.columns, at, at+1)
	case s.options.Flavor == Lindorm:
		s.abort(9001, "Unsupported syntax")
	case c.Accept("MODIFY COLUMN"):
		modified := s.column(c)
		t.columns[s.existingColumn(t, modified.name)] = modified
	case c.Accept("ADD PARTITION"):
		c.Until()
		t.partitions++
	default:
		c.Fail()
	}
}

// createView takes SELECT with plain columns of one table.
func (s *session) createView(c *sqltext.Cursor, kind tableKind) {
	at := s.tablePath(c)
	c.Until("AS")
	c.Expect("AS")
	query := c.Copy().Until().Source()
	c.Expect("SELECT")
	selected := c.Until("FROM").Split(",")
	c.Expect("FROM")
	base, created := s.table(s.tablePath(c)), &table{name: at.table, kind: kind, query: query}
	for _, name := range selected {
		if name.Accept("*") {
			created.columns = append(created.columns, base.columns...)
		} else {
			created.columns = append(created.columns, base.columns[s.existingColumn(base, name.Name())])
		}
		name.ExpectEnd()
	}
	s.add(at, created)
}

func (s *session) manageAccounts(c *sqltext.Cursor) {
	switch {
	case c.Accept("CREATE USER"):
		name := c.Next().Text
		c.Expect("IDENTIFIED BY")
		s.accounts[name] = &account{password: c.Text()}
	case c.Accept("DROP USER"):
		delete(s.accounts, c.Next().Text)
	case c.Accept("GRANT"):
		granted, to := s.grant(c), s.grantee(c, "TO")
		to.grants = append(to.grants, granted)
	default:
		c.Expect("REVOKE")
		revoked, from := s.grant(c), s.grantee(c, "FROM")
		from.grants = slices.DeleteFunc(from.grants, func(g grant) bool { return g == revoked })
	}
}

func (s *session) grantee(c *sqltext.Cursor, preposition string) *account {
	c.Expect(preposition)
	if s.options.Flavor == StarRocks {
		c.Accept("USER")
	}
	name := c.Next().Text
	if s.accounts[name] == nil {
		s.abort(1064, "cannot find user '%s'", name)
	}
	return s.accounts[name]
}

func (s *session) grant(c *sqltext.Cursor) grant {
	switch s.options.Flavor {
	case Lindorm:
		c.Expect("READ ON DATABASE")
		return grant{on: s.databasePath(c)}
	case Doris:
		c.Expect("SELECT_PRIV ON")
		on := path{catalog: c.Name()}
		c.Expect(".")
		on.database = c.Name()
		c.Expect(".")
		if !c.Accept("*") {
			on.table = c.Name()
		}
		return grant{on: on}
	default:
		c.Expect("SELECT ON")
		for _, kind := range []tableKind{baseTable, view, materializedView} {
			if c.Accept("ALL " + string(kind) + "S IN DATABASE") {
				return grant{s.databasePath(c), kind}
			}
		}
		c.Expect("TABLE")
		return grant{s.tablePath(c), baseTable}
	}
}
