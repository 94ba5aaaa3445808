package handlers

import (
	"fmt"
	"io"

	"github.com/labstack/echo/v4"

	"schemawatch/internal/api"
	"schemawatch/internal/config"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/paths"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
	"schemawatch/web"
)

func (s *server) lineageRoutes() []route {
	p, g := sourcePages{s}, serviceGroup{s, "Lineage", s.service}
	return []route{
		post("/sources/:id/lineage", editor, withStored(s, models.Queries.Source, p.uploadLineage)),
		get("/sources/:id/lineage/delete", editor, withStored(s, models.Queries.Source, p.confirmRemoveLineage)),
		post("/sources/:id/lineage/delete", editor, withStored(s, models.Queries.Source, p.removeLineage)),

		answer(g, viewer, "GET "+api.LineagePath, "get-lineage", "List a source's dbt projects", api.Service.Lineage),
		answer(g, editor, "POST "+api.LineagePath, "upload-lineage", "Save a dbt manifest in place of its project's earlier one", api.Service.UploadLineage),
		answer(g, editor, "DELETE "+api.LineagePath, "remove-lineage", "Forget a dbt project, and list those that are left", api.Service.RemoveLineage),
	}
}

func (p sourcePages) uploadLineage(c echo.Context, stored models.Source) error {
	manifest, chosen := uploadedFile(c)
	if !chosen {
		return p.refuseLineage(c, stored, field.File.Problem("Choose the target/manifest.json that dbt compile writes."))
	}
	saved, err := p.Monitor.Sources.UploadLineage(ctxOf(c), plainEdit(c), stored, manifest)
	if problem.Is(err, problem.BadInput) {
		// A browser that is still sending would show a broken connection in place of the reason.
		_, _ = io.Copy(io.Discard, manifest)
		return p.refuseLineage(c, stored, field.File.Problem("%s", err))
	}
	if err != nil {
		return err
	}
	return p.redirect(c, paths.Source(stored.ID), view.LineageSaved(saved))
}

func (p sourcePages) refuseLineage(c echo.Context, stored models.Source, refused error) error {
	details, err := p.details(c, stored)
	if err != nil {
		return err
	}
	details.Upload = refusedForm(c, models.Revised{}, refused)
	return p.renderStatus(c, formStatus(refused), web.SourcePage(details))
}

func (p sourcePages) confirmRemoveLineage(c echo.Context, stored models.Source) error {
	project, err := config.LineageProject(p.Store.Read(ctxOf(c)), stored, queryParam(c, field.Name))
	if err != nil {
		return p.redirectRefused(c, paths.Source(stored.ID), err)
	}
	return p.render(c, web.ConfirmPage(view.RemoveLineage(project)))
}

func (p sourcePages) removeLineage(c echo.Context, stored models.Source) error {
	name := queryParam(c, field.Name)
	if err := p.Monitor.Sources.RemoveLineage(ctxOf(c), plainEdit(c), stored, name); err != nil {
		return p.redirectRefused(c, paths.Source(stored.ID), err)
	}
	return p.redirect(c, paths.Source(stored.ID), fmt.Sprintf("The lineage of “%s” is removed.", name))
}
