package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// datasetNamed is shopDataset under another name, with more keys if they are given.
func datasetNamed(name string, keys ...string) string {
	return strings.Replace(shopDataset, "{name: shop, ", "{"+strings.Join(append([]string{"name: " + name}, keys...), ", ")+", ", 1)
}

func TestCommandsTakeFolders(t *testing.T) {
	bothWays(t, func(p *project) {
		p.write("rules/b.YML", datasetNamed("b")+"rules: [{templateId: 'SAVED:Keys'}]")
		p.write("rules/a/deep.yaml", datasetNamed("a")+noDeletions)
		p.write("rules/z.json", `{"templates": [{"name": "Keys", "assertion": "expected schema", "fields": ["id"]}]}`)
		for _, ignored := range []string{"rules/README.md", "rules/.hidden/x.yaml", "rules/.draft.yaml", "empty/notes.txt"} {
			p.write(ignored, "not: [a rule file")
		}
		require.NoError(p, os.Symlink("..", "rules/a/loop"))
		assert.Regexp(p, `^rules/a/deep\.yaml is valid.*\nrules/b\.YML is valid.*\nrules/z\.json is valid.*\n$`, p.run(0, "validate", "rules/").stdout)
		p.run(0, "apply", "rules", "rules/b.YML", "--source", p.source)
		assert.Len(p, p.report(p.run(0, "check", "./rules", "--format", "json")).Scans, 2)
		assert.Contains(p, p.run(2, "check", "empty").stderr, "The folder empty holds no rule file")

		p.write("rules/c.yaml", datasetNamed("a")+noDeletions)
		assert.Contains(p, p.run(2, "apply", "rules").stderr, `rules/c.yaml:2:3: The dataset "a" is given twice.`)
	})
}

func TestAFileGivesTheSameDatasetThroughItsFolder(t *testing.T) {
	p := newProject(t)
	p.write("rules/orders.yaml", unnamedDataset+noDeletions)
	p.run(0, "check", "rules/orders.yaml", "--source", p.source)
	p.alter("ALTER TABLE orders DROP total")
	p.run(1, "check", "rules", "--source", p.source)
}
