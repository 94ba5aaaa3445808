package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/alert/channel"
	"schemawatch/internal/api"
	"schemawatch/internal/lib/secret"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/source/engines"
	"schemawatch/models"
)

// Nothing connects to these.
const connections = `sources:
  - name: depot
    url: postgres://reader@db.invalid/depot
    secrets:
      password: ${env:DEPOT_PASSWORD}
    readTimeout: 10m
channels:
  - name: mail
    kind: email
    settings: {to: a@example.com, from: b@example.com, host: smtp.invalid, username: bo}
    secrets:
      password: ${file:../secrets/smtp}
    levels: [error, fail]
    allDatasets: false
`

func (p *project) writeConnections(replacements ...string) {
	p.Setenv("DEPOT_PASSWORD", "hunter2")
	p.write("secrets/smtp", "\ufeffhunter3\r\n")
	p.write("rules/connections.yaml", strings.NewReplacer(replacements...).Replace(connections))
}

func TestFilesHoldSourcesAndChannels(t *testing.T) {
	bothWays(t, func(p *project) {
		const unchanged = "Source \"depot\": unchanged.\nChannel \"mail\": unchanged.\n"
		p.run(0, "apply", "rules.yaml", "--source", p.source)
		p.writeConnections()
		assert.Contains(p, p.run(0, "validate", "rules").stdout, "1 source, 1 channel")
		assert.Contains(p, p.run(0, "apply", "rules", "--dry-run").stdout, "  + settings.host: db.invalid\n")
		assert.NoFileExists(p, ".schemawatch/key")
		assert.Equal(p, "Source \"depot\": created.\nChannel \"mail\": created.\n", p.run(0, "apply", "rules").stdout)
		assert.Equal(p, unchanged, p.run(0, "apply", "rules").stdout)

		assert.NotContains(p, p.run(0, "export").stdout, "depot")
		assert.NotContains(p, p.run(0, "export", "--sources", "--channels", "--dataset", "shop").stdout, "name: depot")
		p.write("exported.yaml", p.run(0, "export", "--sources", "--channels").stdout)
		assert.Regexp(p, `^exported\.yaml:\d+:\d+: \$\{env:SOURCE_DEPOT_PASSWORD\} has no value`, p.run(2, "apply", "exported.yaml").stderr)
		p.Setenv("SOURCE_DEPOT_PASSWORD", "hunter2")
		p.Setenv("CHANNEL_MAIL_PASSWORD", "hunter3")
		assert.Equal(p, 4, strings.Count(p.run(0, "apply", "exported.yaml").stdout, "unchanged"))

		p.Setenv("DEPOT_PASSWORD", "hunter4")
		assert.Contains(p, p.run(0, "apply", "rules", "--dry-run").stdout, "updated.\n  ~ secrets.password: (secret) → (another secret)\n")
		p.writeConnections("reader@", "reader:hunter5@")
		assert.Contains(p, p.run(2, "validate", "rules").stderr, "The url holds a secret")
		p.writeConnections("username: bo", "password: hunter6")
		assert.Contains(p, p.run(2, "validate", "rules").stderr, "password belongs under secrets")
		assert.NotContains(p, strings.Join(p.transcript, ""), "hunter")
	})
}

func TestAStoredSecretNeverFollowsAFileToAnotherHost(t *testing.T) {
	bothWays(t, func(p *project) {
		withoutSecrets := []string{"password: ${", "# ${"}
		p.writeConnections()
		p.run(0, "apply", "rules")
		p.writeConnections(withoutSecrets...)
		assert.Equal(p, 2, strings.Count(p.run(0, "apply", "rules").stdout, "unchanged"))

		p.writeConnections("db.invalid", "elsewhere.invalid")
		assert.Contains(p, p.run(2, "apply", "rules").stderr, "Use --force to move it")
		p.writeConnections(append(withoutSecrets, ".invalid", ".elsewhere.invalid", ", username: bo", "")...)
		assert.Equal(p, 2, strings.Count(p.run(2, "apply", "rules").stderr, "the stored value of Password cannot be used"))
		assert.Equal(p, 2, strings.Count(p.run(0, "apply", "rules", "--force", "--dry-run").stdout, "- secrets.password: (secret)"))
		p.run(0, "apply", "rules", "--force")
		assert.NotContains(p, p.run(0, "export", "--sources", "--channels").stdout, "secrets")
	})
}

