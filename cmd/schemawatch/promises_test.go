package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/test/golden"
	"schemawatch/internal/test/testserver"
)

func fileText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// eachCommand visits the root and the commands right under it, with the flags that each defines.
func eachCommand(visit func(cmd *cobra.Command, flags []*pflag.Flag)) {
	root := newRootCommand(nil, nil, nil)
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		var flags []*pflag.Flag
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag) })
		visit(cmd, flags)
	}
}

// testdata/flags.txt only ever gains lines. It has one for each word of a choice, so a new word changes none.
func TestReleasedCommandsFlagsAndVariablesStay(t *testing.T) {
	offered := []string{keyVariable}
	eachCommand(func(cmd *cobra.Command, flags []*pflag.Flag) {
		offered = append(offered, cmd.CommandPath())
		for _, flag := range flags {
			name := cmd.CommandPath() + " --" + flag.Name
			if flag.Name != "version" && flag.Annotations[noVariable] == nil {
				offered = append(offered, fmt.Sprintf("%s (%s, default %q)", name, variableOf(flag.Name), flag.DefValue))
			}
			for kind := range strings.SplitSeq(flag.Value.Type(), "|") {
				offered = append(offered, name+" takes "+kind)
			}
			if flag.Shorthand != "" {
				offered = append(offered, name+" is also -"+flag.Shorthand)
			}
		}
	})
	golden.Lines(t, "testdata/flags.txt", offered)
}

func TestTheManualNamesEveryCommandFlagAndVariable(t *testing.T) {
	manual := fileText(t, "../../docs/cli.md") + fileText(t, "../../docs/running.md")
	names := []string{keyVariable}
	eachCommand(func(cmd *cobra.Command, flags []*pflag.Flag) {
		names = append(names, cmd.Name())
		for _, flag := range flags {
			if names = append(names, "--"+flag.Name); flag.Name != "version" && flag.Annotations[noVariable] == nil {
				names = append(names, variableOf(flag.Name))
			}
		}
	})
	for _, name := range names {
		assert.True(t, strings.Contains(manual, "`"+name+"`") || strings.Contains(manual, "`"+name+" "), "The manual lacks %s.", name)
	}
}

func TestCheckPrintsThePromisedFormats(t *testing.T) {
	startedBy := regexp.MustCompile(`"started_by": "[^"]*"`)
	testdata, err := filepath.Abs("testdata")
	require.NoError(t, err)
	bothWays(t, func(p *project) {
		p.alter("CREATE TABLE parts (id int)")
		p.write("rules.yaml", shopDataset+noDeletions+"- {assertion: expected schema, tables: parts, fields: id}\n")
		p.check(0)
		p.alter("ALTER TABLE orders DROP total", "ALTER TABLE parts RENAME id TO part_id")
		printsAsPromised := func(file string, losses golden.Losses, flags ...string) {
			// The files hold what a local run prints. Through a server, the scan is started by the API.
			printed := startedBy.ReplaceAllString(p.check(1, flags...).stdout, `"started_by": "cli"`)
			promised := golden.Read(p, filepath.Join(testdata, file), printed, losses)
			assert.Equal(p, p.timeless(promised), p.timeless(printed), golden.Advice)
		}
		lostLines := func(promised, printed string) ([]string, error) {
			return golden.LostLines(p.timeless(promised), p.timeless(printed))
		}
		printsAsPromised("check.json", golden.LostJSON, "--format", "json")
		p.alter("ALTER TABLE orders ADD note text")
		printsAsPromised("check.xml", golden.LostXML, "--format", "junit", "--dry-run", "--fail-on", "incident")
		printsAsPromised("check.md", lostLines, "--format", "markdown")
	})
}

func TestDiffPrintsThePromisedJSON(t *testing.T) {
	path, err := filepath.Abs("testdata/diff.json")
	require.NoError(t, err)
	bothWays(t, func(p *project) {
		dev := testserver.SQLite(p)
		dev.Exec(p, "CREATE TABLE orders (id integer, name text, qty bigint)")
		p.write("rules.yaml", shopDataset+noDeletions+"- {assertion: expected schema, fields: total, level: warn}\n")
		out := p.run(1, "diff", "shop", "shop@Dev", "--source", p.source, "--source", "shop@Dev="+dev.URL, "--rules", "rules.yaml", "--format", "json")
		assert.Equal(p, golden.Read(p, path, out.stdout, golden.LostJSON), out.stdout, golden.Advice)
	})
}
