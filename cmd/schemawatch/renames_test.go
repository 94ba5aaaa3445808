package main

import (
	"errors"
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

func TestARenameIsNoticedAtAnotherPath(t *testing.T) {
	t.Run("in a project", func(t *testing.T) {
		bothWays(t, func(p *project) {
			p.breakShop("--project", "sales")
			p.write("job-2/store.yaml", datasetNamed("Store")+noDeletions)
			p.gate("Store", "job-2", "--project", "sales")
			p.write("job-3/store.yaml", datasetNamed("Outlet", "identity: Store", "schedule: daily")+noDeletions)
			p.gate("Outlet", "job-3", "--project", "sales")
		})
	})
	t.Run("in another checkout", func(t *testing.T) {
		bothWays(t, func(p *project) {
			p.breakShop()
			p.write("job-1/rules/shop.yaml", shopDataset+noDeletions)
			p.gate("shop", "job-1/rules")
			p.write("job-2/rules/shop.yaml", datasetNamed("Store")+noDeletions)
			p.gate("Store", "job-2/rules")
			p.write("job-3/rules/shop.yaml", datasetNamed("Outlet")+"rules: [{assertion: same schema}]")
			assert.Contains(p, p.run(0, "apply", "job-3/rules", "--dry-run").stderr, `give it an identity: "Store"`)
		})
	})
	t.Run("moved", func(t *testing.T) {
		p := newProject(t)
		p.breakShop()
		p.write("copy.yaml", datasetNamed("Store")+noDeletions)
		assert.Contains(t, p.run(0, "apply", "copy.yaml", "--dry-run").stdout, "created")
		require.NoError(t, os.Remove("rules.yaml"))
		p.gate("Store", "copy.yaml")
	})
	t.Run("typed otherwise", func(t *testing.T) {
		p := newProject(t)
		p.useServer()
		p.breakShop()
		p.write("rules.yaml", datasetNamed("Store")+noDeletions)
		p.gate("Store", realPath("rules.yaml"))

		// A server cannot tell a moved file from a copy.
		p.write("moved.yaml", datasetNamed("Outlet")+noDeletions)
		assert.Contains(t, p.run(0, "check", "moved.yaml", "--dry-run").stderr, `add identity: "Store"`)
		assert.Contains(t, p.run(0, "apply", "moved.yaml").stderr, `The new dataset "Outlet" has the same source`)
	})
}

func TestWhatMayBeARenameSucceedsWithANote(t *testing.T) {
	p := newProject(t)
	p.breakShop()
	// An earlier release did not note which file a server was sent.
	require.NoError(t, p.monitor().Store.Write(p.Context(), func(tx models.Tx) error {
		dataset, err := tx.Dataset(1)
		dataset.Origin = ""
		return errors.Join(err, tx.SaveDataset(&dataset))
	}))
	p.write("rules.yaml", datasetNamed("Store")+noDeletions)
	const advice = `add identity: "shop"`
	assert.Contains(t, p.run(0, "apply", "rules.yaml", "--dry-run").stderr, advice)
	assert.Contains(t, p.run(0, "check", "rules.yaml", "--dry-run").stderr, advice)
	assert.Contains(t, strings.Join(p.report(p.run(0, "check", "rules.yaml", "--dry-run", "--format", "json")).Notes, " "), advice)
	assert.Regexp(t, `### Notes

- The new dataset .*add identity.*shop`, p.run(0, "check", "rules.yaml", "--dry-run", "--format", "markdown").stdout)
	p.write("rules.yaml", datasetNamed("Store", `identity: "shop"`)+noDeletions)
	p.gate("Store", "rules.yaml")
}

func TestNamesCanBeSwappedAndPassedOn(t *testing.T) {
	p := newProject(t)
	p.write("rules.yaml", datasetNamed("one", "identity: a")+noDeletions)
	p.breakShop()
	p.write("second.yaml", datasetNamed("two", "identity: b")+noDeletions)
	p.run(0, "apply", "second.yaml")

	p.write("rules.yaml", datasetNamed("two", "identity: a")+noDeletions)
	assert.Contains(t, p.run(2, "apply", "rules.yaml").stderr, `A dataset named "two" exists already`)
	p.write("second.yaml", datasetNamed("one", "identity: b")+noDeletions)
	assert.Contains(t, p.run(0, "apply", ".").stderr, `The dataset "two" is renamed to "one"`)
	p.gate("two", "rules.yaml")

	p.write("new.yaml", datasetNamed("two", "identity: c")+noDeletions)
	p.write("rules.yaml", datasetNamed("three", "identity: a")+noDeletions)
	assert.Contains(t, p.run(0, "apply", ".").stdout, `Dataset "two": created`)
	p.gate("three", "rules.yaml")
}
