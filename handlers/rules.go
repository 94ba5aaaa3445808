package handlers

import (
	"fmt"

	"github.com/labstack/echo/v4"

	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/formcache"
	"schemawatch/internal/ui/paths"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
	"schemawatch/web"
)

type rulePages struct {
	*server
	listings *formcache.Listings
}

func (s *server) ruleRoutes() []route {
	p := rulePages{s, formcache.NewListings(s.Monitor.Queries)}
	rule := func(handle func(echo.Context, editedRule) error) echo.HandlerFunc {
		return withStored(s, loadEditedRule, handle)
	}
	template := func(handle func(echo.Context, models.Template) error) echo.HandlerFunc {
		return withStored(s, models.Queries.Template, handle)
	}
	return []route{
		get("/rules", viewer, p.list),
		get("/rules/new", editor, p.newRule),
		post("/rules/new", editor, p.submitNew),
		get("/rules/:id", viewer, rule(p.open)),
		post("/rules/:id", editor, rule(p.submit)),
		post("/rules/:id/enable", editor, rule(p.setDisabled(false, "The rule is enabled."))),
		post("/rules/:id/disable", editor, rule(p.setDisabled(true, "The rule is disabled. Its baselines stay."))),
		get("/rules/:id/variants", viewer, withID(s.variantsPage)),
		get("/rules/:id/variants/:table", viewer, withID(s.variantPage)),
		get("/rules/:id/match", editor, rule(p.showMatch)),
		post("/rules/:id/match", editor, rule(p.saveMatch)),
		get("/rules/:id/delete", editor, rule(p.confirmDelete)),
		post("/rules/:id/delete", editor, rule(p.remove)),
		get("/templates/new", editor, func(c echo.Context) error { return p.openTemplate(c, models.Template{}) }),
		post("/templates/new", editor, func(c echo.Context) error { return p.submitTemplate(c, models.Template{}) }),
		get("/templates/:id", viewer, template(p.openTemplate)),
		post("/templates/:id", editor, template(p.submitTemplate)),
		get("/templates/:id/delete", editor, template(p.confirmDeleteTemplate)),
		post("/templates/:id/delete", editor, template(p.removeTemplate)),
	}
}

// editedRule is a rule with its dataset. A new one has an ID of 0.
type editedRule struct {
	models.Rule
	dataset models.Dataset
}

func loadEditedRule(q models.Queries, id int64) (editedRule, error) {
	rule, err := q.Rule(id)
	if err != nil {
		return editedRule{}, err
	}
	dataset, err := q.Dataset(rule.DatasetID)
	return editedRule{rule, dataset}, err
}

func (p rulePages) list(c echo.Context) error {
	q, page := p.Store.Read(ctxOf(c)), pageParam(c)
	rules, err := q.Rules(models.RuleFilter{DatasetID: optionalID(c, field.Dataset), Search: queryParam(c, field.Search)}, page)
	if err != nil {
		return err
	}
	list := view.RuleList{Rules: rules.Items, Paging: pagingOf(page, rules.Total)}
	if list.Datasets, err = q.Datasets(models.DatasetFilter{}); err != nil {
		return err
	}
	templates, err := q.Templates()
	if err != nil {
		return err
	}
	page.Number = pageNumber(c, field.TemplatePage)
	list.Templates, list.TemplatePaging = models.PageOf(templates, page).Items, pagingOf(page, len(templates))
	list.TemplatePaging.Key = field.TemplatePage
	return p.render(c, web.RulesPage(list))
}

// setDisabled asks first if more is lost than the rule, such as its incidents.
func (p rulePages) setDisabled(disabled bool, message string) func(echo.Context, editedRule) error {
	return func(c echo.Context, r editedRule) error {
		back := paths.Dataset(r.DatasetID, "rules")
		if !posted(c).Has(field.AgreedLosses) {
			back = p.referringPath(c, back)
		}
		r.Spec.Disabled = disabled
		edit := confirmedEdit(c)
		edit.Revision = r.Revision
		_, err := p.Monitor.Rules.Save(ctxOf(c), edit, r.DatasetID, r.ID, r.Spec)
		if losses := lossesIn(err); len(losses) == 1 && losses[0].RuleID == r.ID {
			// The only loss is the rule itself, which pressing the button already confirms.
			edit.AgreedLosses = losses.Digest()
			_, err = p.Monitor.Rules.Save(ctxOf(c), edit, r.DatasetID, r.ID, r.Spec)
		}
		if losses := lossesIn(err); losses != nil {
			return p.render(c, web.ConfirmPage(view.SwitchRule(r.Rule, losses, back)))
		}
		if err != nil {
			return p.redirectRefused(c, back, err)
		}
		return p.redirect(c, back, message)
	}
}

func (p rulePages) confirmDelete(c echo.Context, r editedRule) error {
	open, err := p.Store.Read(ctxOf(c)).Incidents(models.IncidentFilter{State: models.OpenState, RuleID: r.ID}, models.Page{Size: 1})
	if err != nil {
		return err
	}
	return p.render(c, web.ConfirmPage(view.DeleteRule(r.Rule, r.dataset, open.Total)))
}

func (p rulePages) remove(c echo.Context, r editedRule) error {
	if err := p.Monitor.Rules.Delete(ctxOf(c), plainEdit(c), r.ID); err != nil {
		return p.redirectRefused(c, paths.Dataset(r.DatasetID, "rules"), err)
	}
	return p.redirect(c, paths.Dataset(r.DatasetID, "rules"), fmt.Sprintf("The rule “%s” is deleted.", r.Spec.Title()))
}
