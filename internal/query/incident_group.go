package query

import (
	"context"
	"slices"

	"github.com/maruel/natural"

	"schemawatch/models"
)

// Group is a group of incidents as it stands.
type Group struct {
	models.GroupSummary
	// Example is one of its incidents, and open if any is. It is zero once all have left.
	Example    models.Incident
	Twins      []models.TwinCount
	Downstream Downstream
}

// Group loads a group.
func (s *Service) Group(ctx context.Context, id int64) (g Group, err error) {
	q := s.Store.Read(ctx)
	// The size is read first, so that it never covers more than the caller goes on to see.
	if g.GroupSummary, err = q.GroupSummary(id); err != nil {
		return g, err
	}
	first, err := q.GroupMembers(id, "", models.Page{Size: 1, Rough: true})
	if err != nil || len(first.Items) == 0 {
		return g, err
	}
	g.Example = first.Items[0]
	if g.Downstream, err = downstreamOfGroup(q, id, g.Example); err != nil {
		return g, err
	}
	g.Twins, err = q.TwinsOfGroup(id)
	return g, err
}

// GroupDetails is a group with one page of its incidents.
type GroupDetails struct {
	Group
	Dataset models.Dataset
	Members models.Paged[models.Incident]
	// Later are the entries of the incidents that have been revised since, and so have left.
	Later    models.Paged[models.IncidentEntry]
	ScanKept bool
}

// GroupDetails loads a group with those of its incidents whose tables fit a search.
func (s *Service) GroupDetails(ctx context.Context, id int64, search string, page models.Page) (d GroupDetails, err error) {
	q := s.Store.Read(ctx)
	if d.Group, err = s.Group(ctx, id); err != nil {
		return d, err
	}
	if d.Dataset, err = q.DatasetEvenIfDeleted(d.DatasetID); err != nil {
		return d, err
	}
	if d.Members, err = q.GroupMembers(id, search, page); err != nil {
		return d, err
	}
	if members := d.Members.Items; len(members) == d.Members.Total {
		// A longer list is paged by the store, in the order of its ids.
		slices.SortStableFunc(members, openFirstByName)
	}
	if d.Open+d.Closed < d.Size {
		if d.Later, err = q.IncidentEntries(models.IncidentFilter{AfterGroupID: id}, models.Page{Size: maxTopIncidents}); err != nil {
			return d, err
		}
	}
	kept, err := q.ScansKept([]int64{d.ScanID})
	d.ScanKept = kept[d.ScanID]
	return d, err
}

func openFirstByName(a, b models.Incident) int {
	switch {
	case a.Open() == b.Open():
		return natural.Compare(a.Table.Name, b.Table.Name)
	case a.Open():
		return -1
	default:
		return 1
	}
}
