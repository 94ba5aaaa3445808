package channel

import (
	"bytes"
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"schemawatch/internal/spec"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/test/golden"
)

// Receivers rely on these files' keys. Add to them; never change or remove one.
func TestWebhookPayloadKeepsItsPromise(t *testing.T) {
	for file, message := range map[string]spec.Alert{"incidents_updated": mixedMessage(), "channel_test": testMessage(), "group": migration(2), "plan_created": planMessage(1)} {
		var payload bytes.Buffer
		require.NoError(t, json.Indent(&payload, []byte(deliver(t, Webhook, message)[0]), "", "  "))
		promised := golden.Read(t, "testdata/"+file+".json", payload.String()+"\n", golden.LostJSON)
		assert.JSONEq(t, promised, payload.String(), golden.Advice)
	}
}

func TestWebhookSignatureVector(t *testing.T) {
	body := `{"type":"schema.changed","timestamp":"2023-11-14T22:13:20Z","data":{"table":"orders"}}`
	header, err := signWebhook(hookSecret, "msg_1", []byte(body), time.Unix(1700000000, 0))
	require.NoError(t, err)
	assert.Equal(t, "v1,QtXHpmz/RtXW7jaJKHK6ATWD30fM4zxsb2sx03JNAE4=", header.Get("webhook-signature"))
}

func TestWebhookIDIsTheSameOnEveryAttempt(t *testing.T) {
	var ids inbox[string]
	channel := httpChannel(Webhook, serve(t, func(w http.ResponseWriter, r *http.Request) {
		ids.add(r.Header.Get("webhook-id"))
		w.WriteHeader(http.StatusBadGateway)
	}))
	message := mixedMessage()
	message.ID = "scan.5"
	for range 2 {
		assert.True(t, failureOf(t, send(t, channel, message)).Retry)
	}
	assert.Equal(t, []string{"scan-5", "scan-5"}, ids.all())
}

func webhookDataOf(t *testing.T, message spec.Alert) webhookData {
	t.Helper()
	var payload webhookPayload
	require.NoError(t, json.Unmarshal([]byte(deliver(t, Webhook, message)[0]), &payload))
	require.NotEmpty(t, payload.Data.Incidents)
	return payload.Data
}

func TestWebhookCountsWhatItLeavesOut(t *testing.T) {
	many := webhookDataOf(t, manyTables(500))
	assert.Equal(t, 500, len(many.Incidents)+many.Omitted)
	assert.Equal(t, listLink, many.Link)

	wide := webhookDataOf(t, wideTable(900)).Incidents[0]
	assert.Equal(t, 903, len(wide.Changes)+wide.OmittedChanges)
	assert.True(t, wide.Changes[0].Breaking)
}

func TestWebhookSendsNamesUnchanged(t *testing.T) {
	data := webhookDataOf(t, hostileMessage(hostileName))
	assert.Equal(t, hostileName, data.Incidents[0].Table)
	assert.Equal(t, hostileName, data.Incidents[0].Changes[2].Column)
}
