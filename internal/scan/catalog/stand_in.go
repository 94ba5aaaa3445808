package catalog

import (
	"context"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
)

// Next is the catalog that the following scan would start from, had this one held some tables.
func (c *Catalog) Next(held []*Table) *Catalog {
	next := New(c.Server, nil, nil)
	next.SameRules = c.SameRules
	for _, t := range c.tables {
		if t.EverRead() {
			next.Entry(t.Name).Row = t.Row
		}
	}
	for _, t := range held {
		if t.State != NoMatch {
			expected := t.Listed() || t.Expected && t.State != Dropped
			next.Entry(t.Name).Prior = Prior{WasInDataset: t.Stays(), Expected: expected, Sampled: t.Sample != nil}
		}
	}
	return next
}

// StandIn makes another source answer as this catalog's would, once migrated to that
// source's schema. The two default schemas stand for each other, such as app and app_dev.
func (c *Catalog) StandIn(other source.Reader, otherEngine bool) source.Reader {
	s := standIn{Reader: other, base: c, foldNames: otherEngine || other.Server().FoldsTableNames}
	if from := other.Server().DefaultSchema; from != "" && c.DefaultSchema != "" {
		s.from, s.to = from, c.DefaultSchema
	}
	// On one server, the base sees the other's schema too, and the migration leaves that alone.
	s.keepFrom = slices.ContainsFunc(c.tables, func(t *Table) bool { return t.Listed() && t.Name.Schema == s.from })
	return s
}

type standIn struct {
	source.Reader
	base *Catalog
	// The other source's schema from stands for the base's schema to.
	from, to  string
	keepFrom  bool
	foldNames bool
}

func (s standIn) Server() source.Server { return s.base.Server }

func (s standIn) Schemas(ctx context.Context) ([]string, error) {
	schemas, err := s.Reader.Schemas(ctx)
	if s.from != s.to && !s.keepFrom {
		schemas = lists.Without(schemas, []string{s.from})
	}
	if s.to != "" {
		schemas = lists.Unique(append(schemas, s.to))
	}
	return schemas, err
}

func (s standIn) Read(ctx context.Context, request source.Request) ([]source.Table, error) {
	for _, selector := range request.Selectors {
		if s.from != s.to && selector.Schema.Matches(s.to) {
			request.Selectors = append(request.Selectors, checks.Selector{Schema: checks.NamePart{Text: s.from}, Name: selector.Name})
		}
	}
	answer, err := s.Reader.Read(ctx, request)
	if s.from != s.to {
		answer = s.moveDefaultSchema(answer)
	}
	if s.foldNames {
		s.takeLetterCase(answer)
	}
	return answer, err
}

func (s standIn) moveDefaultSchema(answer []source.Table) (moved []source.Table) {
	for _, t := range answer {
		if t.Name.Schema != s.to && (t.Name.Schema != s.from || s.keepFrom) {
			moved = append(moved, t)
		}
		if t.Name.Schema == s.from {
			t.Name.Schema = s.to
			moved = append(moved, t)
		}
	}
	return moved
}

// takeLetterCase spells each name as the base does, unless either side has two that differ only in case.
func (s standIn) takeLetterCase(answer []source.Table) {
	spellings := map[string]int{}
	for _, t := range answer {
		spellings[strings.ToLower(t.Name.String())]++
	}
	for i, t := range answer {
		alike := lists.Keep(s.base.LookAlikes(t.Name.Selector()), (*Table).Listed)
		if len(alike) == 1 && spellings[strings.ToLower(t.Name.String())] == 1 {
			answer[i].Name = alike[0].Name.Absolute(s.base.DefaultSchema)
		}
	}
}

func (s standIn) Probe(ctx context.Context, tables []checks.TableName) ([]error, error) {
	return s.Reader.Probe(ctx, lists.Map(tables, func(name checks.TableName) checks.TableName {
		if name.Schema == s.to {
			name.Schema = s.from
		}
		return name
	}))
}
