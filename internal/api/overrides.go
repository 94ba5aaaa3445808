package api

import (
	"bytes"
	"cmp"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"schemawatch/internal/connector"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source"
	"schemawatch/internal/source/dump"
	"schemawatch/internal/source/engines"
	"schemawatch/internal/spec"
)

// GivenSource is a connection for a source's name, as --source gives it.
type GivenSource struct {
	Name string `json:"name" doc:"NAME serves either environment. NAME@Prod and NAME@Dev serve one."`
	URL  string `json:"url,omitempty" format:"password"`
	Dump []byte `json:"dump,omitempty" doc:"In place of a url: a schema dump, as it is or packed with gzip."`
	// read is Dump, for a command that has read it already.
	read *dump.Dump
}

// GivenDump reads a dump for a source's name. A file's path never leaves the command that was given it.
func GivenDump(name string, file io.Reader) (GivenSource, error) {
	read, err := dump.Read(file)
	if err != nil {
		return GivenSource{}, err
	}
	return GivenSource{Name: name, Dump: read.Packed(), read: read}, nil
}

// Connections keeps the sources that are not dumps, and so would have this machine connect somewhere.
func Connections(sources []GivenSource) []GivenSource {
	return lists.Keep(sources, func(one GivenSource) bool { return one.URL != "" || one.Dump == nil })
}

func (g GivenSource) connection() (_ source.Connection, err error) {
	switch {
	case g.Dump == nil:
		return engines.ParseURL(g.URL)
	case g.URL != "":
		return source.Connection{}, problem.New(problem.BadInput, "Give a url or a dump, not both.")
	case g.read == nil:
		if g.read, err = dump.Read(bytes.NewReader(g.Dump)); err != nil {
			return source.Connection{}, err
		}
	}
	return dump.Connection(g.read), nil
}

var urlMarks = regexp.MustCompile(`(?is)://|^(sqlite3?|jdbc|dump):|^[^\\/]*:[^\\/].*@`)

// LooksLikeURL reports whether a misplaced argument may hold a password, and so must not be repeated.
func LooksLikeURL(text string) bool { return urlMarks.MatchString(text) }

// ParseSourceRef reads NAME, NAME@Prod or NAME@Dev. The first has no environment.
func ParseSourceRef(text string) (spec.SourceRef, error) {
	ref := spec.SourceRef{Name: strings.TrimSpace(text)}
	for _, environment := range []spec.Environment{spec.Prod, spec.Dev} {
		if at := strings.LastIndexByte(ref.Name, '@'); at >= 0 && strings.EqualFold(ref.Name[at+1:], string(environment)) {
			ref = spec.SourceRef{Name: strings.TrimSpace(ref.Name[:at]), Environment: environment}
			break
		}
	}
	if LooksLikeURL(ref.Name) {
		return ref, problem.New(problem.BadInput, "A URL stands where a source's name belongs. Give it a name with --source NAME=URL.")
	}
	if ref.Name == "" {
		return ref, problem.New(problem.BadInput, "A source's name is missing. Write NAME, or NAME@Dev for the Dev environment.")
	}
	return ref, nil
}

// sourceNamed is for where one source is meant: with no environment, that is Prod.
func sourceNamed(text string) (spec.SourceRef, error) {
	ref, err := ParseSourceRef(text)
	ref.Environment = cmp.Or(ref.Environment, spec.Prod)
	return ref, err
}

// ParseOverrides reads connections. Only the operator's may name any file on this machine.
func ParseOverrides(sources []GivenSource, fromOperator bool) (connector.Overrides, error) {
	overrides := connector.Overrides{Connections: map[spec.SourceRef]source.Connection{}, FromOperator: fromOperator}
	for _, one := range sources {
		ref, err := ParseSourceRef(one.Name)
		if err != nil {
			return overrides, err
		}
		if _, twice := overrides.Connections[ref]; twice {
			return overrides, problem.InField("sources", "The source %q is given twice. Give one connection for each name.", one.Name)
		}
		connection, err := one.connection()
		if err != nil {
			return overrides, problem.InField("sources", "The connection for %q cannot be used. %v", one.Name, err)
		}
		// A saved source must not depend on the folder that a later command runs in.
		if path := connection.Get(source.Path); fromOperator && path != "" {
			if connection.Plain[source.Path], err = filepath.Abs(path); err != nil {
				return overrides, err
			}
		}
		overrides.Connections[ref] = connection
	}
	return overrides, nil
}
