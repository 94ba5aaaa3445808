package query

import (
	"cmp"
	"context"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/scan/catalog"
	"schemawatch/models"
)

// TableHistory is a table as it was last seen, and how its columns came to be so.
type TableHistory struct {
	models.Table
	// Schema is nil if no scan has read the table.
	Schema *checks.Schema
	// Columns stand in the order of the schema's.
	Columns []ColumnHistory
	// Datasets are those that hold the table, and Rules theirs that cover it.
	Datasets   []models.Dataset
	Rules      []models.Rule
	Downstream Downstream
}

// ColumnHistory says when a column appeared and when it last changed, and in which versions.
type ColumnHistory struct {
	checks.Column
	// Position counts from 1.
	Position int
	// FromTheStart is true for a column that was there when the table was first seen.
	FromTheStart bool
	Appeared     models.TableVersion
	// Changed has an ID of 0 if the column never changed.
	Changed models.TableVersion
}

// TableHistory loads a table with its columns' histories, its datasets and its rules.
func (s *Service) TableHistory(ctx context.Context, id int64) (history TableHistory, err error) {
	q := s.Store.Read(ctx)
	if history.Table, err = q.Table(id); err != nil {
		return history, err
	}
	if history.Datasets, err = q.Datasets(models.DatasetFilter{TableID: id}); err != nil {
		return history, err
	}
	rules, err := q.AllRules(models.RuleFilter{TableID: id})
	if err != nil {
		return history, err
	}
	for _, dataset := range history.Datasets {
		covered := catalog.CoverageOf(dataset)
		history.Rules = append(history.Rules, lists.Keep(rules, func(r models.Rule) bool {
			return r.DatasetID == dataset.ID && covered.Covers(history.Table, r.Spec.Tables)
		})...)
	}
	schemas, err := q.Schemas(history.SnapshotID)
	history.Schema = schemas[history.SnapshotID]
	if history.Schema == nil {
		return history, err
	}
	if history.Downstream, err = usersOf(q, history.Table, history.Schema); err != nil {
		return history, err
	}
	versions, err := q.History(id)
	if err != nil || len(versions) == 0 {
		return history, err
	}
	changes, err := q.ChangesIn(versions)
	history.Columns = columnHistories(history.Schema, versions, changes)
	return history, err
}

func columnHistories(schema *checks.Schema, versions []models.TableVersion, changes map[int64][]checks.Change) []ColumnHistory {
	key := func(name string) string {
		if schema.FoldsNames {
			return strings.ToLower(name)
		}
		return name
	}
	appeared, changed := map[string]models.TableVersion{}, map[string]models.TableVersion{}
	for _, version := range versions {
		for _, change := range changes[version.ID] {
			column := key(change.Column)
			if change.Kind == checks.ColumnAdd {
				appeared[column], changed[column] = version, models.TableVersion{}
			} else {
				changed[column] = version
			}
		}
	}
	columns := make([]ColumnHistory, len(schema.Columns))
	for i, column := range schema.Columns {
		since, added := appeared[key(column.Name)]
		columns[i] = ColumnHistory{
			Column: column, Position: i + 1, FromTheStart: !added,
			Appeared: cmp.Or(since, versions[0]), Changed: changed[key(column.Name)],
		}
	}
	return columns
}

// VersionComparison sets two versions of a table side by side.
type VersionComparison struct {
	// From has an ID of 0 if To is the first version.
	From, To models.TableVersion
	// Before and After are nil where there was no table.
	Before, After *checks.Schema
	Changes       []checks.Change
}

// CompareVersions compares any two versions of a table. A fromID of 0 means the last one with columns before toID.
func (s *Service) CompareVersions(ctx context.Context, tableID, fromID, toID int64) (c VersionComparison, err error) {
	q := s.Store.Read(ctx)
	if c.To, err = q.TableVersion(tableID, toID); err != nil {
		return c, err
	}
	if fromID == 0 {
		c.From, err = baselineVersion(q, c.To)
	} else {
		c.From, err = q.TableVersion(tableID, fromID)
	}
	if err != nil {
		return c, err
	}
	if c.Before, err = schemaOf(q, c.From); err != nil {
		return c, err
	}
	if c.After, err = schemaOf(q, c.To); err != nil {
		return c, err
	}
	if fromID != 0 {
		c.Changes = checks.Diff(c.Before, c.After)
		return c, nil
	}
	// The recorded changes name the dependents that were known when they happened, which a new diff would not.
	recorded, err := q.ChangesIn([]models.TableVersion{c.To})
	c.Changes = recorded[c.To.ID]
	return c, err
}

// baselineVersion is the version that another's recorded changes start from.
// For a table that came back, that is the last one before its drop.
func baselineVersion(q models.Queries, version models.TableVersion) (models.TableVersion, error) {
	before, found, err := q.VersionBefore(version)
	if err != nil || !found || before.SnapshotID != 0 {
		return before, err
	}
	last, found, err := q.VersionBefore(before)
	if !found {
		return before, err
	}
	return last, err
}

func schemaOf(q models.Queries, version models.TableVersion) (*checks.Schema, error) {
	schemas, err := q.Schemas(version.SnapshotID)
	schema := schemas[version.SnapshotID]
	if schema != nil {
		schema.ObjectID = version.ObjectID
	}
	return schema, err
}
