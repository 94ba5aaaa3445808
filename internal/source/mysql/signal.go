package mysql

import (
	"context"
	"strconv"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/spec/settings"
)

// Any account may read the server's counters, though not what other sessions are running.
const countersQuery = `SHOW GLOBAL STATUS WHERE Variable_name IN ('Threads_running',
'Innodb_system_rows_inserted', 'Innodb_system_rows_updated', 'Innodb_system_rows_deleted',
'Com_alter_table', 'Com_create_table', 'Com_drop_table', 'Com_rename_table', 'Com_create_view', 'Com_drop_view',
'Com_create_index', 'Com_drop_index', 'Com_drop_db', 'Com_grant', 'Com_revoke', 'Com_revoke_all')`

// counters are one answer to countersQuery.
type counters struct {
	// begun counts DDL statements as they begin, though an ALTER may then run for an hour.
	begun string
	// written counts the rows written to MySQL 8's dictionary, which a statement does just before it commits.
	written string
	running int
}

type signal struct {
	*reader
	last counters
	// fewest is the fewest statements seen running since DDL last began. At 1, which is ours, all DDL has ended.
	fewest int
}

func openSignal(ctx context.Context, values settings.Values, policy source.Policy) (source.Signal, error) {
	opened, err := open(ctx, values, policy)
	if err != nil {
		return nil, err
	}
	if product := opened.Server().Product; product == tiDB {
		_ = opened.Close()
		return nil, source.NoSignal(product)
	}
	s := &signal{reader: opened.(*reader)}
	s.marksOnly = true
	return s, nil
}

func (s *signal) Pulse(ctx context.Context) (source.Pulse, error) {
	var now counters
	err := s.Query(ctx, countersQuery, 2, func(row source.Row) {
		switch name := string(row[0]); {
		case name == "Threads_running":
			now.running = source.Number(row[1])
		case strings.HasPrefix(name, "Com_"):
			now.begun += string(row[1]) + " "
		case s.dictionary:
			now.written += string(row[1]) + " "
		}
	})
	if err != nil {
		return source.Pulse{}, err
	}
	return s.pulseAt(now), nil
}

func (s *signal) pulseAt(now counters) source.Pulse {
	last := s.last
	s.last = now
	if now.written != "" {
		// With the last count in it, the pulse moves a second time, when the statement has committed.
		return source.Pulse{Value: now.written + last.written}
	}
	if now.begun != last.begun || now.running < s.fewest {
		s.fewest = now.running
	}
	return source.Pulse{Value: now.begun + strconv.Itoa(s.fewest), Unsure: s.fewest != 1}
}

func (s *signal) Marks(ctx context.Context, selectors []checks.Selector, each func(source.Mark)) error {
	return source.ReadMarks(ctx, s.reader, selectors, each)
}
