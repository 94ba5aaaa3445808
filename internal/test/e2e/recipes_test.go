package e2e_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"schemawatch/internal/test/e2e"
	"schemawatch/internal/test/testserver"
)

// linter finds a program where .ci/install puts it, or on the PATH.
func linter(t *testing.T, name string) string {
	for _, program := range []string{filepath.Join(testserver.Tools(), name, "bin", name), name} {
		if path, err := exec.LookPath(program); err == nil {
			return path
		}
	}
	testserver.Missing(t, name, "Run .ci/install.")
	return ""
}

type gitLabJob struct {
	Variables    map[string]string
	BeforeScript []string `yaml:"before_script"`
	Script       []string
}

func gitLabRecipe(t *testing.T) (job gitLabJob, script string) {
	job = readYAML[map[string]gitLabJob](t, "deploy/gitlab-ci.yml")["schema gate"]
	return job, strings.Join(slices.Concat(job.BeforeScript, job.Script), "\n")
}

func TestTheRecipesPassTheirLinters(t *testing.T) {
	t.Parallel()
	product := newProduct(t)
	product.Env = []string{
		"ROOT=" + e2e.Root(), "ACTIONLINT=" + linter(t, "actionlint"), "SHELLCHECK=" + linter(t, "shellcheck"), "VALIDATE=" + linter(t, "check-jsonschema"),
	}
	// The manual's workflows find the Action in the folder schemawatch.
	shell(t, product, `git init -q . && mkdir -p .github/workflows schemawatch && cp "$ROOT/action.yml" schemawatch`)
	workflows := slices.DeleteFunc(blocks(manual(t)["docs/pipelines.md"], "yaml"), func(block string) bool { return !strings.Contains(block, "runs-on:") })
	require.NotEmpty(t, workflows)

	// actionlint reads steps only in a workflow.
	action := readYAML[actionFile](t, "action.yml")
	asWorkflow := "on:\n  workflow_call:\n    inputs:\n"
	for name := range action.Inputs {
		asWorkflow += "      " + name + ": {type: string}\n"
	}
	steps := strings.ReplaceAll("\n"+string(must(yaml.Marshal(action.Runs.Steps))(t)), "\n", "\n      ")
	for i, workflow := range append(workflows, asWorkflow+"jobs:\n  action:\n    runs-on: ubuntu-latest\n    steps:"+steps) {
		product.Write(".github/workflows/"+string(rune('a'+i))+".yml", workflow)
	}
	for _, step := range action.Runs.Steps {
		assert.NotContains(t, step.Run, "${{", "the shell would read an input as code")
	}
	_, script := gitLabRecipe(t)
	product.Write("gitlab.sh", script)

	shell(t, product, `"$ACTIONLINT" -shellcheck "$SHELLCHECK"
		"$SHELLCHECK" --shell bash "$ROOT"/deploy/action/* gitlab.sh
		"$VALIDATE" --builtin-schema vendor.github-actions "$ROOT/action.yml"
		"$VALIDATE" --builtin-schema vendor.gitlab-ci --regex-variant nonunicode "$ROOT/deploy/gitlab-ci.yml"`)
}

func TestTheGitLabRecipeGatesAMergeRequest(t *testing.T) {
	t.Parallel()
	needPrograms(t, "bash", "curl", "git", "psql")
	product, production, scratch := newProduct(t), testserver.Postgres15(t), testserver.Postgres15(t)
	production.Exec(t, "CREATE TABLE orders (id int, total int, fax text)")
	product.Run(0, "init", "--source", "shop="+production.URL, "--apply")
	url, sha256 := serveArchive(t, product)

	product.Write("migrate", "#!/bin/sh\npsql -q -v ON_ERROR_STOP=1 -f schema.sql \"$1\"\n")
	commit := func(columns string) string {
		product.Write("schema.sql", "DROP TABLE IF EXISTS orders; CREATE TABLE orders ("+columns+")")
		return shell(t, product, `git init -q . && chmod +x migrate && git add migrate schema.sql
			git -c user.name=test -c user.email=test@example.com commit -qm migration && git rev-parse HEAD`)
	}
	merged, safe, breaking := commit("id int, total int"), commit("id int, total int, note text"), commit("id int")

	job, script := gitLabRecipe(t)
	for name, value := range job.Variables {
		product.Env = append(product.Env, name+"="+value)
	}
	product.Env = append(product.Env, "SCRATCH_URL="+scratch.URL, "PGHOST="+product.Dir,
		"SCHEMAWATCH_ARCHIVE="+url, "SCHEMAWATCH_SHA256="+sha256, "CI_MERGE_REQUEST_DIFF_BASE_SHA="+merged)
	shell(t, product, "CI_COMMIT_SHA="+safe+"\n"+script)
	outcome := e2e.Finish(product.Shell("CI_COMMIT_SHA=" + breaking + "\n" + script))
	require.Equal(t, 1, outcome.Status, outcome.Stderr)
	assert.Contains(t, shell(t, product, "cat schemawatch.xml"), `failures="1"`)
	assert.Contains(t, shell(t, product, "cat schemawatch.md"), "total deleted")
}
