package api

import (
	"context"
	"io"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"schemawatch/internal/config"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/lineage"
	"schemawatch/internal/wording"
	"schemawatch/models"
)

// LineageRequest names a source, as a pipeline knows it.
type LineageRequest struct {
	Source string `query:"source" required:"true" doc:"NAME or NAME@Dev."`
}

// LineageUpload is a dbt manifest for a source.
type LineageUpload struct {
	LineageRequest
	Manifest io.Reader
}

// Resolve takes the body unread, as a manifest may be too large to hold.
func (u *LineageUpload) Resolve(ctx huma.Context) []error {
	u.Manifest = ctx.BodyReader()
	return nil
}

// StreamedBody describes the body for the OpenAPI document.
func (LineageUpload) StreamedBody() string {
	return "A dbt manifest.json of up to 1 GB, as it is or packed with gzip."
}

// LineageRemoval names one of a source's projects.
type LineageRemoval struct {
	LineageRequest
	Project string `query:"project" required:"true" doc:"The dbt project's name."`
}

// Lineage is the dbt projects of a source.
type Lineage struct {
	Projects []LineageProject `json:"projects"`
}

// LineageProject is a dbt project, as of its last manifest.
type LineageProject struct {
	Name        string         `json:"name"`
	Adapter     string         `json:"adapter,omitempty"`
	DBTVersion  string         `json:"dbt_version,omitempty"`
	GeneratedAt time.Time      `json:"generated_at,omitzero" required:"false" doc:"When dbt wrote the manifest."`
	UploadedAt  time.Time      `json:"uploaded_at"`
	UploadedBy  string         `json:"uploaded_by"`
	Counts      lineage.Counts `json:"counts" doc:"The number of nodes of each resource type."`
	Tables      int            `json:"tables" doc:"The tables and views that the manifest names."`
	Matched     int            `json:"matched" doc:"How many of them the source had at the upload."`
	Unmatched   []string       `json:"unmatched" doc:"The first few of the others."`
	WatchedOnly bool           `json:"watched_only" doc:"The source could not be asked, so only tables that scans have seen counted."`
	Warnings    []string       `json:"warnings"`
}

// Match gathers the figures that say how well the project fits its source.
func (p LineageProject) Match() lineage.Match {
	return lineage.Match{Tables: p.Tables, Matched: p.Matched, Unmatched: p.Unmatched, WatchedOnly: p.WatchedOnly}
}

func lineageProjectOf(stored models.LineageProject) LineageProject {
	p := stored.Summary
	return LineageProject{
		Name: stored.Name, Adapter: p.Adapter, DBTVersion: p.DBTVersion, GeneratedAt: p.GeneratedAt,
		UploadedAt: stored.UploadedAt.UTC(), UploadedBy: stored.UploadedBy, Counts: p.Counts,
		Tables: p.Match.Tables, Matched: p.Match.Matched, Unmatched: neverNull(p.Match.Unmatched), WatchedOnly: p.Match.WatchedOnly,
		Warnings: neverNull(wording.LineageWarnings(p, time.Now())),
	}
}

func (s Service) lineageSource(ctx context.Context, in LineageRequest) (models.Source, error) {
	ref, err := sourceNamed(in.Source)
	if err != nil {
		return models.Source{}, err
	}
	source, found, err := s.Store.Read(ctx).SourceNamed(ref)
	if err == nil && !found {
		err = problem.New(problem.Missing, "There is no source %s. Check its name, or add it first: under Sources, or with apply or check.", ref)
	}
	return source, err
}

// Lineage lists a source's dbt projects.
func (s Service) Lineage(ctx context.Context, in LineageRequest) (Lineage, error) {
	source, err := s.lineageSource(ctx, in)
	if err != nil {
		return Lineage{}, err
	}
	projects, err := s.Store.Read(ctx).LineageProjects(source.ID)
	return Lineage{mapped(projects, lineageProjectOf)}, err
}

// UploadLineage saves a manifest in place of its project's earlier one.
func (s Service) UploadLineage(ctx context.Context, in LineageUpload) (LineageProject, error) {
	source, err := s.lineageSource(ctx, in.LineageRequest)
	if err != nil {
		return LineageProject{}, err
	}
	saved, err := s.Monitor.Sources.UploadLineage(ctx, config.Edit{Actor: s.Actor}, source, in.Manifest)
	return lineageProjectOf(saved), err
}

// RemoveLineage forgets a project, and lists those that are left.
func (s Service) RemoveLineage(ctx context.Context, in LineageRemoval) (Lineage, error) {
	source, err := s.lineageSource(ctx, in.LineageRequest)
	if err == nil {
		err = s.Monitor.Sources.RemoveLineage(ctx, config.Edit{Actor: s.Actor}, source, in.Project)
	}
	if err != nil {
		return Lineage{}, err
	}
	return s.Lineage(ctx, in.LineageRequest)
}
