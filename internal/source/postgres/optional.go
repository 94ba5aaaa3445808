package postgres

import (
	"context"
	"errors"
)

// errUnread says that the server refused a query that a read can do without.
var errUnread = errors.New("the facts cannot be read now")

// optionally runs queries whose failure leaves some facts unknown. They give up
// rather than wait for a lock, and the locks that they take end with them.
func (r *reader) optionally(ctx context.Context, read func() error) error {
	begin, end := "SAVEPOINT optional; SET LOCAL lock_timeout = 1", "ROLLBACK TO optional; RELEASE optional"
	if r.hologres {
		begin, end = "SET lock_timeout = 1", "SET "+catalogLockTimeout
	}
	err := r.exec(ctx, begin)
	if err == nil {
		err = read()
	}
	if err != nil && !isStatementError(err) {
		return err
	}
	if ended := r.exec(ctx, end); ended != nil && (!r.hologres || !isStatementError(ended)) {
		return ended
	}
	if err != nil {
		return errors.Join(errUnread, err)
	}
	return nil
}
