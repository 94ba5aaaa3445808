package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProjectKeepsItsDatasets(t *testing.T) {
	bothWays(t, func(p *project) {
		p.breakShop("--project", "sales")
		p.write("theirs.yaml", shopDataset+"rules: [{assertion: expected schema, fields: id}]")
		for _, args := range [][]string{
			{"apply", "theirs.yaml", "--project", "finance"}, {"check", "theirs.yaml", "--project", "finance"},
			{"apply", "rules.yaml", "--project", "finance"}, {"apply", "theirs.yaml"}, {"apply", "theirs.yaml", "--dry-run"},
			{"import", "theirs.yaml", "--apply"},
		} {
			assert.Contains(p, p.run(2, args...).stderr, `The dataset "shop" belongs to the project "sales"`, args)
		}
		// A script with no project runs as long as it saves no change.
		p.run(0, "check", "theirs.yaml", "--dry-run")
		assert.Contains(p, p.run(0, "apply", "rules.yaml").stdout, "unchanged")
		p.gate("shop", "rules.yaml")

		assert.Contains(p, p.run(0, "apply", "rules.yaml", "--project", "finance", "--force", "--dry-run").stdout, "~ project: sales → finance")
		p.run(0, "apply", "rules.yaml", "--project", "finance", "--force")
		assert.Contains(p, p.run(2, "apply", "rules.yaml", "--project", "sales").stderr, `belongs to the project "finance"`)
	})
}

func TestPruneDeletesOnlyWhatTheProjectNoLongerNames(t *testing.T) {
	bothWays(t, func(p *project) {
		p.breakShop("--project", "sales")
		p.write("theirs.yaml", datasetNamed("theirs")+noDeletions)
		p.run(0, "apply", "theirs.yaml", "--project", "finance")
		p.write("nobodys.yaml", datasetNamed("nobodys")+noDeletions)
		p.run(0, "apply", "nobodys.yaml", "rules.yaml")
		before := p.run(0, "export").stdout
		prune := func(status int, args ...string) printed {
			return p.run(status, append([]string{"apply", "rules", "--project", "sales", "--prune"}, args...)...)
		}

		p.write("rules/README.md", "")
		assert.Contains(p, prune(2).stderr, "holds no rule file")
		p.write("rules/keys.yaml", datasetNamed("keys")+"rules: [{assertion: expected schema, fields: id}]")
		assert.Contains(p, p.run(2, "apply", "rules", "--prune").stderr, "Add --project NAME")
		for _, broken := range []string{"", "datasets: [", strings.Replace(datasetNamed("x"), "{name: shop}", "{name: depot}", 1) + noDeletions} {
			p.write("rules/shop.yaml", broken)
			assert.Contains(p, prune(2).stderr, "rules/shop.yaml:")
		}
		require.NoError(p, os.Remove("rules/shop.yaml"))
		assert.Contains(p, prune(0, "--dry-run").stdout, "Dataset \"shop\": deleted.\n  - rule “No deletions”\nLost in \"shop\":\n  - Incident 1 ")
		assert.Equal(p, before, p.run(0, "export").stdout)

		// A dataset that moves to another file as it is renamed is not pruned.
		p.write("rules/store.yaml", datasetNamed("store")+noDeletions)
		assert.NotContains(p, prune(0).stdout, "deleted")
		p.gate("store", "rules/store.yaml")

		require.NoError(p, os.Remove("rules/store.yaml"))
		assert.Contains(p, prune(0).stdout, "Dataset \"store\": deleted.\nLost in \"store\":\n  - Incident 1 ")
		assert.Regexp(p, `(?s)^datasets:\s+- name: keys.*name: nobodys.*name: theirs`, p.run(0, "export").stdout)
		assert.Equal(p, printed{stdout: "Dataset \"keys\": unchanged.\n"}, prune(0))
	})
}

