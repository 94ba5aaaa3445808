package scan

import (
	"cmp"
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/incident"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// check is one rule on one table in a real scan or a dry run.
type check struct {
	t     *catalog.Table
	table incident.Table
	rule  catalog.RuleUse
	state models.RuleState
	facts
	// before is what the table is compared with: its baseline, or another table's schema in place of one.
	before spec.Version
	// pendingSince is the rule's next state's, and missingSince is zero unless the table is gone.
	pendingSince *time.Time
	missingSince time.Time
	// addOwed is true while a new table waits to count as added.
	addOwed bool

	result  checks.Result
	outcome outcome
}

// stateOf gives what a rule remembers of a table, or a new state if the two have not met.
func (e *evaluation) stateOf(t *catalog.Table, rule catalog.RuleUse) models.RuleState {
	if state, met := e.states[stateKey{rule.ID, t.Row.ID}]; met {
		return state
	}
	return models.RuleState{RuleID: rule.ID, TableID: t.Row.ID, Appeared: e.appeared(t, rule.Rule)}
}

// gather finds the facts that take the store, the clock or other tables to know.
func (e *evaluation) gather(c *check) {
	e.learn(c)
	if !c.missingSince.IsZero() {
		c.wait = e.waitFrom(c.missingSince)
	}
	switch c.rule.Spec.Kind {
	case checks.ExpectedRule:
		c.sample = e.part.sample(c.t)
	case checks.SameRule:
		e.gatherPeers(c)
	case checks.ChangeRule:
		e.gatherChanges(c)
	}
}

// changesSince lists the changes as the check's rule sees them.
func (e *evaluation) changesSince(c *check, before spec.Version) []checks.Change {
	part, t := e.part, c.t
	changes := part.changesSince(t, before)
	if c.rule.Spec.Kind == checks.ChangeRule {
		changes = e.dated(t, changes)
	}
	return markIgnored(&c.rule.Spec, changes, func() (_, _ *checks.Schema) { return part.schema(before), part.sample(t) })
}

// modelFor gives the other table that a rule compares one with, if it does.
func (e *evaluation) modelFor(t *catalog.Table, rule catalog.RuleUse) *catalog.Table {
	switch rule.Spec.Kind {
	case checks.SameRule:
		if reference := e.references[peerKeyOf(t, rule.Rule)]; reference.needsLook(t, rule) {
			return reference.model
		}
	case checks.ChangeRule:
		if t.Before != nil && t.State == catalog.Present && baselineStateOf(e.stateOf(t, rule)) == newTable {
			return t.Before
		}
	default:
	}
	return nil
}

func (e *evaluation) gatherChanges(c *check) {
	t := c.t
	c.baseline, c.before, c.pendingSince = baselineStateOf(c.state), baselineOf(c.state), c.state.PendingSince
	c.young, c.undone = isYoung(c.state), e.renames.undone[stateKey{c.rule.ID, t.Row.ID}]
	if t.State != catalog.Present || c.aborted {
		if c.needsChanges(&c.rule.Spec) {
			c.changes = c.table.ChangesSince(c.before)
		}
		return
	}

	var first []checks.Change
	var inherited spec.Version
	if t.RenamedFrom != nil && c.baseline != hasBaseline {
		inherited = e.renames.baselines[stateKey{c.rule.ID, t.RenamedFrom.Row.ID}]
	}
	isNew := c.baseline == newTable
	if inherited.SnapshotID != 0 {
		c.before, c.against, c.baseline, first = inherited, t.RenamedFrom.Label, hasBaseline, []checks.Change{arrival(t)}
	} else if model := e.modelFor(t, c.rule); model != nil {
		c.before, c.against, c.baseline = e.part.standIn(model, t, &c.rule.Spec), model.Label, hasBaseline
	}
	if isNew || e.reappeared(c) {
		c.pendingSince = &e.scan.StartedAt
	}
	if c.pendingSince != nil {
		c.addOwed = c.state.Appeared && c.against == ""
		if c.wait = e.waitFrom(*c.pendingSince); !c.wait.running() {
			if c.addOwed && !isNew {
				first = checks.Diff(nil, e.part.sample(t))
			}
			c.pendingSince, c.addOwed = nil, false
		}
	}
	if c.needsChanges(&c.rule.Spec) {
		c.changes = slices.Concat(e.dated(t, first), e.changesSince(c, c.before))
	}
}

// reappeared reports whether a table is back under a pattern after its drop was settled, as a job's scratch table is.
// It is as young as a new one. One whose drop is still an open incident is wanted back, and must not slip away again.
func (e *evaluation) reappeared(c *check) bool {
	return c.state.Dropped && !c.byName && c.t.RenamedFrom == nil && !e.incidents.IsOpen(models.ChangeIncident, c.rule.ID, c.t.Row.ID)
}

func (e *evaluation) gatherPeers(c *check) {
	c.peers = e.references[peerKeyOf(c.t, c.rule.Rule)]
	if model := e.modelFor(c.t, c.rule); model != nil {
		c.before = e.part.standIn(model, c.t, &c.rule.Spec)
		if c.t.State == catalog.Present {
			c.changes = e.changesSince(c, c.before)
		}
	}
	switch {
	case c.differs():
		since := cmp.Or(c.missingSince, e.scan.StartedAt)
		c.pendingSince = cmp.Or(c.state.PendingSince, &since)
		// What has been reported does not wait again, whatever has become of the grace or the source since.
		if !c.wait.running() && !e.incidents.IsOpen(models.ExpectationIncident, c.rule.ID, c.t.Row.ID) {
			c.wait = e.waitFrom(*c.pendingSince)
		}
	case c.t.State != catalog.Present:
		c.pendingSince = c.state.PendingSince
	}
}

// nextState is what the rule will remember of the table.
func (e *evaluation) nextState(c *check) models.RuleState {
	next := c.state
	next.PendingSince = c.pendingSince
	switch {
	case c.t.Listed():
		next.MissingSince = nil
	case next.MissingSince == nil && !c.missingSince.IsZero():
		next.MissingSince = &c.missingSince
	}
	switch c.outcome {
	case compared:
		next.BaselineID, next.ObjectID, next.BaselineAt = c.table.Now.SnapshotID, c.table.Now.ObjectID, nil
		next.Dropped, next.Appeared = false, c.addOwed
	case forgotten:
		next = models.RuleState{RuleID: next.RuleID, TableID: next.TableID, Appeared: true, ResultScanID: next.ResultScanID}
	default:
		next.Dropped = next.Dropped || c.outcome == dropped || c.outcome == expired
		e.pinBaselineTime(&next)
	}
	if shape := c.shape(); c.rule.Spec.Kind == checks.SameRule && shape != next.Shape && (shape != 0 || c.outcome == peersChecked) {
		next.Shape, next.ShapeSince = shape, &e.scan.StartedAt
	}
	return next
}

// shape is equal for the peers that match. It is 0 for a table that was not read.
func (c *check) shape() int64 {
	if c.t.State == catalog.Present && c.peers.model != nil && !c.differs() {
		return c.peers.shape
	}
	return c.peers.shapeOf(c.t, c.rule.Rule)
}
