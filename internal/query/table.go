package query

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/lib/problem"
	"schemawatch/models"
)

// TableTimeline is a table's history with one page of its versions.
type TableTimeline struct {
	TableHistory
	Source   models.Source
	Versions models.Paged[models.TableVersion]
	// Changes, and the Accepted incidents, are by version.
	Changes   map[int64][]checks.Change
	Accepted  map[int64][]models.Incident
	Incidents models.Paged[models.Incident]
}

// TableTimeline loads a table with its versions, newest first, and its worst open incidents.
func (s *Service) TableTimeline(ctx context.Context, id int64, page models.Page) (timeline TableTimeline, err error) {
	q := s.Store.Read(ctx)
	if timeline.TableHistory, err = s.TableHistory(ctx, id); err != nil {
		return timeline, err
	}
	sources, err := q.SourcesEvenIfDeleted()
	if err != nil {
		return timeline, err
	}
	timeline.Source = sources[timeline.SourceID]
	if timeline.Versions, err = q.TableVersions(id, page); err != nil {
		return timeline, err
	}
	if timeline.Changes, err = q.ChangesIn(timeline.Versions.Items); err != nil {
		return timeline, err
	}
	if versions := timeline.Versions.Items; len(versions) > 0 {
		if timeline.Accepted, err = q.AcceptedIncidents(id, versions[len(versions)-1].ScanID); err != nil {
			return timeline, err
		}
	}
	timeline.Incidents, err = q.Incidents(models.IncidentFilter{State: models.OpenState, TableID: id}, models.Page{Size: maxTopIncidents})
	return timeline, err
}

// VersionChoice is a comparison of two versions, with the others that could be chosen.
type VersionChoice struct {
	VersionComparison
	Table models.Table
	// Versions are oldest first.
	Versions []models.TableVersion
}

// ChooseVersions is CompareVersions where a toID of 0 means the newest version.
func (s *Service) ChooseVersions(ctx context.Context, tableID, fromID, toID int64) (choice VersionChoice, err error) {
	q := s.Store.Read(ctx)
	if choice.Table, err = q.Table(tableID); err != nil {
		return choice, err
	}
	if choice.Versions, err = q.History(tableID); err != nil {
		return choice, err
	}
	if len(choice.Versions) == 0 {
		return choice, problem.New(problem.Missing, "No scan has read this table yet, so it has no versions to compare.")
	}
	if toID == 0 {
		toID = choice.Versions[len(choice.Versions)-1].ID
	}
	choice.VersionComparison, err = s.CompareVersions(ctx, tableID, fromID, toID)
	return choice, err
}

// FoundTables is one page of the tables whose name or columns hold some text.
type FoundTables struct {
	Tables  models.Paged[models.Table]
	Sources map[int64]models.Source
}

// FindTables searches the names of all tables and columns that a scan has seen.
func (s *Service) FindTables(ctx context.Context, text string, page models.Page) (found FoundTables, err error) {
	q := s.Store.Read(ctx)
	if found.Tables, err = q.Tables(models.TableFilter{Search: text}, page); err != nil {
		return found, err
	}
	found.Sources, err = q.SourcesEvenIfDeleted()
	return found, err
}
