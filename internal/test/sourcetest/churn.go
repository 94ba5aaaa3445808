package sourcetest

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source"
	"schemawatch/internal/test/testserver"
)

// Churn scans a table while statements run in a loop, and checks that each
// scan shows a schema that the table really had, or an error. The statements
// must end with the table as they found it.
func Churn(t *testing.T, db *testserver.Database, connection source.Connection, table string, statements ...string) {
	var states []*checks.Schema
	for _, statement := range statements {
		db.Exec(t, statement)
		states = append(states, Schema(t, connection, table))
	}
	drops := strings.Contains(strings.Join(statements, ";"), "DROP TABLE")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	rounds, loopErr := make(chan struct{}, 1), make(chan error, 1)
	go func() { loopErr <- loop(ctx, db, statements, rounds) }()
	for scans, seen := 0, 0; (scans < 20 || seen < 3) && len(loopErr) == 0; scans++ {
		select {
		case <-rounds:
			seen++
		default:
		}
		sample, err := Verdict(ctx, connection, checks.TableName{Name: table})
		if err != nil {
			assert.True(t, problem.Is(err, problem.Unavailable) || drops && errors.Is(err, source.ErrDropped), "want a problem, got %v", err)
		} else if sample != nil {
			assert.True(t, slices.ContainsFunc(states, func(state *checks.Schema) bool { return len(checks.Diff(state, sample)) == 0 }),
				"the table never was %+v", sample)
		}
	}
	stop()
	require.NoError(t, <-loopErr)
}

func loop(ctx context.Context, db *testserver.Database, statements []string, rounds chan<- struct{}) error {
	for ctx.Err() == nil {
		for _, statement := range statements {
			if _, err := db.DB.Exec(statement); err != nil {
				return err
			}
		}
		select {
		case rounds <- struct{}{}:
		default:
		}
	}
	return nil
}

// Hold runs statements on a connection that stays open until the test ends.
func Hold(t *testing.T, db *testserver.Database, statements ...string) {
	conn, err := db.DB.Conn(t.Context())
	require.NoError(t, err)
	// Discarding the connection ends its transaction and its locks.
	t.Cleanup(func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) })
	for _, statement := range statements {
		_, err := conn.ExecContext(t.Context(), statement)
		require.NoError(t, err, statement)
	}
}
