package catalog

import (
	"context"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/sibling"
	"schemawatch/internal/source"
	"schemawatch/models"
)

// shape is equal for tables that a same schema rule finds alike, word for word.
type shape struct {
	rule *models.Rule
	hash int64
}

// Shape is the table's sibling.Shape under a same schema rule, or 0 if the table was not read.
func (t *Table) Shape(rule *models.Rule) int64 {
	i := slices.IndexFunc(t.shapes, func(s shape) bool { return s.rule == rule })
	if i < 0 || t.State != Present {
		return 0
	}
	return t.shapes[i].hash
}

// AddLacking adds, for each same schema rule, the tables that most schemas have and some lack.
// The new ones are Unlisted, as only a probe tells a missing table from a hidden one.
func (c *Catalog) AddLacking(ctx context.Context, reader source.Reader, dataset models.Dataset, tables []*Table) ([]*Table, error) {
	rules := lists.Keep(c.SameRules, func(rule *models.Rule) bool { return !rule.Spec.Same.AcrossTables })
	if len(rules) == 0 {
		return tables, nil
	}
	schemas, err := reader.Schemas(ctx)
	if err != nil {
		return nil, err
	}
	for _, rule := range rules {
		for _, name := range c.newCensus(dataset, rule, tables, schemas).lacking() {
			t := c.Entry(name)
			if t.Membership == Outside && len(t.Rules) == 0 {
				tables = append(tables, t)
			}
			i := slices.IndexFunc(t.Rules, func(use RuleUse) bool { return use.Rule == rule })
			if i < 0 {
				i, t.Rules = len(t.Rules), append(t.Rules, RuleUse{Rule: rule})
			}
			t.Rules[i].Lacking = true
		}
	}
	return tables, nil
}

// census counts which schemas have which of a rule's tables.
type census struct {
	defaultSchema string
	// selectors are the dataset's tables, the rule's and the dataset's exclusions.
	tables, narrowed, exclude []checks.Selector
	schemas                   []string
	// names are in the order met. holders has the schemas that have each, and held counts each schema's.
	names   []string
	holders map[string]map[string]bool
	held    map[string]int
}

func (c *Catalog) newCensus(dataset models.Dataset, rule *models.Rule, tables []*Table, schemas []string) census {
	s := census{
		defaultSchema: c.DefaultSchema, tables: dataset.Tables, narrowed: rule.Spec.Tables, exclude: dataset.Exclude,
		schemas: schemas, holders: map[string]map[string]bool{}, held: map[string]int{},
	}
	for _, t := range tables {
		// Shards come and go in each schema at their own time.
		isShard := slices.ContainsFunc(dataset.Shards, func(p checks.Selector) bool { return p.Name.Wild && p.Matches(t.Name, c.DefaultSchema) })
		if !t.Listed() || isShard || !slices.ContainsFunc(t.Rules, func(use RuleUse) bool { return use.Rule == rule }) {
			continue
		}
		name := t.Name.Absolute(c.DefaultSchema)
		if s.holders[name.Name] == nil {
			s.names, s.holders[name.Name] = append(s.names, name.Name), map[string]bool{}
		}
		s.holders[name.Name][name.Schema] = true
		s.held[name.Schema]++
	}
	return s
}

// candidate is a schema in which a rule would cover a table. It is meant if a selector says more of it than *.
type candidate struct {
	schema string
	meant  bool
}

func (s census) lacking() (lacking []checks.TableName) {
	type common struct {
		name       string
		candidates []candidate
	}
	var commons []common
	shared, known := map[string]int{}, map[string][]candidate{}
	for _, name := range s.names {
		if len(s.holders[name]) < 2 {
			continue
		}
		// Names that the same selectors fit have the same candidates.
		key := s.selectorsFitting(name)
		if _, found := known[key]; !found {
			known[key] = s.candidates(name)
		}
		if 2*len(s.holders[name]) > len(known[key]) {
			commons = append(commons, common{name, known[key]})
			for schema := range s.holders[name] {
				shared[schema]++
			}
		}
	}
	for _, table := range commons {
		for _, c := range table.candidates {
			// Under a bare *, a schema that is mostly tables of its own is no copy of the others.
			if !s.holders[table.name][c.schema] && (c.meant || 2*shared[c.schema] >= s.held[c.schema]) {
				lacking = append(lacking, checks.TableName{Schema: c.schema, Name: table.name})
			}
		}
	}
	return lacking
}

func (s census) selectorsFitting(name string) string {
	var fits []byte
	for _, selectors := range [][]checks.Selector{s.tables, s.narrowed, s.exclude} {
		for _, selector := range selectors {
			fits = append(fits, 0)
			if selector.Name.Matches(name) {
				fits[len(fits)-1] = 1
			}
		}
	}
	return string(fits)
}

func (s census) candidates(table string) (candidates []candidate) {
	for _, schema := range s.schemas {
		name := checks.TableName{Schema: schema, Name: table}
		if !anyMatches(s.tables, name, s.defaultSchema) || !NarrowedTo(s.narrowed, name, s.defaultSchema) || anyMatches(s.exclude, name, s.defaultSchema) {
			continue
		}
		means := func(p checks.Selector) bool {
			return p.Schema != checks.NamePart{Text: "*", Wild: true} && p.Matches(name, s.defaultSchema)
		}
		meant := slices.ContainsFunc(s.narrowed, means) || len(s.narrowed) == 0 && slices.ContainsFunc(s.tables, means)
		if meant || s.held[schema] > 0 {
			candidates = append(candidates, candidate{schema, meant})
		}
	}
	return candidates
}

func (c *Catalog) takeShapes(t *Table, read *source.Table) {
	t.shapes = nil
	for _, rule := range c.SameRules {
		if read.Err == nil && NarrowedTo(rule.Spec.Tables, t.Name, c.DefaultSchema) {
			t.shapes = append(t.shapes, shape{rule, sibling.Shape(sibling.Table{Name: read.Name, Schema: &read.Schema}, &rule.Spec)})
		}
	}
}