func TestASecretMayStandBesideAURLThatNeedsOne(t *testing.T) {
	p := newProject(t)
	p.writeConnections("postgres://reader@db.invalid/depot", "maxcompute://key-id@odps.invalid/depot")
	p.run(0, "apply", "rules")
	p.Setenv("DEPOT_PASSWORD", secret.Mask)
	assert.Contains(t, p.run(0, "apply", "rules", "--dry-run").stdout, "(another secret)")
}

func TestAFolderAloneSetsUpAnAlert(t *testing.T) {
	p := newProject(t)
	alerts := make(chan string, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		alerts <- string(body)
	}))
	defer receiver.Close()
	t.Setenv("SCHEMAWATCH_ALLOW_PRIVATE_ALERTS", "true")
	t.Setenv("SHOP_URL", p.shop.URL)
	t.Setenv("HOOK_URL", receiver.URL)
	t.Setenv("HOOK_SECRET", channel.NewWebhookSecret().Reveal())
	p.write("setup.yaml", `{sources: {name: shop, url: "${env:SHOP_URL}"},
  channels: {name: team, kind: webhook, secrets: {url: "${env:HOOK_URL}", secret: "${env:HOOK_SECRET}"}}}`)
	assert.Contains(t, p.run(0, "check", ".").stderr, `The channel "team" is not saved`)
	assert.NotContains(t, p.run(0, "export", "--sources", "--channels").stdout, "sources:")
	p.run(0, "apply", ".")

	t.Setenv("SHOP_URL", "")
	p.alter("ALTER TABLE orders DROP total")
	p.run(1, "check", ".")
	require.Len(t, alerts, 1)
	assert.Contains(t, <-alerts, "total")
}

func TestPruneKeepsWhatADatasetStillUses(t *testing.T) {
	bothWays(t, func(p *project) {
		p.writeConnections()
		p.write("rules/keys.yaml", "templates: [{name: Keys, assertion: expected schema, fields: id}]")
		p.run(0, "apply", "rules", "--project", "sales")
		assert.NotContains(p, p.run(0, "apply", "rules", "--project", "finance").stdout, "updated")
		p.writeConnections("10m", "5m")
		assert.Contains(p, p.run(2, "apply", "rules", "--project", "finance").stderr, `The source "depot" belongs to the project "sales"`)

		p.write("theirs.yaml", "datasets: [{name: theirs, tables: a, dataSource: {name: depot}, channels: mail}]\nrules: [{templateId: 'SAVED:Keys'}]")
		p.run(0, "apply", "theirs.yaml", "--project", "finance")
		assert.Equal(p, 3, strings.Count(p.run(0, "apply", "rules.yaml", "--source", p.source, "--project", "sales", "--prune").stderr, "still uses it"))
		p.write("theirs.yaml", datasetNamed("theirs")+noDeletions)
		p.run(0, "apply", "theirs.yaml", "--project", "finance")
		assert.Equal(p, "Dataset \"shop\": unchanged.\nTemplate \"Keys\": deleted.\nSource \"depot\": deleted.\nChannel \"mail\": deleted.\n",
			p.run(0, "apply", "rules.yaml", "--project", "sales", "--prune").stdout)
	})
}

