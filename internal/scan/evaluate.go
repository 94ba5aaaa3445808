package scan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/incident"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

var errNothingChecked = problem.New(problem.Missing, "No rule checked any table. Look at the dataset's tables, exclusions and rules.")

// maxStoredMessages keeps a scan's row small when many tables abort.
const maxStoredMessages = 20

// evaluation decides each rule for each table of a reading, a part at a time, and collects the rows that record it.
type evaluation struct {
	read *reading
	scan *models.Scan
	// storedState keeps only the states and members that the scan has not come to yet.
	*storedState
	remaining []*catalog.Table
	partSize  int
	appeared  func(*catalog.Table, *models.Rule) bool
	// standing holds the tables, of those remaining, that have an incident which any scan may close.
	standing map[int64]bool
	// resumedID is that of the open scan which this one takes over, or 0.
	resumedID int64
	// counted holds the tables in the scan's count. It is nil until a result is carried for one that may not be.
	counted    map[int64]bool
	renames    renames
	references map[peerKey]reference
	exposures  exposures

	// These are of the current part.
	part      *part
	incidents *incident.Tracker
	lastIDs   models.LastIDs
	record    models.ScanRecord

	// results are collected only if keepsResults.
	keepsResults bool
	results      []Result
	checkedAny   bool
	messages     []string
	// awaited and lagging count the tables whose grace runs, and graceEndsAt is when the first is over.
	awaited, lagging int
	graceEndsAt      *time.Time
	// sourceErr is the reading's, or says that nothing was checked.
	sourceErr error
	// judged is true once all tables are, and done once the results that they leave behind are ended too.
	judged, done bool
}

func (s *Scanner) newEvaluation(q models.Queries, r *reading, keepsResults bool) (*evaluation, error) {
	e := &evaluation{
		read: r, storedState: &r.before, remaining: r.tables, partSize: cmp.Or(s.PartSize, defaultPartSize),
		appeared: r.appearedSince(storedScope), standing: map[int64]bool{}, keepsResults: keepsResults, sourceErr: r.sourceErr,
		scan: &models.Scan{
			DatasetID: r.dataset.ID, DatasetRevision: r.dataset.Revision,
			StartedAt: r.startedAt, PreviousAt: r.before.lastScanAt, Status: checks.Pass, Bookmark: r.bookmark,
		},
	}
	if keepsResults {
		count := 0
		for _, t := range r.tables {
			count += len(t.Rules)
		}
		e.results = make([]Result, 0, count)
	}
	ids, err := q.TablesWithStandingIncidents(r.dataset.ID)
	for _, id := range ids {
		e.standing[id] = true
	}
	if err != nil {
		return nil, err
	}
	if e.renames, err = loadRenames(q, r); err != nil {
		return nil, err
	}
	if e.exposures, err = loadExposures(q, r.dataset.SourceID, r.defaultSchema, r.rules, r.tables); err != nil {
		return nil, err
	}
	return e, e.findReferences(q)
}

func (e *evaluation) findReferences(q models.Queries) (err error) {
	e.references = election{
		defaultSchema: e.read.defaultSchema,
		sample: func(t *catalog.Table) *checks.Schema {
			s := newSchemas(q, &e.read.spool)
			sample := s.sample(t)
			err = cmp.Or(err, s.err)
			return sample
		},
		since: func(t *catalog.Table, rule *models.Rule) time.Time {
			if state := e.states[stateKey{rule.ID, t.Row.ID}]; state.Shape == t.Shape(rule) && state.ShapeSince != nil {
				return *state.ShapeSince
			}
			return e.scan.StartedAt
		},
	}.references(e.read.tables)
	return err
}

// evaluate decides a part whose rows are up to date. It writes nothing.
func (e *evaluation) evaluate(p *part) (err error) {
	e.part, e.record = p, models.ScanRecord{Ended: map[int64][]int64{}}
	e.incidents = incident.NewTracker(p.incidents, e.scan)
	if e.lastIDs, err = p.q.LastIDs(); err != nil {
		return err
	}
	p.identify(e.lastIDs.Snapshot)
	for _, t := range p.tables {
		e.evaluateTable(t)
		delete(e.standing, t.Row.ID)
	}
	e.record.Snapshots = p.added
	if p.last {
		if err := e.endLeftResults(); err != nil {
			return err
		}
	}
	if e.judged {
		return p.err
	}
	if p.last {
		e.finish()
	}
	if e.sourceErr == nil {
		e.incidents.Finish()
	}
	return p.err
}

