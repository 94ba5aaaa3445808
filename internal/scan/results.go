package scan

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"hash/fnv"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

const unnoticedMessage = "This rule has no baseline yet, but the table had another schema when it was last seen. " +
	"Its history shows what changed."

func baselineOf(state models.RuleState) spec.Version {
	return spec.Version{SnapshotID: state.BaselineID, ObjectID: state.ObjectID}
}

func baselineStateOf(state models.RuleState) baselineState {
	switch {
	case state.Dropped:
		return dropReported
	case state.BaselineID != 0:
		return hasBaseline
	case state.Appeared:
		return newTable
	default:
		return noBaseline
	}
}

// addDetails adds to a result what takes the store to know. None of it changes the status.
func (e *evaluation) addDetails(c *check) {
	t, result := c.t, &c.result
	isPeer := c.rule.Spec.Kind == checks.SameRule && c.outcome != notRead
	if c.outcome == compared || c.outcome == skipped || isPeer {
		result.Columns = t.Columns
	}
	if isPeer && c.before.SnapshotID == 0 && c.peers.model != nil {
		c.before = c.table.Now
	}
	if (c.outcome == compared || c.outcome == dropped || isPeer) && c.before.SnapshotID != 0 {
		result.Reference = t.Columns
		if c.before.SnapshotID != t.SnapshotID {
			result.Reference = len(e.part.snapshot(c.before.SnapshotID).Columns)
		}
	}
	if result.FirstCheck && t.EverRead() && len(c.table.ChangesSince(c.table.Last)) > 0 {
		result.Message = unnoticedMessage
	}
}

// addResult reports a result and moves the rule's state on. It stores the result only if the current row says otherwise.
func (e *evaluation) addResult(c *check) Result {
	rule, state, key := c.rule.Rule, c.state, stateKey{c.rule.ID, c.t.Row.ID}
	row := models.Result{
		RuleID: rule.ID, TableID: c.t.Row.ID, Table: c.t.Label, ScanID: e.scan.ID, DatasetID: e.scan.DatasetID,
		Lasting: c.outcome.lasts(), SampleID: c.table.Now.SnapshotID, BaselineID: c.before.SnapshotID, Detail: c.result,
	}
	if rule.Spec.Kind == checks.ChangeRule && state.BaselineID != 0 && c.against == "" {
		row.BaselineAt = cmp.Or(state.BaselineAt, e.scan.PreviousAt)
	}

	found := Result{Result: row, Rule: &rule.Spec}
	earlier, carried := e.part.carried[key]
	if carried {
		row = carryOn(earlier, row)
	}

	next := e.nextState(c)
	next.Digest = digestOf(row)
	// A table that comes to count as added has the sample that it had.
	isNews := !row.Lasting && (len(row.Detail.Changes) > 0 || row.Detail.Message != "")
	if state.ResultScanID == 0 || state.Digest != next.Digest || carried || isNews {
		e.endResult(state)
		next.ResultScanID = e.scan.ID
		e.record.Results = append(e.record.Results, row)
	}
	if next != state {
		e.record.States = append(e.record.States, next)
	}

	delete(e.states, key)
	e.count(Result{Result: row, Rule: &rule.Spec})
	return found
}

// lasts reports whether the next scan gives the same result, unless something changes.
func (o outcome) lasts() bool { return o != compared && o != dropped && o != expired && o != forgotten }

func (e *evaluation) count(result Result) {
	e.checkedAny = true
	e.scan.Count(result.Detail.Status)
	if e.keepsResults {
		e.results = append(e.results, result)
	}
}

// digestOf is a hash of what a row says about later scans. A lasting row repeats its
// result. Any other says "Pass" for as long as its sample stays the same.
func digestOf(row models.Result) int64 {
	data := binary.AppendVarint(make([]byte, 0, 5*binary.MaxVarintLen64), row.SampleID)
	if row.Lasting {
		data = binary.AppendVarint(data, row.BaselineID)
		data = binary.AppendVarint(data, int64(row.Detail.Columns))
		data = binary.AppendVarint(data, int64(row.Detail.Reference))
	}
	// Most results are a Pass, which holds nothing but its counts.
	if row.Lasting && (row.Detail.Status != checks.Pass || row.Detail.Message == aloneMessage) {
		text, _ := json.Marshal(row.Detail)
		data = append(data, text...)
	}
	digest := fnv.New64a()
	digest.Write(data)
	return int64(digest.Sum64())
}

// pinBaselineTime notes when a baseline was taken, now that it is older than the last scan.
func (e *evaluation) pinBaselineTime(state *models.RuleState) {
	if state.BaselineID != 0 {
		state.BaselineAt = cmp.Or(state.BaselineAt, e.scan.PreviousAt)
	}
}

func (e *evaluation) endResult(state models.RuleState) {
	if state.ResultScanID != 0 {
		e.record.Ended[state.RuleID] = append(e.record.Ended[state.RuleID], state.TableID)
	}
}

// endLeftResults ends some of the results of rules and tables that this scan did not check.
func (e *evaluation) endLeftResults() error {
	var left []models.RuleState
	for key, state := range e.states {
		if len(left) == e.partSize {
			break
		}
		delete(e.states, key)
		if state.ResultScanID != 0 {
			left = append(left, state)
		}
	}
	e.done = len(e.states) == 0
	carried, err := e.loadCarried(e.part.q, lists.Map(left, func(state models.RuleState) int64 { return state.TableID }))
	for _, state := range left {
		if rule := e.carriedRule(state); rule != nil {
			e.count(Result{Result: carried[stateKey{state.RuleID, state.TableID}], Rule: rule})
			e.countCarriedTable(state.TableID)
			continue
		}
		e.endResult(state)
		state.ResultScanID, state.MissingSince, state.Shape = 0, nil, 0
		if !isYoung(state) {
			state.PendingSince = nil
		}
		e.pinBaselineTime(&state)
		e.record.States = append(e.record.States, state)
	}
	return err
}
