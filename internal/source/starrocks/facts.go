package starrocks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/source/mysql"
)

// The definition is empty in older releases of Doris. StarRocks leaves it out if the account may not see the view's tables.
const viewsQuery = "SELECT TABLE_NAME, VIEW_DEFINITION FROM information_schema.views WHERE TABLE_SCHEMA = ?"

// addQueries costs nothing in a database of which no view is wanted.
func (r *reader) addQueries(ctx context.Context, db *database, tables []source.Table) error {
	views := map[string]*checks.Schema{}
	for i := range tables {
		if tables[i].Schema.Kind == checks.View {
			views[tables[i].Name.Name] = &tables[i].Schema
		}
	}
	if r.isExternal() || len(views) == 0 {
		return nil
	}
	// Without its own database, a view reads the same as its copy in another.
	own := mysql.QuoteName(db.name) + "."
	portable := strings.NewReplacer(mysql.QuoteName(r.catalog)+"."+own, "", own, "")
	err := r.queryTables(ctx, db, viewsQuery, 2, func(row source.Row) {
		if view := views[string(row[0])]; view != nil && len(row[1]) > 0 {
			view.Query, view.PrintedBy = portable.Replace(string(row[1])), r.printedBy()
			view.Collected |= checks.ViewQuery
		}
	})
	if mysql.IsConnectionError(err) {
		return err
	}
	return nil
}

func (r *reader) printedBy() string {
	release := r.releaseOf(r.server.Version)
	return fmt.Sprintf("%s %d.%d", r.product, release[0], release[1])
}

// columnAttributes are those that the release's information_schema.columns fills in.
func (r *reader) columnAttributes() (names []checks.AttributeName) {
	if r.isDoris() && r.reliableAttributes(r.server.Version).Has(checks.PrimaryKey) || !r.isDoris() && r.releaseOf(r.server.Version).atLeast(3, 4) {
		names = append(names, checks.AttributeOptions)
	}
	if !r.isDoris() && names != nil {
		names = append(names, checks.AttributeGeneration)
	}
	return names
}

// keepAttributes gives the columns that SHOW listed the attributes that only information_schema has.
func keepAttributes(schema *checks.Schema, listed []checks.Column) {
	if !slices.EqualFunc(schema.Columns, listed, func(a, b checks.Column) bool { return a.Name == b.Name }) {
		schema.CollectedAttributes = nil
		return
	}
	for i := range listed {
		schema.Columns[i].Attributes = listed[i].Attributes
	}
}
