package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/config"
	"schemawatch/models"
)

// breakShop leaves the datasets of rules.yaml with an open Fail.
func (p *project) breakShop(flags ...string) {
	p.run(0, append([]string{"apply", "rules.yaml", "--source", p.source}, flags...)...)
	p.run(0, "check", "rules.yaml")
	p.alter("ALTER TABLE orders DROP total")
	p.run(1, "check", "rules.yaml")
}

// gate requires that the first incident still holds the gate red, in a dataset of this name.
func (p *project) gate(dataset string, args ...string) printed {
	p.Helper()
	out := p.run(1, append([]string{"check", "--fail-on", "incident", "--format", "json"}, args...)...)
	report := p.report(out)
	require.Len(p, report.OpenIncidents, 1)
	assert.EqualValues(p, 1, report.OpenIncidents[0].ID)
	assert.Equal(p, dataset, report.Scans[0].Dataset)
	return out
}

func TestARenameKeepsTheGateRed(t *testing.T) {
	bothWays(t, func(p *project) {
		p.breakShop()
		p.write("rules.yaml", datasetNamed("Shop tables", "owner: ann")+noDeletions)
		p.gate("Shop tables", "./rules.yaml", "--dry-run")
		assert.Contains(p, p.gate("Shop tables", ".").stderr, `The dataset "shop" is renamed to "Shop tables".`)

		edited := strings.Replace(noDeletions, "when any changes", "when column add", 1)
		p.write("rules.yaml", datasetNamed("Store")+edited)
		assert.Contains(p, p.run(0, "apply", "rules.yaml", "--dry-run").stderr, "give it an identity")
		p.write("rules.yaml", datasetNamed("Store", "identity: Shop tables")+edited)
		p.gate("Store", "rules.yaml")

		require.NoError(p, os.Remove("rules.yaml"))
		p.write("moved.yaml", datasetNamed("Outlet", "identity: Shop tables")+noDeletions)
		p.gate("Outlet", "moved.yaml")
		assert.Equal(p, 1, strings.Count(p.run(0, "export").stdout, "datasets:"))

		p.write("copy.yaml", datasetNamed("Copy", "identity: Shop tables")+noDeletions)
		assert.Contains(p, p.run(2, "apply", "moved.yaml", "copy.yaml").stderr, `The identity "Shop tables" is given twice.`)
	})
}

func TestWhatIsNoRename(t *testing.T) {
	bothWays(t, func(p *project) {
		p.run(0, "apply", "rules.yaml", "--source", p.source)
		p.write("rules.yaml", datasetNamed("copy")+noDeletions+"---\n"+shopDataset+noDeletions)
		assert.Equal(p, "Dataset \"copy\": created, 1 rule added.\nDataset \"shop\": unchanged.\n", p.run(0, "apply", "rules.yaml").stdout)
		p.write("other.yaml", datasetNamed("other")+noDeletions)
		assert.Contains(p, p.run(0, "apply", "other.yaml").stdout, "created")
		p.write("unnamed.yaml", unnamedDataset+noDeletions)
		for _, name := range []string{"nightly", "hourly"} {
			assert.Contains(p, p.run(0, "apply", "unnamed.yaml", "--name", name).stdout, "created")
		}
	})
}

func TestTwoTeamsMayBothSendARulesFile(t *testing.T) {
	p := newProject(t)
	server := p.useServer()
	p.run(0, "apply", "rules.yaml", "--source", p.source)
	p.useToken(server, models.Editor)
	p.write("rules.yaml", datasetNamed("finance", "owner: bo")+noDeletions)
	assert.Equal(t, printed{stdout: "Dataset \"finance\": created, 1 rule added.\n"}, p.run(0, "apply", "rules.yaml"))
}

func TestARenameIsNoticedAfterAnEditInTheBrowser(t *testing.T) {
	p := newProject(t)
	p.breakShop()
	_, err := p.monitor().Rules.Save(t.Context(), config.Edit{Actor: "ann"}, 1, 0, checks.SuggestedRule())
	require.NoError(t, err)
	p.write("rules.yaml", datasetNamed("Store")+noDeletions)
	assert.Contains(t, p.run(2, "check", "rules.yaml").stderr, `The dataset "shop" was edited in the browser`)
	p.gate("Store", "rules.yaml", "--force")
}
