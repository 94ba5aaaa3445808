package demo

import (
	"context"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
	"schemawatch/internal/spec"
)

// logEntry is a statement that some role ran a while before a scan.
type logEntry struct {
	checks.Author
	ago time.Duration
}

func deployed(statement string) logEntry {
	return logEntry{checks.Author{Role: "deploy", Application: "flyway", Statement: statement}, 47 * time.Minute}
}

const lineitemRelease = "ALTER TABLE lineitem ALTER l_quantity TYPE int, ALTER l_linenumber TYPE bigint, ADD l_carrier varchar(20)"

// authors are keyed like events, and then by column.
var authors = map[int]map[string]logEntry{
	4: {"loyalty_tier": {checks.Author{Role: "crm", Application: "psql", Statement: "ALTER TABLE customers ADD COLUMN loyalty_tier varchar(12)"}, 2 * time.Hour}},
	0: {
		"l_suppkey":  deployed("ALTER TABLE lineitem DROP COLUMN l_suppkey CASCADE"),
		"l_quantity": deployed(lineitemRelease), "l_linenumber": deployed(lineitemRelease), "l_carrier": deployed(lineitemRelease),
	},
}

// ddlLog stands in for PostgreSQL's DDL log during one past scan, as the shop's SQLite has no roles.
type ddlLog struct {
	byColumn map[string]logEntry
	now      time.Time
}

func (ddlLog) Bookmark(context.Context) (spec.Bookmark, error) { return spec.Bookmark{}, nil }

func (l ddlLog) Witnesses(_ context.Context, tables []source.ChangedTable) ([]source.Witness, error) {
	return lists.Map(tables, func(source.ChangedTable) source.Witness { return l.witness }), nil
}

func (l ddlLog) witness(change checks.Change, _, _ *checks.Schema) (*checks.Author, time.Time) {
	entry, found := l.byColumn[change.Column]
	if !found {
		return nil, time.Time{}
	}
	return &entry.Author, l.now.Add(-entry.ago)
}
