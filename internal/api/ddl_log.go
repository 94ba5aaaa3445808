package api

import (
	"context"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source"
	"schemawatch/internal/source/engines"
	"schemawatch/internal/spec"
)

// DDLLog is the state of a source's log of who changes its tables, and the SQL for it.
type DDLLog struct {
	State   spec.LogState `json:"state" enum:"not installed,disabled,not readable,working"`
	Install string        `json:"install" doc:"For a DBA to run. It lets the source's account read the log."`
	Remove  string        `json:"remove"`
}

// DDLLog asks a source about its log now.
func (s Service) DDLLog(ctx context.Context, in ByID) (DDLLog, error) {
	stored, err := s.Store.Read(ctx).Source(in.ID)
	if err != nil {
		return DDLLog{}, err
	}
	engine, _ := engines.Find(stored.Engine)
	if engine.DDLLog == nil {
		return DDLLog{}, problem.New(problem.Missing, "Only a PostgreSQL source can have a DDL log.")
	}
	state, err := s.Monitor.Queries.LiveLogState(ctx, stored)
	return DDLLog{state, engine.DDLLog.Install(stored.Settings[source.User]), engine.DDLLog.Remove}, err
}
