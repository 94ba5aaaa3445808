package api

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/query"
	"schemawatch/models"
)

// Variant is the tables that have one schema, among those that a same schema rule holds to each other.
type Variant struct {
	Name       string          `json:"name,omitempty" doc:"The one that the tables share. Absent under a rule across tables."`
	Standing   query.Standing  `json:"standing" enum:"reference,different,missing,unreadable"`
	Status     checks.Status   `json:"status" enum:"pass,warn,fail,error,skipped" doc:"That of the first table. It is skipped while the dataset's grace runs."`
	Against    string          `json:"against,omitempty" doc:"A table that has the reference's schema."`
	Changes    []checks.Change `json:"changes" doc:"They lead from the reference to the first table."`
	TableCount int             `json:"table_count"`
	Tables     []VariantTable  `json:"tables" doc:"The first ten."`
}

// VariantTable is a table that has a variant.
type VariantTable struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

func variantTableOf(p models.Peer) VariantTable { return VariantTable{p.TableID, p.Table} }

// Variants lists a rule's variants as of the last scan: first those of the names with a table that does not match.
func (s Service) Variants(ctx context.Context, in SearchIn) (Page[Variant], error) {
	found, err := s.Monitor.Queries.Variants(ctx, in.ID, in.Text, in.asked())
	return pageOf(in.Paging, found.List, func(v query.Variant) Variant {
		return Variant{
			Name: v.Name, Standing: v.Standing, Status: v.Result.Status, Against: v.Result.Against, Changes: neverNull(v.Result.Changes),
			TableCount: len(v.Tables), Tables: mapped(lists.First(v.Tables, 10), variantTableOf),
		}
	}), err
}

// VariantTablesRequest names a variant by one of its tables.
type VariantTablesRequest struct {
	PagingIn
	TableID int64 `path:"table_id" doc:"Any table that has the variant."`
}

// VariantTables lists all the tables that have one variant.
func (s Service) VariantTables(ctx context.Context, in VariantTablesRequest) (Page[VariantTable], error) {
	found, err := s.Monitor.Queries.VariantOf(ctx, in.ID, in.TableID)
	if err != nil {
		return Page[VariantTable]{}, err
	}
	return pageFrom(in.Paging, found.List.Items[0].Tables, variantTableOf), nil
}