func TestADryRunPrintsEachFieldThatWouldChange(t *testing.T) {
	bothWays(t, func(p *project) {
		const template = "templates: [{name: Keys, locked: true, assertion: expected schema, fields: [id, name]}]\n"
		p.write("other.yaml", template+datasetNamed("other")+"rules: [{name: Has keys, templateId: 'SAVED:Keys'}]")
		p.write("rules.yaml", datasetNamed("shop", "schedule: hourly", "owner: ann")+noDeletions+
			"- {name: Types, assertion: expected schema, types: {id: integer, qty: int}}\n")
		p.breakShop()
		p.run(0, "apply", "other.yaml")
		p.write("rules.yaml", strings.Replace(template, "name]", "qty]", 1)+datasetNamed("shop", "schedule: daily", "tags: [core]")+`rules:
- {name: Types, assertion: expected schema, types: {id: integer, qty: bigint}, level: warn}
- {name: Tenants, assertion: same schema}
`)
		plan, _, _ := strings.Cut(p.run(0, "apply", "rules.yaml", "--dry-run").stdout, "Lost in")
		assert.Equal(p, `Template "Keys": updated.
  ~ fields: adds qty
  ~ fields: removes name
Dataset "other": updated.
  ~ rule “Has keys”
      ~ fields: adds qty
      ~ fields: removes name
Dataset "shop": updated, 1 rule added, 1 rule edited, 1 rule removed.
  ~ schedule: hourly → daily
  + tags: core
  - owner: ann
  ~ rule “Types”
      ~ types: adds qty bigint
      ~ types: removes qty int
      + level: warn
  + rule “Tenants”
      + assertion: same schema
  - rule “No deletions”
`, plan)
	})
}

func TestAProjectCanGiveUpWhatItOwns(t *testing.T) {
	bothWays(t, func(p *project) {
		p.writeConnections()
		p.breakShop("rules", "--project", "sales")
		assert.Contains(p, p.run(2, "apply", ".", "--disown").stderr, "Add --project NAME")
		assert.Contains(p, p.run(2, "apply", ".", "--project", "finance", "--disown").stderr, `belongs to the project "sales"`)
		assert.Equal(p, 3, strings.Count(p.run(0, "apply", ".", "--project", "sales", "--disown", "--dry-run").stdout, "- project: sales"))
		p.run(0, "apply", ".", "--project", "sales", "--disown")
		assert.Equal(p, 3, strings.Count(p.run(0, "apply", ".", "--project", "finance", "--dry-run").stdout, "+ project: finance"))
		p.gate("shop", "rules.yaml")
	})
}

func TestAGivenConnectionLeavesAnotherProjectsSourceAlone(t *testing.T) {
	p := newProject(t)
	p.writeConnections()
	p.run(0, "apply", "rules", "--project", "platform")
	p.write("theirs.yaml", strings.Replace(shopDataset, "{name: shop}", "{name: depot}", 1)+noDeletions)
	apply := func(status int, url string, flags ...string) string {
		return p.run(status, append([]string{"apply", "theirs.yaml", "--project", "sales", "--source", "depot=postgres://" + url}, flags...)...).stderr
	}
	apply(0, "reader:hunter2@db.invalid/depot")
	apply(0, "reader@db.invalid/depot")
	assert.Contains(t, apply(2, "reader:other@db.invalid/depot"), `belongs to the project "platform", and --source would change it`)
	assert.Contains(t, apply(2, "writer:other@db.invalid/depot", "--dry-run"), `belongs to the project "platform"`)
	assert.Contains(t, apply(0, "reader:other@elsewhere.invalid/depot", "--dry-run", "--project", "platform", "--force"), `takes the dataset "shop" from the project "sales"`)
	assert.Equal(t, 2, strings.Count(p.run(0, "apply", "rules").stdout, "unchanged"))
}

func TestPruneRefusesAFolderThatMayLackFiles(t *testing.T) {
	p := newProject(t)
	p.write("rules/shop.yaml", shopDataset+noDeletions)
	args := []string{"apply", "rules", "--project", "sales", "--source", p.source}
	require.NoError(t, os.Mkdir("rules/submodule", 0o700))
	require.NoError(t, os.Symlink("../unmounted", "rules/shared"))
	p.run(0, args...)
	refusal := p.run(2, append(args, "--prune")...).stderr
	assert.Contains(t, refusal, "The folder rules/submodule is empty")
	assert.Contains(t, refusal, "The link rules/shared leads nowhere")
}

func TestValidateFindsANameThatAFolderHasTwice(t *testing.T) {
	p := newProject(t)
	p.write("twin.yaml", shopDataset+noDeletions)
	p.run(0, "validate", "rules.yaml", "twin.yaml")
	assert.Regexp(t, `^twin\.yaml:\d+:\d+: The dataset "shop" is in rules.yaml too`, p.run(2, "validate", ".").stderr)
}
