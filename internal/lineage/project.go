// Package lineage works out what lies downstream of a table: its views, and the
// models, tests and exposures of dbt projects. It does no I/O. Nothing that it finds
// is part of a schema, so new lineage is never a change, and applies to old changes too.
package lineage

import (
	"strings"
	"time"
)

// Kind says what a node is. Besides these, it can be any of dbt's resource types.
type Kind string

// The kinds that code names.
const (
	Exposure Kind = "exposure"
	Model    Kind = "model"
	Snapshot Kind = "snapshot"
	Seed     Kind = "seed"
	Test     Kind = "test"
	// Source is dbt's name for a table that it does not build. It is never listed, as it is that table.
	Source Kind = "source"
	// View is one that the database told of, and that no project builds.
	View Kind = "view"
)

// Project is what is kept of one manifest.
type Project struct {
	Summary
	Nodes []Node
}

// Summary describes a project without its nodes. Its JSON is stored.
type Summary struct {
	Name       string `json:"name"`
	Adapter    string `json:"adapter,omitempty"`
	DBTVersion string `json:"dbt_version,omitempty"`
	// GeneratedAt is zero if the manifest does not say.
	GeneratedAt time.Time `json:"generated_at,omitzero"`
	Counts      Counts    `json:"counts"`
	// Uncompiled counts the models and snapshots that came without compiled SQL.
	Uncompiled int   `json:"uncompiled,omitempty"`
	Match      Match `json:"match"`
}

// Counts has the number of nodes of each kind.
type Counts map[Kind]int

// Node is one thing in a project. Nodes are stored with encoding/gob, so their fields keep their names.
type Node struct {
	ID   string
	Kind Kind
	Name string
	// Type and URL are an exposure's.
	Type, URL         string
	Owner, OwnerEmail string
	// Table is zero for a node that is no table or view.
	Table Relation
	// Parents are indexes into the project's nodes.
	Parents []int32
	Reads   Reads
}

// Relation names a table as a manifest does.
type Relation struct{ Database, Schema, Name string }

func (r Relation) folded() Relation {
	return Relation{strings.ToLower(r.Database), strings.ToLower(r.Schema), strings.ToLower(r.Name)}
}
