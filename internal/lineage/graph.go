package lineage

import (
	"cmp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// Graph joins the projects of one source. The zero Graph has none, and still follows views.
// Its copies share their nodes, which never change.
type Graph struct {
	Projects []Summary
	// Database and DefaultSchema are the source's. Either may be empty.
	Database, DefaultSchema string

	nodes []*vertex
	// tables is keyed without the database.
	tables    map[Relation][]*vertex
	databases map[string]bool
}

type vertex struct {
	*Node
	project  string
	children []*vertex
	// feedsExposure is true for an exposure, and for all that is upstream of one.
	feedsExposure bool
}

// NewGraph also links a model to the sources, in any project, that name its table.
func NewGraph(projects ...Project) Graph {
	g := Graph{tables: map[Relation][]*vertex{}, databases: map[string]bool{}}
	for _, project := range projects {
		g.add(project)
	}
	for _, namesakes := range g.tables {
		linkNamesakes(namesakes)
	}
	g.markFeeders()
	return g
}

func (g *Graph) add(project Project) {
	g.Projects = append(g.Projects, project.Summary)
	added := make([]vertex, len(project.Nodes))
	for i := range project.Nodes {
		v := &added[i]
		v.Node, v.project = &project.Nodes[i], project.Name
		g.nodes = append(g.nodes, v)
		for _, parent := range v.Parents {
			added[parent].children = append(added[parent].children, v)
		}
		if table := v.Table.folded(); table.Name != "" {
			key := Relation{Schema: table.Schema, Name: table.Name}
			g.tables[key], g.databases[table.Database] = append(g.tables[key], v), true
		}
	}
}

// linkNamesakes leads from whichever node builds a table to the others that stand for it.
func linkNamesakes(namesakes []*vertex) {
	builders := map[string]*vertex{}
	for _, v := range namesakes {
		if database := strings.ToLower(v.Table.Database); v.Kind != Source && builders[database] == nil {
			builders[database] = v
		}
	}
	for _, v := range namesakes {
		if builder := builders[strings.ToLower(v.Table.Database)]; builder != nil && builder != v {
			builder.children = append(builder.children, v)
			if v.Kind != Source {
				v.children = append(v.children, builder)
			}
		}
	}
}

func (g *Graph) markFeeders() {
	parents := make(map[*vertex][]*vertex, len(g.nodes))
	var queue []*vertex
	for _, v := range g.nodes {
		for _, child := range v.children {
			parents[child] = append(parents[child], v)
		}
		if v.Kind == Exposure {
			queue = append(queue, v)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; !v.feedsExposure {
			v.feedsExposure = true
			queue = append(queue, parents[v]...)
		}
	}
}

// HasExposures reports whether any project has one.
func (g Graph) HasExposures() bool {
	return slices.ContainsFunc(g.Projects, func(p Summary) bool { return p.Counts[Exposure] > 0 })
}

// Knows reports whether any project names a table, given as the store does.
func (g Graph) Knows(table string) bool { return len(g.at(table)) > 0 }

// at finds the nodes that stand for a table. Their database counts only if the projects name
// the source's at all, as a manifest that was built for a copy of it names another.
func (g Graph) at(table string) []*vertex {
	if len(g.tables) == 0 {
		return nil
	}
	selector, err := checks.ParseStoredName(table)
	if err != nil {
		return nil
	}
	name := selector.TableName()
	found := g.tables[Relation{Schema: cmp.Or(name.Schema, g.DefaultSchema), Name: name.Name}.folded()]
	if database := strings.ToLower(g.Database); database != "" && g.databases[database] {
		return lists.Keep(found, func(v *vertex) bool { return v.Table.Database == "" || strings.EqualFold(v.Table.Database, database) })
	}
	return found
}

// Match says how many of a project's tables its source had when it was uploaded.
type Match struct {
	Tables  int `json:"tables"`
	Matched int `json:"matched"`
	// Unmatched names a few of the others.
	Unmatched []string `json:"unmatched,omitempty"`
	// WatchedOnly is true if the source could not be asked, so that only the tables which scans have seen counted.
	WatchedOnly bool `json:"watched_only,omitempty"`
}

const unmatchedNamed = 5

// Match holds the graph's tables against those of its source.
func (g Graph) Match(tables []string) (m Match) {
	matched := map[*vertex]bool{}
	for _, table := range tables {
		for _, v := range g.at(table) {
			matched[v] = true
		}
	}
	seen := map[Relation]bool{{}: true}
	for _, v := range g.nodes {
		table := v.Table.folded()
		if seen[table] {
			continue
		}
		seen[table] = true
		m.Tables++
		if matched[v] {
			m.Matched++
		} else {
			m.Unmatched = append(m.Unmatched, checks.TableName{Schema: v.Table.Schema, Name: v.Table.Name}.String())
		}
	}
	slices.Sort(m.Unmatched)
	m.Unmatched = slices.Clone(lists.First(m.Unmatched, unmatchedNamed))
	return m
}
