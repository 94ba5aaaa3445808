package api

import (
	"context"
	"slices"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/query"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/schedule"
	"schemawatch/models"
)

// Dataset is some tables of one source, with an optional schedule.
type Dataset struct {
	ID       int64    `json:"id" readOnly:"true"`
	Name     string   `json:"name"`
	Identity *string  `json:"identity,omitempty" doc:"Tells rule files which dataset this is, whatever its name. An edit that leaves it out keeps it as it is."`
	Project  string   `json:"project,omitempty" readOnly:"true" doc:"The project whose files own it, if any."`
	SourceID int64    `json:"source_id"`
	Source   string   `json:"source" readOnly:"true" doc:"NAME, or NAME@Dev."`
	Tables   []string `json:"tables" doc:"Names or patterns."`
	Exclude  []string `json:"exclude" required:"false"`
	Shards   []string `json:"shards" required:"false" doc:"Patterns whose tables form a series, such as events_*. An edit that leaves it out keeps it as it is."`
	Grace    *string  `json:"grace,omitempty" doc:"How long a table may be missing, new or unlike its peers before that counts, such as 15m. Empty for none. An edit that leaves it out keeps it as it is."`
	Schedule string   `json:"schedule" required:"false" doc:"hourly, daily, weekly, every 5m or a cron line. Empty for none."`
	Timezone string   `json:"timezone" required:"false"`
	Live     *bool    `json:"live,omitempty" doc:"Also scan within seconds of a change. An edit that leaves it out keeps it as it is."`
	Owner    string   `json:"owner" required:"false"`
	Tags     []string `json:"tags" required:"false"`
	Channels []string `json:"channels" required:"false" doc:"The names of channels that hear of it, beside those that hear of all."`
	Filter   string   `json:"filter,omitempty" doc:"The row filter of a DataWorks file. It is kept and never run."`
	Revised

	State         checks.Status `json:"state,omitempty" readOnly:"true" enum:"pass,warn,fail,error" doc:"The worst open incident's level, else pass. Absent before the first scan."`
	OpenIncidents int           `json:"open_incidents" readOnly:"true"`
	TableCount    int           `json:"table_count" readOnly:"true"`
	Paused        bool          `json:"paused" readOnly:"true"`
	Overdue       bool          `json:"overdue" readOnly:"true"`
	BackingOff    bool          `json:"backing_off" required:"false" readOnly:"true" doc:"True while the next scan is put off because the source is failing."`
	NextScanAt    time.Time     `json:"next_scan_at,omitzero" readOnly:"true"`
	LastScanID    int64         `json:"last_scan_id,omitempty" readOnly:"true"`
	RunID         int64         `json:"run_id,omitempty" readOnly:"true" doc:"The run that is queued or under way."`

	LiveState  query.LiveState `json:"live_state,omitempty" readOnly:"true" enum:"starting,watching,slowed,paused,stopped" doc:"Absent unless live is true."`
	LiveReason string          `json:"live_reason,omitempty" readOnly:"true" doc:"Why it is slowed or stopped."`
}

func datasetOf(d query.DatasetSummary) Dataset {
	dataset := Dataset{
		ID: d.ID, Name: d.Name, Identity: &d.Identity, Project: d.Project, SourceID: d.SourceID, Source: d.Source.Ref().String(),
		Tables: mapped(d.Tables, checks.Selector.String), Exclude: mapped(d.Exclude, checks.Selector.String),
		Shards: mapped(d.Shards, checks.Selector.String), Grace: new(schedule.GraceText(d.Grace)),
		Schedule: d.Schedule, Timezone: d.Timezone, Owner: d.Owner, Tags: neverNull(d.Tags), Channels: neverNull(d.Channels), Filter: d.Filter,
		State: d.State, OpenIncidents: d.OpenIncidents, TableCount: d.TableCount, Paused: d.Paused, Overdue: d.Overdue,
		BackingOff: d.BackingOff(), NextScanAt: inUTC(d.DueAt()), LastScanID: d.LastScanID, Revised: revisedOf(d.Revised),
		Live: &d.Live, LiveState: d.Liveness.State, LiveReason: d.Liveness.Reason,
	}
	if d.Run != nil {
		dataset.RunID = d.Run.ID
	}
	return dataset
}

