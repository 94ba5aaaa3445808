package sqlserver_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/source/sqlserver"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver/tdsdouble"
)

// The expressions are written as the server prints them, which the double does not work out.
var withFacts = []string{
	"CREATE SCHEMA other", "CREATE TABLE other.p (a int, b int, UNIQUE (b, a))",
	`CREATE TABLE t (id int IDENTITY(5, 2), name varchar(9) COLLATE Latin1_General_BIN2 MASKED WITH (FUNCTION = 'email()'), x int SPARSE, y int,
	twice AS ([x]*(2)) PERSISTED, since datetime2 GENERATED ALWAYS AS ROW START HIDDEN, until datetime2 GENERATED ALWAYS AS ROW END,
	PERIOD FOR SYSTEM_TIME (since, until), PRIMARY KEY (id), UNIQUE (y, x), CHECK ([x]>(0)),
	CONSTRAINT up FOREIGN KEY (y, x) REFERENCES other.p (b, a) ON DELETE SET NULL) WITH (SYSTEM_VERSIONING = ON)`,
	"CREATE UNIQUE INDEX named ON t (name) WHERE [name] IS NOT NULL",
	"CREATE VIEW [as] AS SELECT x FROM t",
}

func TestFacts(t *testing.T) {
	db := start(t, tdsdouble.Options{})
	db.exec(t, withFacts...)
	_, connection := db.newUser(t, sqlserver.Engine().Grant)
	baseline := sourcetest.Schema(t, connection, "t")
	assert.Equal(t, []string{
		"id identity=always, increment by 2", "name collation=Latin1_General_BIN2", "name masking=email()", "x options=sparse",
		"twice generation=([x]*(2))", "twice generation storage=stored", "since generation=row start", "since visibility=hidden", "until generation=row end",
	}, sourcetest.Attributes(baseline))
	assert.Equal(t, []string{
		"unique (name) where ([name] IS NOT NULL)", "unique (y, x)", "foreign key (y, x) references other.p (b, a) on delete set null", "check ([x]>(0))",
	}, sourcetest.Constraints(baseline))
	assert.Equal(t, "system versioned", baseline.Subkind)
	assert.Equal(t, "SELECT x FROM t", sourcetest.Schema(t, connection, "as").Query)

	db.exec(t, "ALTER TABLE t ALTER COLUMN name varchar(9)", "ALTER TABLE t NOCHECK CONSTRAINT ALL")
	assert.Equal(t, []string{string(checks.AttributeChange) + " name collation", string(checks.ConstraintChange), string(checks.ConstraintChange)},
		sourcetest.Facts(baseline, sourcetest.Schema(t, connection, "t")))
}

func TestFactsThatAreHiddenOrLockedAreUnknown(t *testing.T) {
	db := start(t, tdsdouble.Options{})
	db.exec(t, withFacts...)
	baseline := sourcetest.Schema(t, db.connection, "t")
	_, reader := db.newUser(t, "GRANT SELECT ON t TO schemawatch", "GRANT SELECT ON [as] TO schemawatch")
	hidden := sourcetest.Schema(t, reader, "t")
	assert.Empty(t, sourcetest.Facts(baseline, hidden))
	assert.Zero(t, hidden.Collected&(checks.UniqueKeys|checks.ForeignKeys|checks.CheckConstraints))
	assert.False(t, sourcetest.Schema(t, reader, "as").Collected.Has(checks.ViewQuery))

	db.exec(t, "BEGIN TRANSACTION", "ALTER TABLE other.p ADD c int")
	locked := sourcetest.Schema(t, db.connection, "t")
	db.exec(t, "ROLLBACK")
	assert.Empty(t, sourcetest.Facts(baseline, locked))
	assert.Equal(t, checks.UniqueKeys, locked.Collected&(checks.UniqueKeys|checks.ForeignKeys))
}

func TestViewsOfViews(t *testing.T) {
	db := start(t, tdsdouble.Options{})
	db.exec(t, "CREATE TABLE t (a int, b int)", "CREATE SCHEMA other", "CREATE VIEW of_a AS SELECT a FROM t",
		"CREATE VIEW other.second WITH SCHEMABINDING AS SELECT a FROM dbo.of_a", "CREATE VIEW third AS SELECT * FROM other.second")
	assert.Equal(t, []string{"of_a (a)", "of_a > other.second (a)", "of_a > other.second > third (a)"}, sourcetest.Views(sourcetest.Schema(t, db.connection, "t")))
}

func TestQueryOf(t *testing.T) {
	for statement, want := range map[string]string{
		"-- as is\nCREATE   VIEW dbo.[a]] as] (\"as\", as_b) WITH SCHEMABINDING AS\r\nSELECT 1 AS a": "SELECT 1 AS a",
		"/* a /* nested */ as */ create view éas as(select 1)":                                       "(select 1)",
		"/* as": "",
	} {
		assert.Equal(t, want, sqlserver.QueryOf(statement))
	}
}
