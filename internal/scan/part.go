package scan

import (
	"cmp"
	"maps"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/incident"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/plan"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// defaultPartSize is about 900 changed tables of 20 columns, or 10,000 unchanged ones.
// That bounds the schemas in memory, and holds the write lock for a fraction of a second.
const defaultPartSize = 10_000

// part is the tables that one transaction records. Its schemas are loaded and compared
// before that transaction, which then has only to look for what others changed meanwhile.
type part struct {
	tables []*catalog.Table
	// busy are those that take more than a glance: they changed, or have an incident or an expectation.
	busy []*catalog.Table
	// last is true if no tables follow.
	last bool

	*schemas
	incidents []models.Incident
	// carried holds the results that an interrupted attempt at this scan has stored.
	carried map[stateKey]models.Result
	dates   dates
	// plans is nil until a table has a change.
	plans *plan.Ledger

	// standIns are the baselines that other tables give the part's.
	standIns map[standInKey]models.Snapshot
	// ids holds the snapshots that were looked up, with 0 for one that the store lacks. added are those that are new.
	ids    map[checks.Hash]int64
	lastID int64
	added  []models.Snapshot
}

type standInKey struct {
	table *catalog.Table
	rule  *checks.Rule
}

// nextPart takes the next tables, and does the work that needs no lock.
func (e *evaluation) nextPart(q models.Queries) (*part, error) {
	p := &part{schemas: newSchemas(q, &e.read.spool), standIns: map[standInKey]models.Snapshot{}}
	p.defaultSchema, p.tableNamed = e.read.defaultSchema, e.read.tableNamed
	count := 0
	for size := 0; count < len(e.remaining) && size < e.partSize; count++ {
		t := e.remaining[count]
		size += max(len(t.Rules), 1)
		if !e.isQuiet(t) {
			p.busy = append(p.busy, t)
			size += max(t.Columns, t.Row.ColumnCount, 8) / 2
		}
	}
	p.tables, e.remaining = e.remaining[:count], e.remaining[count:]
	p.last = len(e.remaining) == 0
	if err := e.load(q, p); err != nil {
		return nil, err
	}

	var needed []diffKey
	var ids []int64
	incidents := map[int64][]spec.Version{}
	for _, open := range p.incidents {
		incidents[open.TableID] = append(incidents[open.TableID], incident.VersionBefore(&open))
	}
	for _, t := range p.busy {
		if t.Body.IsZero() {
			ids = append(ids, t.SnapshotID)
		}
		earlier := append(incidents[t.Row.ID], lastVersion(t))
		for _, rule := range t.Rules {
			earlier = append(earlier, baselineOf(e.states[stateKey{rule.ID, t.Row.ID}]))
		}
		for _, version := range earlier {
			if t.Err == nil && version.SnapshotID != 0 {
				needed, ids = append(needed, diffKey{t, version}), append(ids, version.SnapshotID)
			}
		}
	}
	p.loadSnapshots(ids...)
	for _, key := range needed {
		p.changesSince(key.table, key.before)
	}
	for _, t := range p.busy {
		p.sample(t)
		for _, rule := range t.Rules {
			if model := e.modelFor(t, rule); model != nil {
				p.prepareStandIn(model, t, &rule.Spec)
			}
		}
	}
	return p, p.err
}

func lastVersion(t *catalog.Table) spec.Version {
	return spec.Version{SnapshotID: t.Row.SnapshotID, ObjectID: t.Row.ObjectID}
}

// isQuiet reports whether a table is known to pass all its rules without a look at its columns.
func (e *evaluation) isQuiet(t *catalog.Table) bool {
	now := spec.Version{SnapshotID: t.SnapshotID, ObjectID: t.ObjectID}
	if t.State != catalog.Present || t.SnapshotID == 0 || t.Row.Dropped || now != lastVersion(t) || e.standing[t.Row.ID] {
		return false
	}
	return !slices.ContainsFunc(t.Rules, func(rule catalog.RuleUse) bool {
		state := e.states[stateKey{rule.ID, t.Row.ID}]
		if rule.Spec.Kind == checks.SameRule {
			return e.modelFor(t, rule) != nil || e.isCarried(state)
		}
		return rule.Spec.Kind != checks.ChangeRule || state.Dropped || baselineOf(state) != now || isYoung(state) || e.isCarried(state)
	})
}

// load brings what the store holds of a part's busy tables up to date.
func (e *evaluation) load(q models.Queries, p *part) (err error) {
	p.q = q
	var ids, withoutState []int64
	for _, t := range p.busy {
		if t.Row.ID == 0 {
			continue
		}
		ids = append(ids, t.Row.ID)
		if slices.ContainsFunc(t.Rules, func(rule catalog.RuleUse) bool { return e.states[stateKey{rule.ID, t.Row.ID}].TableID == 0 }) {
			withoutState = append(withoutState, t.Row.ID)
		}
	}
	states, err := q.RuleStatesOf(e.read.dataset.ID, withoutState)
	if err != nil {
		return err
	}
	e.addStates(states)
	if p.last {
		// These are the source's own incident, and those of tables that the scan does not come across.
		ids = lists.Unique(slices.Concat(ids, []int64{0}, slices.Collect(maps.Keys(e.standing))))
	}
	if p.incidents, err = q.OpenIncidentsOf(e.read.dataset.ID, ids); err != nil {
		return err
	}
	p.carried, err = e.loadCarried(q, ids)
	return err
}

// identify gives each changed table the id of its snapshot. New snapshots are numbered on from lastID.
func (p *part) identify(lastID int64) {
	changed := lists.Keep(p.busy, func(t *catalog.Table) bool { return t.State == catalog.Present && t.SnapshotID == 0 })
	hashes := lists.Map(changed, func(t *catalog.Table) checks.Hash { return t.Hash })
	for _, snapshot := range p.standIns {
		hashes = append(hashes, snapshot.Hash)
	}
	p.ids, p.lastID = make(map[checks.Hash]int64, len(hashes)), lastID
	p.lookUp(hashes...)
	for _, t := range changed {
		t.SnapshotID = p.store(models.Snapshot{Hash: t.Hash, Schema: p.sample(t)})
	}
}

func (p *part) lookUp(hashes ...checks.Hash) {
	stored, err := p.q.SnapshotIDs(hashes)
	p.err = cmp.Or(p.err, err)
	for _, hash := range hashes {
		p.ids[hash] = stored[hash]
	}
}

// store gives a snapshot's id, and adds the snapshot if it is new.
func (p *part) store(snapshot models.Snapshot) int64 {
	if _, known := p.ids[snapshot.Hash]; !known {
		p.lookUp(snapshot.Hash)
	}
	if p.ids[snapshot.Hash] == 0 {
		p.lastID++
		snapshot.ID, p.ids[snapshot.Hash] = p.lastID, p.lastID
		p.added = append(p.added, snapshot)
	}
	p.snapshots[p.ids[snapshot.Hash]] = snapshot.Schema
	return p.ids[snapshot.Hash]
}

func (p *part) prepareStandIn(model, t *catalog.Table, rule *checks.Rule) models.Snapshot {
	key := standInKey{t, rule}
	if p.standIns[key].Schema == nil {
		schema := standIn(model, p.lastKnown(model), t, p.sample(t), rule, p.defaultSchema)
		p.standIns[key] = models.Snapshot{Hash: schema.Hash(), Schema: schema}
	}
	return p.standIns[key]
}

// standIn stores the baseline that a model gives a table, so that results and incidents can show it.
func (p *part) standIn(model, t *catalog.Table, rule *checks.Rule) spec.Version {
	return spec.Version{SnapshotID: p.store(p.prepareStandIn(model, t, rule))}
}
