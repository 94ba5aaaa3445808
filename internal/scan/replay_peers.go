package scan

import (
	"time"

	"schemawatch/checks"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/source"
	"schemawatch/models"
)

// peerReplay finds each spell for which a table was unlike its peers.
type peerReplay struct {
	*replayer
	peers    map[peerKey][]*catalog.Table
	versions map[*catalog.Table]models.TableVersion
	// held counts each schema's tables.
	held   map[string]int
	spells map[*catalog.Table]spell
}

type spell struct {
	since   time.Time
	version models.TableVersion
	result  checks.Result
}

func (r *replayer) replayPeers(versions []models.TableVersion) error {
	p := peerReplay{r, map[peerKey][]*catalog.Table{}, map[*catalog.Table]models.TableVersion{}, map[string]int{}, map[*catalog.Table]spell{}}
	r.catalog.SameRules = []*models.Rule{r.rule}
	r.loadAll(versions)
	for _, seen := range r.byScan(versions) {
		moved := map[peerKey]bool{}
		for _, v := range seen {
			if err := p.advance(v); err != nil {
				return err
			}
			moved[peerKeyOf(r.tables[v.TableID], r.rule)] = true
		}
		for key := range moved {
			p.judge(key, seen[len(seen)-1].SeenAt)
		}
	}
	for t := range p.spells {
		p.endSpell(t, r.now)
	}
	return nil
}

func (p peerReplay) advance(v models.TableVersion) error {
	t := p.tables[v.TableID]
	if _, met := p.versions[t]; !met {
		key := peerKeyOf(t, p.rule)
		p.peers[key] = append(p.peers[key], t)
	}
	if t.Listed() {
		p.held[t.Name.Schema]--
	}
	p.versions[t], t.State, t.Sample = v, catalog.Dropped, nil
	if v.SnapshotID == 0 {
		return nil
	}
	p.held[t.Name.Schema]++
	return p.catalog.Add([]source.Table{{Name: t.Name.Absolute(p.catalog.DefaultSchema), Schema: *p.snapshot(v.SnapshotID)}})
}

func (p peerReplay) judge(key peerKey, at time.Time) {
	rule, peers := &p.rule.Spec, p.peers[key]
	reference := election{
		defaultSchema: p.catalog.DefaultSchema,
		sample:        func(t *catalog.Table) *checks.Schema { return t.Sample },
		since:         func(t *catalog.Table, _ *models.Rule) time.Time { return p.versions[t].SeenAt },
	}.references(peers)[key]
	for _, t := range peers {
		f := facts{state: t.State, peers: reference}
		f.lacking = !t.Listed() && !rule.Same.AcrossTables && p.held[t.Name.Schema] > 0 && 2*reference.of > len(peers)
		if reference.needsLook(t, t.Rules[0]) {
			baseline := standIn(reference.model, reference.model.Sample, t, t.Sample, rule, p.catalog.DefaultSchema)
			f.changes = markIgnored(rule, checks.Diff(baseline, t.Sample), func() (_, _ *checks.Schema) { return baseline, t.Sample })
		}
		if _, going := p.spells[t]; !f.differs() {
			p.endSpell(t, at)
		} else if !going {
			result, _ := decide(rule, f)
			p.spells[t] = spell{at, p.versions[t], result}
		}
	}
}

func (p peerReplay) endSpell(t *catalog.Table, at time.Time) {
	if s, going := p.spells[t]; going && at.Sub(s.since) >= p.dataset.Grace {
		// The table itself may not have changed since long before.
		s.version.SeenAt = s.since
		p.note(s.version, s.result)
	}
	delete(p.spells, t)
}
