package channel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
)

func planMessage(entries int) spec.Alert {
	message := sampleMessage()
	message.Plan = &spec.AlertPlan{
		ID: 3, Note: "release 4.2", Link: "https://git.example.com/pull/7", CreatedBy: "ann", Datasets: []string{message.Dataset.Name},
		ExpiresAt: time.Date(2026, 3, 16, 9, 0, 0, 0, time.UTC), TableCount: entries,
	}
	for i := range entries {
		change := checks.Change{Kind: checks.ColumnDelete, Column: "total" + strings.Repeat("x", i), Before: "int", Breaking: true}
		message.Plan.Entries = append(message.Plan.Entries, spec.PlanEntry{Tables: []string{fmt.Sprint("orders", i)}, TableCount: 1, Changes: []checks.Change{change}})
	}
	return message
}

func TestAPlanReadsAsNewsAndNotAsAnIncident(t *testing.T) {
	lines := strings.Split(string(layout{maxBytes: 2000, render: digest.text}.fit(planMessage(1))), "\n")
	assert.Equal(t, "Schemawatch: Planned changes in orders0 (Shop tables)", lines[0])
	assert.Equal(t, []string{
		"🔵 Planned: release 4.2", "• By ann. If made before 16 Mar 2026 09:00 UTC, these changes page nobody.",
		"• https:\u200b//git.example.com/pull/7", "🔵 orders0", "• total deleted (int) · breaking",
	}, lines[2:7])
}

func TestEveryServiceTakesAPlanOfAnySize(t *testing.T) {
	eachKind(t, []spec.ChannelKind{Slack, Teams, DingTalk, Feishu, WeCom, Webhook}, func(t *testing.T, id spec.ChannelKind) {
		for _, entries := range []int{1, 100} {
			got := deliver(t, id, planMessage(entries))
			require.Len(t, got, 1)
			assert.Contains(t, got[0], "release 4")
			assert.Contains(t, got[0], "orders0")
		}
	})
}

func TestPagerDutyGetsAPlanAsAChangeEvent(t *testing.T) {
	var got inbox[string]
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got.add(r.URL.Path)
		got.add(string(body))
		w.WriteHeader(http.StatusAccepted)
	})
	require.NoError(t, send(t, httpChannel(PagerDuty, base).with(URLKey, base+"/v2/enqueue"), planMessage(1)))
	require.Len(t, got.all(), 2)
	assert.Equal(t, "/v2/change/enqueue", got.all()[0])
	assert.NotContains(t, got.all()[1], "event_action")
	var change pagerDutyChange
	require.NoError(t, json.Unmarshal([]byte(got.all()[1]), &change))
	assert.Equal(t, "Schemawatch: Planned changes in orders0 (Shop tables): release 4.2", change.Payload.Summary)

	assert.True(t, TakesPlans(PagerDuty, nil))
	assert.False(t, TakesPlans(PagerDuty, map[settings.Key]string{URLKey: base + "/hook"}))
}

func TestAPlanGoesByEmail(t *testing.T) {
	server := mailServer{security: noTLS}
	channel, mails := server.start(t)
	require.NoError(t, send(t, channel, planMessage(1)))
	require.Len(t, mails.all(), 1)
	assert.Contains(t, mails.all()[0].raw, "Subject: Schemawatch: Planned changes in orders0")
	assert.Contains(t, mails.all()[0].raw, "total deleted (int)")
}
