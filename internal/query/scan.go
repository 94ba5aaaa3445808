package query

import (
	"context"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/scan"
	"schemawatch/models"
)

// ScanWithDataset loads a scan and its dataset, which may have been deleted since.
func (s *Service) ScanWithDataset(ctx context.Context, id int64) (models.Dataset, models.Scan, error) {
	q := s.Store.Read(ctx)
	stored, err := q.Scan(id)
	if err != nil {
		return models.Dataset{}, stored, err
	}
	dataset, err := q.DatasetEvenIfDeleted(stored.DatasetID)
	return dataset, stored, err
}

// ScanDetails is a scan with one page of its results.
type ScanDetails struct {
	Dataset models.Dataset
	Scan    models.Scan
	Results models.Paged[scan.Result]
	// Rules are the dataset's now, and OpenIncidents counts its incidents now.
	Rules         []models.Rule
	OpenIncidents int
	// Paths are those of the few results on the page that reach furthest.
	Paths []TableDownstream
}

// ScanDetails loads a scan with one page of its results, the worst first.
func (s *Service) ScanDetails(ctx context.Context, id int64, filter models.ResultFilter, page models.Page) (d ScanDetails, err error) {
	q := s.Store.Read(ctx)
	d.Dataset, d.Scan, err = s.ScanWithDataset(ctx, id)
	if err != nil {
		return d, err
	}
	if d.Rules, err = q.RulesOf(d.Dataset.ID); err != nil {
		return d, err
	}
	if d.Results, err = s.Results(ctx, d.Scan, filter, page); err != nil {
		return d, err
	}
	if d.Paths, err = downstreamOfResults(q, d.Dataset.SourceID, d.Results.Items); err != nil {
		return d, err
	}
	open, err := q.Incidents(models.IncidentFilter{State: models.OpenState, DatasetID: d.Dataset.ID}, models.Page{})
	d.OpenIncidents = open.Total
	return d, err
}

// RunProgress is a run with its dataset and, once it is done, its scan.
type RunProgress struct {
	Run     models.Run
	Dataset models.Dataset
	Scan    models.Scan
	// Checked is true if the scan has a result for the rule and table that were asked about.
	Checked bool
}

// RunProgress says how a run stands.
func (s *Service) RunProgress(ctx context.Context, run models.Run, ruleID, tableID int64) (p RunProgress, err error) {
	q := s.Store.Read(ctx)
	p.Run = run
	p.Dataset, err = q.DatasetEvenIfDeleted(run.DatasetID)
	if err != nil || run.State != models.RunDone {
		return p, err
	}
	if p.Scan, err = q.Scan(run.ScanID); err != nil {
		return p, err
	}
	_, err = q.Result(p.Scan, ruleID, tableID)
	if problem.Is(err, problem.Missing) {
		return p, nil
	}
	p.Checked = err == nil
	return p, err
}
