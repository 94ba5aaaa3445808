package main

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/api"
	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

func TestDiffPlansABreakWhichThenHoldsNothingRed(t *testing.T) {
	for _, remote := range []bool{false, true} {
		p := newProject(t)
		var server teamServer
		if remote {
			server = p.useServer()
		}
		p.run(0, "apply", "rules.yaml", "--source", p.source)
		p.check(0)
		scratch := testserver.SQLite(t)
		scratch.Exec(t, "CREATE TABLE orders (id integer, name text, qty int)")
		p.run(0, "dump", "--source", "pr="+scratch.URL, "--output", "pr.json")
		diff := func(status int, args ...string) printed {
			t.Helper()
			return p.run(status, append([]string{"diff", "shop", "pr", "--source", "pr=dump:pr.json", "--rules", "rules.yaml"}, args...)...)
		}
		if remote {
			p.useToken(server, models.Viewer)
			assert.Contains(t, diff(2, "--plan", "release 4.2").stderr, "needs the editor role")
			p.useToken(server, models.Editor)
		}
		diff(1)
		for want, args := range map[string][]string{
			"needs a note":     {"--plan", ""},
			"go with --plan":   {"--plan-expires", "3d"},
			"90 days at most":  {"--plan", "x", "--plan-expires", "91d"},
			"start with https": {"--plan", "x", "--plan-link", "javascript:alert(1)"},
		} {
			assert.Contains(t, diff(2, args...).stderr, want)
		}
		assert.Contains(t, p.run(2, "diff", "a", "b", "--source", "a=dump:pr.json", "--source", "b=dump:pr.json", "--plan", "x").stderr, "belongs to a saved source")

		made := diff(0, "--plan", "release 4.2", "--plan-link", "https://git.example.com/pull/7")
		assert.Contains(t, made.stderr, `Plan 1, "release 4.2", holds 1 change in 1 table of shop until`)
		assert.Contains(t, diff(0).stdout, "planned: release 4.2")
		var again api.Comparison
		require.NoError(t, json.Unmarshal([]byte(diff(0, "--plan", "release 4.2", "--format", "json").stdout), &again))
		assert.True(t, again.Plan.Existed)
		assert.Equal(t, int64(1), again.Tables[0].Changes[0].Planned.ID)
		assert.Equal(t, "https://git.example.com/pull/7", again.Plan.Link)
		diff(0, "--plan", "release 4.2", "--plan-link", "https://git.example.com/pull/8")
		require.NoError(t, json.Unmarshal([]byte(diff(0, "--plan", "release 4.2", "--format", "json").stdout), &again))
		assert.Equal(t, "https://git.example.com/pull/8", again.Plan.Link)

		p.alter("ALTER TABLE orders DROP COLUMN total")
		p.run(1, "check", "rules.yaml", "--dry-run")
		assert.Contains(t, p.run(0, "check", "rules.yaml", "--dry-run", "--fail-on", "incident", "--format", "junit").stdout, `<testsuites name="Schemawatch" tests="1" failures="0"`)
		assert.Regexp(t, `(?s)planned: release 4\.2.*Every Fail was planned`, p.run(0, "check", "rules.yaml", "--fail-on", "incident").stdout)
		p.run(0, "check", "rules.yaml", "--fail-on", "incident")
		assert.Contains(t, diff(0, "--plan", "release 4.2").stderr, "no change to plan")
	}
}
