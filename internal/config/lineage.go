package config

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/lineage"
	"schemawatch/internal/lineage/dbt"
	"schemawatch/internal/scan/catalog"
	"schemawatch/models"
)

// listTimeout keeps a source that hangs from holding up an upload, which only counts its tables.
const listTimeout = 15 * time.Second

// UploadLineage reads a dbt manifest, and saves it in place of its project's earlier one.
func (s Sources) UploadLineage(ctx context.Context, edit Edit, source models.Source, manifest io.Reader) (saved models.LineageProject, err error) {
	project, err := dbt.Read(manifest)
	if err != nil {
		return saved, err
	}
	if project.Match, err = s.match(ctx, source, project); err != nil {
		return saved, err
	}
	err = s.edit(ctx, edit, subject{}, func(tx *editTx) error {
		// The source may have been deleted during a long upload.
		if _, err := tx.Source(source.ID); err != nil {
			return err
		}
		saved = models.LineageProject{SourceID: source.ID, Name: project.Name, Summary: project.Summary, UploadedAt: tx.Now, UploadedBy: tx.Actor}
		if err := tx.SaveLineage(saved, project.Nodes); err != nil {
			return err
		}
		return tx.audit("lineage.upload", source.Ref().String(), "dbt project "+project.Name)
	})
	return saved, err
}

// match asks the source for its tables, since a model may well read one that no dataset watches.
func (s Sources) match(ctx context.Context, source models.Source, project lineage.Project) (lineage.Match, error) {
	rows, err := s.Store.Read(ctx).TablesOf(source.ID)
	if err != nil {
		return lineage.Match{}, err
	}
	rows = slices.DeleteFunc(rows, func(t models.Table) bool { return t.SnapshotID == 0 || t.Dropped })
	tables, listed := lists.Map(rows, func(t models.Table) string { return t.Name }), false
	if source.Saved {
		limited, cancel := context.WithTimeout(ctx, listTimeout)
		defer cancel()
		if listing, err := catalog.List(limited, s.Connector.Stored(source)); err == nil {
			tables, listed = lists.Map(listing.Tables, checks.TableName.String), true
			source.DefaultSchema = cmp.Or(listing.DefaultSchema, source.DefaultSchema)
		}
	}
	match := source.Locate(lineage.NewGraph(project)).Match(tables)
	match.WatchedOnly = !listed
	return match, nil
}

// LineageProject finds one of a source's projects, or says which it has.
func LineageProject(q models.Queries, source models.Source, name string) (models.LineageProject, error) {
	projects, err := q.LineageProjects(source.ID)
	project, found := lists.Find(projects, func(p models.LineageProject) bool { return p.Name == name })
	if err != nil || found {
		return project, err
	}
	has := "It has no lineage."
	if len(projects) > 0 {
		has = fmt.Sprintf("It has %s.", strings.Join(lists.Map(lists.First(projects, 10), func(p models.LineageProject) string { return p.Name }), ", "))
	}
	return project, problem.New(problem.Missing, "The source %s has no dbt project %q. %s", source.Ref(), name, has)
}

// RemoveLineage forgets one of a source's projects.
func (s Sources) RemoveLineage(ctx context.Context, edit Edit, source models.Source, name string) error {
	return s.edit(ctx, edit, subject{}, func(tx *editTx) error {
		if _, err := LineageProject(tx.Queries, source, name); err != nil {
			return err
		}
		if err := tx.DeleteLineage(source.ID, name); err != nil {
			return err
		}
		return tx.audit("lineage.delete", source.Ref().String(), "dbt project "+name)
	})
}
