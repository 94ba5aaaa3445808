package routine

import (
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec"
)

var (
	scratchPrefix = regexp.MustCompile(`(?i)^_?(?:tmp|temp|scratch)_`)
	scratchSuffix = regexp.MustCompile(`(?i)(_(?:tmp|temp|bak|backup))(_?\d[\d_]*)?$`)
)

// Scratch gives the patterns for tables like one that, by its name, is not meant to stay. Tool names its maker, if that is known.
func Scratch(name string, schemas checks.NamePart, engine spec.EngineID) (patterns []checks.Selector, tool string) {
	for _, tool := range ToolsFor(engine) {
		patterns := tool.Patterns(schemas)
		if slices.ContainsFunc(patterns, func(p checks.Selector) bool { return p.Name.Matches(name) }) {
			return patterns, tool.Name
		}
	}
	pattern := ""
	if prefix := scratchPrefix.FindString(name); prefix != "" {
		pattern = prefix + "*"
	} else if suffix := scratchSuffix.FindStringSubmatch(name); suffix == nil {
		return nil, ""
	} else if pattern = "*" + suffix[1]; suffix[2] != "" {
		// With the start of its number, *_temp_2* leaves mail_templates alone.
		pattern += suffix[2][:strings.IndexAny(suffix[2], "0123456789")+1] + "*"
	}
	return []checks.Selector{{Schema: schemas, Name: wild(pattern)}}, ""
}

// loaderPrefixes start the columns that Fivetran, Airbyte, Singer, dlt and PeerDB add for their own use.
var loaderPrefixes = []string{"_fivetran_", "_airbyte_", "_ab_cdc_", "_sdc_", "_dlt_", "_peerdb_"}

// LoaderColumns gives the pattern for a column that a loading tool added, or "".
func LoaderColumns(column string) string {
	if prefix, found := lists.Find(loaderPrefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(column), prefix) }); found {
		return prefix + "*"
	}
	return ""
}