func (s Service) datasetSpec(ctx context.Context, d Dataset) (spec.Dataset, error) {
	spec := spec.Dataset{
		Name: d.Name, Schedule: d.Schedule, Timezone: d.Timezone, Owner: d.Owner, Tags: d.Tags, Channels: d.Channels, Filter: d.Filter,
		Live: d.Live != nil && *d.Live,
	}
	if d.Identity != nil {
		spec.Identity = *d.Identity
	}
	stored, err := s.Store.Read(ctx).Source(d.SourceID)
	if problem.Is(err, problem.Missing) {
		err = problem.InField("source_id", "There is no source with the id %d. /api/sources lists them.", d.SourceID)
	}
	if err != nil {
		return spec, err
	}
	spec.Source = stored.Ref()
	var scopeErr, shardsErr, graceErr error
	spec.Tables, spec.Exclude, scopeErr = parseScope(d.Tables, d.Exclude)
	spec.Shards, shardsErr = parseSelectors("shards", d.Shards)
	if d.Grace != nil {
		spec.Grace, graceErr = schedule.ParseGrace(*d.Grace)
	}
	return spec, slices.Concat(problem.All(scopeErr), problem.All(shardsErr), problem.All(graceErr)).OrNil()
}

// keepLeftOut is for a program from before a field, which sends back only what it knows.
func (d Dataset) keepLeftOut(edited *spec.Dataset, stored models.Dataset) {
	if d.Identity == nil {
		edited.Identity = stored.Identity
	}
	if d.Live == nil {
		edited.Live = stored.Live
	}
	if d.Shards == nil {
		edited.Shards = stored.Shards
	}
	if d.Grace == nil {
		edited.Grace = stored.Grace
	}
}

// DatasetsRequest narrows the list of datasets.
type DatasetsRequest struct {
	Search
	SourceID int64         `query:"source_id"`
	State    checks.Status `query:"state" enum:"pass,warn,fail,error"`
	Owner    string        `query:"owner"`
	Tag      string        `query:"tag"`
	Project  string        `query:"project"`
}

// Datasets lists datasets by name.
func (s Service) Datasets(ctx context.Context, in DatasetsRequest) (Page[Dataset], error) {
	summaries, err := s.Monitor.Queries.Summaries(ctx)
	return pageFrom(in.Paging, slices.DeleteFunc(summaries, func(d query.DatasetSummary) bool {
		wanted := plain.ContainsFold(d.Name, in.Text) && allows(in.SourceID, d.SourceID) && allows(in.State, d.State) && allows(in.Owner, d.Owner)
		return !wanted || !allows(in.Project, d.Project) || in.Tag != "" && !slices.Contains(d.Tags, in.Tag)
	}), datasetOf), err
}

// Dataset loads a dataset with its state.
func (s Service) Dataset(ctx context.Context, in ByID) (Dataset, error) {
	summaries, err := s.Monitor.Queries.Summaries(ctx)
	if err != nil {
		return Dataset{}, err
	}
	for _, summary := range summaries {
		if summary.ID == in.ID {
			return datasetOf(summary), nil
		}
	}
	return Dataset{}, problem.New(problem.Missing, "There is no dataset with the id %d. It may have been deleted.", in.ID)
}

// CreateDataset adds a dataset with no rules yet.
func (s Service) CreateDataset(ctx context.Context, in Create[Dataset]) (Dataset, error) {
	spec, err := s.datasetSpec(ctx, in.Body)
	if err != nil {
		return Dataset{}, err
	}
	saved, err := s.Monitor.Datasets.Create(ctx, s.edit(), spec)
	return s.datasetAfter(ctx, saved.ID, err)
}

// UpdateDataset replaces a dataset's own settings.
func (s Service) UpdateDataset(ctx context.Context, in Edit[Dataset]) (Dataset, error) {
	spec, err := s.datasetSpec(ctx, in.Body)
	if err == nil {
		var stored models.Dataset
		stored, err = s.Store.Read(ctx).Dataset(in.ID)
		in.Body.keepLeftOut(&spec, stored)
	}
	if err == nil {
		_, err = s.Monitor.Datasets.Update(ctx, s.edit(in.Revision, in.Body.Revision), in.ID, spec)
	}
	return s.datasetAfter(ctx, in.ID, err)
}

// Pause stops a dataset's schedule.
func (s Service) Pause(ctx context.Context, in ByID) (Dataset, error) {
	return s.datasetAfter(ctx, in.ID, s.Monitor.Datasets.SetPaused(ctx, s.edit(), in.ID, true))
}

// Resume restarts a dataset's schedule.
func (s Service) Resume(ctx context.Context, in ByID) (Dataset, error) {
	return s.datasetAfter(ctx, in.ID, s.Monitor.Datasets.SetPaused(ctx, s.edit(), in.ID, false))
}

func (s Service) datasetAfter(ctx context.Context, id int64, editErr error) (Dataset, error) {
	if editErr != nil {
		return Dataset{}, editErr
	}
	return s.Dataset(ctx, ByID{id})
}

// DeleteDataset removes a dataset with its rules and baselines.
func (s Service) DeleteDataset(ctx context.Context, in AtRevision) error {
	return s.Monitor.Datasets.Delete(ctx, s.edit(in.Revision), in.ID)
}
