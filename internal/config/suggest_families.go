package config

import (
	"context"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/routine"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/source"
	"schemawatch/internal/spec"
	"schemawatch/internal/wording"
)

// sampleSize is how many shards, tenants and tables of a tenant are read to see whether they are alike.
const sampleSize = 5

// addFamilies writes the keys for shards and tenants. Their names suggest them, and a sample of their columns must agree.
func (p *proposal) addFamilies(ctx context.Context) error {
	tables := p.tables()
	shards := routine.FindShards(tables)
	// Each tenant's shards come and go at their own time.
	sharded := source.NewPatternIndex(lists.Map(lists.Keep(shards, isSeries), func(s routine.Shards) checks.Selector { return s.Pattern }))
	tenants := routine.FindTenants(slices.DeleteFunc(tables, func(t checks.TableName) bool { return sharded.Matches(t, p.listing.DefaultSchema) }), p.listing.DefaultSchema)

	sample := slices.Concat(lists.Map(shards, newestShards)...)
	for _, family := range tenants {
		sample = slices.Concat(append(sampleOfTenants(family), sample)...)
	}
	columns, err := p.readColumnNames(ctx, lists.Unique(sample))
	if err != nil {
		return err
	}
	for _, family := range shards {
		if columns.alike(newestShards(family)) {
			p.addShards(family)
		}
	}
	for _, family := range tenants {
		if groups := sampleOfTenants(family); 2*len(lists.Keep(groups, columns.alike)) > len(groups) {
			p.addTenants(family)
		}
	}
	return nil
}

func isSeries(s routine.Shards) bool { return s.Series }

func newestShards(s routine.Shards) []checks.TableName {
	return s.Tables[max(0, len(s.Tables)-sampleSize):]
}

// sampleOfTenants gives a group of tables for each of a few names.
func sampleOfTenants(t routine.Tenants) [][]checks.TableName {
	return lists.Map(lists.First(t.Tables, sampleSize), func(name string) []checks.TableName {
		return lists.Map(lists.First(t.Schemas, sampleSize), func(schema string) checks.TableName { return checks.TableName{Schema: schema, Name: name} })
	})
}

func (p *proposal) addShards(family routine.Shards) {
	count := plain.Count(len(family.Tables), "table", "tables")
	if !family.Series {
		p.addSameRule([]checks.Selector{family.Pattern}, true)
		p.explain("%s looks like one table split into %s. One that differs from the rest warns.", family.Pattern, count)
		return
	}
	p.dataset.Shards = append(p.dataset.Shards, family.Pattern)
	p.explain("%s looks like shards (%s). A new one is compared with the one before it, and dropping the oldest is no change.", family.Pattern, count)
}

func (p *proposal) addTenants(family routine.Tenants) {
	p.addSameRule(family.Patterns, false)
	later := ""
	if !family.Patterns[0].Schema.Wild {
		later = " Their names share no pattern, so add later ones to that rule."
	}
	p.explain("%s schemas hold the same tables, as tenants do. A table that differs from the rest of its name warns.%s", plain.Number(len(family.Schemas)), later)
}

func (p *proposal) addSameRule(tables []checks.Selector, acrossTables bool) {
	rule := checks.Rule{
		Kind: checks.SameRule, Name: plain.Cut(plain.Line("Same schema in "+wording.Names(lists.Map(lists.First(tables, 2), checks.Selector.String), len(tables))), spec.MaxNameLength),
		Tables: tables, Same: checks.Sameness{AcrossTables: acrossTables, WarnOnly: true},
	}
	if !slices.ContainsFunc(p.rules, func(r checks.Rule) bool { return r.Name == rule.Name }) {
		p.rules = append(p.rules, rule)
	}
}

// columnNames holds each table's, joined.
type columnNames map[checks.TableName]string

func (p *proposal) readColumnNames(ctx context.Context, names []checks.TableName) (columnNames, error) {
	if len(names) == 0 {
		return columnNames{}, nil
	}
	tables, err := catalog.ReadLive(ctx, p.src, source.SelectorsOf(names)...)
	columns := columnNames{}
	for _, t := range tables {
		if t.Sample != nil {
			columns[t.Name] = strings.Join(lists.Map(t.Sample.Columns, func(c checks.Column) string { return c.Name }), "\x00")
		}
	}
	return columns, err
}

// alike reports whether most of the tables have the same columns.
func (c columnNames) alike(tables []checks.TableName) bool {
	return slices.ContainsFunc(tables, func(one checks.TableName) bool {
		return c[one] != "" && 2*len(lists.Keep(tables, func(other checks.TableName) bool { return c[other] == c[one] })) > len(tables)
	})
}
