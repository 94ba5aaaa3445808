package api

import (
	"context"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lineage"
	"schemawatch/models"
)

// Incident is a warn, fail or error that stays open until someone accepts it or its cause goes away.
type Incident struct {
	ID        int64               `json:"id"`
	Revision  int                 `json:"revision"`
	Kind      models.IncidentKind `json:"kind" enum:"change,expectation,read_error"`
	Level     checks.Status       `json:"level" enum:"warn,fail,error"`
	Open      bool                `json:"open"`
	DatasetID int64               `json:"dataset_id"`
	Dataset   string              `json:"dataset"`
	TableID   int64               `json:"table_id,omitempty"`
	Table     string              `json:"table,omitempty" doc:"Absent when the whole source is down."`
	RuleID    int64               `json:"rule_id,omitempty"`
	Rule      string              `json:"rule,omitempty" doc:"Absent for a read error."`
	GroupID   int64               `json:"group_id,omitempty" doc:"Shared by the incidents that one scan opened or revised alike. It changes with each revision."`

	Message    string             `json:"message"`
	Changes    []checks.Change    `json:"changes" doc:"The whole difference from the schema before the incident opened."`
	Violations []checks.Violation `json:"violations"`
	Against    string             `json:"against,omitempty" doc:"The table that it was compared with, if not with its own baseline."`
	Downstream *lineage.Impact    `json:"downstream,omitempty" doc:"What the breaking changes hit, if dbt knows of anything. The list of incidents leaves it out."`

	OpenedAt         time.Time          `json:"opened_at"`
	RevisedAt        time.Time          `json:"revised_at"`
	Assignee         string             `json:"assignee,omitempty"`
	AcknowledgedAt   time.Time          `json:"acknowledged_at,omitzero" required:"false"`
	AcknowledgedBy   string             `json:"acknowledged_by,omitempty"`
	AcknowledgedNote string             `json:"acknowledged_note,omitempty"`
	ClosedAt         time.Time          `json:"closed_at,omitzero" required:"false"`
	ClosedBy         string             `json:"closed_by,omitempty"`
	CloseReason      models.CloseReason `json:"close_reason,omitempty" enum:"accepted,reverted,resolved,no longer watched"`
	Note             string             `json:"note,omitempty"`
}

// incidentOf describes an incident that was loaded with its dataset, rule and table.
func incidentOf(i models.Incident) Incident {
	incident := Incident{
		ID: i.ID, Revision: i.Revision, Kind: i.Kind, Level: i.Level, Open: i.Open(),
		DatasetID: i.DatasetID, Dataset: i.Dataset.Name, TableID: i.TableID, Table: i.Table.Name, RuleID: i.RuleID, GroupID: i.GroupID,
		Message: i.Finding().Message, Changes: neverNull(i.Detail.Changes), Violations: neverNull(i.Detail.Violations), Against: i.Detail.Against,
		OpenedAt: i.OpenedAt.UTC(), RevisedAt: i.RevisedAt.UTC(), Assignee: i.Assignee,
		AcknowledgedAt: inUTC(i.AcknowledgedAt), AcknowledgedBy: i.AcknowledgedBy, AcknowledgedNote: i.AcknowledgedNote,
		ClosedAt: inUTC(i.ClosedAt), ClosedBy: i.ClosedBy, CloseReason: i.CloseReason, Note: i.Note,
	}
	if i.RuleID != 0 {
		incident.Rule = i.Rule.Spec.Title()
	}
	return incident
}

// IncidentsRequest narrows the list of incidents.
type IncidentsRequest struct {
	Search
	IncidentFilters
	TableID int64 `query:"table_id"`
	GroupID int64 `query:"group_id"`
}

// IncidentFilters narrow a list of incidents, or of their groups.
type IncidentFilters struct {
	State        models.IncidentState `query:"state" enum:"open,unacknowledged,acknowledged,closed" doc:"Acknowledged incidents are open ones too."`
	Kind         models.IncidentKind  `query:"kind" enum:"change,expectation,read_error"`
	Level        checks.Status        `query:"level" enum:"warn,fail,error"`
	DatasetID    int64                `query:"dataset_id"`
	RuleID       int64                `query:"rule_id"`
	BreakingOnly bool                 `query:"breaking_only"`
	Assignee     string               `query:"assignee" maxLength:"1000"`
	Owner        string               `query:"owner"`
	Tag          string               `query:"tag" maxLength:"1000" doc:"The dataset's or the rule's."`
}

func (in IncidentFilters) filter() models.IncidentFilter {
	return models.IncidentFilter{
		State: in.State, Kind: in.Kind, Level: in.Level, DatasetID: in.DatasetID, RuleID: in.RuleID,
		Owner: in.Owner, Tag: in.Tag, BreakingOnly: in.BreakingOnly, Assignee: in.Assignee,
	}
}

// Incidents lists open incidents first, of those the worst first, then the breaking, then the newest.
func (s Service) Incidents(ctx context.Context, in IncidentsRequest) (Page[Incident], error) {
	filter := in.filter()
	filter.Search, filter.TableID, filter.GroupID = in.Text, in.TableID, in.GroupID
	incidents, err := s.Store.Read(ctx).Incidents(filter, in.asked())
	return pageOf(in.Paging, incidents, incidentOf), err
}

// IncidentDetails is an incident with its steps and its comparison.
type IncidentDetails struct {
	Incident
	Steps      Page[IncidentStep] `json:"steps" doc:"Newest first."`
	Comparison []ComparisonRow    `json:"comparison"`
	Elsewhere  []OtherRule        `json:"elsewhere" doc:"What accepting it with everywhere would close too."`
}

// IncidentStep is one revision of an incident, with the changes since the one before.
type IncidentStep struct {
	Revision int       `json:"revision"`
	ScanID   int64     `json:"scan_id"`
	At       time.Time `json:"at"`
	Finding
}

// Incident loads an incident with a page of its steps.
func (s Service) Incident(ctx context.Context, in PagingIn) (IncidentDetails, error) {
	d, err := s.Monitor.Queries.Incident(ctx, in.ID)
	if err != nil {
		return IncidentDetails{}, err
	}
	revisions, err := s.Store.Read(ctx).IncidentRevisions(in.ID, in.asked())
	steps := pageOf(in.Paging, revisions, func(r models.IncidentRevision) IncidentStep {
		return IncidentStep{r.Revision, r.ScanID, r.At.UTC(), findingOf(r.Detail)}
	})
	incident := incidentOf(d.Incident)
	incident.Downstream = d.Downstream.Impact.BeyondViews()
	return IncidentDetails{incident, steps, rowsFor(d.Rule.Spec, d.Before, d.After, d.Detail.Changes), otherRulesOf(d.Twins)}, err
}
