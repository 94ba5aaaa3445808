package cli

import (
	"fmt"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/api"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/spec"
	"schemawatch/internal/wording"
	"schemawatch/models"
)

// maxNames is how many tables, stragglers or hits a group's row names.
const maxNames = 10

// gatherResults puts together the results that differ only by their table. Quiet ones stay apart.
func gatherResults(results []*api.Result) [][]*api.Result {
	type key struct {
		dataset, rule, finding string
		ruleID                 int64
		status                 checks.Status
		alone                  *api.Result
	}
	return alike.Gather(results, func(r *api.Result) key {
		if isQuiet(r) {
			return key{alone: r}
		}
		return key{r.Dataset, r.Rule, alike.Key(r.Table, findingIn(r)), r.RuleID, r.Status, nil}
	})
}

func findingIn(r *api.Result) checks.Result {
	return checks.Result{Message: r.Message, Changes: r.Changes, Violations: r.Violations}
}

// groupResult stands for several results, and has the details that say which.
func groupResult(results []*api.Result, behind spec.Stragglers) (*api.Result, []detail) {
	one, merged := *results[0], alike.Merge(lists.Map(results, findingIn))
	tables := lists.Unique(lists.Map(results, func(r *api.Result) string { return r.Table }))
	one.Table, one.Message = plain.Count(len(tables), "table", "tables"), merged.Message
	return &one, append(ofMany(detailsWithin(maxNames, merged.Changes, wording.BeyondMessage(merged.Violations))), whichTables(tables, behind)...)
}

func ofMany(details []detail) []detail {
	for i := range details {
		details[i].text = wording.OfMany(details[i].text)
	}
	return details
}

func inTables(tables []string) detail {
	return detail{text: "In " + wording.Names(wording.FirstNames(tables, maxNames), len(tables))}
}

func whichTables(tables []string, behind spec.Stragglers) []detail {
	details := []detail{inTables(tables)}
	if behind.Count > 0 {
		details = append(details, detail{text: wording.LeftBehind(behind.Count) + ": " + wording.Names(behind.Tables, behind.Count)})
	}
	return details
}

// stragglerFinder returns what finds the tables that some like results leave behind.
func stragglerFinder(report api.Report) func([]*api.Result) spec.Stragglers {
	if len(report.Scans) > 0 && report.Scans[0].ID == 0 {
		return dryRunStragglers(report.Results)
	}
	type key struct{ ruleID, tableID int64 }
	groups, behind := groupsByID(report), map[key]spec.Stragglers{}
	for _, incident := range report.OpenIncidents {
		if group := groups[incident.GroupID]; group.Stragglers.Count > 0 {
			behind[key{incident.RuleID, incident.TableID}] = group.Stragglers
		}
	}
	return func(results []*api.Result) spec.Stragglers {
		if len(results[0].Changes) == 0 {
			return spec.Stragglers{}
		}
		return behind[key{results[0].RuleID, results[0].TableID}]
	}
}

// dryRunStragglers goes by the results alone, as a dry run forms no groups in the store.
func dryRunStragglers(all []api.Result) func([]*api.Result) spec.Stragglers {
	type key struct{ dataset, rule, name string }
	keyOf := func(r *api.Result) key {
		selector, _ := checks.ParseStoredName(r.Table) // One that does not read back has no namesakes.
		return key{r.Dataset, r.Rule, selector.Name.Text}
	}
	namesakes := map[key][]*api.Result{}
	for i := range all {
		k := keyOf(&all[i])
		namesakes[k] = append(namesakes[k], &all[i])
	}
	return func(results []*api.Result) (behind spec.Stragglers) {
		for _, hit := range alike.Gather(results, keyOf) {
			peers, example := namesakes[keyOf(hit[0])], hit[0]
			if example.Kind != checks.ChangeRule || len(example.Changes) == 0 || example.FirstCheck || 2*len(hit) <= len(peers) {
				continue
			}
			for _, peer := range peers {
				// One with as many columns as the rest have now was migrated before them.
				ahead := example.Actual.Columns != example.Reference.Columns && peer.Actual.Columns == example.Actual.Columns
				if isQuiet(peer) && !peer.FirstCheck && !ahead {
					behind.Count, behind.Tables = behind.Count+1, wording.FirstNames(append(behind.Tables, peer.Table), maxNames)
				}
			}
		}
		return behind
	}
}

func groupsByID(report api.Report) map[int64]api.IncidentGroup {
	groups := make(map[int64]api.IncidentGroup, len(report.Groups))
	for _, group := range report.Groups {
		groups[group.ID] = group
	}
	return groups
}

// entry is an open incident, or all those of one group.
type entry struct {
	incidents []api.Incident
	group     api.IncidentGroup
}

// entriesOf lists a report's open incidents with each group once, worst first.
func entriesOf(report api.Report) []entry {
	type key struct{ groupID, incidentID int64 }
	groups := groupsByID(report)
	gathered := alike.Gather(worstFirst(report.OpenIncidents), func(i api.Incident) key {
		if _, grouped := groups[i.GroupID]; grouped {
			return key{groupID: i.GroupID}
		}
		return key{incidentID: i.ID}
	})
	return lists.Map(gathered, func(incidents []api.Incident) entry { return entry{incidents, groups[incidents[0].GroupID]} })
}

func (e entry) acceptable() bool { return e.incidents[0].Kind == models.ChangeIncident }

// handle writes a group as the accept command takes it: gID@SIZE.
func (e entry) handle() string {
	if len(e.incidents) == 1 {
		return handleOf(e.incidents[0])
	}
	return groupHandle(e.group)
}

func groupHandle(group api.IncidentGroup) string { return fmt.Sprintf("g%d@%d", group.ID, group.Size) }

func (e entry) subject() string {
	if len(e.incidents) == 1 {
		return subjectOf(e.incidents[0])
	}
	return plain.Count(len(e.incidents), "table", "tables")
}

func (e entry) details() []detail {
	if len(e.incidents) == 1 {
		return incidentDetails(e.incidents[0])
	}
	merged := alike.Merge(lists.Map(e.incidents, func(i api.Incident) checks.Result {
		return checks.Result{Message: i.Message, Changes: i.Changes, Violations: i.Violations}
	}))
	details := withDownstream(ofMany(findingDetails(maxNames, merged)), downstreamOfIncidents(e.incidents)...)
	return append(details, whichTables(lists.Map(e.incidents, subjectOf), e.group.Stragglers)...)
}
