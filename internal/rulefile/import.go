package rulefile

import (
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lineage/dbt"
	"schemawatch/internal/spec"
)

// Format names what a file was written for, as people know it.
type Format string

// The formats that Import reads.
const (
	FormatRuleFile     Format = "Schemawatch or DataWorks"
	FormatDataWorksAPI Format = "DataWorks API"
	FormatQualytics    Format = "Qualytics"
	FormatSodaCL       Format = "SodaCL"
	FormatSodaContract Format = "Soda contract"
	FormatDBT          Format = "dbt"
	FormatODCS         Format = "ODCS"
)

// ImportOptions supplies what a file does not say, such as its source. All of it is optional.
type ImportOptions struct {
	// Source holds the tables. A rule file's own dataSource is kept.
	Source spec.SourceRef
	// Schema is for the tables whose schema the file does not name.
	Schema string
	// Table is table or schema.table, for a file that names none.
	Table string
	// Container finds the table with a Qualytics container_id.
	Container func(id int64) (spec.SourceRef, checks.TableName, bool)
	// Template finds the saved template with a Qualytics template_id.
	Template func(id int64) (name string, ok bool)
}

// Imported is another tool's file as a rule file, and all that did not carry over.
type Imported struct {
	Format  Format
	File    File
	LeftOut []LeftOut
	// Notes tell where a rule means something else here.
	Notes []string
}

// LeftOut is a part of an imported file that became no rule.
type LeftOut struct {
	spec.Position
	What   string `json:"what"`
	Reason string `json:"reason"`
}

const notASchemaCheck = "It is not a schema check."

type format struct {
	name   Format
	detect func(document *node) bool
	read   func(im *importer, documents []*node)
}

// formats lists the formats in the order in which they are tried.
func formats() []format {
	return []format{
		{FormatDataWorksAPI, isDataWorksAPI, eachDocument((*importer).dataWorksAPI)},
		{FormatODCS, isODCS, eachDocument((*importer).odcs)},
		{FormatQualytics, isQualytics, eachDocument((*importer).qualytics)},
		{FormatSodaCL, isSodaCL, eachDocument((*importer).sodaCL)},
		{FormatSodaContract, isSodaContract, eachDocument((*importer).sodaContract)},
		{FormatDBT, isDBT, eachDocument((*importer).dbt)},
		{FormatRuleFile, isRuleFile, (*importer).ruleFile},
	}
}

func eachDocument(read func(*importer, *node)) func(*importer, []*node) {
	return func(im *importer, documents []*node) {
		for _, document := range documents {
			read(im, document)
		}
	}
}

// detect returns the zero format for a document that fits none.
func detect(document *node) format {
	found, _ := lists.Find(formats(), func(f format) bool { return f.detect(document) })
	return found
}

// Import tells a file's format by its content and turns its schema checks into
// rules. The error is Errors for a wrong file or one with no schema check, and
// a problem whose Field is "source", "schema" or "table" for an option that is needed.
func Import(data []byte, options ImportOptions) (Imported, error) {
	if dbt.IsManifest(data) {
		return importDBTManifest(data, options)
	}
	documents, errs := readDocuments(data)
	if errs != nil {
		return Imported{}, errs
	}
	if isDBTManifest(documents[0]) {
		return importDBTManifest(data, options)
	}
	f := detect(documents[0])
	if advice := unsupportedAdvice(documents[0]); f.read == nil && advice != "" {
		return Imported{}, errorAt(documents[0].at, "%s", advice)
	}
	if f.read == nil {
		return Imported{}, errorAt(documents[0].at, "%s", strings.TrimSpace(
			"This is none of the formats that can be imported: a rule file, DataWorks, Qualytics, SodaCL, a Soda contract, dbt models or sources, or ODCS. "+typingHint(documents[0].text)))
	}
	for _, document := range documents[1:] {
		if other := detect(document); other.name != f.name && (other.read != nil || f.name != FormatRuleFile) {
			return Imported{}, errorAt(document.at, "This document is not in the %s format as the first one is. Import it as a file of its own.", f.name)
		}
	}
	im, err := newImporter(f.name, options)
	if err != nil {
		return Imported{}, err
	}
	f.read(im, documents)
	return im.finish()
}
