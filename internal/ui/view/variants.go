package view

import (
	"schemawatch/checks"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/query"
	"schemawatch/internal/ui/paths"
	"schemawatch/models"
)

// Variants is the page of a same schema rule's variants.
type Variants struct {
	query.Variants
	Paging Paging
}

// Variant is the page of the tables that have one of them.
type Variant struct {
	Variants
	Members []models.Peer
}

func (v Variants) Heading() Heading {
	return Heading{Title: "Variants", Crumbs: []Link{
		DatasetsLink, {v.Dataset.Name, paths.Dataset(v.Dataset.ID, "rules")}, {v.Rule.Spec.Title(), paths.Rule(v.Rule.ID)},
	}}
}

// Summary reads "197 of 200 tables match".
func (v Variants) Summary() string {
	if v.Matching == v.Tables && v.Tables > 1 {
		return "All " + plain.Number(v.Tables) + " tables match"
	}
	return plain.Number(v.Matching) + " of " + plain.Count(v.Tables, "table", "tables") + plain.Noun(v.Matching, " matches", " match")
}

// StartsName reports whether a variant on the page is the first of its name.
func (v Variants) StartsName(i int) bool {
	return i == 0 || v.List.Items[i].Name != v.List.Items[i-1].Name
}

func (v Variants) CheckPath(table models.Peer) string {
	return paths.Check(v.Scan.ID, v.Rule.ID, table.TableID)
}

func (v Variant) Only() query.Variant { return v.List.Items[0] }

func (v Variant) Heading() Heading {
	h := v.Variants.Heading()
	h.Title, h.Crumbs = plain.Count(len(v.Only().Tables), "table", "tables"), append(h.Crumbs, Link{h.Title, paths.Variants(v.Rule.ID)})
	if name := v.Only().Name; name != "" {
		h.Title += " named " + plain.Line(name)
	}
	return h
}

// StandingLabel says that a difference does not count yet while the dataset's grace runs.
func StandingLabel(v query.Variant) string {
	label := plain.Capitalised(v.Standing)
	if v.Result.Status == checks.Skipped {
		label += ", in grace"
	}
	return label
}
