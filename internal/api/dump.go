package api

import (
	"context"
	"fmt"

	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/scan/catalog"
)

// DumpPath is where a source's schemas are dumped.
const DumpPath = "/api/dump"

// DumpRequest asks for a source's schemas as a file.
type DumpRequest struct {
	Source  string        `json:"source" doc:"NAME or NAME@Dev."`
	Sources []GivenSource `json:"sources,omitempty" doc:"Its connection, if it is not saved. Needs the admin role."`
	Tables  []string      `json:"tables,omitempty" doc:"Names or patterns. The default is every table."`
}

// DumpOutcome is a dump.
type DumpOutcome struct {
	Dump   []byte   `json:"dump" doc:"The file, packed with gzip."`
	Tables int      `json:"tables"`
	Notes  []string `json:"notes" doc:"Why some tables could not be read."`
}

const unreadableNamed = 10

// Dump reads a source now, and saves nothing.
func (s Service) Dump(ctx context.Context, request DumpRequest) (outcome DumpOutcome, err error) {
	ref, err := sourceNamed(request.Source)
	if err != nil {
		return outcome, err
	}
	overrides, err := ParseOverrides(request.Sources, s.FromOperator)
	if err != nil {
		return outcome, err
	}
	tables, err := parseTables(request.Tables)
	if err != nil {
		return outcome, err
	}
	src, err := s.Monitor.Scanner.Connector.Named(s.Store.Read(ctx), ref, overrides)
	if err != nil {
		return outcome, err
	}
	dumped, err := catalog.Dump(ctx, src, tables)
	outcome = DumpOutcome{Dump: dumped.Packed, Tables: dumped.Tables, Notes: []string{}}
	for _, t := range lists.First(dumped.Unreadable, unreadableNamed) {
		outcome.Notes = append(outcome.Notes, fmt.Sprintf("%s is marked as unreadable. %v", t.Name, t.Err))
	}
	if more := len(dumped.Unreadable) - unreadableNamed; more > 0 {
		outcome.Notes = append(outcome.Notes, plain.Count(more, "more table is", "more tables are")+" marked as unreadable.")
	}
	return outcome, err
}

// Dump is Service.Dump on the server.
func (c *Client) Dump(ctx context.Context, request DumpRequest) (DumpOutcome, error) {
	outcome, err := post[DumpOutcome](ctx, c, DumpPath, request)
	if err == nil && len(outcome.Dump) == 0 {
		err = c.notSchemawatch("JSON that is no dump")
	}
	return outcome, err
}
