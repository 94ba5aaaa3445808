package lineage

import (
	"cmp"
	"slices"

	"schemawatch/internal/lib/lists"
)

// Impact is all that lies downstream of some changes. Its JSON is shown to programs, and waits in alerts.
type Impact struct {
	Counts  Counts   `json:"counts" doc:"The number of nodes of each kind, with any that are omitted."`
	Owners  []string `json:"owners,omitempty" doc:"Of all the nodes, those of exposures first."`
	Hits    []Hit    `json:"nodes" doc:"Exposures first, and tests last."`
	Omitted int      `json:"omitted_nodes,omitempty" doc:"Only an alert leaves any out."`
}

// Use says how sure it is that a change reaches a node.
type Use string

// The two degrees.
const (
	Uses   Use = "uses"
	MayUse Use = "may_use"
)

// Hit is one thing downstream.
type Hit struct {
	ID         string   `json:"id" doc:"dbt's unique_id, or view. and a view's name."`
	Kind       Kind     `json:"kind" doc:"view, or dbt's resource type, such as model, snapshot, test or exposure."`
	Name       string   `json:"name"`
	Project    string   `json:"project,omitempty"`
	Type       string   `json:"type,omitempty" doc:"Of an exposure, such as dashboard."`
	URL        string   `json:"url,omitempty"`
	Owner      string   `json:"owner,omitempty"`
	OwnerEmail string   `json:"owner_email,omitempty"`
	Use        Use      `json:"use" enum:"uses,may_use"`
	Columns    []string `json:"columns,omitempty" doc:"The changed columns that it is known to use."`
	From       string   `json:"from,omitempty" doc:"The id of the node before it on a path from the table. Absent if it reads the table itself."`
}

// OwnedBy is the owner's name, or else the address.
func (h Hit) OwnedBy() string { return cmp.Or(h.Owner, h.OwnerEmail) }

// Rank orders kinds for a reader: what people look at comes first.
func (k Kind) Rank() int {
	switch k {
	case Exposure:
		return 0
	case Model:
		return 1
	case Snapshot:
		return 2
	case View:
		return 4
	case Test:
		return 5
	default:
		return 3
	}
}

func newImpact(hits []Hit) *Impact {
	if len(hits) == 0 {
		return nil
	}
	// The walk found the nearest first, and that order stays among equals.
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Or(a.Kind.Rank()-b.Kind.Rank(), cmp.Compare(b.Use, a.Use)) })
	impact := &Impact{Counts: Counts{}, Hits: hits}
	for _, hit := range hits {
		impact.Counts[hit.Kind]++
		if owner := hit.OwnedBy(); owner != "" {
			impact.Owners = append(impact.Owners, owner)
		}
	}
	impact.Owners = lists.Unique(impact.Owners)
	return impact
}

// BeyondViews is nil for an impact of views alone, which the changes themselves list.
func (i *Impact) BeyondViews() *Impact {
	if i == nil || i.Counts[View] == len(i.Hits)+i.Omitted {
		return nil
	}
	return i
}

// First keeps only the first few nodes and owners, and all the counts.
func (i *Impact) First(most int) *Impact {
	if i == nil || len(i.Hits) <= most {
		return i
	}
	return &Impact{i.Counts, slices.Clone(lists.First(i.Owners, most)), slices.Clone(i.Hits[:most]), i.Omitted + len(i.Hits) - most}
}

// Paths returns a function that lists the nodes from the table to a hit, with the hit last.
func (i *Impact) Paths() func(Hit) []Hit {
	byID := make(map[string]*Hit, len(i.Hits))
	for n := range i.Hits {
		byID[i.Hits[n].ID] = &i.Hits[n]
	}
	return func(hit Hit) []Hit {
		path := []Hit{hit}
		for before := byID[hit.From]; before != nil && len(path) <= len(byID); before = byID[before.From] {
			path = append(path, *before)
		}
		slices.Reverse(path)
		return path
	}
}
