package handlers

import (
	"github.com/labstack/echo/v4"

	"schemawatch/internal/api"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
	"schemawatch/web"
)

func (s *server) ddlLogRoutes() []route {
	p, g := sourcePages{s}, serviceGroup{s, "Sources", s.service}
	return []route{
		get("/sources/:id/ddl-log", viewer, withStored(s, models.Queries.Source, p.ddlLogPage(p.scannedLog))),
		post("/sources/:id/ddl-log", editor, withStored(s, models.Queries.Source, p.ddlLogPage(p.liveLog))),
		answer(g, editor, "GET /api/sources/{id}/ddl-log", "get-ddl-log", "Check a source's DDL log, live, and get its SQL", api.Service.DDLLog),
	}
}

func (p sourcePages) scannedLog(c echo.Context, stored models.Source) (view.DDLLog, error) {
	scan, _, err := p.Store.Read(ctxOf(c)).LastScanOfLog(stored.ID)
	return view.DDLLog{State: scan.Bookmark.Log, At: scan.StartedAt}, err
}

func (p sourcePages) liveLog(c echo.Context, stored models.Source) (view.DDLLog, error) {
	state, err := p.Monitor.Queries.LiveLogState(ctxOf(c), stored)
	if isInternal(err) {
		return view.DDLLog{}, err
	}
	return view.DDLLog{State: state, At: p.Monitor.Store.Now(), Problems: problem.All(err)}, nil
}

func (p sourcePages) ddlLogPage(ask func(echo.Context, models.Source) (view.DDLLog, error)) func(echo.Context, models.Source) error {
	return func(c echo.Context, stored models.Source) (err error) {
		page := view.DDLLogPage{SourceEntry: sourceEntry(stored, models.Push{})}
		if page.Engine.DDLLog == nil {
			return problem.New(problem.Missing, "Only a PostgreSQL source can have a DDL log.")
		}
		if page.Log, err = ask(c, stored); err != nil {
			return err
		}
		return p.render(c, web.DDLLogPage(page))
	}
}
