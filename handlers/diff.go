package handlers

import (
	"github.com/labstack/echo/v4"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/scan"
	"schemawatch/internal/spec"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
	"schemawatch/web"
)

// diffPageSize is small, as each table comes with all of its columns.
const diffPageSize = 20

func (s *server) diffRoutes() []route { return []route{get("/diff", editor, s.diffPage)} }

func (s *server) diffChoices(c echo.Context) (diff view.Diff, err error) {
	q := s.Store.Read(ctxOf(c))
	diff.Values = queried(c)
	if diff.Sources, err = q.Sources(); err != nil {
		return diff, err
	}
	diff.Datasets, err = q.Datasets(models.DatasetFilter{})
	return diff, err
}

func (s *server) diffPage(c echo.Context) error {
	diff, err := s.diffChoices(c)
	if err != nil {
		return err
	}
	if diff.Values.Has(field.Base) && diff.Values.Has(field.Proposed) {
		diff.Outcome, err = s.compareChosen(c, diff.Sources)
		if isInternal(err) {
			return err
		}
		diff.Problems = problem.All(err)
	}
	return s.renderForm(c, diff.Form, web.DiffPage(diff))
}

func (s *server) compareChosen(c echo.Context, sources []models.Source) (*view.DiffOutcome, error) {
	request, err := readComparison(c, sources)
	if err != nil {
		return nil, err
	}
	return s.compare(c, request, models.Page{Number: pageParam(c).Number, Size: diffPageSize})
}

// compare judges by the dataset that was chosen, if any.
func (s *server) compare(c echo.Context, request scan.CompareRequest, page models.Page) (*view.DiffOutcome, error) {
	if id := optionalID(c, field.Dataset); id != 0 {
		target, err := scan.LoadTarget(s.Store.Read(ctxOf(c)), id)
		if err != nil {
			return nil, err
		}
		request.Targets = []scan.Target{target}
	}
	comparison, err := s.Monitor.Scanner.Compare(ctxOf(c), request)
	if err != nil {
		return nil, err
	}
	outcome := diffOutcome(request, comparison, page)
	outcome.Plan, err = offerPlan(comparison)
	return outcome, err
}

func readComparison(c echo.Context, sources []models.Source) (scan.CompareRequest, error) {
	var problems problem.List
	chosen := func(side field.Key) spec.SourceRef {
		stored, ok := chosenSource(c, side, sources)
		if !ok {
			problems = append(problems, side.Problem("Choose the %s source. The one in this address may have been deleted.", side))
		}
		return stored.Ref()
	}
	request := scan.CompareRequest{Base: chosen(field.Base), Proposed: chosen(field.Proposed)}
	if len(problems) == 0 && request.Base == request.Proposed {
		problems = append(problems, field.Proposed.Problem("Choose two different sources."))
	}
	var err error
	request.Tables, err = rulefile.SplitTables(string(field.Tables), queryParam(c, field.Tables))
	return request, append(problems, problem.All(err)...).OrNil()
}

func diffOutcome(request scan.CompareRequest, comparison scan.Comparison, page models.Page) *view.DiffOutcome {
	listed := models.PageOf(comparison.WorstFirst(), page)
	return &view.DiffOutcome{
		Comparison: comparison, HasRules: len(request.Targets) > 0, Listed: listed.Items, Paging: pagingOfList(page, listed),
	}
}
