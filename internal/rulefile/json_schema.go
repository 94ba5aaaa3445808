package rulefile

import _ "embed"

// JSONSchema describes one document of a rule file to editors. Tests hold it to the parser.
//
//go:embed rules.schema.json
var JSONSchema string
