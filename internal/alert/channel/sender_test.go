package channel

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/lib/netguard"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
)

// The tests of secrets, private addresses and long messages run on httpKinds.
func TestEveryKindHasAReceiver(t *testing.T) {
	for _, kind := range Kinds() {
		if kind.ID != Email {
			assert.Contains(t, httpKinds, kind.ID)
			assert.Contains(t, receivers, kind.ID)
		}
	}
}

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		id               spec.ChannelKind
		status           int
		retryAfter, body string
		reason           string
		retry            bool
		after            time.Duration
	}{
		{Slack, 429, "30", "rate_limited", "429", true, 30 * time.Second},
		{Slack, 503, "", "", "Slack answered 503 Service Unavailable.", true, 0},
		{Slack, 410, "", "channel_is_archived", "channel_is_archived", false, 0},
		{Slack, 200, "", "<html>Sign in", "does not confirm", false, 0},
		{Teams, 429, "7", "", "429", true, 7 * time.Second},
		{Teams, 401, "", "\x1b[2J", `\x1b[2J`, false, 0},
		{DingTalk, 200, "", `{"errcode":"0"}`, "", false, 0},
		{DingTalk, 200, "", `{"errmsg":"ok"}`, "does not confirm", false, 0},
		{DingTalk, 200, "", `{"errcode":null}`, "does not confirm", false, 0},
		{DingTalk, 502, "", `{"errcode":0}`, "502", true, 0},
		{DingTalk, 200, "", `{"errcode":-1,"errmsg":"busy"}`, `error -1: "busy"`, true, 0},
		{DingTalk, 200, "", `{"errcode":410100}`, "rate limit", true, 10 * time.Minute},
		{DingTalk, 200, "", `{"errcode":"130101"}`, "rate limit", true, 10 * time.Minute},
		{DingTalk, 200, "", `{"errcode":660026,"errmsg":"sending too many messages per minute"}`, "rate limit", true, 10 * time.Minute},
		{DingTalk, 200, "", `{"errcode":300005,"errmsg":"token is not exist"}`, "URL again", false, 0},
		{DingTalk, 200, "", `{"errcode":430101}`, "430101", false, 0},
		{Feishu, 200, "", `{"StatusCode":0}`, "does not confirm", false, 0},
		{Feishu, 400, "3", `{"code":11232}`, "throttled", true, 3 * time.Second},
		{Feishu, 400, "", `{"code":9499,"msg":"too many request","data":{}}`, "throttled", true, 0},
		{Feishu, 400, "", `{"code":9499,"msg":"Bad Request","data":{}}`, "Bad Request", false, 0},
		{Feishu, 200, "", `{"code":19024}`, "keyword", false, 0},
		{WeCom, 200, "", `{"errcode":45009}`, "rate limit", true, time.Minute},
		{WeCom, 200, "", `{"errcode":93000}`, "URL again", false, 0},
		{PagerDuty, 429, "", "", "429", true, 30 * time.Second},
		{PagerDuty, 400, "", "Invalid routing key", "Invalid routing key", false, 0},
		{Webhook, 404, "", "", "The receiver answered 404", true, 0},
		{Webhook, 503, "120", strings.Repeat("long ", 1<<16), "…", true, 2 * time.Minute},
		{Webhook, 410, "", "", "410", false, 0},
		{Webhook, 307, "", "", "Redirects are not followed", false, 0},
	} {
		t.Run(fmt.Sprint(c.id, " ", c.status, " ", c.reason), func(t *testing.T) {
			err := send(t, httpChannel(c.id, serve(t, func(w http.ResponseWriter, r *http.Request) {
				assert.NotEqual(t, "/elsewhere", r.URL.Path)
				w.Header().Set("Retry-After", c.retryAfter)
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			})), testMessage())
			if c.reason == "" {
				require.NoError(t, err)
				return
			}
			failure := failureOf(t, err)
			assert.Contains(t, failure.Reason, c.reason)
			assert.Less(t, len(failure.Reason), 400)
			assert.Equal(t, c.retry, failure.Retry)
			assert.Equal(t, c.after, failure.After)
		})
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"90": 90 * time.Second, "Thu, 01 Jan 2026 12:02:00 GMT": 2 * time.Minute, "99999999999999999999": 6 * time.Hour,
		"": 0, "-5": 0, "NaN": 0, "soon": 0, "Thu, 01 Jan 2026 11:00:00 GMT": 0,
	} {
		assert.Equal(t, want, retryAfter(header, now), header)
	}
}

