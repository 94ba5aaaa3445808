package postgres

import (
	"context"
	_ "embed"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
	"schemawatch/internal/spec"
)

var (
	//go:embed ddl_log_install.sql
	installLog string
	//go:embed ddl_log_remove.sql
	removeLog string
)

const (
	// logSchema counts as a system schema, so that installing the log is no change.
	logSchema = "schemawatch_ddl"
	// logRows is how many rows the log keeps.
	logRows = 100_000
)

func logScripts() *source.LogScripts {
	return &source.LogScripts{Remove: removeLog, Install: func(reader string) string {
		grantee := "PUBLIC"
		if reader != "" {
			grantee = pgx.Identifier{reader}.Sanitize()
		}
		return strings.NewReplacer("{{rows}}", strconv.Itoa(logRows), "{{reader}}", grantee).Replace(installLog)
	}}
}

const (
	neverWait = "SET LOCAL lock_timeout = '20ms'"

	// Only a superuser can add an event trigger, so a log counts only if it has the owner of such a trigger's function.
	logStateQuery = `SELECT txid_current_snapshot(), (extract(epoch FROM now()) * 1000000)::bigint,
  count(*), count(*) FILTER (WHERE e.evtenabled IN ('O', 'A')),
  bool_and(has_schema_privilege(c.relnamespace, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')),
  string_agg(c.oid || '.' || e.xmin, '.' ORDER BY e.evtname)
FROM pg_event_trigger e JOIN pg_proc p ON p.oid = e.evtfoid JOIN pg_namespace n ON n.oid = p.pronamespace
JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = 'log' AND c.relkind = 'r' AND c.relowner = p.proowner
WHERE n.nspname = 'schemawatch_ddl' AND e.evtname IN ('schemawatch_ddl_end', 'schemawatch_ddl_drop')`

	logCountersQuery = `SELECT i.last_value, m.last_value FROM schemawatch_ddl.last_id i, schemawatch_ddl.last_miss m`

	logEntriesQuery = `SELECT relid, schema_name, txid, (extract(epoch FROM at) * 1000000)::bigint,
  role, login, application, command, statement, array_to_string(touched, ' ')
FROM schemawatch_ddl.log WHERE (relid = 0 OR relid IN (SELECT unnest($1::oid[]))) AND (txid >= $2::bigint OR at > to_timestamp($3::bigint))
ORDER BY id`
)

// Bookmark notes which transactions have committed so far.
func (r *reader) Bookmark(ctx context.Context) (spec.Bookmark, error) {
	if r.hologres {
		return spec.Bookmark{}, nil
	}
	var now logPlace
	err := r.inSnapshot(ctx, func() (err error) {
		now, err = r.readLogPlace(ctx)
		return err
	})
	if err != nil {
		return spec.Bookmark{}, err
	}
	return spec.Bookmark{Log: now.state, Place: now.String()}, nil
}

func (r *reader) readLogPlace(ctx context.Context) (place logPlace, err error) {
	if err := r.exec(ctx, neverWait); err != nil {
		return place, err
	}
	err = r.query(ctx, logStateQuery, 6, func(row row) {
		place = logPlace{snapshot: parseSnapshot(string(row[0])), micros: number64(row[1]), log: noLog}
		switch {
		case source.Number(row[2]) == 0:
			place.state = spec.LogAbsent
		case source.Number(row[3]) < 2:
			place.state = spec.LogDisabled
		case !isTrue(row[4]):
			place.state = spec.LogUnreadable
		default:
			place.state, place.log = spec.LogWorking, string(row[5])
		}
	})
	if err != nil || place.state != spec.LogWorking {
		return place, err
	}
	err = r.query(ctx, logCountersQuery, 2, func(row row) { place.lastID, place.lastMiss = number64(row[0]), number64(row[1]) })
	if serverError(err).Code == permissionDenied {
		place.state, place.log, err = spec.LogUnreadable, noLog, nil
	}
	return place, err
}

func number64(text []byte) int64 {
	n, _ := strconv.ParseInt(string(text), 10, 64)
	return n
}

// Witnesses reads the log's entries for some tables, in one query.
func (r *reader) Witnesses(ctx context.Context, tables []source.ChangedTable) ([]source.Witness, error) {
	if r.hologres {
		return nil, nil
	}
	places := map[string]logPlace{}
	var oids []int
	for _, table := range tables {
		if _, parsed := places[table.Since.Place]; !parsed {
			if place, ok := parseLogPlace(table.Since.Place); ok {
				places[table.Since.Place] = place
			}
		}
		oids = append(oids, int(table.OldID), int(table.NewID))
	}
	var now logPlace
	var entries map[int64][]*logEntry
	err := r.inSnapshot(ctx, func() (err error) {
		if now, err = r.readLogPlace(ctx); err == nil && now.state == spec.LogWorking {
			entries, err = r.readLogEntries(ctx, oids, earliest(now, places))
		}
		return err
	})
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	droppedIndexes := map[string][]*logEntry{}
	for _, entry := range entries[0] {
		droppedIndexes[entry.schema] = append(droppedIndexes[entry.schema], entry)
	}
	delete(entries, 0)
	return lists.Map(tables, func(table source.ChangedTable) source.Witness {
		since, known := places[table.Since.Place]
		if !known {
			return nil
		}
		return trail{stretch{since, now}, entries, droppedIndexes[table.Name.Schema]}.witness
	}), nil
}

func (r *reader) readLogEntries(ctx context.Context, oids []int, since logPlace) (map[int64][]*logEntry, error) {
	if err := r.exec(ctx, "LOCK TABLE schemawatch_ddl.log IN ACCESS SHARE MODE NOWAIT"); err != nil {
		return nil, err
	}
	entries, texts := map[int64][]*logEntry{}, source.Interner{}
	err := r.query(ctx, logEntriesQuery, 10, func(row row) {
		entry := &logEntry{
			schema: texts.Text(row[1]), txid: number64(row[2]), at: time.UnixMicro(number64(row[3])),
			command: texts.Text(row[7]), touched: strings.Fields(string(row[9])),
		}
		entry.Role, entry.Login, entry.Application, entry.Statement = texts.Text(row[4]), texts.Text(row[5]), texts.Text(row[6]), texts.Text(row[8])
		entries[number64(row[0])] = append(entries[number64(row[0])], entry)
	}, numberArray(oids), strconv.AppendInt(nil, since.snapshot.oldest, 10), strconv.AppendInt(nil, since.micros/1e6, 10))
	for _, ofTable := range entries {
		keepFirstTouches(ofTable)
	}
	return entries, err
}
