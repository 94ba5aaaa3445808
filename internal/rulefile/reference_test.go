package rulefile

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/test/golden"
)

func TestReferenceIsValidAndComplete(t *testing.T) {
	page, err := os.ReadFile("../../docs/rules.md")
	require.NoError(t, err)
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		mustParse(t, example[1])
	}
	for _, words := range [][]string{documentKeys, datasetKeys, sourceKeys, templateKeys, conditionWords()} {
		for _, word := range words {
			assert.Regexp(t, "`"+word+"`", string(page))
		}
	}
	page, err = os.ReadFile("../../docs/git.md")
	require.NoError(t, err)
	for _, word := range slices.Concat(connectionKeys, channelKeys) {
		assert.Regexp(t, "`"+word+"`", string(page))
	}
}

func TestReleasedKeysStay(t *testing.T) {
	released := sample(t, "released.yaml")
	mustParse(t, released)
	var promised []string
	for place, words := range map[string][]string{
		"document": documentKeys, "dataset": datasetKeys, "dataSource": sourceKeys, "rule": ruleKeys, "template": templateKeys,
		"source": connectionKeys, "channel": channelKeys,
		"condition": conditionWords(), "templateId": systemTemplateIDs(),
	} {
		for _, word := range words {
			assert.Regexp(t, `\b`+word+`\b`, released, "Use the new word in testdata/released.yaml.")
			promised = append(promised, place+": "+word)
		}
	}
	golden.Lines(t, "testdata/keys.txt", promised)
}