func TestReasonsHoldNoSecret(t *testing.T) {
	eachKind(t, httpKinds, func(t *testing.T, id spec.ChannelKind) {
		untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
		untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
		untrusted.StartTLS()
		defer untrusted.Close()
		hangsUp := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		echoes := serve(t, func(w http.ResponseWriter, r *http.Request) {
			echo := r.URL.Path + " " + r.URL.Query().Get("key") + " http://" + r.Host + r.URL.RequestURI()
			for _, text := range httpChannel(id, "").Secrets {
				echo += " " + text.Reveal() + " " + url.QueryEscape(text.Reveal())
			}
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprintf(w, `{"errcode":1,"code":1,"errmsg":%q,"msg":%[1]q}`, echo)
		})
		for base, reason := range map[string]string{
			untrusted.URL: "unknown authority",
			hangsUp:       "closed the connection",
			echoes:        "***",
			strings.Replace(hangsUp, "http:", "https:", 1): "does not speak TLS",
			"http://[bad": "not valid",
		} {
			failure := failureOf(t, send(t, httpChannel(id, base), testMessage()))
			assert.Contains(t, failure.Reason, reason)
			assert.NotRegexp(t, `T0ken|SECrobot|R0UTING|AAECAw|127\.0\.0\.1|://\S*hook`, failure.Reason)
		}
	})
}

func TestPrivateAddressNeedsTheFlag(t *testing.T) {
	eachKind(t, httpKinds, func(t *testing.T, id spec.ChannelKind) {
		channel, accepted := receive(t, id)
		failure := failureOf(t, NewSender(netguard.PublicOnly).Send(t.Context(), channel, testMessage()))
		assert.Contains(t, failure.Reason, "--allow-private-alerts")
		assert.False(t, failure.Retry)
		assert.Empty(t, accepted.all())
	})
	assert.False(t, attempt{}.unreachable(fmt.Errorf("dial: %w", netguard.ErrReserved)).Retry)
}

func TestProxyDoesNotWidenTheReach(t *testing.T) {
	var proxied inbox[string]
	proxy, err := url.Parse(serve(t, func(_ http.ResponseWriter, r *http.Request) { proxied.add(r.URL.Path) }))
	require.NoError(t, err)
	channel, direct := receive(t, Webhook)
	err = newSender(netguard.PublicOnly, http.ProxyURL(proxy)).Send(t.Context(), channel, testMessage())
	require.ErrorContains(t, err, "--allow-private-alerts")
	require.NoError(t, newSender(netguard.PrivateToo, http.ProxyURL(proxy)).Send(t.Context(), channel, testMessage()))
	assert.Equal(t, []string{"/hook/" + pathToken}, proxied.all())
	assert.Empty(t, direct.all())
}

func TestInterruptedAttemptIsRetried(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	channel := httpChannel(Webhook, serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	}))
	assert.Equal(t, &SendError{Reason: interrupted, Retry: true}, NewSender(netguard.PrivateToo).Send(ctx, channel, testMessage()))
}

