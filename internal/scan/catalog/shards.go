package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/maruel/natural"

	"schemawatch/checks"
)

// Shard is a table's place in a series.
type Shard struct {
	InSeries bool
	// Expired is true for a table that went from the old end.
	Expired bool
	// Before is the nearest earlier member whose columns are known, if any.
	Before *Table
}

// Series is the tables under one of a dataset's shard patterns, oldest first.
type Series []*Table

// SeriesOf sorts tables into series. A pattern for table names makes one in each schema, and one for schemas alone makes just one.
func SeriesOf(tables []*Table, patterns []checks.Selector, defaultSchema string) (all []Series) {
	type key struct {
		pattern int
		schema  string
	}
	index := map[key]int{}
	for _, t := range tables {
		i := shardPattern(patterns, t.Name, defaultSchema)
		if i < 0 || t.State == NoMatch {
			continue
		}
		k := key{pattern: i}
		if patterns[i].Name.Wild {
			k.schema = t.Name.Schema
		}
		if _, found := index[k]; !found {
			index[k], all = len(all), append(all, nil)
		}
		all[index[k]] = append(all[index[k]], t)
	}
	for _, series := range all {
		slices.SortFunc(series, func(a, b *Table) int {
			x, y := a.Name.Absolute(defaultSchema), b.Name.Absolute(defaultSchema)
			return cmp.Or(compareNaturally(x.Schema, y.Schema), compareNaturally(x.Name, y.Name))
		})
	}
	return all
}

func shardPattern(patterns []checks.Selector, name checks.TableName, defaultSchema string) int {
	return slices.IndexFunc(patterns, func(p checks.Selector) bool { return p.Matches(name, defaultSchema) })
}

func compareNaturally(a, b string) int {
	return cmp.Or(natural.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
}

// Link gives each member its Shard, from the states that they are in now.
func (s Series) Link() {
	newest := len(s) - 1
	for newest >= 0 && !s[newest].Listed() {
		newest--
	}
	var before *Table
	oldEnd := true
	for i, t := range s {
		t.Shard = Shard{InSeries: true, Before: before, Expired: oldEnd && t.State == Dropped && i < newest && !t.Named()}
		oldEnd = oldEnd && (t.State == Dropped || t.State == Unlisted)
		if t.State == Present || t.Expected && t.EverRead() {
			before = t
		}
	}
}

// LinkShards gives a dataset's tables their places in its series.
func (c *Catalog) LinkShards(tables []*Table, patterns []checks.Selector) {
	for _, series := range SeriesOf(tables, patterns, c.DefaultSchema) {
		series.Link()
	}
}