func TestSourcesAndChannelsInFilesNeedTheRolesOfTheirForms(t *testing.T) {
	p := newProject(t)
	server := p.useServer()
	p.writeConnections()
	p.write("rules/shop.yaml", fmt.Sprintf("sources: [{name: shop, url: %q}]\n", p.shop.URL)+shopDataset+noDeletions)
	adminToken := os.Getenv("SCHEMAWATCH_TOKEN")
	p.useToken(server, models.Editor)
	for _, args := range [][]string{{"apply", "rules"}, {"apply", "rules", "--dry-run"}, {"check", "rules"}, {"export", "--channels"}} {
		assert.Contains(t, p.run(2, args...).stderr, "needs the admin role", args)
	}
	p.run(0, "apply", "rules", "--project", "sales", "--token", adminToken)
	p.run(0, "check", "rules")
	assert.Equal(t, 2, strings.Count(p.run(0, "apply", "rules.yaml", "--project", "sales", "--prune").stderr, "deleting it needs the admin role"))
	p.useToken(server, models.Viewer)
	assert.Contains(t, p.run(0, "export", "--sources").stdout, "name: depot")
}

func TestAServerLooksUpNoReference(t *testing.T) {
	p := newProject(t)
	server := p.useServer()
	// The server runs in this process, so it has both the variable and the file.
	p.writeConnections("../secrets", p.dir+"/secrets")
	client, err := api.NewClient(server.url, secret.Text(os.Getenv("SCHEMAWATCH_TOKEN")))
	require.NoError(t, err)
	_, err = client.Apply(t.Context(), api.ApplyRequest{Files: []api.File{{Content: fileText(t, "rules/connections.yaml")}}})
	require.Len(t, api.FileErrorsOf(err), 2)
	assert.ErrorContains(t, err, "never on a server")
	assert.Empty(t, p.run(0, "export", "--sources", "--channels").stdout)
}

func TestTheJSONSchemaNamesEveryEngineAndKindOfChannel(t *testing.T) {
	var schema struct {
		Definitions map[string]struct {
			Properties map[string]struct{ Enum []string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(rulefile.JSONSchema), &schema))
	for _, engine := range engines.All() {
		assert.Contains(t, schema.Definitions["source"].Properties["engine"].Enum, string(engine.ID))
	}
	for _, kind := range channel.Kinds() {
		assert.Contains(t, schema.Definitions["channel"].Properties["kind"].Enum, string(kind.ID))
	}
}

func TestAPlanNeedsNoSecrets(t *testing.T) {
	bothWays(t, func(p *project) {
		p.writeConnections()
		p.write("rules/more.yaml", `sources: [{name: shop, url: "${env:SHOP_URL}"}]
channels: [{name: chat, kind: slack, secrets: {url: "${env:CHAT_URL}"}}]
`+datasetNamed("shop", "live: true", "channels: [chat]")+noDeletions)
		plan := p.run(0, "apply", "rules", "--project", "sales", "--dry-run")
		assert.Equal(p, 5, strings.Count(plan.stdout, "created"))
		assert.Contains(p, plan.stdout, "+ secrets.url: (secret)")
		assert.Regexp(p, `^\$\{env:CHAT_URL\} has no value here.*\n\$\{env:SHOP_URL\} has no value here.*\n$`, plan.stderr)
		assert.Contains(p, p.run(2, "apply", "rules").stderr, "${env:SHOP_URL} has no value")

		p.Setenv("SHOP_URL", "postgres://reader:hunter7@db.invalid/shop")
		p.Setenv("CHAT_URL", "https://chat.invalid/hunter8")
		p.run(0, "apply", "rules")
		for _, name := range []string{"SHOP_URL", "CHAT_URL", "DEPOT_PASSWORD"} {
			p.Setenv(name, "")
		}
		require.NoError(p, os.Remove("secrets/smtp"))
		assert.Equal(p, 5, strings.Count(p.run(0, "apply", "rules", "--dry-run").stdout, "unchanged"))
		p.write("rules/connections.yaml", strings.NewReplacer("10m", "20m", "a@example", "c@example").Replace(connections))
		edits := p.run(0, "apply", "rules", "--dry-run").stdout
		assert.Contains(p, edits, "~ readTimeout: 10m → 20m\n")
		assert.Contains(p, edits, "~ settings.to: a@example.com → c@example.com\n")
		assert.NotContains(p, edits, "secrets")
	})
}
