package scan

import (
	"cmp"
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/sibling"
	"schemawatch/models"
)

// peerKey names the tables that a same schema rule holds to each other.
type peerKey struct {
	rule *models.Rule
	name string
}

func peerKeyOf(t *catalog.Table, rule *models.Rule) peerKey {
	if rule.Spec.Same.AcrossTables {
		return peerKey{rule: rule}
	}
	return peerKey{rule, t.Name.Name}
}

// variant is the peers that have one schema.
type variant struct {
	shape int64
	// model is the first of them by name, and since is when any first had that schema.
	model *catalog.Table
	since time.Time
	count int
}

// reference is the variant that most of some peers have. The zero reference is that of a table with no peer.
type reference struct {
	variant
	// of counts all the peers.
	of int
	// spellings maps a shape to another that differs from it only in words.
	spellings map[int64]int64
}

func (r reference) shapeOf(t *catalog.Table, rule *models.Rule) int64 {
	shape := t.Shape(rule)
	return cmp.Or(r.spellings[shape], shape)
}

// needsLook reports whether a table has to be compared with the reference to tell if it matches.
func (r reference) needsLook(t *catalog.Table, rule catalog.RuleUse) bool {
	if t.State != catalog.Present {
		return r.model != nil && rule.Lacking
	}
	return r.model != nil && r.shapeOf(t, rule.Rule) != r.shape
}

// election finds the references of same schema rules.
type election struct {
	defaultSchema string
	sample        func(*catalog.Table) *checks.Schema
	// since says when a table took the shape that it has now.
	since func(*catalog.Table, *models.Rule) time.Time
}

func (e election) references(tables []*catalog.Table) map[peerKey]reference {
	peers := map[peerKey][]*catalog.Table{}
	for _, t := range tables {
		for _, rule := range t.Rules {
			if t.Shape(rule.Rule) != 0 {
				key := peerKeyOf(t, rule.Rule)
				peers[key] = append(peers[key], t)
			}
		}
	}
	references := make(map[peerKey]reference)
	for key, tables := range peers {
		if len(tables) > 1 {
			references[key] = e.elect(key.rule, tables)
		}
	}
	return references
}

// elect takes peers in order of name.
func (e election) elect(rule *models.Rule, peers []*catalog.Table) reference {
	var variants []*variant
	byShape := map[int64]*variant{}
	for _, t := range peers {
		one := variant{shape: t.Shape(rule), model: t, since: e.since(t, rule), count: 1}
		if known := byShape[one.shape]; known != nil {
			known.add(one)
		} else {
			byShape[one.shape], variants = &one, append(variants, &one)
		}
	}
	mostFirst := func(a, b *variant) int { return cmp.Or(b.count-a.count, a.since.Compare(b.since)) }
	slices.SortStableFunc(variants, mostFirst)

	// Only the largest can change the vote, and comparing each with all others would be quadratic.
	const contenders = 8
	var distinct []*variant
	var spellings map[int64]int64
	for _, v := range lists.First(variants, contenders) {
		same, found := lists.Find(distinct, func(other *variant) bool { return e.match(rule, other.model, v.model) })
		if !found {
			distinct = append(distinct, v)
			continue
		}
		if spellings == nil {
			spellings = map[int64]int64{}
		}
		spellings[v.shape] = same.shape
		same.add(*v)
	}
	return reference{variant: *slices.MinFunc(distinct, mostFirst), of: len(peers), spellings: spellings}
}

func (v *variant) add(other variant) {
	v.count += other.count
	if other.since.Before(v.since) {
		v.since = other.since
	}
}

func (e election) match(rule *models.Rule, a, b *catalog.Table) bool {
	before, after := standIn(a, e.sample(a), b, e.sample(b), &rule.Spec, e.defaultSchema), e.sample(b)
	return !alike.AnyCounted(markIgnored(&rule.Spec, checks.Diff(before, after), func() (_, _ *checks.Schema) { return before, after }))
}

// standIn is the baseline that one table gives another under a rule: as its reference, or as the shard before it.
func standIn(model *catalog.Table, schema *checks.Schema, t *catalog.Table, sample *checks.Schema, rule *checks.Rule, defaultSchema string) *checks.Schema {
	return sibling.Baseline(
		sibling.Table{Name: model.Name.Absolute(defaultSchema), Schema: schema},
		sibling.Table{Name: t.Name.Absolute(defaultSchema), Schema: sample},
		rule.Kind == checks.SameRule && !rule.Same.AcrossTables)
}
