package query

import (
	"context"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/models"
)

// IncidentDetails is an incident with the schemas that its comparison shows.
type IncidentDetails struct {
	models.Incident
	// Before and After are nil where there was no table.
	Before, After *checks.Schema
	Downstream    Downstream
	Twins         []models.TwinCount
}

// Incident loads an incident with its schemas.
func (s *Service) Incident(ctx context.Context, id int64) (IncidentDetails, error) {
	q := s.Store.Read(ctx)
	incident, err := q.Incident(id)
	if err != nil {
		return IncidentDetails{}, err
	}
	downstream, err := downstreamOf(q, incident.Table, incident.Detail.Changes)
	if err != nil {
		return IncidentDetails{}, err
	}
	twins, err := q.TwinsOfIncident(id)
	if err != nil {
		return IncidentDetails{}, err
	}
	schemas, err := q.Schemas(incident.BeforeID, incident.AfterID)
	return IncidentDetails{
		Incident: incident, Before: schemas[incident.BeforeID], After: schemas[incident.AfterID], Downstream: downstream, Twins: twins,
	}, err
}

// IncidentTimeline is an incident with one page of its steps.
type IncidentTimeline struct {
	IncidentDetails
	Steps models.Paged[models.IncidentRevision]
	// Acknowledgements are by revision.
	Acknowledgements map[int][]models.Acknowledgement
	// ScansKept holds the steps' scans that retention has not removed.
	ScansKept  map[int64]bool
	RuleExists bool
	// Group is nil if no other incident joined it.
	Group *models.GroupSummary
}

// IncidentTimeline loads an incident with its steps, newest first, and who did what.
func (s *Service) IncidentTimeline(ctx context.Context, id int64, page models.Page) (timeline IncidentTimeline, err error) {
	q := s.Store.Read(ctx)
	if timeline.IncidentDetails, err = s.Incident(ctx, id); err != nil {
		return timeline, err
	}
	timeline.RuleExists = timeline.RuleID != 0 && timeline.Rule.DeletedAt == nil && timeline.Dataset.DeletedAt == nil
	if timeline.Steps, err = q.IncidentRevisions(id, page); err != nil {
		return timeline, err
	}
	if timeline.Acknowledgements, err = q.Acknowledgements(id); err != nil {
		return timeline, err
	}
	groups, err := q.GroupSummaries([]int64{timeline.GroupID})
	if err != nil {
		return timeline, err
	}
	timeline.Group = groups[timeline.GroupID]
	scanIDs := lists.Map(timeline.Steps.Items, func(step models.IncidentRevision) int64 { return step.ScanID })
	timeline.ScansKept, err = q.ScansKept(scanIDs)
	return timeline, err
}

// FilteredIncidents is one page of incidents, with what the list can be narrowed by.
type FilteredIncidents struct {
	Incidents models.Paged[models.IncidentEntry]
	// HasTwins is true if other rules report the change of one of them too.
	HasTwins     bool
	Datasets     []models.Dataset
	Owners, Tags []string
	Assignees    []string
}

// FilteredIncidents lists incidents, with the datasets, owners and tags in use.
func (s *Service) FilteredIncidents(ctx context.Context, filter models.IncidentFilter, page models.Page) (found FilteredIncidents, err error) {
	q := s.Store.Read(ctx)
	if found.Incidents, err = q.IncidentEntries(filter, page); err != nil {
		return found, err
	}
	open := lists.Keep(found.Incidents.Items, models.IncidentEntry.Open)
	twins, err := q.Twins(lists.Map(open, func(e models.IncidentEntry) int64 { return e.ID }))
	if err != nil {
		return found, err
	}
	found.HasTwins = len(twins) > 0
	if found.Datasets, err = q.Datasets(models.DatasetFilter{}); err != nil {
		return found, err
	}
	if found.Assignees, err = q.Assignees(); err != nil {
		return found, err
	}
	rules, err := q.AllRules(models.RuleFilter{})
	for _, dataset := range found.Datasets {
		found.Owners, found.Tags = append(found.Owners, dataset.Owner), append(found.Tags, dataset.Tags...)
	}
	for _, rule := range rules {
		found.Tags = append(found.Tags, rule.Spec.Tags...)
	}
	found.Owners, found.Tags = distinctWords(found.Owners), distinctWords(found.Tags)
	return found, err
}

func distinctWords(words []string) []string {
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return word == "" })
}
