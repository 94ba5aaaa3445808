package query

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/scan"
	"schemawatch/models"
)

// Results lists a page of a scan's results, the worst first.
func (s *Service) Results(ctx context.Context, stored models.Scan, filter models.ResultFilter, page models.Page) (models.Paged[scan.Result], error) {
	q := s.Store.Read(ctx)
	rows, err := q.Results(stored, filter, page)
	if err != nil {
		return models.Paged[scan.Result]{}, err
	}
	results, err := scan.WithRules(q, stored, rows.Items)
	return models.Paged[scan.Result]{Items: results, Total: rows.Total, More: rows.More}, err
}

// CheckDetails is one result with all that its page shows.
type CheckDetails struct {
	Dataset models.Dataset
	Scan    models.Scan
	scan.Result
	// Baseline and Sample are nil where there was none.
	Baseline, Sample *checks.Schema
	// Incident is the one that is open now for this rule and table, if any.
	Incident *models.Incident
	Twins    []models.TwinCount
	// Closed is the incident that this result was a step of, if it has closed since.
	Closed     *models.Incident
	RuleExists bool
	Downstream Downstream
}

// CheckDetails loads what one rule found for one table in a scan.
func (s *Service) CheckDetails(ctx context.Context, scanID, ruleID, tableID int64) (details CheckDetails, err error) {
	q := s.Store.Read(ctx)
	details.Dataset, details.Scan, err = s.ScanWithDataset(ctx, scanID)
	if err != nil {
		return details, err
	}
	row, err := q.Result(details.Scan, ruleID, tableID)
	if err != nil {
		return details, err
	}
	results, err := scan.WithRules(q, details.Scan, []models.Result{row})
	if err != nil {
		return details, err
	}
	schemas, err := q.Schemas(row.BaselineID, row.SampleID)
	if err != nil {
		return details, err
	}
	details.Result, details.Baseline, details.Sample = results[0], schemas[row.BaselineID], schemas[row.SampleID]
	if details.RuleExists, err = q.RuleExists(ruleID); err != nil {
		return details, err
	}
	changed := models.Table{SourceID: details.Dataset.SourceID, Name: details.Table}
	if details.Downstream, err = downstreamOf(q, changed, row.Detail.Changes); err != nil {
		return details, err
	}
	closed, found, err := q.ClosedIncidentOf(row)
	if err != nil {
		return details, err
	}
	if found {
		details.Closed = &closed
	}
	open, err := q.Incidents(models.IncidentFilter{State: models.OpenState, RuleID: ruleID, TableID: tableID}, models.Page{Size: 1})
	if len(open.Items) > 0 {
		details.Incident = &open.Items[0]
		details.Twins, err = q.TwinsOfIncident(details.Incident.ID)
	}
	return details, err
}
