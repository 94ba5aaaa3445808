package rulefile

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
)

func TestSourcesAndChannelsReadBack(t *testing.T) {
	file := mustParse(t, sample(t, "released.yaml"))
	require.Len(t, file.Sources, 2)
	source, channel := file.Sources[0], file.Channels[0]
	assert.Equal(t, spec.SourceRef{Name: "shop", Environment: spec.Dev}, source.Ref)
	assert.Equal(t, "5433", source.Settings["port"])
	assert.Equal(t, []string{"${file:secrets/shop password}"}, lists.Map(source.References(), Reference.String))
	assert.Equal(t, 90*time.Second, source.ReadTimeout)
	assert.Equal(t, "DEPOT_URL", file.Sources[1].SecretURL.Variable)
	assert.Equal(t, []checks.Status{checks.Fail, checks.Error}, channel.Levels)
	assert.False(t, channel.AllDatasets)

	again := mustParse(t, string(Marshal(file)))
	assert.Empty(t, SourceDifferences(&source, again.Sources[0]))
	assert.Empty(t, ChannelDifferences(&channel, again.Channels[0]))
	assert.Equal(t, Marshal(file), Marshal(again))
}

func TestASecretInAFileIsRefusedAndNotRepeated(t *testing.T) {
	const source = "sources:\n- name: shop\n  "
	for text, wanted := range map[string]string{
		source + "engine: postgres\n  secrets: {password: hunter2}":     "never written into a file",
		source + "engine: postgres\n  secrets: hunter2":                 "Expected secrets",
		source + "engine: postgres\n  password: hunter2":                "not a key of a source",
		source + "engine: postgres\n  settings: {host: '${env:HOST}'}":  "take no reference",
		source + "engine: postgres\n  secrets: {password: ${env:NAME}}": "a reference needs quotes",
		source + "url: postgres://ann:hunter2${env:REST}@db/shop":       "a whole value",
		source + "url: $SHOP_URL":                                       "a whole value",
		"sources: ['postgres://ann:hunter2@db/shop']":                   "Expected a source",
		"channels: ['https://example.com/hunter2']":                     "Expected a channel",
	} {
		_, err := Parse([]byte(text))
		require.ErrorContains(t, err, wanted, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestOurSourcesAreToldFromThoseOfDBT(t *testing.T) {
	_, err := Parse([]byte("version: 2\nsources:\n- {name: shop, tables: [{name: orders}]}"))
	assert.ErrorContains(t, err, "in the dbt format")

	imported, err := Import([]byte(sample(t, "released.yaml")), ImportOptions{})
	require.NoError(t, err)
	assert.Equal(t, FormatRuleFile, imported.Format)
	assert.False(t, imported.File.HasConnections())
	assert.Equal(t, []string{`the source "shop@Dev"`, `the source "depot"`, `the channel "team"`},
		lists.Map(imported.LeftOut, func(l LeftOut) string { return l.What }))
}
