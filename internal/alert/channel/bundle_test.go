package channel

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/spec"
)

// migration is a column dropped from some tenants' tables, and one added to another table.
func migration(tenants int) spec.Alert {
	message := sampleMessage(spec.Event{
		Type: spec.Opened, IncidentID: 9999, GroupID: 8, Level: checks.Warn, Table: "notes",
		Changes: []checks.Change{{Kind: checks.ColumnAdd, Column: "tag"}},
	})
	for n := range tenants {
		message.Events = append(message.Events, spec.Event{
			Type: spec.Opened, IncidentID: int64(n + 1), GroupID: 7, Level: checks.Fail, Table: fmt.Sprintf("t%d.orders", n), Rule: "No deletions",
			Changes: []checks.Change{{Kind: checks.ColumnDelete, Column: "total", Before: "integer", Breaking: true}},
		})
	}
	message.Groups = map[int64]spec.AlertGroup{7: {
		Open: tenants, Link: "https://watch.example.com/incidents/groups/7", Stragglers: spec.Stragglers{Count: 3, Tables: []string{"late.orders"}},
	}}
	return message
}

func TestAGroupReadsAsOneEntry(t *testing.T) {
	assert.Contains(t, string(layout{maxBytes: 2000, render: digest.text}.fit(migration(197))), `
🔴 Fail: 197 tables · No deletions · group 7
• total deleted (integer) · breaking
• 3 tables of the same name did not change: late.orders and 2 more
• In t0.orders, t1.orders, t2.orders, t3.orders, t4.orders and 192 more
🟠 Warn: notes · incident 9999
• tag added
`)
}

func TestALargeGroupCrowdsNothingOutOfAnyChannel(t *testing.T) {
	for _, kind := range Kinds() {
		if kind.ID == Email {
			continue // It has no HTTP receiver, and lays out the same digest.
		}
		message := migration(2000)
		if Pages(kind.ID) {
			message.Page = &spec.Page{Key: "rest-7"}
		}
		bodies := deliver(t, kind.ID, message)
		if assert.Len(t, bodies, 1, kind.ID) {
			assert.Contains(t, bodies[0], "late.orders", kind.ID)
			assert.Contains(t, bodies[0], "notes", kind.ID)
		}
	}
}
