// Package dbt reads the manifest.json of a dbt project, from dbt 0.19 on. It streams the
// file, which may be packed with gzip, and holds one of its entries at a time.
package dbt

import (
	"cmp"
	"crypto/md5"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lineage"
)

type metadata struct {
	SchemaVersion string `json:"dbt_schema_version"`
	DBTVersion    string `json:"dbt_version,omitempty"`
	GeneratedAt   string `json:"generated_at,omitempty"`
	Adapter       string `json:"adapter_type,omitempty"`
	ProjectName   string `json:"project_name,omitempty"`
	ProjectID     string `json:"project_id,omitempty"`
}

var artifactKind = regexp.MustCompile(`/dbt/([a-z-]{1,30})/v\d`)

// readManifest hands the sections of a manifest to a function, which must read or skip each.
func readManifest(file io.Reader, section func(s *stream, name string) error) (about metadata, err error) {
	s, err := newStream(file)
	if err != nil {
		return about, err
	}
	hasNodes := false
	err = s.document(func(name string) error {
		if name != "metadata" {
			hasNodes = hasNodes || name == "nodes"
			return section(s, name)
		}
		if err := s.decode(name, &about); err != nil {
			return err
		}
		if kind := artifactKind.FindStringSubmatch(about.SchemaVersion); kind != nil && kind[1] != "manifest" {
			return refuse("This is dbt's %s file, not its manifest. %s", kind[1], whereToFind)
		}
		return nil
	})
	if err == nil && (!hasNodes || about.SchemaVersion == "") {
		err = refuse("This is not a manifest of dbt 0.19 or later, which has nodes and metadata.dbt_schema_version. " + whereToFind)
	}
	return about, err
}

// decode refuses an entry of an unknown shape, as a guess at it could lose a link unnoticed.
func (s *stream) decode(key string, into any) error {
	err := s.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return refuse("The manifest's entry %q has an unexpected %s as its %s. %s", short(key), wrong.Value, cmp.Or(wrong.Field, "value"), whereToFind)
	}
	return err
}

// Read keeps a manifest's nodes, and how they depend on each other.
func Read(file io.Reader) (lineage.Project, error) {
	r := reader{index: map[string]int32{}, groups: map[string]owner{}, packages: map[string]int{}}
	r.project.Counts = lineage.Counts{}
	about, err := readManifest(file, r.section)
	if err != nil {
		return lineage.Project{}, err
	}
	if len(r.project.Nodes) == 0 {
		return lineage.Project{}, refuse("The manifest has no model, source or exposure. Run dbt compile in the project, and give the manifest that it writes.")
	}
	r.link()
	p := r.project
	p.Name, p.Adapter, p.DBTVersion = label(r.projectName(about)), label(about.Adapter), label(about.DBTVersion)
	p.GeneratedAt = parseTime(about.GeneratedAt)
	return p, nil
}

func label(text string) string { return short(plain.Line(text)) }

// parseTime takes a time without a zone for UTC, and gives zero for what is no time.
func parseTime(text string) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil && at.Year() > 2000 && at.Year() < 3000 {
			return at.UTC()
		}
	}
	return time.Time{}
}

type reader struct {
	project lineage.Project
	// pending has, for each node, what may name something that comes later in the file.
	pending  []references
	index    map[string]int32
	groups   map[string]owner
	packages map[string]int
	kept     int
}

type references struct {
	parents []string
	group   string
}

func (r *reader) section(s *stream, name string) error {
	usualType, wanted := sectionTypes[name]
	if !wanted {
		return s.skip()
	}
	return s.entries(func(id string) error {
		e := entry{ResourceType: usualType}
		if err := s.decode(id, &e); err != nil {
			return err
		}
		if r.add(id, &e); r.kept > maxKeptBytes {
			return errTooMuchKept
		}
		return nil
	})
}

// sectionTypes has the sections that are read, with the type of an entry that does not give its own.
var sectionTypes = map[string]string{
	"nodes": "model", "sources": "source", "exposures": "exposure", "metrics": "metric", "semantic_models": "semantic_model",
	"saved_queries": "saved_query", "unit_tests": "unit_test", "functions": "function", "groups": "group",
}

func (r *reader) add(id string, e *entry) {
	if _, twice := r.index[id]; twice || id == "" || e.kind() == "" {
		return
	}
	n := e.node(id)
	r.kept += size(n, e.DependsOn.Nodes)
	if e.ResourceType == "group" {
		r.groups[n.Name] = owner{text(n.Owner), text(n.OwnerEmail)}
		return
	}
	r.index[id] = int32(len(r.project.Nodes))
	r.project.Nodes = append(r.project.Nodes, n)
	r.pending = append(r.pending, references{e.DependsOn.Nodes, short(cmp.Or(e.Group, e.Config.Group))})
	r.project.Counts[n.Kind]++
	r.packages[short(e.Package)]++
	if (n.Kind == lineage.Model || n.Kind == lineage.Snapshot) && e.compiled() == "" {
		r.project.Uncompiled++
	}
}

func (r *reader) link() {
	for i, pending := range r.pending {
		n := &r.project.Nodes[i]
		for _, id := range pending.parents {
			if parent, known := r.index[id]; known {
				n.Parents = append(n.Parents, parent)
			}
		}
		slices.Sort(n.Parents)
		n.Parents = slices.Compact(n.Parents)
		if n.Owner == "" && n.OwnerEmail == "" {
			r.groups[pending.group].give(n)
		}
	}
}

// projectName has to find the name among the packages before dbt 1.6, which gave only its MD5.
func (r *reader) projectName(about metadata) string {
	if name := short(about.ProjectName); name != "" {
		return name
	}
	largest := ""
	for _, name := range slices.Sorted(maps.Keys(r.packages)) {
		if fmt.Sprintf("%x", md5.Sum([]byte(name))) == about.ProjectID {
			return name
		}
		if r.packages[name] > r.packages[largest] {
			largest = name
		}
	}
	return cmp.Or(largest, "dbt")
}
