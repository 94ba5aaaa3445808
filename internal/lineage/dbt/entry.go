package dbt

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lineage"
)

// entry is what is read of a node, source, exposure or metric, in any version of the format.
type entry struct {
	ResourceType string `json:"resource_type"`
	Name         string `json:"name"`
	Label        string `json:"label"`
	Version      text   `json:"version"`
	Package      string `json:"package_name"`

	Database   string `json:"database"`
	Schema     string `json:"schema"`
	Alias      string `json:"alias"`
	Identifier string `json:"identifier"`

	// Before dbt 1.3, code was called sql.
	CompiledCode string `json:"compiled_code"`
	CompiledSQL  string `json:"compiled_sql"`
	RawCode      string `json:"raw_code"`
	RawSQL       string `json:"raw_sql"`
	// ColumnName is the column that a generic test is about.
	ColumnName string `json:"column_name"`

	DependsOn struct {
		Nodes []string `json:"nodes"`
	} `json:"depends_on"`
	Config struct {
		Enabled      *bool  `json:"enabled"`
		Materialized string `json:"materialized"`
		Group        string `json:"group"`
		Meta         meta   `json:"meta"`
	} `json:"config"`
	Group string `json:"group"`
	Meta  meta   `json:"meta"`
	Owner owner  `json:"owner"`
	Type  string `json:"type"`
	URL   string `json:"url"`
}

type meta struct {
	Owner owner `json:"owner"`
}

// text is a string, a number or a list of them, as people write in YAML. Anything else is empty.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var one string
	var several []string
	switch {
	case json.Unmarshal(data, &one) == nil:
		*t = text(one)
	case json.Unmarshal(data, &several) == nil:
		*t = text(strings.Join(several, ", "))
	case json.Unmarshal(data, new(json.Number)) == nil:
		*t = text(data)
	}
	return nil
}

// owner is a name and an address, or under meta just text.
type owner struct{ Name, Email text }

func (o *owner) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return o.Name.UnmarshalJSON(data)
	}
	type fields owner
	return json.Unmarshal(data, (*fields)(o))
}

const (
	maxNameBytes = 300
	maxURLBytes  = 2000
)

// short copies, so that nothing long stays in memory behind it.
func short(name string) string {
	return strings.Clone(plain.Cut(strings.TrimSpace(name), maxNameBytes))
}

// kind is "" for what reads no table when the project runs.
func (e *entry) kind() lineage.Kind {
	switch {
	case e.Config.Enabled != nil && !*e.Config.Enabled, slices.Contains([]string{"analysis", "operation", "sql_operation", "rpc"}, e.ResourceType):
		return ""
	case e.ResourceType == "unit_test":
		return lineage.Test
	case slices.Contains(knownTypes, e.ResourceType):
		return lineage.Kind(e.ResourceType)
	default:
		return "other node"
	}
}

// knownTypes bound the kinds that a message counts. A later dbt's new type still passes a path on.
var knownTypes = []string{"model", "snapshot", "seed", "test", "source", "exposure", "metric", "semantic_model", "saved_query", "function"}

func (e *entry) compiled() string { return cmp.Or(e.CompiledCode, e.CompiledSQL) }

func (e *entry) node(id string) lineage.Node {
	n := lineage.Node{ID: id, Kind: e.kind(), Name: short(cmp.Or(e.Name, id)), Table: e.table(), Reads: e.reads()}
	if e.Version != "" {
		n.Name = short(n.Name + " v" + string(e.Version))
	}
	if n.Kind == lineage.Exposure {
		n.Name, n.Type = short(cmp.Or(e.Label, n.Name)), short(e.Type)
		if len(e.URL) <= maxURLBytes {
			n.URL = e.URL
		}
	}
	cmp.Or(e.Owner, e.Meta.Owner, e.Config.Meta.Owner).give(&n)
	return n
}

func (o owner) give(n *lineage.Node) {
	n.Owner, n.OwnerEmail = short(string(o.Name)), short(string(o.Email))
}

func (e *entry) table() lineage.Relation {
	tables := []lineage.Kind{lineage.Source, lineage.Model, lineage.Snapshot, lineage.Seed}
	if !slices.Contains(tables, e.kind()) || e.Config.Materialized == "ephemeral" {
		return lineage.Relation{}
	}
	return lineage.Relation{Database: unquoted(e.Database), Schema: unquoted(e.Schema), Name: unquoted(cmp.Or(e.Identifier, e.Alias, e.Name))}
}

func (e *entry) reads() lineage.Reads {
	sql := cmp.Or(e.compiled(), e.RawCode, e.RawSQL)
	if e.ColumnName == "" {
		return lineage.ReadsOf(sql)
	}
	// The test of one column selects * only to show the rows that fail.
	return lineage.Reads{Names: lineage.ReadsOf(sql, unquoted(e.ColumnName)).Names}
}

func unquoted(name string) string {
	if len(name) > 2 && slices.Contains([]string{`""`, "``", "[]"}, name[:1]+name[len(name)-1:]) {
		name = name[1 : len(name)-1]
	}
	return short(name)
}

// size is about the memory that a node takes with its links.
func size(n lineage.Node, parents []string) int {
	const perNode, perName, perLink = 400, 4, 32
	total := perNode + perName*len(n.Reads.Names) + perLink*len(parents)
	texts := append([]string{n.ID, n.Name, n.Type, n.URL, n.Owner, n.OwnerEmail, n.Table.Database, n.Table.Schema, n.Table.Name}, parents...)
	for _, text := range texts {
		total += len(text)
	}
	return total
}
