package connector

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"schemawatch/internal/source"
	"schemawatch/internal/source/dump"
	"schemawatch/models"
)

// Feed is how the pushes to a source stand.
type Feed struct {
	// Push has an ID of 0 before the first.
	models.Push
	// DueAt is when the next push is late.
	DueAt time.Time
}

// FeedOf takes a source's last push, or the zero one. It is nil for a source that is not fed by pushes.
func FeedOf(stored models.Source, last models.Push) *Feed {
	if stored.Engine != dump.EngineID || !stored.Saved {
		return nil
	}
	since := last.PushedAt
	if last.ID == 0 {
		since = stored.RevisedAt
	}
	return &Feed{last, since.Add(dump.MaxAge(stored.Settings))}
}

// Late reports whether the pushes have stopped. A nil Feed never is.
func (f *Feed) Late(now time.Time) bool { return f != nil && now.After(f.DueAt) }

// errNotLoaded stands in for the store's own error, which would reach pages and alerts as the source's.
var errNotLoaded error = source.Unavailable("The store did not give the source's last dump. Try again, and check the store if that fails.")

// withPush gives a source that is fed by pushes its last dump, unless that is too old to pass for the database.
func (s Source) withPush(ctx context.Context) (Source, error) {
	if s.stored == nil || s.Engine != dump.EngineID {
		return s, nil
	}
	push, found, err := s.connector.Store.Read(ctx).PushTo(s.stored.ID)
	switch {
	case err != nil:
		return s, cmp.Or(ctx.Err(), errNotLoaded)
	case !found:
		return s, dump.ErrNonePushed
	case FeedOf(*s.stored, push).Late(s.connector.Now()):
		// The words stay the same from scan to scan, so that they make one incident.
		return s, source.Unavailable("The pushes have stopped: the last dump came on %s, and one is due every %s. Check the job that runs schemawatch dump --push.",
			push.PushedAt.UTC().Format("2006-01-02 at 15:04 UTC"), s.stored.Settings[dump.MaxAgeKey])
	}
	s.Dump, err = dump.Read(bytes.NewReader(push.Body))
	return s, err
}
