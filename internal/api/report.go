package api

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lineage"
	"schemawatch/internal/scan"
	"schemawatch/models"
)

// Report is one or more scans with all of their results.
type Report struct {
	Status        checks.Status   `json:"status" enum:"pass,warn,fail,error" doc:"The worst of the scans'."`
	Messages      []string        `json:"messages" doc:"The scans' own messages, such as an abort."`
	Notes         []string        `json:"notes" doc:"Remarks on the request, such as an alert that was not delivered."`
	Losses        []Loss          `json:"losses,omitempty" doc:"What applying the files took away, if anything."`
	Scans         []Scan          `json:"scans"`
	OpenIncidents []Incident      `json:"open_incidents" doc:"Those of the scanned datasets that are open now."`
	Results       []Result        `json:"results"`
	Groups        []IncidentGroup `json:"groups,omitempty" doc:"For a check, the open incidents' groups that more than one incident joined."`

	// These stand in for the two lists where the store has them, as they may be too long to hold.
	storedIncidents Pages[Incident]
	storedResults   Pages[Result]
}

// Pages hands over a list a page at a time.
type Pages[T any] func(each func([]T) error) error

func pagesOf[T any](list []T, stored Pages[T]) Pages[T] {
	if stored != nil {
		return stored
	}
	return func(each func([]T) error) error { return each(list) }
}

// IncidentPages gives the open incidents, wherever they are.
func (r Report) IncidentPages() Pages[Incident] { return pagesOf(r.OpenIncidents, r.storedIncidents) }

// ResultPages gives the results, wherever they are.
func (r Report) ResultPages() Pages[Result] { return pagesOf(r.Results, r.storedResults) }

// storedReport is the report of a past scan. Its lists are read as they are written out.
func (s Service) storedReport(ctx context.Context, scanID int64) (Report, error) {
	dataset, stored, err := s.Monitor.Queries.ScanWithDataset(ctx, scanID)
	report := ReportOf(scan.Report{Dataset: dataset, Scan: stored})
	report.storedIncidents = s.openIncidents(ctx, dataset)
	report.storedResults = func(each func([]Result) error) error {
		graph, err := s.Store.Read(ctx).Lineage(dataset.SourceID)
		if err != nil {
			return err
		}
		return s.Monitor.Queries.EachResults(ctx, stored, func(page []scan.Result) error {
			return each(traceResults(graph, resultsOf(dataset, stored, page...)))
		})
	}
	return report, err
}

func (s Service) openIncidents(ctx context.Context, dataset models.Dataset) Pages[Incident] {
	return func(each func([]Incident) error) error {
		graph, err := s.Store.Read(ctx).Lineage(dataset.SourceID)
		if err != nil {
			return err
		}
		var budget lineage.Budget
		return s.Monitor.Queries.EachOpenIncidents(ctx, dataset.ID, func(page []models.Incident) error {
			return each(traceIncidents(graph, &budget, incidentsOf(dataset, page)))
		})
	}
}

// ReportOf puts the scans of some datasets together.
func ReportOf(reports ...scan.Report) Report {
	results := 0
	for _, one := range reports {
		results += len(one.Results)
	}
	report := Report{
		Status: checks.Pass, Messages: []string{}, Notes: []string{},
		Scans: []Scan{}, OpenIncidents: []Incident{}, Results: make([]Result, 0, results),
	}
	for _, one := range reports {
		report.Status = checks.Worst(report.Status, one.Scan.Status)
		report.Messages = append(report.Messages, one.Scan.Messages...)
		report.Scans = append(report.Scans, scanOf(one.Dataset, one.Scan))
		report.Results = appendResults(report.Results, one.Dataset, one.Scan, one.Results)
		report.OpenIncidents = append(report.OpenIncidents, incidentsOf(one.Dataset, one.Incidents)...)
	}
	return report
}

func incidentsOf(dataset models.Dataset, incidents []models.Incident) []Incident {
	return lists.Map(incidents, func(incident models.Incident) Incident {
		incident.Dataset = dataset
		return incidentOf(incident)
	})
}
