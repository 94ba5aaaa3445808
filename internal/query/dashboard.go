// Package query loads what a page or a reply shows, where that takes more than
// one query of the store. It changes nothing.
package query

import (
	"context"
	"slices"
	"time"

	"schemawatch/internal/connector"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// Service answers queries.
type Service struct {
	Store     *txn.Store
	Connector *connector.Connector
}

// maxTopIncidents is how many open incidents the dashboard holds.
const maxTopIncidents = 8

// failureIsNews is how long the dashboard tells of a lost alert on a channel that works again. It spans a weekend.
const failureIsNews = 3 * 24 * time.Hour

// Dashboard is the state of all that is watched.
type Dashboard struct {
	Tables models.TableStates
	// Pressing are the worst of the open incidents.
	Pressing      []models.IncidentEntry
	OpenIncidents int
	Datasets      []DatasetSummary
	// FailingAlerts has the alert that failed last, for each channel whose alerts are not arriving.
	FailingAlerts []models.Delivery
	// Start is nil once any dataset has been scanned.
	Start *Start
}

// Start is how far a new installation has come towards its first scan.
type Start struct {
	HasSource, HasRule bool
	// DatasetID is the dataset to go on with, or 0 if there is none.
	DatasetID int64
}

// Dashboard loads the state of all that is watched, in a fixed number of queries.
func (s *Service) Dashboard(ctx context.Context) (d Dashboard, err error) {
	q := s.Store.Read(ctx)
	if d.Datasets, err = s.Summaries(ctx); err != nil {
		return d, err
	}
	if d.Tables, err = q.TableStates(); err != nil {
		return d, err
	}
	open := models.IncidentFilter{State: models.OpenState}
	pressing, err := q.IncidentEntries(open, models.Page{Size: maxTopIncidents, Rough: true})
	if err != nil {
		return d, err
	}
	counted, err := q.Incidents(open, models.Page{})
	if err != nil {
		return d, err
	}
	d.Pressing, d.OpenIncidents = pressing.Items, counted.Total
	if d.FailingAlerts, err = q.LatestFailures(s.Store.Now().Add(-failureIsNews)); err != nil {
		return d, err
	}
	if !slices.ContainsFunc(d.Datasets, func(s DatasetSummary) bool { return s.LastScanID != 0 }) {
		d.Start, err = startOf(q, d.Datasets)
	}
	return d, err
}

func startOf(q models.Queries, datasets []DatasetSummary) (*Start, error) {
	sources, err := q.Sources()
	if err != nil || len(datasets) == 0 {
		return &Start{HasSource: len(sources) > 0}, err
	}
	rules, err := q.Rules(models.RuleFilter{}, models.Page{Size: 1})
	if len(rules.Items) == 0 {
		return &Start{HasSource: true, DatasetID: datasets[0].ID}, err
	}
	return &Start{HasSource: true, HasRule: true, DatasetID: rules.Items[0].DatasetID}, err
}
