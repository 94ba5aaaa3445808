package maxcomputedouble

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

const defaultSchema = "default"

// Column is a column as the service holds it.
type Column struct {
	Name    string
	Type    string
	Comment string
	NotNull bool
	// Default is empty for none.
	Default string
	// Generation is an expression in the service's JSON.
	Generation string
}

// Table is a table or a view.
type Table struct {
	// Schema is empty for the default one.
	Schema string
	Name   string
	// Type is MANAGED_TABLE if empty; others are VIRTUAL_VIEW, MATERIALIZED_VIEW and EXTERNAL_TABLE.
	Type       string
	Columns    []Column
	Partitions []Column
	Owner      string
	// Created and LastDDL are in Unix seconds.
	Created, LastDDL int64
	Query            string
}

// Project is a project in the double. It is two-tier until it is given a schema.
type Project struct {
	server    *Server
	name      string
	threeTier bool
	schemas   map[string]map[string]Table
	// hidden holds the tables on which the account lacks Describe.
	hidden     map[tableKey]bool
	listDenied bool
}

type tableKey struct{ schema, name string }

func keyOf(schema, name string) tableKey {
	return tableKey{strings.ToLower(cmp.Or(schema, defaultSchema)), strings.ToLower(name)}
}

// Project returns the named project, which it creates empty the first time.
func (s *Server) Project(name string) *Project {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.projects[name] == nil {
		s.projects[name] = &Project{
			server: s, name: name,
			schemas: map[string]map[string]Table{defaultSchema: {}},
			hidden:  map[tableKey]bool{},
		}
	}
	return s.projects[name]
}

// URL is the project's source URL, with the AccessKey in it.
func (p *Project) URL() string {
	address := url.URL{
		Scheme: "maxcompute", User: url.UserPassword(AccessKeyID, AccessKeySecret),
		Host: p.server.Address(), Path: "/" + p.name, RawQuery: "region=" + Region,
	}
	if p.server.http.TLS == nil {
		address.RawQuery += "&tls=disable"
	}
	return address.String()
}

func (p *Project) change(edit func()) {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	edit()
}

// Put creates a table or replaces it, and creates its schema if need be.
func (p *Project) Put(table Table) {
	key := keyOf(table.Schema, table.Name)
	table.Schema, table.Name = key.schema, key.name
	table.Columns, table.Partitions = slices.Clone(table.Columns), slices.Clone(table.Partitions)
	p.change(func() {
		if p.schemas[key.schema] == nil {
			p.schemas[key.schema], p.threeTier = map[string]Table{}, true
		}
		p.schemas[key.schema][key.name] = table
	})
}

// Drop removes a table. An empty schema is the default one.
func (p *Project) Drop(schema, name string) {
	key := keyOf(schema, name)
	p.change(func() { delete(p.schemas[key.schema], key.name) })
}

// DropSchema removes a schema with its tables.
func (p *Project) DropSchema(schema string) {
	p.change(func() { delete(p.schemas, strings.ToLower(schema)) })
}

// AllowDescribe grants or revokes Describe on a table. It starts out granted.
func (p *Project) AllowDescribe(schema, name string, allowed bool) {
	p.change(func() { p.hidden[keyOf(schema, name)] = !allowed })
}

// AllowList grants or revokes List on the project. It starts out granted.
func (p *Project) AllowList(allowed bool) {
	p.change(func() { p.listDenied = !allowed })
}
