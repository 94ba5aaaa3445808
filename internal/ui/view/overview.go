package view

import (
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/query"
	"schemawatch/models"
)

// Overview is the state of all that is watched. Its Datasets are one page of them.
type Overview struct {
	query.Dashboard
	Paging Paging
	// Muted lists the maintenance windows that are active.
	Muted []models.MaintenanceWindow
	// HasChannel is true if alerts have somewhere to go.
	HasChannel bool
}

func (o Overview) Extent() string {
	if o.Start != nil {
		return "Nothing has been scanned yet."
	}
	t := o.Tables
	tables := t.Failing + t.Warning + t.Unreadable + t.Healthy + t.Unscanned + t.Missing
	extent := plain.Count(tables, "table", "tables") + " watched in " + plain.Count(o.Paging.Total, "dataset", "datasets")
	if t.Unscanned > 0 {
		extent += " · " + plain.Count(t.Unscanned, "table", "tables") + " not scanned yet"
	}
	if t.Missing > 0 {
		extent += " · " + plain.Count(t.Missing, "table", "tables") + " missing, within a grace"
	}
	return extent
}

// MoreIncidents counts the open incidents that no pressing entry stands for.
func (o Overview) MoreIncidents() int {
	more := o.OpenIncidents
	for _, entry := range o.Pressing {
		more -= entry.Count()
	}
	return more
}
