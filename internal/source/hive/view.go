package hive

import (
	"encoding/base64"
	"encoding/json"
	"regexp"

	hms "github.com/beltran/gohive/hive_metastore"

	"schemawatch/checks"
)

// Presto and Trino keep a view as JSON inside a comment, which would compare as no query at all.
var prestoView = regexp.MustCompile(`^/\* Presto (?:Materialized )?View: (\S+) \*/$`)

// addQuery takes a view's query as it was typed. Each release expands it in its own way.
func addQuery(schema *checks.Schema, table *hms.Table) {
	query := table.ViewOriginalText
	if match := prestoView.FindStringSubmatch(query); match != nil {
		var view struct{ OriginalSQL string }
		if text, err := base64.StdEncoding.DecodeString(match[1]); err != nil || json.Unmarshal(text, &view) != nil {
			return
		}
		query = view.OriginalSQL
	}
	if schema.Kind != checks.BaseTable && query != "" {
		schema.Query = query
		schema.Collected |= checks.ViewQuery
	}
}
