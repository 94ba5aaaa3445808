package rulefile

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
)

// Source is one entry under sources.
type Source struct {
	Ref spec.SourceRef
	// A source has one of URL, SecretURL and Engine.
	URL       string
	SecretURL Reference
	Engine    spec.EngineID
	Fields
	// MaxScans and ReadTimeout are 0 for the defaults.
	MaxScans    int
	ReadTimeout time.Duration
	At          spec.Position
}

// Channel is one entry under channels.
type Channel struct {
	Name string
	Kind spec.ChannelKind
	Fields
	// Levels is empty for all of them.
	Levels      []checks.Status
	AllDatasets bool
	At          spec.Position
}

// Fields fill in the form of an engine or of a kind of channel.
type Fields struct {
	Settings map[settings.Key]string
	Secrets  map[settings.Key]Reference
}

// Reference says where the command line finds a secret: ${env:NAME} or ${file:PATH}. This package never looks one up.
type Reference struct {
	At spec.Position
	// One of Variable and Path is set.
	Variable, Path string
}

// Given is false for the zero Reference.
func (r Reference) Given() bool { return r.Variable+r.Path != "" }

func (r Reference) String() string {
	if r.Variable != "" {
		return "${env:" + r.Variable + "}"
	}
	return "${file:" + r.Path + "}"
}

var referenceForm = regexp.MustCompile(`^\$\{\s*(?:(?i:env)\s*:\s*([A-Za-z_]\w*)|(?i:file)\s*:\s*([^\s{}](?:[^{}\n]*[^\s{}])?))\s*\}$`)

func parseReference(n *node) Reference {
	match := referenceForm.FindStringSubmatch(strings.TrimSpace(n.scalar()))
	if match == nil {
		return Reference{}
	}
	return Reference{At: n.at, Variable: match[1], Path: match[2]}
}

// References lists those of its secrets, by key.
func (f Fields) References() (references []Reference) {
	for _, key := range slices.Sorted(maps.Keys(f.Secrets)) {
		references = append(references, f.Secrets[key])
	}
	return references
}

// References lists all that the source needs, its URL's too.
func (s Source) References() []Reference {
	if s.SecretURL.Given() {
		return append([]Reference{s.SecretURL}, s.Fields.References()...)
	}
	return s.Fields.References()
}

// HasConnections reports whether a file has sources or channels.
func (f File) HasConnections() bool { return len(f.Sources)+len(f.Channels) > 0 }
