package api

import (
	"context"
	"maps"
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lineage"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// IncidentGroup is the incidents that one scan opened, or revised, in the same way under one rule.
type IncidentGroup struct {
	ID           int64               `json:"id"`
	Size         int                 `json:"size" doc:"All the incidents that joined it. One that is revised leaves it, and is still counted here."`
	Open         int                 `json:"open"`
	Acknowledged int                 `json:"acknowledged" doc:"Those of the open ones."`
	Closed       int                 `json:"closed"`
	Kind         models.IncidentKind `json:"kind" enum:"change,expectation,read_error"`
	Level        checks.Status       `json:"level" enum:"warn,fail,error"`
	DatasetID    int64               `json:"dataset_id"`
	RuleID       int64               `json:"rule_id,omitempty"`
	ScanID       int64               `json:"scan_id"`
	ParentID     int64               `json:"parent_id,omitempty" doc:"The group that its incidents were in before this revision."`
	FormedAt     time.Time           `json:"formed_at"`
	Stragglers   spec.Stragglers     `json:"stragglers" doc:"The tables that did not change when most of their name did, and have not changed since."`
}

func groupOf(g *models.GroupSummary) IncidentGroup {
	return IncidentGroup{
		ID: g.ID, Size: g.Size, Open: g.Open, Acknowledged: g.Acknowledged, Closed: g.Closed, Kind: g.Kind, Level: g.Level,
		DatasetID: g.DatasetID, RuleID: g.RuleID, ScanID: g.ScanID, ParentID: g.ParentID, FormedAt: g.FormedAt.UTC(),
		Stragglers: spec.Stragglers{Count: g.Stragglers.Count, Tables: neverNull(g.Stragglers.Tables)},
	}
}

// groupsAmong describes those of some groups that more than one incident joined.
func (s Service) groupsAmong(ctx context.Context, ids []int64) ([]IncidentGroup, error) {
	groups, err := s.Store.Read(ctx).GroupSummaries(ids)
	return lists.Map(slices.Sorted(maps.Keys(groups)), func(id int64) IncidentGroup { return groupOf(groups[id]) }), err
}

// GroupFinding is a group with what its incidents have in common. That is empty once all have left it.
type GroupFinding struct {
	IncidentGroup
	Message    string             `json:"message"`
	Changes    []checks.Change    `json:"changes" doc:"As one of its tables has them, without hits and reasons."`
	Violations []checks.Violation `json:"violations"`
}

func groupFindingOf(group *models.GroupSummary, example models.Incident) GroupFinding {
	shared := alike.Shared(example.Finding())
	return GroupFinding{groupOf(group), shared.Message, neverNull(shared.Changes), neverNull(shared.Violations)}
}

// IncidentGroupsRequest narrows the list of groups to those with an incident that fits.
type IncidentGroupsRequest struct {
	Paging
	IncidentFilters
}

// IncidentGroups lists the groups that more than one incident joined, in the order of Incidents.
func (s Service) IncidentGroups(ctx context.Context, in IncidentGroupsRequest) (Page[GroupFinding], error) {
	filter := in.filter()
	filter.Grouped = true
	entries, err := s.Store.Read(ctx).IncidentEntries(filter, in.asked())
	// An incident may have been revised between two of the queries.
	entries.Items = lists.Keep(entries.Items, func(e models.IncidentEntry) bool { return e.Group != nil })
	return pageOf(in.Paging, entries, func(e models.IncidentEntry) GroupFinding { return groupFindingOf(e.Group, e.Incident) }), err
}

// GroupDetails is a group with the other rules that report its change.
type GroupDetails struct {
	GroupFinding
	Elsewhere  []OtherRule     `json:"elsewhere" doc:"What accepting it with everywhere would close too."`
	Downstream *lineage.Impact `json:"downstream,omitempty" doc:"What any of its incidents hits, if dbt knows of anything."`
}

// OtherRule has open incidents for the same change of the same tables.
type OtherRule struct {
	DatasetID int64  `json:"dataset_id"`
	Dataset   string `json:"dataset"`
	RuleID    int64  `json:"rule_id"`
	Rule      string `json:"rule"`
	Incidents int    `json:"incidents"`
}

func otherRulesOf(twins []models.TwinCount) []OtherRule {
	return mapped(twins, func(t models.TwinCount) OtherRule {
		return OtherRule{t.DatasetID, t.Dataset.Name, t.RuleID, t.Rule.Spec.Title(), t.Count}
	})
}

// IncidentGroup loads a group. Incidents lists what is in it.
func (s Service) IncidentGroup(ctx context.Context, in ByID) (GroupDetails, error) {
	d, err := s.Monitor.Queries.Group(ctx, in.ID)
	return GroupDetails{groupFindingOf(&d.GroupSummary, d.Example), otherRulesOf(d.Twins), d.Downstream.Impact.BeyondViews()}, err
}
