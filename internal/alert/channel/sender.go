package channel

import (
	"context"
	"crypto/sha256"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"schemawatch/internal/lib/netguard"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
)

// Sender delivers messages. Share one, so that its pacing covers them all.
type Sender struct {
	reach           netguard.Reach
	proxy           func(*http.Request) (*url.URL, error)
	direct, proxied *http.Client

	mu       sync.Mutex
	limiters map[[sha256.Size]byte]*rate.Limiter
}

// NewSender makes a sender whose HTTP requests stay within reach. Mail servers
// and the proxy in HTTPS_PROXY may always be on a private network.
func NewSender(reach netguard.Reach) *Sender {
	return newSender(reach, http.ProxyFromEnvironment)
}

func newSender(reach netguard.Reach, proxy func(*http.Request) (*url.URL, error)) *Sender {
	return &Sender{
		reach:    reach,
		proxy:    proxy,
		direct:   newClient(reach, nil),
		proxied:  newClient(netguard.PrivateToo, proxy),
		limiters: map[[sha256.Size]byte]*rate.Limiter{},
	}
}

// attempt is one try at getting one message to one channel.
type attempt struct {
	settings.Values
	sender  *Sender
	service string
	message spec.Alert
	only    []string
}

// Send makes one attempt. An error is always a *SendError.
// An email goes only to the given ones of its Addresses, or to all if none is given.
func (s *Sender) Send(ctx context.Context, channel Config, message spec.Alert, only ...string) error {
	if err := Validate(channel); err != nil {
		return giveUp("The channel's settings are not valid. %s", err)
	}
	kind, _ := Find(channel.Kind)
	if err := s.waitTurn(ctx, kind, channel); err != nil {
		return err
	}
	if err := kind.send(ctx, attempt{channel.Values, s, kind.Label, message, only}); err != nil {
		err.Reason = channel.Advised(err.Reason)
		return err
	}
	return nil
}

// pace lets burst messages through at once, then one every so often. The zero
// pace has no limit.
type pace struct {
	burst int
	every time.Duration
}

// maxPause is the longest that Send waits its turn before it asks for a retry instead.
const maxPause = 5 * time.Second

func (s *Sender) waitTurn(ctx context.Context, kind Kind, channel Config) *SendError {
	if kind.pace == (pace{}) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, maxPause)
	defer cancel()
	err := s.limiter(kind.pace, endpoint(channel.Values)).Wait(ctx)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return retry(interrupted)
	default:
		return retry("The message was held back to stay within the rate limit of %s.", kind.Label).after(kind.pace.every)
	}
}

func (s *Sender) limiter(pace pace, destination string) *rate.Limiter {
	key := sha256.Sum256([]byte(destination))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limiters[key] == nil {
		s.limiters[key] = rate.NewLimiter(rate.Every(pace.every), pace.burst)
	}
	return s.limiters[key]
}
