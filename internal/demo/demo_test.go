package demo

import (
	"testing"

	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/monitor"
	"schemawatch/internal/scan"
	"schemawatch/internal/wording"
	"schemawatch/models"
)

func TestTheShopHasAHistoryAndItsButtonsAlterIt(t *testing.T) {
	ctx := t.Context()
	shop, err := New(ctx, monitor.Config{})
	require.NoError(t, err)

	open, err := shop.Store.Read(ctx).Incidents(models.IncidentFilter{State: models.OpenState}, models.Page{Size: 20})
	require.NoError(t, err)
	levels := map[string]checks.Status{}
	for _, incident := range open.Items {
		name := incident.Table.Name
		if incident.GroupID != 0 && incident.Dataset.Name == "Outlets" && incident.Kind == models.ChangeIncident {
			name = "the group"
		}
		levels[name] = incident.Level
		if name == "lineitem" {
			require.Equal(t, "deploy", wording.SoleRole(incident.Detail.Changes))
		}
	}
	require.Equal(t, map[string]checks.Status{
		"lineitem": checks.Fail, "customers": checks.Warn, "events_wishlist": checks.Warn, "the group": checks.Fail, "stock_oslo": checks.Warn,
	}, levels)

	story, err := shop.Monitor.Queries.Incident(ctx, open.Items[0].ID)
	require.NoError(t, err)
	require.Contains(t, wording.Downstream(story.Downstream.Impact), "dashboard Supplier scorecard (owner Procurement)")

	wanted := map[string]checks.ChangeKind{
		"drop": checks.ColumnDelete, "add": checks.ColumnAdd, "retype": checks.ColumnTypeChange, "reorder": checks.ColumnIndexChange,
	}
	for _, button := range Buttons() {
		for range 7 {
			run, err := shop.Press(ctx, button.ID)
			require.NoError(t, err)
			report, err := shop.Monitor.Scanner.Scan(ctx, scan.Request{DatasetID: run.DatasetID})
			require.NoError(t, err)
			worst := report.WorstFirst()[0]
			require.Equal(t, "orders", worst.Table)
			require.Equal(t, wanted[button.ID], worst.Detail.Changes[0].Kind)
		}
	}

	require.NoError(t, shop.Close())
	require.NoDirExists(t, shop.dir)
}
