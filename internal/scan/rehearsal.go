package scan

import (
	"cmp"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/scan/catalog"
	"schemawatch/models"
)

const (
	noBaselineMessage = "The rule has no baseline for this table yet, so it would only take one."
	alreadyMessage    = "That is so in the base too, and does not count."
)

// rehearsal holds the baselines that a scan would leave, so that the next scan can be played without the store.
// It gives what the scans would say once any grace is over, and holds nothing against the second that the first found too.
type rehearsal struct {
	appeared      func(*catalog.Table, *models.Rule) bool
	baselines     map[baselineKey]baseline
	defaultSchema string
	exposures     exposures
	// earlier holds the first scan's samples.
	earlier map[checks.TableName]*checks.Schema
	// faults are what the first scan's expected and same schema rules found.
	faults map[baselineKey][]fault
	// now and references are those of the scan that is being played.
	now        time.Time
	references map[peerKey]reference
}

// baselineKey has no ids, as the rules of a file and new tables have none.
type baselineKey struct {
	rule  *models.Rule
	table checks.TableName
}

type baseline struct {
	state  baselineState
	schema *checks.Schema
	// shape is a same schema rule's, and shapeSince when the table took it.
	shape      int64
	shapeSince time.Time
}

// newRehearsal plays the first scan. Its samples become the baselines of all change rules, however old the stored ones are.
func newRehearsal(r *reading, tables []*catalog.Table) *rehearsal {
	names, rules := map[int64]checks.TableName{}, map[int64]*models.Rule{}
	for _, row := range r.before.rows {
		if selector, err := checks.ParseStoredName(row.Name); err == nil {
			names[row.ID] = selector.TableName()
		}
	}
	for _, rule := range r.rules {
		rules[rule.ID] = rule
	}
	h := &rehearsal{
		appeared: r.appearedSince(storedScope), baselines: map[baselineKey]baseline{},
		defaultSchema: r.defaultSchema, earlier: map[checks.TableName]*checks.Schema{}, faults: map[baselineKey][]fault{},
	}
	for _, state := range r.before.states {
		if rule := rules[state.RuleID]; rule != nil {
			b := baseline{state: baselineStateOf(state), shape: state.Shape}
			if rule.Spec.Kind == checks.ChangeRule && (b.state == hasBaseline || b.state == dropReported) {
				continue
			}
			if state.ShapeSince != nil {
				b.shapeSince = *state.ShapeSince
			}
			if b.shapeSince.After(h.now) {
				h.now = b.shapeSince
			}
			h.baselines[baselineKey{rule, names[state.TableID]}] = b
		}
	}
	// What this scan would report is no part of the comparison.
	noChanges := func(_, _ *checks.Schema) []checks.Change { return nil }
	h.start(tables)
	for _, t := range tables {
		for _, verdict := range h.play(t, noChanges) {
			key := baselineKey{verdict.Rule, t.Name}
			if faults := faultsOf(&verdict.Rule.Spec, t, verdict.Result); len(faults) > 0 {
				h.faults[key] = faults
			}
			if verdict.Rule.Spec.Kind == checks.ChangeRule && t.State == catalog.Present {
				h.baselines[key] = baseline{state: hasBaseline, schema: t.Sample}
			}
		}
		h.earlier[t.Name] = t.Sample
	}
	h.appeared = r.appearedSince(func(rule *models.Rule) models.RuleScope { return catalog.ScopeOf(r.dataset, rule.Spec) })
	return h
}

// start begins a scan of some tables.
func (h *rehearsal) start(tables []*catalog.Table) {
	h.now = h.now.Add(time.Second)
	h.references = election{
		defaultSchema: h.defaultSchema, sample: func(t *catalog.Table) *checks.Schema { return t.Sample }, since: h.shapeSince,
	}.references(tables)
}

func (h *rehearsal) shapeSince(t *catalog.Table, rule *models.Rule) time.Time {
	if b := h.baselines[baselineKey{rule, t.Name}]; b.shape == t.Shape(rule) {
		return b.shapeSince
	}
	return h.now
}

// gather finds the changes that a rule judges: from the table's baseline, or from another table.
func (h *rehearsal) gather(f *facts, t *catalog.Table, rule catalog.RuleUse, before *checks.Schema, diff differ) {
	var model *catalog.Table
	if rule.Spec.Kind == checks.SameRule {
		if f.peers = h.references[peerKeyOf(t, rule.Rule)]; f.peers.needsLook(t, rule) && t.Sample != nil {
			model = f.peers.model
		}
	} else if f.baseline == newTable && t.Sample != nil && t.Before != nil && cmp.Or(t.Before.Sample, h.earlier[t.Before.Name]) != nil {
		model, f.against, f.baseline = t.Before, t.Before.Label, hasBaseline
	}
	if model == nil && !f.needsChanges(&rule.Spec) {
		return
	}
	if model != nil {
		before = standIn(model, cmp.Or(model.Sample, h.earlier[model.Name]), t, t.Sample, &rule.Spec, h.defaultSchema)
	}
	if model != nil && model.Sample != nil {
		diff = checks.Diff // Both are of one source.
	}
	f.changes = markIgnored(&rule.Spec, diff(before, t.Sample), func() (_, _ *checks.Schema) { return before, t.Sample })
}

// play gives the verdicts on one table, and moves its baselines on.
func (h *rehearsal) play(t *catalog.Table, diff differ) (verdicts []Verdict) {
	aborted := false
	for _, rule := range t.Rules {
		key := baselineKey{rule.Rule, t.Name}
		b, met := h.baselines[key]
		if !met && h.appeared(t, rule.Rule) {
			b.state = newTable
		}
		f := factsOf(t, rule)
		f.aborted, f.baseline = aborted, b.state
		h.gather(&f, t, rule, b.schema, diff)
		result, outcome := h.exposures.decide(&rule.Spec, t.Label, f)
		already := noneIsNew(faultsOf(&rule.Spec, t, result), h.faults[key])
		if already {
			result.Message += " " + alreadyMessage
		}
		// A failure that does not count must not hide the table's changes from the other rules.
		aborted = aborted || aborts(result, outcome) && !already
		switch outcome {
		case notChecked:
			continue
		case compared:
			if b.state == noBaseline {
				result.Message = noBaselineMessage
			}
			b = baseline{state: hasBaseline, schema: t.Sample}
		case dropped, expired:
			b.state = dropReported
		case peersChecked:
			b.shape, b.shapeSince = t.Shape(rule.Rule), h.shapeSince(t, rule.Rule)
		default:
		}
		h.baselines[key] = b
		verdicts = append(verdicts, Verdict{Rule: rule.Rule, Result: result, Already: already})
	}
	return verdicts
}
