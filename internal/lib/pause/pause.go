// Package pause holds a goroutine up for no longer than its context lasts.
package pause

import (
	"context"
	"time"
)

// For sleeps for a time. If the context ends first, it returns the context's error at once.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
