package handlers

import (
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"schemawatch/internal/api"
	"schemawatch/internal/plan"
	"schemawatch/internal/scan"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/paths"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
	"schemawatch/web"
)

type planPages struct{ *server }

func (s *server) planRoutes() []route {
	p, g := planPages{s}, serviceGroup{s, "Plans", s.service}
	return []route{
		get(paths.Plans, viewer, p.list),
		post(paths.Plans, editor, p.add),
		get(paths.Plans+"/:id", viewer, withStored(s, models.Queries.Plan, p.show)),
		get(paths.Plans+"/:id/cancel", editor, withStored(s, models.Queries.Plan, p.confirmCancel)),
		post(paths.Plans+"/:id/cancel", editor, withID(p.cancel)),

		commandOperation(s, editor, api.Service.MakePlan, func(r api.PlanRequest) []api.GivenSource { return api.Connections(r.Sources) }, huma.Operation{
			OperationID: "make-plan", Method: http.MethodPost, Path: api.PlansPath, Tags: []string{g.tag},
			Summary: "Compare two sources, and announce the changes as intended", Description: "Does what `schemawatch diff --plan` does.",
		}),
		answer(g, viewer, "GET /api/plans", "list-plans", "List plans", api.Service.Plans),
		answer(g, viewer, "GET /api/plans/{id}", "get-plan", "Get a plan", api.Service.Plan),
		answer(g, viewer, "GET /api/plans/{id}/tables", "list-planned-tables", "List a plan's tables with their changes", api.Service.PlannedTables),
		perform(g, editor, "POST /api/plans/{id}/cancel", "cancel-plan", "Cancel a plan", api.Service.CancelPlan),
	}
}

func (p planPages) list(c echo.Context) error {
	q, page, now := p.Store.Read(ctxOf(c)), pageParam(c), p.Monitor.Store.Now()
	plans, err := q.Plans(models.PlanFilter{}, page)
	anyPlan := plans.Total > 0
	if err == nil && anyPlan && queryParam(c, field.State) != "all" {
		plans, err = q.Plans(models.PlanFilter{WaitingAt: now}, page)
	}
	if err != nil {
		return err
	}
	return p.render(c, web.PlansPage(view.Plans{Plans: plans.Items, Paging: pagingOfList(page, plans), Any: anyPlan, Now: now}))
}

func (p planPages) show(c echo.Context, stored models.Plan) error {
	page := pageParam(c)
	tables, err := p.Store.Read(ctxOf(c)).PlannedTables(stored.ID, queryParam(c, field.Search), page)
	if err != nil {
		return err
	}
	return p.render(c, web.PlanPage(view.Plan{Plan: stored, Tables: tables.Items, Paging: pagingOfList(page, tables), Now: p.Monitor.Store.Now()}))
}

// offerPlan gives the form for a comparison, or nil if it has nothing that could still be planned.
func offerPlan(comparison scan.Comparison) (*view.PlanForm, error) {
	isNew := func(t scan.TableComparison) bool { return len(t.Changes) > 0 && !t.Planned() }
	draft, refusal := comparison.Draft()
	if refusal != nil || !slices.ContainsFunc(comparison.Tables, isNew) {
		return nil, nil //nolint:nilerr // The page only leaves the form out.
	}
	packed, err := draft.Pack()
	return &view.PlanForm{Packed: packed, Changes: draft.ChangeCount(), Tables: len(draft.Tables)}, err
}

func (p planPages) add(c echo.Context) error {
	typed := posted(c)
	draft, err := plan.Unpack(typed.Get(field.Comparison))
	if err != nil {
		return p.redirectRefused(c, paths.Diff, err)
	}
	terms := plan.Terms{Note: typed.Get(field.Note), Link: typed.Get(field.Link), ExpiresIn: typed.Get(field.ExpiresIn)}
	made, err := p.Monitor.Plans.Make(ctxOf(c), actor(ctxOf(c)), draft, terms)
	if err != nil {
		return showProblems(c, err, func(c echo.Context, form view.Form) error {
			again := view.PlanForm{Form: form, Packed: typed.Get(field.Comparison), Changes: draft.ChangeCount(), Tables: len(draft.Tables)}
			return p.renderForm(c, form, web.NewPlanPage(again))
		})
	}
	message := "The changes are planned."
	if made.Existed {
		message = "This plan holds those changes already."
	}
	return p.redirect(c, paths.Plan(made.ID), strings.Join(append([]string{message}, made.Warnings...), " "))
}

func (p planPages) confirmCancel(c echo.Context, stored models.Plan) error {
	return p.render(c, web.ConfirmPage(view.CancelPlan(stored)))
}

func (p planPages) cancel(c echo.Context, id int64) error {
	if err := p.Monitor.Plans.Cancel(ctxOf(c), actor(ctxOf(c)), id); err != nil {
		return p.redirectRefused(c, paths.Plan(id), err)
	}
	return p.redirect(c, paths.Plan(id), "The plan is cancelled.")
}
