package handlers

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/models"
)

// These two lists are a second opinion on the route table: a route cannot be
// opened up by a slip in one place.
var (
	publicRoutes = []string{
		"GET /static/*", "GET /healthz", "GET /readyz", "GET /api/openapi.json", "GET /api/rules.schema.json",
		"GET /login", "POST /login", "GET /login/oidc", "GET /login/oidc/callback", "GET /join", "POST /join",
	}
	viewersMaySend = []string{
		"POST /logout", "POST /settings/account", "POST /settings/tokens", "POST /settings/tokens/:id/revoke",
		"POST /api/validate", "POST /api/diff", "POST /api/tokens", "DELETE /api/tokens/:id",
	}
	adminsOnly = regexp.MustCompile(`^\w+ /((settings|api)/(users|invitations|audit)|settings/channels)`)
)

func TestRouteTableHasEveryRoute(t *testing.T) {
	app := newTestApp(t)
	var served []string
	for _, r := range app.echo.Routes() {
		served = append(served, routeKey(r.Method, r.Path))
	}
	assert.ElementsMatch(t, served, slices.Collect(maps.Keys(app.access)))
}

func TestRouteTableOpensNothingByMistake(t *testing.T) {
	for key, role := range newTestApp(t).access {
		switch {
		case role == public:
			assert.Contains(t, publicRoutes, key)
		case adminsOnly.MatchString(key):
			assert.Equal(t, admin, role, key)
		case role == viewer && !strings.HasPrefix(key, "GET "):
			assert.Contains(t, viewersMaySend, key)
		default:
			assert.True(t, role.Valid(), key)
		}
	}
}

var pathParameter = regexp.MustCompile(`:\w+|\*`)

// call requests a route as a page or a program would, with ids that name nothing.
func (c *testClient) call(key string) *testReply {
	method, path, _ := strings.Cut(key, " ")
	path = pathParameter.ReplaceAllString(path, "987654")
	if method == http.MethodPost && !forPrograms(path) {
		return c.post(path, nil)
	}
	return c.api(method, path, nil)
}

func TestEveryRouteRefusesThoseWhoMayNotUseIt(t *testing.T) {
	app := newTestApp(t)
	stranger, forger := app.anonymous().withoutRedirects(), app.anonymous().withoutRedirects()
	forger.header.Set("Authorization", "Bearer swt_MADEUP")
	people, programs := map[models.Role]*testClient{}, map[models.Role]*testClient{}
	for _, role := range models.Roles() {
		people[role], programs[role] = app.as(role).withoutRedirects(), app.withToken(role).withoutRedirects()
	}
	for key, least := range app.access {
		if least == public {
			continue
		}
		method, path, _ := strings.Cut(key, " ")
		callers := people
		if forPrograms(path) {
			callers = programs
			assert.Equal(t, http.StatusUnauthorized, stranger.call(key).status, key)
			assert.Equal(t, http.StatusUnauthorized, forger.call(key).status, key)
		} else {
			assert.Regexp(t, "^/login", stranger.call(key).header.Get("Location"), key)
			assert.Regexp(t, "^/login", programs[admin].call(key).header.Get("Location"), "%s: pages take no token", key)
		}
		for _, role := range models.Roles() {
			if !role.Includes(least) {
				reply := callers[role].call(key)
				assert.Equal(t, http.StatusForbidden, reply.status, "%s as %s", key, role)
				assert.Contains(t, reply.body, "needs the "+string(least)+" role", "%s as %s", key, role)
			}
		}
		if method != http.MethodGet {
			reply := people[admin].api(method, pathParameter.ReplaceAllString(path, "987654"), nil)
			assert.Equal(t, http.StatusForbidden, reply.status, "%s with a cookie and no CSRF token", key)
		}
		if key != "POST /logout" {
			status := callers[least].call(key).status
			assert.NotContains(t, []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusInternalServerError}, status, "%s as %s", key, least)
		}
	}
}
