package handlers

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"schemawatch/internal/api"
	"schemawatch/internal/connector"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/scan"
	"schemawatch/internal/source"
	"schemawatch/internal/source/dump"
	"schemawatch/internal/spec"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/paths"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
	"schemawatch/web"
)

func (s *server) dumpRoutes() []route {
	return []route{
		get(paths.DiffDump, editor, s.diffDumpPage),
		post(paths.DiffDump, editor, s.diffDumpPage),
		post("/sources/:id/push", editor, withStored(s, models.Queries.Source, sourcePages{s}.push)),
		answer(serviceGroup{s, "Sources", s.service}, editor, "POST "+api.PushPath, "push-dump", "Send a source a dump, and queue scans of its datasets", api.Service.Push),
	}
}

func (p sourcePages) push(c echo.Context, stored models.Source) error {
	file, chosen := uploadedFile(c)
	if !chosen {
		return p.refusePush(c, stored, field.Dump.Problem("Choose the file that schemawatch dump wrote."))
	}
	pushed, err := p.service(ctxOf(c)).Push(ctxOf(c), api.PushRequest{Source: stored.Ref().String(), Dump: file})
	if problem.All(err) != nil {
		return p.refusePush(c, stored, field.Dump.Problem("%s", err))
	}
	if err != nil {
		return err
	}
	saved := "The dump of " + plain.Count(pushed.Tables, "table", "tables") + " is saved."
	if len(pushed.Runs) > 0 {
		saved += " Its datasets are being scanned."
	}
	return p.redirect(c, paths.Source(stored.ID), saved)
}

func (p sourcePages) refusePush(c echo.Context, stored models.Source, refused error) error {
	details, err := p.details(c, stored)
	if err != nil {
		return err
	}
	if details.Feed == nil {
		return p.redirectRefused(c, paths.Source(stored.ID), refused)
	}
	details.Upload = refusedForm(c, models.Revised{}, refused)
	return p.renderStatus(c, formStatus(refused), web.SourcePage(details))
}

// uploadedDiffSize is the most tables that are shown, as a file's comparison has no address and so no further pages.
const uploadedDiffSize = 100

func (s *server) diffDumpPage(c echo.Context) error {
	diff, err := s.diffChoices(c)
	if err != nil {
		return err
	}
	diff.Uploads = true
	if c.Request().Method == http.MethodPost {
		diff.Values = posted(c)
		diff.Outcome, err = s.compareUploaded(c, diff.Sources)
		if isInternal(err) {
			return err
		}
		diff.Problems = problem.All(err)
	}
	return s.renderForm(c, diff.Form, web.DiffPage(diff))
}

func (s *server) compareUploaded(c echo.Context, sources []models.Source) (*view.DiffOutcome, error) {
	request := scan.CompareRequest{Overrides: connector.Overrides{Connections: map[spec.SourceRef]source.Connection{}}}
	base, problems := uploadedDump(c, field.BaseDump)
	proposed, refused := uploadedDump(c, field.Dump)
	if problems = append(problems, refused...); proposed.Dump == nil && refused == nil {
		problems = append(problems, field.Dump.Problem("Choose the file that schemawatch dump wrote."))
	}
	// No source has these for its environment, so a file's name never means a saved one.
	baseFile := spec.SourceRef{Name: base.name, Environment: "base dump"}
	request.Base, request.Proposed = baseFile, spec.SourceRef{Name: proposed.name, Environment: "dump"}
	if stored, chosen := chosenSource(c, field.Base, sources); chosen {
		request.Base = stored.Ref()
	} else if base.name == "" {
		problems = append(problems, field.Base.Problem("Choose the base source, or a dump of it."))
	}
	var err error
	request.Tables, err = rulefile.SplitTables(string(field.Tables), formValue(c, field.Tables))
	if problems = append(problems, problem.All(err)...); len(problems) > 0 {
		return nil, problems
	}
	request.Overrides.Connections[request.Proposed] = proposed.Connection
	if base.Dump != nil {
		request.Overrides.Connections[request.Base] = base.Connection
	}
	outcome, err := s.compare(c, request, models.Page{Number: 1, Size: uploadedDiffSize})
	if outcome != nil && base.Dump != nil {
		outcome.Base = baseFile // The source that it stands for was not read.
	}
	return outcome, err
}

type namedDump struct {
	name string
	source.Connection
}

// uploadedDump is the zero one if no file was chosen.
func uploadedDump(c echo.Context, key field.Key) (namedDump, problem.List) {
	file, header, err := c.Request().FormFile(string(key))
	if errors.Is(err, http.ErrMissingFile) || errors.Is(err, http.ErrNotMultipart) {
		return namedDump{}, nil
	}
	if err != nil {
		return namedDump{}, problem.List{key.Problem("The file did not arrive whole. Choose it again.")}
	}
	defer file.Close()
	name := plain.Cut(plain.Line(header.Filename), 100)
	read, err := dump.Read(file)
	if err != nil {
		return namedDump{name: name}, problem.List{key.Problem("%s: %v", name, err)}
	}
	return namedDump{name, dump.Connection(read)}, nil
}
