package api

import "context"

// Overview counts what needs attention.
type Overview struct {
	Tables          TableCounts `json:"tables"`
	OpenIncidents   int         `json:"open_incidents"`
	Datasets        int         `json:"datasets"`
	OverdueDatasets int         `json:"overdue_datasets"`
	FailingChannels int         `json:"failing_channels" doc:"Channels whose alerts are not arriving."`
}

// TableCounts counts the watched tables by their worst open incident.
type TableCounts struct {
	Failing    int `json:"failing"`
	Unreadable int `json:"unreadable"`
	Warning    int `json:"warning"`
	Healthy    int `json:"healthy"`
	Unscanned  int `json:"unscanned"`
	Missing    int `json:"missing" doc:"Tables that are gone, but within their dataset's grace."`
}

// Overview gives the counts of the overview page.
func (s Service) Overview(ctx context.Context, _ struct{}) (Overview, error) {
	d, err := s.Monitor.Queries.Dashboard(ctx)
	t := d.Tables
	tables := TableCounts{Failing: t.Failing, Unreadable: t.Unreadable, Warning: t.Warning, Healthy: t.Healthy, Unscanned: t.Unscanned, Missing: t.Missing}
	overview := Overview{Tables: tables, OpenIncidents: d.OpenIncidents, Datasets: len(d.Datasets)}
	overview.FailingChannels = len(d.FailingAlerts)
	for _, dataset := range d.Datasets {
		if dataset.Overdue {
			overview.OverdueDatasets++
		}
	}
	return overview, err
}
