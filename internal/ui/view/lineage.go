package view

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lineage"
	"schemawatch/internal/ui/paths"
	"schemawatch/internal/wording"
	"schemawatch/models"
)

// These keep a graph small, however large the project.
const (
	graphLeaves = 6
	// graphDepth is the most boxes on one path, after the table's own.
	graphDepth = 4
	// ListedNodes bounds the text form.
	ListedNodes = 200
	listedDepth = 8
)

// Downstream is the graph of what a table or its changes lead to.
type Downstream struct {
	// Table is empty for those of a group.
	Table string
	*lineage.Impact
	// OfChanges is false on a table's page, where there is nothing to be sure or unsure of.
	OfChanges bool
}

// Branch is a box of the graph with those that follow it.
type Branch struct {
	lineage.Hit
	// Skipped, if not 0, makes this a stand-in for that many boxes in a row.
	Skipped  int
	Branches []*Branch
}

// Tree draws the paths to the first few nodes, and counts the nodes that it leaves out.
func (d Downstream) Tree() (root *Branch, hidden int) {
	root = &Branch{}
	pathTo, drawn, leaves := d.Paths(), map[string]bool{}, 0
	for _, hit := range d.Hits {
		// Tests would crowd out what people care about.
		if leaves == graphLeaves || hit.Kind == lineage.Test && leaves > 0 {
			break
		}
		if drawn[hit.ID] {
			continue
		}
		leaves++
		at := root
		for _, step := range shortened(pathTo(hit), graphDepth) {
			at = at.follow(step)
			drawn[step.ID] = true
		}
	}
	delete(drawn, "")
	return root, len(d.Hits) - len(drawn)
}

func (b *Branch) follow(step Branch) *Branch {
	next, found := lists.Find(b.Branches, func(other *Branch) bool { return other.ID == step.ID && other.Skipped == step.Skipped })
	if !found {
		next = &step
		b.Branches = append(b.Branches, next)
	}
	return next
}

// shortened keeps the start of a long path, where the fix is, and its end.
func shortened(path []lineage.Hit, most int) []Branch {
	steps := lists.Map(path, func(hit lineage.Hit) Branch { return Branch{Hit: hit} })
	if len(steps) <= most {
		return steps
	}
	return slices.Replace(steps, most-2, len(steps)-1, Branch{Skipped: len(steps) - most + 1})
}

// Start names where the paths begin.
func (d Downstream) Start() string { return cmp.Or(plain.Line(d.Table), "The group's tables") }

// Columns names the changed columns that something is known to use.
func (d Downstream) Columns() string {
	const named = 3
	var columns []string
	for _, hit := range d.Hits {
		columns = append(columns, hit.Columns...)
	}
	columns = lists.Unique(columns)
	text := strings.Join(lists.First(columns, named), ", ")
	if len(columns) > named {
		text += ", …"
	}
	return text
}

// ListedNode is a line of the graph's text form.
type ListedNode struct {
	lineage.Hit
	Path string
}

// Listed is the graph as text.
func (d Downstream) Listed() []ListedNode {
	pathTo := d.Paths()
	return lists.Map(lists.First(d.Hits, ListedNodes), func(hit lineage.Hit) ListedNode {
		names := lists.Map(shortened(pathTo(hit), listedDepth), func(step Branch) string {
			if step.Skipped > 0 {
				return "(" + plain.Number(step.Skipped) + " more)"
			}
			return step.Name
		})
		return ListedNode{hit, d.Start() + " → " + strings.Join(names, " → ")}
	})
}

// ExposureLink is an exposure's address if that is a web page's. A manifest can hold anything there.
func ExposureLink(hit lineage.Hit) string {
	if address, err := url.Parse(hit.URL); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return ""
	}
	return hit.URL
}

// OwnerOf gives a node's owner with the address to write to.
func OwnerOf(hit lineage.Hit) string {
	return plain.Line(strings.Join(lists.Without(lists.Unique([]string{hit.Owner, hit.OwnerEmail}), []string{""}), ", "))
}

// RemoveLineage asks before a dbt project is forgotten.
func RemoveLineage(p models.LineageProject) Confirmation {
	return Confirmation{
		Title: fmt.Sprintf("Remove the lineage of “%s”?", p.Name), Text: "You can upload its manifest again. Until then, incidents and alerts no longer name:",
		Losses: []string{wording.NodeCounts(p.Summary.Counts)}, Button: "Remove lineage", Cancel: paths.Source(p.SourceID),
	}
}

// LineageSaved confirms an upload.
func LineageSaved(p models.LineageProject) string {
	return fmt.Sprintf("The lineage of “%s” is saved: %s.", p.Name, wording.Matched(p.Summary.Match))
}
