package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"schemawatch/internal/test/e2e"
)

type actionStep struct {
	ID    string            `yaml:"id,omitempty"`
	If    string            `yaml:"if,omitempty"`
	Uses  string            `yaml:"uses,omitempty"`
	With  map[string]string `yaml:"with,omitempty"`
	Shell string            `yaml:"shell,omitempty"`
	Run   string            `yaml:"run,omitempty"`
	Env   map[string]string `yaml:"env,omitempty"`
}

type actionFile struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

func readYAML[T any](t *testing.T, path string) (value T) {
	text, err := os.ReadFile(filepath.Join(e2e.Root(), path))
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &value))
	return value
}

type inputs map[string]string

// runner plays the steps of action.yml as GitHub's runner does, each time in a new job.
type runner struct {
	*testing.T
	*e2e.Product
	github *gitHub
	// head is the repository that the pull request comes from.
	head string
	// path, if set, replaces the PATH that has the program.
	path  string
	cache map[string][]byte
}

func newRunner(t *testing.T, product *e2e.Product) *runner {
	needPrograms(t, "bash", "curl", "jq")
	return &runner{T: t, Product: product, github: newGitHub(t), head: "team/shop", cache: map[string][]byte{}}
}

// job is one run of the Action. Its values are by the names that expressions use.
type job struct {
	temp, log string
	values    map[string]string
}

func (j *job) file(name string) string {
	text, _ := os.ReadFile(filepath.Join(j.temp, name))
	return string(text)
}

var (
	expression = regexp.MustCompile(`\$\{\{ (\S+) \}\}`)
	inequality = regexp.MustCompile(`^(\S+) != '(.*)'$`)
)

func (j *job) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(one string) string { return j.values[expression.FindStringSubmatch(one)[1]] })
}

// action runs the Action, and requires the exit status of its last step.
func (r *runner) action(status int, given inputs) *job {
	r.Helper()
	action, j := readYAML[actionFile](r.T, "action.yml"), &job{temp: r.TempDir(), values: map[string]string{"github.token": workflowToken}}
	for name, input := range action.Inputs {
		j.values["inputs."+name] = j.expand(input.Default)
	}
	for name, value := range given {
		require.Contains(r, action.Inputs, name)
		j.values["inputs."+name] = value
	}
	r.Write("event.json", `{"pull_request": {"number": 7, "base": {"repo": {"full_name": "team/shop"}}, "head": {"repo": {"full_name": "`+r.head+`"}}}}`)
	got := 0
	for _, step := range action.Runs.Steps {
		switch {
		case got != 0 || !r.holds(j, step.If):
		case step.Uses != "":
			r.useCache(j, step)
		default:
			got = r.script(j, step)
		}
	}
	require.Equal(r, status, got, j.log)
	return j
}

func (r *runner) holds(j *job, condition string) bool {
	for part := range strings.SplitSeq(condition, " && ") {
		if part == "" {
			continue
		}
		match := inequality.FindStringSubmatch(part)
		require.NotNil(r, match, "the runner cannot read %q", part)
		if j.values[match[1]] == match[2] {
			return false
		}
	}
	return true
}

func (r *runner) useCache(j *job, step actionStep) {
	key, path := j.expand(step.With["key"]), filepath.Join(j.expand(step.With["path"]), "schemawatch")
	if strings.HasPrefix(step.Uses, "actions/cache/save@") {
		r.cache[key] = must(os.ReadFile(path))(r)
	} else if program, found := r.cache[key]; found {
		require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(r, os.WriteFile(path, program, 0o700))
		j.values["steps."+step.ID+".outputs.cache-hit"] = "true"
	}
}

func (r *runner) script(j *job, step actionStep) int {
	cmd := r.Shell(step.Run)
	cmd.Env = append(cmd.Env, "GITHUB_ACTION_PATH="+e2e.Root(), "GITHUB_API_URL="+r.github.URL, "GITHUB_REPOSITORY=team/shop",
		"GITHUB_EVENT_PATH="+filepath.Join(r.Dir, "event.json"), "RUNNER_TEMP="+j.temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
		"GITHUB_OUTPUT="+filepath.Join(j.temp, "output-"+step.ID), "GITHUB_PATH="+filepath.Join(j.temp, "path"), "GITHUB_STEP_SUMMARY="+filepath.Join(j.temp, "summary"))
	if r.path != "" {
		cmd.Env = append(cmd.Env, "PATH="+strings.ReplaceAll(j.file("path"), "\n", ":")+r.path)
	}
	for name, value := range step.Env {
		cmd.Env = append(cmd.Env, name+"="+j.expand(value))
	}
	outcome := e2e.Finish(cmd)
	j.log += outcome.Stdout + outcome.Stderr
	for line := range strings.Lines(j.file("output-" + step.ID)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		j.values["steps."+step.ID+".outputs."+name] = value
	}
	return outcome.Status
}
