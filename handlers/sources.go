package handlers

import (
	"fmt"

	"github.com/labstack/echo/v4"

	"schemawatch/internal/connector"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/paths"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
	"schemawatch/web"
)

type sourcePages struct{ *server }

func (s *server) sourceRoutes() []route {
	p := sourcePages{s}
	return []route{
		get("/sources", viewer, p.list),
		get("/sources/new", admin, p.newForm),
		post("/sources/new", admin, p.submitNew),
		post("/sources/new/url", admin, p.readURL),
		get("/sources/:id", viewer, withStored(s, models.Queries.Source, p.show)),
		post("/sources/:id/test", editor, withStored(s, models.Queries.Source, p.testSaved)),
		get("/sources/:id/edit", admin, withStored(s, models.Queries.Source, p.editForm)),
		post("/sources/:id/edit", admin, withStored(s, models.Queries.Source, p.submit)),
		get("/sources/:id/delete", admin, withStored(s, models.Queries.Source, p.confirmDelete)),
		post("/sources/:id/delete", admin, withStored(s, models.Queries.Source, p.remove)),
		get("/sources/:id/watch", editor, withStored(s, models.Queries.Source, p.suggest)),
		post("/sources/:id/watch", editor, withStored(s, models.Queries.Source, p.watchEverything)),
	}
}

func sourceEntry(stored models.Source, last models.Push) view.SourceEntry {
	return view.SourceEntry{Source: stored, Engine: view.EngineOf(stored), Address: connector.Address(stored), Feed: connector.FeedOf(stored, last)}
}

func (s *server) sourceEntries(c echo.Context) ([]view.SourceEntry, error) {
	q := s.Store.Read(ctxOf(c))
	sources, err := q.Sources()
	if err != nil {
		return nil, err
	}
	pushes, err := q.Pushes()
	if err != nil {
		return nil, err
	}
	datasets, err := q.Datasets(models.DatasetFilter{})
	bySource := map[int64][]models.Dataset{}
	for _, dataset := range datasets {
		bySource[dataset.SourceID] = append(bySource[dataset.SourceID], dataset)
	}
	entries := make([]view.SourceEntry, len(sources))
	for i, stored := range sources {
		entries[i] = sourceEntry(stored, pushes[stored.ID])
		entries[i].Datasets = bySource[stored.ID]
	}
	return entries, err
}

func (p sourcePages) list(c echo.Context) error {
	entries, err := p.sourceEntries(c)
	if err != nil {
		return err
	}
	found, paging := searchedPage(c, entries, func(e view.SourceEntry) []string { return []string{e.Name, e.Engine.Label, e.Address} })
	return p.render(c, web.SourcesPage(view.SourceList{Sources: found, Paging: paging, Total: len(entries)}))
}

func (p sourcePages) details(c echo.Context, stored models.Source) (details view.SourceDetails, err error) {
	pushes, err := p.Store.Read(ctxOf(c)).Pushes()
	if err != nil {
		return details, err
	}
	details.SourceEntry = sourceEntry(stored, pushes[stored.ID])
	details.Stored, err = p.Monitor.Vault.SecretKeys(stored.Secrets)
	if isInternal(err) {
		return details, err
	}
	details.SecretProblems = problem.All(err)
	if details.Log, err = p.scannedLog(c, stored); err != nil {
		return details, err
	}
	if details.Lineage, err = p.Store.Read(ctxOf(c)).LineageProjects(stored.ID); err != nil {
		return details, err
	}
	details.Datasets, err = p.Store.Read(ctxOf(c)).Datasets(models.DatasetFilter{SourceID: stored.ID})
	return details, err
}

func (p sourcePages) show(c echo.Context, stored models.Source) error {
	details, err := p.details(c, stored)
	if err != nil {
		return err
	}
	return p.render(c, web.SourcePage(details))
}

func (p sourcePages) testSaved(c echo.Context, stored models.Source) error {
	details, err := p.details(c, stored)
	if err != nil {
		return err
	}
	details.Test, err = connectionTestOf(p.Monitor.Queries.LiveTables(ctxOf(c), stored.ID))
	if err != nil {
		return err
	}
	return p.render(c, web.SourcePage(details))
}

func connectionTestOf(listing catalog.Listing, err error) (*view.ConnectionTest, error) {
	if isInternal(err) {
		return nil, err
	}
	return &view.ConnectionTest{Server: listing.Server, Tables: len(listing.Tables), Problems: problem.All(err)}, nil
}

func (p sourcePages) confirmDelete(c echo.Context, stored models.Source) error {
	datasets, err := p.Store.Read(ctxOf(c)).Datasets(models.DatasetFilter{SourceID: stored.ID})
	if err != nil {
		return err
	}
	return p.render(c, web.ConfirmPage(view.DeleteSource(stored, datasets)))
}

func (p sourcePages) remove(c echo.Context, stored models.Source) error {
	if err := p.Monitor.Sources.Delete(ctxOf(c), plainEdit(c), stored.ID); err != nil {
		return p.redirectRefused(c, paths.Sources, err)
	}
	return p.redirect(c, paths.Sources, fmt.Sprintf("The source “%s” is deleted.", stored.Name))
}

// chosenSource finds the source whose id a field holds.
func chosenSource(c echo.Context, name field.Key, sources []models.Source) (models.Source, bool) {
	id := optionalID(c, name)
	return lists.Find(sources, func(s models.Source) bool { return s.ID == id })
}