func TestPaceStaysWithinEachRateLimit(t *testing.T) {
	for id, limit := range map[spec.ChannelKind]struct {
		messages int
		window   time.Duration
	}{DingTalk: {20, time.Minute}, WeCom: {20, time.Minute}, Feishu: {100, time.Minute}, Teams: {25, 5 * time.Minute}, Slack: {65, time.Minute}} {
		synctest.Test(t, func(t *testing.T) {
			kind, _ := Find(id)
			sender, channel, sent := NewSender(netguard.PublicOnly), httpChannel(id, "https://one.test"), 0
			for start := time.Now(); time.Since(start) < limit.window; {
				if failure := sender.waitTurn(t.Context(), kind, channel); failure == nil {
					sent++
				} else {
					require.True(t, failure.Retry)
					time.Sleep(failure.After)
				}
			}
			assert.LessOrEqual(t, sent, limit.messages, id)
			assert.Greater(t, sent, limit.messages/2, id)
			start := time.Now()
			assert.Nil(t, sender.waitTurn(t.Context(), kind, httpChannel(id, "https://two.test")))
			assert.Zero(t, time.Since(start), "another destination does not wait")
		})
	}
}

func TestBackoff(t *testing.T) {
	firsts := map[time.Duration]bool{}
	for range 20 {
		first, _ := Backoff(1)
		assert.InDelta(t, 5, first.Seconds(), 1)
		firsts[first] = true
	}
	assert.Greater(t, len(firsts), 1, "pauses have jitter")
	var total time.Duration
	for attempt := 1; ; attempt++ {
		pause, again := Backoff(attempt)
		if !again {
			break
		}
		require.LessOrEqual(t, pause, 72*time.Minute)
		total += pause
	}
	assert.InDelta(t, 72, total.Hours(), 16)
}

func TestValidate(t *testing.T) {
	hook := func(id spec.ChannelKind) Config { return httpChannel(id, "https://example.test") }
	mail := func() Config { return emailChannel("smtp.example.test", "587") }
	for _, c := range []struct {
		channel Config
		field   settings.Key
		message string
	}{
		{Config{Kind: "irc"}, "kind", "Use one of email, slack"},
		{Config{Kind: Slack}, URLKey, "is required"},
		{hook(Slack).with(URLKey, "https://hooks.slack.com/triggers/T/1"), URLKey, "incoming webhook"},
		{hook(Teams).with(URLKey, "ftp://example.test/x"), URLKey, "starts with https://"},
		{hook(WeCom).with(URLKey, "example.test/x"), URLKey, "starts with https://"},
		{hook(Webhook).with(SecretKey, "hunter2"), SecretKey, "24 to 64"},
		{hook(PagerDuty).with(routingKeyKey, "short"), routingKeyKey, "32 characters"},
		{mail().with(toKey, "a@example.com\r\nBcc: b@example.com"), toKey, "one line"},
		{mail().with(toKey, "nobody"), toKey, "email addresses"},
		{mail().with(toKey, strings.Repeat("a@example.com,", 101)), toKey, "limit of 100"},
		{mail().with(fromKey, "a@example.com, b@example.com"), fromKey, "one email address"},
		{mail().with(hostKey, "smtp.example.test:587"), hostKey, "own field"},
		{mail().with(portKey, "465"), securityKey, "Set Encryption to tls"},
		{mail().with(securityKey, noTLS), securityKey, "unencrypted"},
		{mail().with(passwordKey, ""), passwordKey, "required"},
		{mail().with(caKey, "/etc/ca.pem"), caKey, "PEM"},
	} {
		problems := problem.All(Validate(c.channel))
		require.Len(t, problems, 1, c.message)
		assert.Equal(t, string(c.field), problems[0].Field)
		assert.Contains(t, problems[0].Message, c.message)
	}
	assert.NoError(t, Validate(hook(Webhook).with(SecretKey, NewWebhookSecret().Reveal())))
	assert.NotEqual(t, NewWebhookSecret().Reveal(), NewWebhookSecret().Reveal())
}

func TestAFailureSaysThatAReferenceWasNotResolved(t *testing.T) {
	channel, _ := receive(t, DingTalk)
	assert.NotContains(t, failureOf(t, send(t, channel.with(SecretKey, "SECwrong"), testMessage())).Reason, "reference")
	reason := failureOf(t, send(t, channel.with(SecretKey, "${file:robot}"), testMessage())).Reason
	assert.Contains(t, reason, "Only the command line resolves references")
	assert.NotContains(t, reason, "file:robot")
}
