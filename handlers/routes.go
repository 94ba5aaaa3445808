package handlers

import (
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"schemawatch/models"
	"schemawatch/static"
)

// routes is the route table: one line for each feature, whose routes stand
// beside its handlers. What is not in the table is not served.
func (s *server) routes() []route {
	return slices.Concat(
		[]route{get("/static/*", public, echo.WrapHandler(http.HandlerFunc(static.Serve)))},

		// Pages.
		s.sourceRoutes(),
		s.ddlLogRoutes(),
		s.lineageRoutes(),
		s.datasetRoutes(),
		s.ruleRoutes(),
		s.importRoutes(),
		s.overviewRoutes(),
		s.runRoutes(),
		s.scanRoutes(),
		s.incidentRoutes(),
		s.discussionRoutes(),
		s.changeRoutes(),
		s.tableRoutes(),
		s.diffRoutes(), s.dumpRoutes(),
		s.planRoutes(),
		s.demoRoutes(),
		s.healthRoutes(),

		// Settings.
		s.signInRoutes(),
		s.accountRoutes(),
		s.userRoutes(),
		s.tokenRoutes(),
		s.channelRoutes(),
		s.deliveryRoutes(),
		s.maintenanceRoutes(),
		s.auditRoutes(),

		// The API.
		s.commandOperations(),
		s.resourceOperations(),
	)
}

// The least role that may use a route.
const (
	public models.Role = "public"
	viewer             = models.Viewer
	editor             = models.Editor
	admin              = models.Admin
)

// route is a page's handler, or an operation of the API.
type route struct {
	method string
	// path is in Echo's spelling: /datasets/:id.
	path     string
	role     models.Role
	handle   echo.HandlerFunc
	register func(huma.API)
}

// get is a route that changes nothing.
func get(path string, role models.Role, handle echo.HandlerFunc) route {
	return route{method: http.MethodGet, path: path, role: role, handle: handle}
}

func post(path string, role models.Role, handle echo.HandlerFunc) route {
	return route{method: http.MethodPost, path: path, role: role, handle: handle}
}

func routeKey(method, path string) string { return method + " " + path }

func (s *server) mount(routes []route) {
	api := s.newAPI()
	for _, r := range append(routes, s.openAPIRoute(api)) {
		s.mountRoute(api, r)
	}
	arraysAreNeverNull(api.OpenAPI())
}

func (s *server) mountRoute(api huma.API, r route) {
	key := routeKey(r.method, r.path)
	if _, taken := s.access[key]; taken {
		panic("the route table has " + key + " twice")
	}
	s.access[key] = r.role
	if r.register != nil {
		r.register(api)
	} else {
		s.echo.Add(r.method, r.path, r.handle)
	}
}

// forPrograms reports whether a path takes bearer tokens and answers errors in JSON.
func forPrograms(path string) bool {
	return path == "/api" || strings.HasPrefix(path, "/api/") || path == "/metrics"
}

// isProbe reports whether a path is for health checks, which come under any host name.
func isProbe(path string) bool { return path == "/healthz" || path == "/readyz" }