func (e *evaluation) evaluateTable(t *catalog.Table) {
	table, missingSince := e.observe(t), e.missingSince(t)
	t.Awaited = !missingSince.IsZero() && e.waitFrom(missingSince).running()
	var results []Result
	var skips incident.Skipped
	aborted, appeared, lagging := false, false, false
	for _, rule := range t.Rules {
		c := &check{t: t, table: table, rule: rule, state: e.stateOf(t, rule), facts: factsOf(t, rule), missingSince: missingSince}
		c.aborted, appeared = aborted, appeared || c.state.Appeared
		e.gather(c)
		c.result, c.outcome = e.exposures.decide(&rule.Spec, t.Label, c.facts)
		aborted = aborted || aborts(c.result, c.outcome)
		switch c.outcome {
		case notChecked:
			continue
		case skipped:
			skips = incident.Skipped{Any: true, Baseline: cmp.Or(skips.Baseline, baselineOf(c.state))}
		case waiting:
			lagging = !t.Awaited
		default:
		}
		e.scanAgainAfter(c.wait)
		e.addDetails(c)
		e.markPlanned(c)
		e.track(c)
		results = append(results, e.addResult(c))
	}
	switch {
	case aborted:
		e.scan.Aborted = true
		e.messages = append(e.messages, t.Label+": "+abortMessage)
	case t.Awaited:
		e.awaited++
	case lagging:
		e.lagging++
	}
	e.trackOthers(table, t, results, skips)
	e.recordHistory(table, t, appeared, missingSince)
}

// track follows the incident of a change rule or a same schema rule.
func (e *evaluation) track(c *check) {
	table, result := c.table, c.result
	switch {
	case c.rule.Spec.Kind == checks.SameRule:
		e.incidents.TrackPeers(table, c.rule.Rule, c.before, result)
	case c.outcome == forgotten:
		e.incidents.Withdraw(table, c.rule.Rule)
	case c.outcome == dropped, c.outcome == compared && (c.state.Dropped || result.Status != checks.Pass || changesColumns(result.Changes)):
		if result.Status == checks.Error {
			// The rule let a named table's drop pass. The Error is for the read error's incident to tell.
			result.Status, result.Message = checks.Pass, c.droppedMessage()
		}
		before := c.before
		if len(result.Changes) == 1 && result.Changes[0].Kind == checks.TableAdd && result.Changes[0].Rename == nil {
			before = spec.Version{}
		}
		table.ChangesSince = func(before spec.Version) []checks.Change {
			return e.exposures.mark(&c.rule.Spec, c.t.Label, e.changesSince(c, before))
		}
		e.incidents.TrackChange(table, c.rule.Rule, before, result)
	}
}

func changesColumns(changes []checks.Change) bool {
	return slices.ContainsFunc(changes, func(c checks.Change) bool { return !c.Ignored && c.Kind != checks.TableAdd })
}

// trackOthers follows a table's expectations and its read error, which need all of its results.
func (e *evaluation) trackOthers(table incident.Table, t *catalog.Table, results []Result, skips incident.Skipped) {
	for _, result := range results {
		if result.Rule.Kind == checks.ExpectedRule {
			rule := models.Rule{ID: result.RuleID, Spec: *result.Rule}
			e.incidents.TrackExpectation(table, &rule, result.Detail, skips)
		}
	}
	if e.sourceErr != nil {
		return
	}
	i := slices.IndexFunc(results, func(r Result) bool { return r.Detail.Status == checks.Error })
	switch {
	case i >= 0:
		e.incidents.TrackReadError(t.Row, results[i].Detail.Message)
	case len(results) > 0 && t.State == catalog.Dropped && t.Membership == catalog.ByName:
		e.incidents.KeepReadError(t.Row)
	}
}

// finish deals with the scan as a whole.
func (e *evaluation) finish() {
	e.judged = true
	clear(e.standing)
	if e.sourceErr != nil {
		e.messages = append(e.messages, e.sourceErr.Error()+" Baselines are unchanged.")
	} else {
		for _, rule := range e.read.idleRules {
			e.messages = append(e.messages, fmt.Sprintf("The rule %q covers no table of this dataset.", rule.Spec.Title()))
		}
		e.messages = slices.Concat(e.messages, e.lonelyRuleMessages(), e.exposures.messages(), e.graceMessages(), e.partialMessages())
		if !e.checkedAny {
			e.sourceErr = errNothingChecked
			e.messages = append(e.messages, errNothingChecked.Error())
		}
	}
	if e.sourceErr != nil {
		e.scan.Status = checks.Worst(e.scan.Status, checks.Error)
		e.incidents.TrackReadError(models.Table{}, e.sourceErr.Error())
	}
	e.scan.TableCount += len(e.read.tables)
	e.scan.Messages = e.messages
	if more := len(e.messages) - maxStoredMessages; more > 0 {
		rest := "And " + plain.Count(more, "more message", "more messages") + "."
		e.scan.Messages = append(slices.Clone(e.messages[:maxStoredMessages]), rest)
	}
}

// lonelyRuleMessages name the same schema rules that pass only because they have nothing to compare.
func (e *evaluation) lonelyRuleMessages() (messages []string) {
	told := lists.Set(e.read.idleRules)
	for key := range e.references {
		told[key.rule] = true
	}
	for _, rule := range e.read.rules {
		if rule.Spec.Kind == checks.SameRule && !told[rule] {
			messages = append(messages, fmt.Sprintf("The rule %q found no two tables to compare.", rule.Spec.Title()))
		}
	}
	return messages
}
