package models

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lineage"
)

// LineageProject is a dbt project whose manifest was uploaded for a source. Each upload gets a new id.
type LineageProject struct {
	ID         int64
	SourceID   int64
	Name       string
	Summary    lineage.Summary `gorm:"serializer:json;not null"`
	UploadedAt time.Time
	UploadedBy string
}

// LineageProjects lists a source's projects by name.
func (q Queries) LineageProjects(sourceID int64) ([]LineageProject, error) {
	query := q.db.Select("id, source_id, name, summary, uploaded_at, uploaded_by").Where("source_id = ?", sourceID)
	return all[LineageProject](query.Order("name"))
}

// SaveLineage adds a project, in place of the source's earlier one of that name.
func (tx Tx) SaveLineage(p LineageProject, nodes []lineage.Node) error {
	body, err := encodeNodes(nodes)
	if err != nil {
		return err
	}
	if err := tx.DeleteLineage(p.SourceID, p.Name); err != nil {
		return err
	}
	return bulkWrite[LineageProject]{
		table:   "lineage_projects",
		columns: "source_id, name, summary, uploaded_at, uploaded_by, nodes",
		values: func(p *LineageProject) []any {
			return []any{p.SourceID, p.Name, asJSON{&p.Summary}, p.UploadedAt, p.UploadedBy, body}
		},
	}.run(tx, []LineageProject{p})
}

// encodeNodes takes a few at a time, as gob holds a copy of each value that it encodes.
func encodeNodes(nodes []lineage.Node) ([]byte, error) {
	var body bytes.Buffer
	encoder := gob.NewEncoder(&body)
	for batch := range slices.Chunk(nodes, batchSize) {
		if err := encoder.Encode(batch); err != nil {
			return nil, err
		}
	}
	return body.Bytes(), nil
}

func decodeNodes(body []byte) (nodes []lineage.Node, err error) {
	rest := bytes.NewReader(body)
	for decoder := gob.NewDecoder(rest); rest.Len() > 0 && err == nil; {
		var batch []lineage.Node
		err = decoder.Decode(&batch)
		nodes = append(nodes, batch...)
	}
	return nodes, err
}

// DeleteLineage removes some of a source's projects, or with no names all.
func (tx Tx) DeleteLineage(sourceID int64, names ...string) error {
	tx.graphs.forget(sourceID)
	query := tx.db.Where("source_id = ?", sourceID)
	if len(names) > 0 {
		query = query.Where("name IN ?", names)
	}
	return query.Delete(&LineageProject{}).Error
}

// Lineage joins a source's projects. It costs one small query for a source with none, and decodes each upload once.
func (q Queries) Lineage(sourceID int64) (graph lineage.Graph, err error) {
	projects, err := q.LineageProjects(sourceID)
	if err != nil || len(projects) == 0 {
		q.graphs.forget(sourceID)
		return graph, err
	}
	graph, cached := q.graphs.get(sourceID, projects)
	if !cached {
		if graph, err = q.loadGraph(sourceID); err != nil {
			return graph, err
		}
	}
	source, err := one[Source](q.db.Where("id = ?", sourceID), "source")
	return source.Locate(graph), err
}

// Locate tells a graph which database and default schema the source has.
func (s Source) Locate(graph lineage.Graph) lineage.Graph {
	graph.Database, graph.DefaultSchema = s.Settings["database"], s.DefaultSchema
	return graph
}

// loadGraph reads in one query, so that an upload meanwhile cannot leave a project out.
func (q Queries) loadGraph(sourceID int64) (lineage.Graph, error) {
	var rows []LineageProject
	var projects []lineage.Project
	var row LineageProject
	var body []byte
	query := q.db.Table("lineage_projects").Select("id, uploaded_at, summary, nodes").Where("source_id = ?", sourceID).Order("name")
	err := eachRow(query, []any{&row.ID, &row.UploadedAt, asJSON{&row.Summary}, &body}, func() error {
		nodes, err := decodeNodes(body)
		if err != nil {
			return fmt.Errorf("decode lineage project %d: %w", row.ID, err)
		}
		rows, projects, row = append(rows, row), append(projects, lineage.Project{Summary: row.Summary, Nodes: nodes}), LineageProject{}
		return nil
	})
	if err != nil {
		return lineage.Graph{}, err
	}
	graph := lineage.NewGraph(projects...)
	q.graphs.bySource.Store(sourceID, cachedGraph{rows, graph})
	return graph, nil
}

// graphCache holds each source's latest graph. Another process may upload, so every use checks it against the store.
type graphCache struct{ bySource sync.Map }

type cachedGraph struct {
	projects []LineageProject
	graph    lineage.Graph
}

func (c *graphCache) get(sourceID int64, projects []LineageProject) (lineage.Graph, bool) {
	value, _ := c.bySource.Load(sourceID)
	cached, _ := value.(cachedGraph)
	// After a restore, an id may come again.
	same := func(a, b LineageProject) bool { return a.ID == b.ID && a.UploadedAt.Equal(b.UploadedAt) }
	return cached.graph, slices.EqualFunc(cached.projects, projects, same)
}

func (c *graphCache) forget(sourceID int64) { c.bySource.Delete(sourceID) }

// TraceGroup finds what any incident of a group hits. Only those that can lead anywhere are decoded.
func (q Queries) TraceGroup(graph lineage.Graph, groupID int64) (*lineage.Impact, error) {
	var tables []lineage.Changed
	var name, detail string
	query := q.db.Table("incidents").Select("tables.name, incidents.detail").
		Joins("JOIN tables ON tables.id = incidents.table_id").Where("group_id = ?", groupID).Order("incidents.id")
	err := eachRow(query, []any{&name, &detail}, func() error {
		if !graph.Knows(name) && !strings.Contains(detail, `"hits":`) {
			return nil
		}
		var result checks.Result
		err := asJSON{&result}.Scan(detail)
		if changed := (lineage.Changed{Table: name, Changes: result.Changes}); graph.Touches(changed) {
			tables = append(tables, changed)
		}
		return err
	})
	return graph.Trace(tables...), err
}
