package handlers

import (
	"fmt"
	"strings"

	"github.com/labstack/echo/v4"

	"schemawatch/internal/config"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/paths"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
	"schemawatch/web"
)

type importPages struct{ *server }

func (s *server) importRoutes() []route {
	p := importPages{s}
	return []route{
		get("/import", editor, func(c echo.Context) error { return p.show(c, view.ImportForm{}, nil) }),
		post("/import", editor, p.submit),
	}
}

func (p importPages) show(c echo.Context, page view.ImportForm, refused error) (err error) {
	if isInternal(refused) {
		return refused
	}
	if page.Sources, err = p.Store.Read(ctxOf(c)).Sources(); err != nil {
		return err
	}
	page.Form, page.FileErrors = refusedForm(c, models.Revised{}, refused), fileErrorsIn(refused)
	if page.Losses != nil {
		page.Losses.InPreview = true
		return p.render(c, web.ImportPage(page))
	}
	return p.renderStatus(c, formStatus(refused), web.ImportPage(page))
}

// submit imports only what was previewed. Anything else gets a preview.
func (p importPages) submit(c echo.Context) error {
	if err := takeUpload(c); err != nil {
		return p.show(c, view.ImportForm{}, err)
	}
	typed := posted(c)
	text := typed.Get(field.YAML)
	if strings.TrimSpace(text) == "" {
		return p.show(c, view.ImportForm{}, field.YAML.Problem("Paste a file's text, or choose a file."))
	}
	page := view.ImportForm{Digest: shownDigest(strings.TrimSpace(text), typed.Get(field.Source), typed.Get(field.Schema), typed.Get(field.Table))}
	agreed := typed.Get(field.Agreed) == page.Digest
	check, isQualytics := p.qualyticsCheckIn(c, text)
	var err error
	if isQualytics {
		page.Preview = &view.ImportPreview{Imported: rulefile.Imported{Format: rulefile.FormatQualytics}, Qualytics: &check}
	} else {
		page.Preview, err = p.importFile(c, text, agreed)
	}
	switch {
	case err == nil && !agreed && typed.Has(field.Agreed):
		return p.show(c, page, problem.New(problem.Stale, "The text or a choice changed after the preview, so nothing was imported. This is the new preview."))
	case err != nil || !agreed:
		return p.show(c, page, err)
	case isQualytics:
		return p.addQualyticsCheck(c, page, text)
	case len(page.Preview.Datasets) == 1:
		return p.redirect(c, paths.Dataset(page.Preview.Datasets[0].Dataset.ID, "rules"), "The file is imported.")
	}
	return p.redirect(c, paths.Datasets, fmt.Sprintf("The file is imported, with %s.", plain.Count(len(page.Preview.Datasets), "dataset", "datasets")))
}

func (p importPages) addQualyticsCheck(c echo.Context, page view.ImportForm, payload string) error {
	check, err := p.Monitor.Qualytics.Add(ctxOf(c), confirmedEdit(c), []byte(payload))
	if err != nil {
		return p.show(c, page, err)
	}
	return p.redirect(c, paths.Dataset(check.Dataset.ID, "rules"), qualyticsSaved(check))
}

// takeUpload puts a chosen file's text in place of the pasted one, where it can be seen and corrected.
func takeUpload(c echo.Context) error {
	form := c.Request().MultipartForm
	if form == nil || len(form.File[string(field.File)]) == 0 {
		return nil
	}
	file, err := form.File[string(field.File)][0].Open()
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := rulefile.ReadFile(file)
	if problem.All(err) != nil {
		return field.File.Problem("%s", err)
	}
	if err != nil {
		return err
	}
	text, errs := rulefile.DecodeText(content)
	if errs != nil {
		return field.File.Problem("At %s", errs)
	}
	c.Request().PostForm.Set(string(field.YAML), text)
	return nil
}

// qualyticsCheckIn recognises a single Qualytics payload whose container_id is a watched table. If the form names a
// table, the text is imported as a file instead.
func (p importPages) qualyticsCheckIn(c echo.Context, text string) (config.QualyticsRule, bool) {
	if strings.TrimSpace(posted(c).Get(field.Table)) != "" {
		return config.QualyticsRule{}, false
	}
	check, err := p.Monitor.Qualytics.Prepare(ctxOf(c), []byte(text))
	return check, err == nil
}

// importFile previews or saves a file. If the error is a list of losses, it still returns the preview.
func (p importPages) importFile(c echo.Context, text string, save bool) (*view.ImportPreview, error) {
	ctx, typed := ctxOf(c), posted(c)
	options := p.Monitor.Files.ImportOptions(ctx)
	options.Schema, options.Table = strings.TrimSpace(typed.Get(field.Schema)), strings.TrimSpace(typed.Get(field.Table))
	sources, err := p.Store.Read(ctx).Sources()
	if err != nil {
		return nil, err
	}
	if chosen, ok := chosenSource(c, field.Source, sources); ok {
		options.Source = chosen.Ref()
	}
	imported, err := rulefile.Import([]byte(text), options)
	if err != nil {
		return nil, err
	}
	edit := confirmedEdit(c)
	if !save {
		// A preview always lists the losses, even those agreed to in an earlier one.
		edit.AgreedLosses, edit.DryRun = "", true
	}
	outcome, err := p.Monitor.Files.Apply(ctx, config.ApplyRequest{Edit: edit, Files: []config.RuleFile{{File: imported.File, Imported: true}}, ByHand: true})
	if err != nil && lossesIn(err) == nil {
		return nil, err
	}
	imported.Notes = append(imported.Notes, outcome.Notes...)
	return &view.ImportPreview{Imported: imported, Datasets: outcome.Datasets}, err
}
