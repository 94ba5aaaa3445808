package tdsdouble

import (
	"fmt"
	"slices"
	"strings"

	"schemawatch/internal/test/testserver/sqltext"
)

func (s *session) administer(c *sqltext.Cursor) {
	switch whole := c.Copy(); {
	case c.Accept("BEGIN TRANSACTION"):
		s.open = &transaction{owner: s, before: s.catalog.clone(), locked: map[int]bool{}, ended: make(chan struct{})}
	case c.Peek().Is("COMMIT"), c.Peek().Is("ROLLBACK"):
		s.endTransaction(c.Next().Is("COMMIT"))
	case c.Accept("CREATE SCHEMA"):
		s.catalog.schemas[c.Name()] = s.newID()
	case c.Accept("DROP SCHEMA IF EXISTS"), c.Accept("DROP SCHEMA"):
		s.dropSchema(c.Name())
	case c.Accept("CREATE TYPE"):
		schemaID, name := s.resolve(c.Path())
		c.Expect("FROM")
		alias := s.parseType(c)
		alias.typeName, alias.schemaID, alias.userID = name, schemaID, s.newID()
		s.catalog.types = append(s.catalog.types, alias)
	case c.Accept("DROP TYPE"):
		dropped := s.findType(c.Path())
		s.catalog.types = slices.DeleteFunc(s.catalog.types, func(t sqlType) bool { return t.userID == dropped.userID })
	case c.Accept("CREATE XML SCHEMA COLLECTION"):
		schemaID, name := s.resolve(c.Path())
		c.Expect("AS")
		c.Text()
		s.catalog.collections = append(s.catalog.collections, collection{s.newID(), schemaID, name})
	case c.Accept("CREATE TABLE"):
		s.createTable(c)
	case c.Accept("CREATE VIEW"):
		s.createView(c, whole.Until().Source())
	case c.Accept("CREATE UNIQUE INDEX"):
		c.Name()
		c.Expect("ON")
		table := s.lock(s.existing(c.Path()))
		key := uniqueKey{columns: s.columnIDs(table, c.Names())}
		if c.Accept("WHERE") {
			key.filter = "(" + c.Until().Source() + ")"
		}
		table.uniqueKeys = append(table.uniqueKeys, key)
	case c.Accept("DROP TABLE IF EXISTS"):
		if found := s.find(c.Path()); found != nil {
			s.drop(found)
		}
	case c.Accept("DROP TABLE"), c.Accept("DROP VIEW"):
		s.drop(s.existing(c.Path()))
	case c.Accept("ALTER TABLE"):
		s.alterTable(s.lock(s.existing(c.Path())), c)
	case c.Accept("INSERT INTO"), c.Accept("UPDATE STATISTICS"):
		s.existing(c.Path())
		c.Until()
	case c.Accept("EXEC"):
		s.procedure(c)
	default:
		s.manageAccounts(c)
	}
}

func (s *Server) newID() int {
	const firstID = 1_000_000
	s.lastID++
	return firstID + s.lastID
}

func (s *session) drop(dropped *object) {
	id := s.lock(dropped).id
	s.catalog.objects = slices.DeleteFunc(s.catalog.objects, func(o object) bool { return o.id == id })
	s.catalog.permissions = slices.DeleteFunc(s.catalog.permissions, func(p permission) bool { return p.on == securable{classObject, id} })
}

func (s *session) dropSchema(name string) {
	if slices.ContainsFunc(s.catalog.objects, func(o object) bool { return o.schemaID == s.catalog.schemas[name] }) {
		refuse(3729, "Cannot drop schema '%s' because it is being referenced by an object.", name)
	}
	delete(s.catalog.schemas, name)
}

func (s *session) newObject(path []string, kind string) *object {
	schemaID, name := s.resolve(path)
	if schemaID == 0 {
		refuse(2760, "The specified schema name %q either does not exist or you do not have permission to use it.", path[0])
	}
	if s.find(path) != nil {
		refuse(2714, "There is already an object named '%s' in the database.", name)
	}
	return s.lock(&object{id: s.newID(), schemaID: schemaID, name: name, kind: kind})
}

func (s *session) createTable(c *sqltext.Cursor) {
	table := s.newObject(c.Path(), "U")
	for _, definition := range c.Group().Split(",") {
		s.define(table, definition)
		definition.ExpectEnd()
	}
	if c.Accept("AS NODE") {
		suffix := fmt.Sprintf("_%032X", table.id)
		s.addColumn(table, column{name: "graph_id" + suffix, sqlType: s.findType([]string{"bigint"}), graphType: 1})
		s.addColumn(table, column{name: "$node_id" + suffix, sqlType: s.findType([]string{"nvarchar"}), graphType: 2})
	}
	table.versioned = c.Accept("WITH ( SYSTEM_VERSIONING = ON )")
	if c.Accept("ON") {
		c.Name()
		table.partitionBy = s.columnIDs(table, c.Names())[0]
	}
	s.catalog.objects = append(s.catalog.objects, *table)
}

