package handlers

import (
	"context"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"schemawatch/internal/api"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/models"
)

// commandOperations are what the command line calls with --server.
func (s *server) commandOperations() []route {
	applySources := func(r api.ApplyRequest) []api.GivenSource { return forAdmins(r.Sources, !r.DryRun) }
	return []route{
		commandOperation(s, editor, api.Service.Check, applySources,
			commandSpec("check", api.CheckPath, "Apply rule files, scan their datasets and wait for the results")),
		commandOperation(s, editor, api.Service.Apply, applySources,
			commandSpec("apply", api.ApplyPath, "Apply rule files")),
		commandOperation(s, viewer, validateFiles, nil,
			commandSpec("validate", api.ValidatePath, "Find the mistakes in rule files")),
		commandOperation(s, editor, api.Service.Import, func(r api.ImportRequest) []api.GivenSource { return forAdmins(r.Sources, r.Apply) },
			commandSpec("import", api.ImportPath, "Turn another tool's file into a rule file")),
		commandOperation(s, editor, api.Service.Init, func(r api.InitRequest) []api.GivenSource { return forAdmins(r.Sources, r.Apply) },
			commandSpec("init", api.InitPath, "Write rules that cover a source")),
		commandOperation(s, viewer, diffSources, func(r api.DiffRequest) []api.GivenSource { return api.Connections(r.Sources) }, diffSpec()),
		commandOperation(s, editor, api.Service.Dump, func(r api.DumpRequest) []api.GivenSource { return r.Sources },
			commandSpec("dump", api.DumpPath, "Write a source's schemas to a file")),
		commandOperation(s, editor, api.Service.Accept, nil, huma.Operation{
			OperationID: "accept-incidents", Method: http.MethodPost, Path: api.AcceptPath, Tags: []string{"Incidents"},
			Summary: "Accept change incidents, all or none",
		}),
		// Editors fetch it with no token.
		get("/api/rules.schema.json", public, func(c echo.Context) error { return c.JSONBlob(http.StatusOK, []byte(rulefile.JSONSchema)) }),
		operation(s, viewer, huma.Operation{
			OperationID: "export", Method: http.MethodGet, Path: api.ExportPath, Tags: []string{commandsTag},
			Summary: "Export datasets as a rule file or a data contract",
			Responses: map[string]*huma.Response{"200": {
				Description: "The file. It is empty if there is nothing to export.",
				Content:     map[string]*huma.MediaType{api.YAMLType: {Schema: &huma.Schema{Type: huma.TypeString}}},
			}},
		}, s.exportOperation),
	}
}

// forAdmins lets others send a dump, unless the request would save a source for it.
func forAdmins(sources []api.GivenSource, saves bool) []api.GivenSource {
	if saves {
		return sources
	}
	return api.Connections(sources)
}

const commandsTag = "Commands"

func commandSpec(name, path, summary string) huma.Operation {
	return huma.Operation{
		OperationID: name, Method: http.MethodPost, Path: path, Summary: summary, Tags: []string{commandsTag},
		Description: "Does what `schemawatch " + name + "` does. Mistakes in a file give 422, with one entry in `errors` " +
			"for each, whose `value` holds its `file`, `line` and `column`.",
	}
}

func diffSpec() huma.Operation {
	op := commandSpec("diff", api.DiffPath, "Compare the live tables of two sources")
	op.Description += "\n\nA viewer must send a dump, and gets a saved source as it was last scanned."
	op.MaxBodyBytes = maxDiffBytes
	return op
}

func diffSources(service api.Service, ctx context.Context, request api.DiffRequest) (api.Comparison, error) {
	if service.StoreOnly && len(request.Sources) == 0 {
		return api.Comparison{}, newHTTPError(http.StatusForbidden,
			"Comparing two saved sources needs the editor role, and you have the viewer role. A viewer can compare a dump: --source NAME=dump:PATH.")
	}
	// Each dump is held in memory, and only two can be compared.
	if dumps := len(request.Sources) - len(api.Connections(request.Sources)); dumps > 2 {
		return api.Comparison{}, problem.InField("sources", "A comparison takes at most two dumps, and was sent %d. Leave out those that it does not name.", dumps)
	}
	return service.Diff(ctx, request)
}

type commandBody[T any] struct{ Body T }

// commandOperation serves one method of api.Service. Connections, if not nil, finds those that a request carries.
func commandOperation[Request, Outcome any](
	s *server, role models.Role, run func(api.Service, context.Context, Request) (Outcome, error),
	connections func(Request) []api.GivenSource, op huma.Operation,
) route {
	return operation(s, role, op, func(ctx context.Context, in *commandBody[Request]) (*commandBody[Outcome], error) {
		if role := callerOf(ctx).Role; connections != nil && len(connections(in.Body)) > 0 && !role.Includes(admin) {
			return nil, newHTTPError(http.StatusForbidden,
				"Sending a connection needs the admin role, and you have the %s role. Leave out --source to use the source that is saved on the server.", role)
		}
		outcome, err := run(s.service(ctx), ctx, in.Body)
		return &commandBody[Outcome]{outcome}, forbiddenIfAdminOnly(err)
	})
}

func forbiddenIfAdminOnly(err error) error {
	if refusal, ok := errors.AsType[api.AdminOnly](err); ok {
		return newHTTPError(http.StatusForbidden, "%v", refusal)
	}
	return err
}

// service acts for whoever is calling.
func (s *server) service(ctx context.Context) api.Service {
	role := callerOf(ctx).Role
	return api.Service{
		Monitor: s.Monitor, Store: s.Store, Actor: actor(ctx), StartedBy: models.ByAPI, Admin: role.Includes(admin), StoreOnly: !role.Includes(editor),
	}
}

func validateFiles(_ api.Service, _ context.Context, request api.ValidateRequest) (api.ValidateOutcome, error) {
	return api.Validate(request)
}

type exportedFile struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func (s *server) exportOperation(ctx context.Context, in *api.ExportRequest) (*exportedFile, error) {
	file, err := s.service(ctx).Export(ctx, *in)
	return &exportedFile{ContentType: api.YAMLType, Body: file}, forbiddenIfAdminOnly(err)
}
