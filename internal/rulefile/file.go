// Package rulefile reads and writes rule files, and imports other tools' formats.
package rulefile

import (
	"fmt"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/spec"
)

// File is the content of a rule file.
type File struct {
	// Documents are the parts between --- lines.
	Documents []Document
	Templates []Template
	Sources   []Source
	Channels  []Channel
}

// Document applies each of its rules to each of its datasets. One with no
// datasets can only be pasted into a dataset's page.
type Document struct {
	Datasets []spec.Dataset
	Rules    []Rule
	// SayNotLive holds the indexes of the datasets that say live: false, rather than nothing.
	SayNotLive []int
}

// Rule is one entry under rules.
type Rule struct {
	checks.Rule
	// SaysEnabled is false if the file has no word on whether the rule is enabled.
	SaysEnabled bool
	At          spec.Position
}

// Template is one entry under templates. Its name is its rule's.
type Template struct {
	Rule   checks.Rule
	Locked bool
	At     spec.Position
}

// Error is something wrong in a file, with its fix.
type Error struct {
	spec.Position
	Message string `json:"message"`
	// NeedsImport is true if the fix is to import the file, which pages and commands each offer in their own way.
	NeedsImport bool `json:"-"`
}

// Errors is every error in a file, in order. It is the error that parsing returns.
type Errors []Error

func (errs Errors) Error() string {
	lines := make([]string, len(errs))
	for i, e := range errs {
		lines[i] = fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
	}
	return strings.Join(lines, "\n")
}