// define adds a column or a constraint.
func (s *session) define(table *object, c *sqltext.Cursor) {
	switch {
	case c.Accept("PRIMARY KEY"):
		table.primaryKey = s.columnIDs(table, c.Names())
	case c.Accept("PERIOD FOR SYSTEM_TIME"):
		s.columnIDs(table, c.Names())
	case c.Accept("CONSTRAINT"):
		name := c.Name()
		c.Expect("FOREIGN KEY")
		own := s.columnIDs(table, c.Names())
		c.Expect("REFERENCES")
		target := s.existing(c.Path())
		key := foreignKey{s.newID(), name, target.id, s.columnIDs(target, c.Names()), own, "NO_ACTION"}
		if c.Accept("ON DELETE SET NULL") {
			key.onDelete = "SET_NULL"
		}
		table.foreignKeys = append(table.foreignKeys, key)
	case c.Accept("UNIQUE"):
		table.uniqueKeys = append(table.uniqueKeys, uniqueKey{columns: s.columnIDs(table, c.Names())})
	case c.Accept("CHECK"):
		table.checks = append(table.checks, "("+c.Group().Source()+")")
	default:
		s.addColumn(table, s.column(c))
	}
}

func (s *session) addColumn(table *object, added column) {
	const maxColumns = 1024
	if s.findColumn(table, added.name) >= 0 {
		refuse(2705, "Column names in each table must be unique. Column name '%s' is specified more than once.", added.name)
	}
	if len(table.columns) == maxColumns {
		refuse(1702, "The table exceeds the maximum of %d columns.", maxColumns)
	}
	table.lastColumnID++
	added.id = table.lastColumnID
	table.columns = append(table.columns, added)
}

// column reads a definition. A computed column is always an int here.
func (s *session) column(c *sqltext.Cursor) column {
	defined := column{name: c.Name()}
	if c.Accept("AS") {
		defined.sqlType, defined.formula = s.findType([]string{"int"}), "("+c.Group().Source()+")"
		defined.persisted = c.Accept("PERSISTED")
		return defined
	}
	defined.sqlType = s.parseType(c)
	for !c.Done() {
		switch {
		case c.Accept("NOT NULL"):
			defined.notNull = true
		case c.Accept("IDENTITY"):
			if defined.notNull, defined.increment = true, 1; c.Peek().Is("(") {
				defined.increment = c.Group().Split(",")[1].Int()
			}
		case c.Accept("GENERATED ALWAYS AS ROW START"):
			defined.notNull, defined.period = true, 1
		case c.Accept("GENERATED ALWAYS AS ROW END"):
			defined.notNull, defined.period = true, 2
		case c.Accept("HIDDEN"):
			defined.hidden = true
		case c.Accept("SPARSE"):
			defined.sparse = true
		case c.Accept("COLLATE"):
			defined.collation = c.Name()
		case c.Accept("MASKED WITH ( FUNCTION ="):
			defined.mask = c.Text()
			c.Expect(")")
		case c.Accept("NULL"):
		case c.Accept("DEFAULT"):
			number := c.Peek().Kind == sqltext.Number
			if defined.byDefault = "(" + c.Until("NOT", "NULL").Source() + ")"; number {
				defined.byDefault = "(" + defined.byDefault + ")"
			}
		default:
			c.Fail()
		}
	}
	return defined
}

func (s *session) alterTable(table *object, c *sqltext.Cursor) {
	switch {
	case c.Peek().Is("ADD") && !c.Copy().Accept("ADD COLUMN"):
		c.Next()
		s.define(table, c)
	case c.Accept("NOCHECK CONSTRAINT ALL"):
		table.unchecked = true
	case c.Accept("DROP COLUMN"):
		id := s.existingColumn(table, c.Name()).id
		table.columns = slices.DeleteFunc(table.columns, func(c column) bool { return c.id == id })
	default:
		c.Expect("ALTER COLUMN")
		altered := s.column(c)
		target := s.existingColumn(table, altered.name)
		target.sqlType, target.notNull, target.collation = altered.sqlType, altered.notNull, altered.collation
	}
}

// createView takes SELECT with plain columns of one table.
func (s *session) createView(c *sqltext.Cursor, text string) {
	view := s.newObject(c.Path(), "V")
	view.text = text
	view.schemaBound = c.Accept("WITH SCHEMABINDING")
	c.Expect("AS SELECT")
	selected := c.Until("FROM").Split(",")
	c.Expect("FROM")
	base := s.existing(c.Path())
	view.base = base.id
	var columns []column
	for _, name := range selected {
		if name.Accept("*") {
			columns = append(columns, base.columns...)
		} else {
			columns = append(columns, *s.existingColumn(base, name.Name()))
		}
		name.ExpectEnd()
	}
	for _, used := range columns {
		view.baseColumns = append(view.baseColumns, used.id)
		s.addColumn(view, column{name: used.name, sqlType: used.sqlType, notNull: used.notNull})
	}
	s.catalog.objects = append(s.catalog.objects, *view)
}

func (s *session) procedure(c *sqltext.Cursor) {
	name := c.Name()
	var arguments []string
	for _, argument := range c.Split(",") {
		arguments = append(arguments, argument.Text())
	}
	switch {
	case name == "sp_rename" && len(arguments) == 2:
		s.lock(s.existing(sqltext.Syntax{OpenName: '[', CloseName: ']'}.Scan(arguments[0]).Path())).name = arguments[1]
	case name == "sp_rename" && len(arguments) == 3:
		path := sqltext.Syntax{OpenName: '[', CloseName: ']'}.Scan(arguments[0]).Path()
		last := len(path) - 1
		s.existingColumn(s.lock(s.existing(path[:last])), path[last]).name = arguments[1]
	case name == "sp_addextendedproperty" && len(arguments) == 8 && arguments[0] == "MS_Description" && strings.EqualFold(arguments[6], "COLUMN"):
		s.existingColumn(s.existing([]string{arguments[3], arguments[5]}), arguments[7]).comment = arguments[1]
	default:
		refuse(2812, "Could not find stored procedure '%s'.", name)
	}
}
