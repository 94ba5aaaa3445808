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
	Omitted int      `json:"omitted_nodes,omitempty" doc:"Only an alert, or a report of more than 200,000 nodes, leaves any out."`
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
	// The order that they came in stays among equals.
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

// Len is the number of nodes that are listed.
func (i *Impact) Len() int {
	if i == nil {
		return 0
	}
	return len(i.Hits)
}

// First keeps only the first few nodes and owners, and all the counts.
func (i *Impact) First(most int) *Impact {
	if i.Len() <= most {
		return i
	}
	return &Impact{i.Counts, slices.Clone(lists.First(i.Owners, most)), slices.Clone(i.Hits[:most]), i.Omitted + len(i.Hits) - most}
}

// Merge joins the impacts of several tables, of which any may be nil. If some omit nodes, the counts are the least that is sure.
func Merge(impacts []*Impact) *Impact {
	impacts = lists.Without(impacts, []*Impact{nil})
	if len(impacts) == 1 {
		return impacts[0]
	}
	var hits []Hit
	seen := map[string]bool{}
	for _, impact := range impacts {
		for _, hit := range impact.Hits {
			if !seen[hit.ID] {
				seen[hit.ID], hits = true, append(hits, hit)
			}
		}
	}
	merged := newImpact(hits)
	for _, impact := range impacts {
		for kind, count := range impact.Counts {
			more := max(count-merged.Counts[kind], 0)
			merged.Counts[kind], merged.Omitted = merged.Counts[kind]+more, merged.Omitted+more
		}
	}
	return merged
}

// Budget bounds the nodes of many impacts together. When a whole schema goes, each of its tables may lead to thousands.
type Budget struct{ used int }

const (
	budgetNodes = 200_000
	pastBudget  = 10
)

// Spent reports whether Fit has begun to leave nodes out.
func (b *Budget) Spent() bool { return b.used >= budgetNodes }

// Fit returns an impact whole while the budget lasts, and after that with only its first few nodes.
func (b *Budget) Fit(impact *Impact) *Impact {
	if impact == nil || b.Spent() {
		return impact.First(pastBudget)
	}
	b.used += len(impact.Hits)
	return impact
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
