package e2e_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/test/e2e"
	"schemawatch/internal/test/testserver"
)

// withDumps writes base.json, safe.json with a new column, and breaking.json that also lacks one.
func withDumps(t *testing.T) *runner {
	r, db := newRunner(t, newProduct(t)), testserver.SQLite(t)
	for _, step := range [][2]string{
		{"base", "CREATE TABLE orders (id int, total int)"}, {"safe", "ALTER TABLE orders ADD note text"}, {"breaking", "ALTER TABLE orders DROP total"},
	} {
		db.Exec(t, step[1])
		r.Product.Run(0, "dump", "--source", "scratch="+db.URL, "--output", step[0]+".json")
	}
	return r
}

func gateOn(proposed string, more inputs) inputs {
	given := inputs{"source": "shop", "base": "base.json", "proposed": proposed + ".json"}
	maps.Copy(given, more)
	return given
}

// shell runs a script in the product's folder, and returns what it printed.
func shell(t *testing.T, product *e2e.Product, script string) string {
	t.Helper()
	outcome := e2e.Finish(product.Shell(script))
	require.Zero(t, outcome.Status, "%s\n%s%s", script, outcome.Stdout, outcome.Stderr)
	return strings.TrimSpace(outcome.Stdout)
}

// serveArchive packs the program as deploy/dist does, and serves it on loopback.
func serveArchive(t *testing.T, product *e2e.Product) (url, sha256 string) {
	sha256 = shell(t, product, `mkdir -p dist/schemawatch_1_linux_amd64 && cd dist && cp "$(command -v schemawatch)" schemawatch_1_linux_amd64
		tar -c schemawatch_1_linux_amd64 | gzip -1 >release.tar.gz && sha256sum <release.tar.gz | cut -d' ' -f1`)
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(product.Dir, "dist"))))
	t.Cleanup(server.Close)
	return server.URL + "/release.tar.gz", sha256
}

func TestTheActionKeepsOneCommentUpToDate(t *testing.T) {
	t.Parallel()
	r := withDumps(t)
	const copied = "<!-- schemawatch shop%2F -->\nA copy of the gate's comment."
	for range 100 {
		r.github.say("reviewer", copied)
	}
	r.action(0, gateOn("base", nil))
	assert.Empty(t, r.github.byWorkflow(), "no change needs no comment")

	for _, run := range []struct {
		proposed string
		status   int
		says     string
	}{{"breaking", 1, "total deleted"}, {"safe", 0, "Schemawatch: Pass"}, {"missing", 2, "could not be compared"}, {"base", 0, "No change"}} {
		summary := r.action(run.status, gateOn(run.proposed, nil)).file("summary")
		assert.Contains(t, summary, run.says)
		assert.Equal(t, []string{"<!-- schemawatch shop%2F -->\n" + summary}, r.github.byWorkflow())
	}
	r.action(0, gateOn("safe", inputs{"comment-key": "quiet", "comment": "false"}))
	r.action(0, gateOn("safe", inputs{"comment-key": "another gate"}))
	assert.Len(t, r.github.byWorkflow(), 2)

	for range 2 {
		r.action(0, gateOn("safe", inputs{"github-token": personsToken}))
	}
	assert.Len(t, r.github.by("release"), 1)
	for _, comment := range r.github.by("reviewer") {
		require.Equal(t, copied, comment)
	}
}

func TestTheActionJudgesAForkThatCannotComment(t *testing.T) {
	t.Parallel()
	r := withDumps(t)
	// The server's token is a secret, and so is empty.
	fork := inputs{"github-token": forkToken, "server": r.github.URL, "dataset": "shop"}
	assert.NotContains(t, r.action(3, gateOn("safe", fork)).log, "gets no secret", "a branch of the repository has merely lost its token")

	r.head = "someone/shop"
	for proposed, status := range map[string]int{"safe": 0, "breaking": 1} {
		j := r.action(status, gateOn(proposed, fork))
		assert.Contains(t, j.file("summary"), "without the server's rules")
		assert.Contains(t, j.log, "pull-requests: write")
		assert.Contains(t, j.log, "::warning")
	}
	assert.Empty(t, r.github.byWorkflow())
	fork["base"] = ""
	assert.Contains(t, r.action(2, gateOn("safe", fork)).log, "Give the input base")
}

func TestTheActionsInputsStayText(t *testing.T) {
	t.Parallel()
	r := withDumps(t)
	const odd = `- it's "$(touch ran)" * -->`
	require.NoError(t, os.Rename(filepath.Join(r.Dir, "breaking.json"), filepath.Join(r.Dir, odd+".json")))
	r.action(1, gateOn(odd, inputs{"comment-key": odd}))
	assert.Equal(t, 1, strings.Count(r.github.byWorkflow()[0], "-->"))
	for _, name := range []string{"base", "dataset", "rules", "fail-on", "comment", "archive"} {
		r.action(2, gateOn("safe", inputs{name: odd}))
	}
	r.action(2, gateOn("safe", inputs{"proposed": ""}))
	assert.NoFileExists(t, filepath.Join(r.Dir, "ran"))
}

func TestTheActionInstallsARelease(t *testing.T) {
	t.Parallel()
	r := withDumps(t)
	url, sha256 := serveArchive(t, r.Product)
	r.path = os.Getenv("PATH")
	r.action(1, gateOn("breaking", inputs{"archive": url, "sha256": sha256 + "  release.tar.gz"}))
	assert.Empty(t, r.cache)
	for says, given := range map[string]inputs{
		"needs the input sha256":  {"archive": url},
		"is not the input sha256": {"archive": url, "sha256": strings.Repeat("0", 64)},
		"could not be downloaded": {"archive": url + ".gone", "sha256": sha256},
		"has no schemawatch":      {"archive": "base.json"},
	} {
		assert.Contains(t, r.action(2, gateOn("safe", given)).log, says)
	}
}

func TestTheActionBuildsOnlyOnce(t *testing.T) {
	t.Parallel()
	r := withDumps(t)
	plain := r.Env
	r.path, r.Env = "/usr/bin:/bin:"+filepath.Dir(shell(t, r.Product, "command -v go")), append(os.Environ(), "GOPROXY=off", "SCHEMAWATCH_SERVER=")
	r.action(0, inputs{"install-only": "true"})
	require.Len(t, r.cache, 1)

	// Go cannot build with no cache of its own.
	r.Env = append(plain, "GOCACHE=off", "GOPROXY=off")
	r.action(1, gateOn("breaking", nil))
}
