package rulefile

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
)

// schemaPart is as much of the JSON Schema as the parser has lists for.
type schemaPart struct {
	Properties, Definitions map[string]schemaPart
	AnyOf                   []schemaPart
	Enum                    []string
}

func TestJSONSchemaHasTheParsersWords(t *testing.T) {
	var schema schemaPart
	require.NoError(t, json.Unmarshal([]byte(JSONSchema), &schema))
	parts := schema.Definitions
	parts["document"] = schema
	for part, keys := range map[string][]string{
		"document": documentKeys, "dataset": datasetKeys, "dataSource": sourceKeys, "rule": ruleKeys, "template": templateKeys,
		"source": connectionKeys, "channel": channelKeys,
	} {
		assert.ElementsMatch(t, keys, slices.Collect(maps.Keys(parts[part].Properties)), "Update %s in rules.schema.json.", part)
	}
	assert.ElementsMatch(t, conditionWords(), parts["condition"].Enum, "Update condition in rules.schema.json.")
	assert.ElementsMatch(t, assertions, parts["assertion"].Enum)
	assert.ElementsMatch(t, systemTemplateIDs(), parts["rule"].Properties["templateId"].AnyOf[0].Enum)
}

// schemaCheck returns a function that holds each document of a file to the schema.
func schemaCheck(t *testing.T) func(text string) error {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(JSONSchema))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("rules.schema.json", document))
	schema, err := compiler.Compile("rules.schema.json")
	require.NoError(t, err)
	return func(text string) (errs error) {
		for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
			var value any
			err := decoder.Decode(&value)
			if errors.Is(err, io.EOF) {
				return errs
			}
			require.NoError(t, err, text)
			errs = errors.Join(errs, schema.Validate(value))
		}
	}
}

func TestJSONSchemaTakesEveryExampleAndWhatIsWrittenOfIt(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	engines, err := filepath.Glob("../../docs/sources/*.md")
	require.NoError(t, err)
	blocks, ours := regexp.MustCompile("(?s)```ya?ml\n(.*?)```"), regexp.MustCompile(`(?m)^(datasets|rules|templates|sources|channels):`)
	examples := []string{sample(t, "released.yaml")}
	for _, path := range slices.Concat(pages, engines, []string{"../../README.md"}) {
		page, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, block := range blocks.FindAllStringSubmatch(string(page), -1) {
			if ours.MatchString(block[1]) {
				examples = append(examples, block[1])
			}
		}
	}
	require.Greater(t, len(examples), 10)
	check := schemaCheck(t)
	for _, example := range examples {
		assert.NoError(t, check(example), example)
		assert.NoError(t, check(string(Marshal(mustParse(t, example)))), example)
	}
}

func TestJSONSchemaRefusesWhatTheParserDoes(t *testing.T) {
	const rules = "\nrules: [same schema]"
	check := schemaCheck(t)
	for _, text := range []string{
		"{}", "datsets: []", "rules: []", "rules: [{name: a}]", "rules: [row_count > 0]",
		"datasets: [{tables: a, dataSource: {name: s}}]",
		"datasets: [{dataSource: {name: s}}]" + rules,
		"datasets: [{tables: [], dataSource: {name: s}}]" + rules,
		"datasets: [{tables: a, dataSource: s}]" + rules,
		"datasets: [{tables: a, dataSource: {name: s, envType: Test}}]" + rules,
		"datasets: [{tables: a, dataSource: {name: s}, live: sometimes}]" + rules,
		"rules: [{assertion: change for schema, fail: [when column delet]}]",
		"rules: [{assertion: same schema, locked: true}]",
		"rules: [{templateId: 'SYSTEM:table:schema:all'}]",
		"templates: [{assertion: same schema}]",
		"sources: [{name: s, envType: Dev}]",
		"sources: [{name: s, url: 'sqlite:a.db', engine: sqlite}]",
		"sources: [{name: s, url: 'sqlite:a.db', maxScans: 0}]",
		"channels: [{name: c, kind: slack, secrets: {url: 'https://example.com'}}]",
		"channels: [{name: c, kind: slack, levels: [pass]}]",
	} {
		_, err := Parse([]byte(text))
		assert.Error(t, err, "the parser: %s", text)
		assert.Error(t, check(text), "the schema: %s", text)
	}
}

func TestAJSONFileMayNameItsSchema(t *testing.T) {
	const text = `{"$schema": "https://example.com/api/rules.schema.json", "rules": ["same schema"]}`
	assert.Len(t, mustParse(t, text).Documents[0].Rules, 1)
	assert.NoError(t, schemaCheck(t)(text))
}
