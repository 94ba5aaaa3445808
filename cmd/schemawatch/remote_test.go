package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

func TestAServerHoldsCommandsToTheTokensRole(t *testing.T) {
	p := newProject(t)
	server := p.useServer()
	assert.Equal(t, printed{stderr: "There is no dataset to export.\n"}, p.run(0, "export"))
	p.run(0, "apply", "rules.yaml", "--source", p.source)

	p.useToken(server, models.Editor)
	for _, args := range [][]string{
		{"check", "rules.yaml"}, {"check", "rules.yaml", "--dry-run"}, {"apply", "rules.yaml"},
		{"init"}, {"diff", "shop", "other"}, {"import", "rules.yaml", "--apply"},
	} {
		assert.Contains(t, p.run(2, append(args, "--source", p.source)...).stderr, "connection needs the admin role", args)
	}
	scan := p.report(p.run(0, "check", "rules.yaml", "--format", "json")).Scans[0]
	assert.Equal(t, "editor@example.com (token ci)", scan.Actor)

	p.useToken(server, models.Viewer)
	p.run(0, "export")
	assert.Contains(t, p.run(2, "check", "rules.yaml").stderr, "needs the editor role")
	assert.Contains(t, p.run(2, "accept", "1").stderr, "needs the editor role")
	assert.Contains(t, p.run(2, "export", "--token", "swt_revoked").stderr, "SCHEMAWATCH_TOKEN")
}

func TestAServerTakesNoPathOnTrust(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside.db")
	t.Run("inside", func(t *testing.T) {
		p := newProject(t)
		p.useServer()
		elsewhere := testserver.SQLite(t)
		elsewhere.Exec(t, "CREATE TABLE private (id int)", fmt.Sprintf("VACUUM INTO '%s'", outside))
		assert.Contains(t, p.run(3, "check", "rules.yaml", "--source", "shop=sqlite:"+outside).stdout, "folder allowed for SQLite sources")

		p.write("rules.yaml", unnamedDataset+noDeletions)
		assert.Regexp(t, `^rules\.yaml:2:3: .*needs a name`, p.check(2).stderr)
		p.check(0, "--name", "orders")
	})
}

func TestTheAPIRepeatsNoPasswordInARefusal(t *testing.T) {
	server := newProject(t).useServer()
	for _, body := range []string{
		`{"sources": [{"name": "shop", "url": "postgres://ann:hunter2@db.invalid/shop"}]}`,
		`{"sources": [{"name": "shop", "url": "postgres://ann:hunter2@db.invalid/shop"`,
		`{"files": [{"secrets": {"${env:A}": "hunter2"}, "unknown": 1}]}`,
		`{"files": [{"secrets": "hunter2"}]}`,
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.url+"/api/check", strings.NewReader(body))
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+os.Getenv("SCHEMAWATCH_TOKEN"))
		reply, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		text, err := io.ReadAll(reply.Body)
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
		assert.Equal(t, "application/problem+json", reply.Header.Get("Content-Type"))
		assert.NotContains(t, string(text), "hunter2")
	}
}

func TestAnAnswerThatIsNoReportNeverPasses(t *testing.T) {
	p := newProject(t)
	answer := func(status int, mediaType, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	for _, c := range []struct {
		handler http.Handler
		status  int
		wanted  string
	}{
		{answer(http.StatusOK, "text/html", "<h1>Sign in</h1>"), 3, "not as Schemawatch does"},
		{answer(http.StatusOK, "application/json", "{}"), 3, "no report"},
		{answer(http.StatusOK, "application/json", `{"status": "pass", "results": [`), 3, "No whole answer"},
		{answer(http.StatusGatewayTimeout, "text/html", "timed out"), 3, "504"},
		{http.RedirectHandler("/login?state=1", http.StatusFound), 2, "redirects to"},
	} {
		server := httptest.NewServer(c.handler)
		out := p.run(c.status, "check", "rules.yaml", "--server", server.URL)
		t.Cleanup(server.Close)
		assert.Contains(t, out.stderr, c.wanted)
		assert.Empty(t, out.stdout)
	}
}
