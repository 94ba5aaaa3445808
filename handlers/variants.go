package handlers

import (
	"github.com/labstack/echo/v4"

	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
	"schemawatch/web"
)

func (s *server) variantsPage(c echo.Context, ruleID int64) error {
	page := pageParam(c)
	found, err := s.Monitor.Queries.Variants(ctxOf(c), ruleID, queryParam(c, field.Search), page)
	if err != nil {
		return err
	}
	return s.render(c, web.VariantsPage(view.Variants{Variants: found, Paging: pagingOfList(page, found.List)}))
}

func (s *server) variantPage(c echo.Context, ruleID int64) error {
	tableID, err := pathID(c, "table")
	if err != nil {
		return err
	}
	var page view.Variant
	if page.Variants.Variants, err = s.Monitor.Queries.VariantOf(ctxOf(c), ruleID, tableID); err != nil {
		return err
	}
	page.Members, page.Paging = searchedPage(c, page.Only().Tables, func(t models.Peer) []string { return []string{t.Table} })
	return s.render(c, web.VariantPage(page))
}
