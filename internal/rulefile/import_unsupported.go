package rulefile

import (
	"slices"
	"strings"
)

// unsupportedAdvice names a known format that is not read, and says what to do instead. It is "" for any other document.
func unsupportedAdvice(n *node) string {
	switch {
	case n.has("dataContractSpecification"):
		return "This is a datacontract.yaml in the Data Contract Specification format, which cannot be imported. " +
			"Convert it to ODCS with the Data Contract CLI (datacontract export odcs), and import the result."
	case n.has("expectation_suite_name") || slices.ContainsFunc(n.get("expectations").items(), isGreatExpectation):
		return "This is a Great Expectations suite, which cannot be imported. Write its columns as a rule with " +
			"assertion: expected schema. The names in column_list, column_set and expect_column_to_exist go under fields."
	case n.has("config-version"), n.has("profile") && n.has("name"), n.get("metadata").has("dbt_schema_version"):
		return "This is dbt's project file or one of its build results, which cannot be imported. " +
			"Import a file that lists models or sources, such as models/schema.yml or target/manifest.json."
	}
	return ""
}

func isGreatExpectation(n *node) bool {
	return n.has("expectation_type") || strings.HasPrefix(n.get("type").scalar(), "expect_")
}
