package scan

import (
	"schemawatch/checks"
	"schemawatch/internal/scan/catalog"
	"schemawatch/models"
)

// learn lets the old versions that a check holds on to know the facts that were not collected in their day.
// A baseline that moves on needs none of this. That of a skipped rule and those of an open incident stay.
func (e *evaluation) learn(c *check) {
	if c.t.State != catalog.Present || c.rule.Spec.Kind == checks.SameRule {
		return
	}
	taught := func(id int64) int64 { return e.part.taught(c.t, id) }
	if c.aborted {
		c.state.BaselineID = taught(c.state.BaselineID)
	}
	e.incidents.Refine(c.rule.ID, c.t.Row.ID, taught)
}

// taught gives a snapshot that says all that an old one does, and the rest as it was first known.
func (p *part) taught(t *catalog.Table, id int64) int64 {
	for _, laterID := range []int64{t.Row.SnapshotID, t.SnapshotID} {
		if id == 0 || laterID == 0 || laterID == id {
			continue
		}
		if filled := p.snapshot(id).FilledFrom(p.snapshot(laterID)); filled != nil {
			id = p.store(models.Snapshot{Hash: filled.Hash(), Schema: filled})
		}
	}
	return id
}
