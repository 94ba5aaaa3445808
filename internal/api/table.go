package api

import (
	"context"

	"schemawatch/internal/lineage"
	"schemawatch/internal/query"
	"schemawatch/models"
)

// Table is a table as the store last saw it.
type Table struct {
	ID       int64  `json:"id" doc:"Also the container_id of a Qualytics payload."`
	SourceID int64  `json:"source_id"`
	Name     string `json:"name"`
	Columns  int    `json:"columns"`
	Scanned  bool   `json:"scanned" doc:"False until a scan has read it."`
	Dropped  bool   `json:"dropped"`
}

func tableOf(t models.Table) Table {
	return Table{t.ID, t.SourceID, t.Name, t.ColumnCount, t.SnapshotID != 0, t.Dropped}
}

// TablesRequest searches the names of tables and of their columns.
type TablesRequest struct {
	Search
	SourceID int64 `query:"source_id"`
}

// Tables lists, by name, the tables that scans have read.
func (s Service) Tables(ctx context.Context, in TablesRequest) (Page[Table], error) {
	tables, err := s.Store.Read(ctx).Tables(models.TableFilter{SourceID: in.SourceID, Search: in.Text}, in.asked())
	return pageOf(in.Paging, tables, tableOf), err
}

// TableDetails is a table, how its columns came to be so, and what watches it.
type TableDetails struct {
	Table
	Schema     *TableSchema    `json:"schema,omitempty"`
	History    []ColumnHistory `json:"column_history"`
	DatasetIDs []int64         `json:"dataset_ids"`
	RuleIDs    []int64         `json:"rule_ids"`
	Downstream *lineage.Impact `json:"downstream,omitempty" doc:"All that depends on the table, if dbt knows of anything."`
}

// ColumnHistory says when a column appeared, and when it last changed.
type ColumnHistory struct {
	Name         string        `json:"name"`
	FromTheStart bool          `json:"from_the_start" doc:"It was there when the table was first seen."`
	Appeared     TableVersion  `json:"appeared"`
	Changed      *TableVersion `json:"changed,omitempty"`
}

// Table loads a table with its columns' histories.
func (s Service) Table(ctx context.Context, in ByID) (TableDetails, error) {
	h, err := s.Monitor.Queries.TableHistory(ctx, in.ID)
	return TableDetails{
		Table: tableOf(h.Table), Schema: schemaOf(h.Schema), Downstream: h.Downstream.Impact,
		History: mapped(h.Columns, func(c query.ColumnHistory) ColumnHistory {
			return ColumnHistory{c.Name, c.FromTheStart, versionOf(c.Appeared), versionIfAny(c.Changed)}
		}),
		DatasetIDs: mapped(h.Datasets, func(d models.Dataset) int64 { return d.ID }),
		RuleIDs:    mapped(h.Rules, func(r models.Rule) int64 { return r.ID }),
	}, err
}

// DatasetTables lists the tables that a dataset holds, scanned or not.
func (s Service) DatasetTables(ctx context.Context, in SearchIn) (Page[Table], error) {
	q := s.Store.Read(ctx)
	if _, err := q.Dataset(in.ID); err != nil {
		return Page[Table]{}, err
	}
	tables, err := q.Tables(models.TableFilter{DatasetID: in.ID, Search: in.Text}, in.asked())
	return pageOf(in.Paging, tables, tableOf), err
}
