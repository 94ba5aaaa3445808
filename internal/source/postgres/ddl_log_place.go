package postgres

import (
	"fmt"
	"slices"
	"strings"

	"schemawatch/internal/spec"
)

// logPlace is a moment in the DDL log. Entries are placed by their transaction's commit,
// as one may be written long before it. No clock but the source's own is involved.
type logPlace struct {
	state    spec.LogState
	snapshot snapshot
	micros   int64
	// log tells one installation of the log from another, and changes when a trigger is switched off or on.
	log              string
	lastID, lastMiss int64
}

const noLog = "none"

// String leaves out what is of no use without a log, as every scan stores it.
func (p logPlace) String() string {
	if p.log == noLog {
		return fmt.Sprint(p.micros)
	}
	return fmt.Sprint(p.micros, " ", p.log, " ", p.lastID, " ", p.lastMiss, " ", p.snapshot.text)
}

func parseLogPlace(text string) (p logPlace, ok bool) {
	var snapshot string
	p.log = noLog
	n, _ := fmt.Sscan(text, &p.micros, &p.log, &p.lastID, &p.lastMiss, &snapshot)
	p.snapshot = parseSnapshot(snapshot)
	return p, n == 1 || n == 5
}

// earliest is no later than any of some places.
func earliest(first logPlace, places map[string]logPlace) logPlace {
	for _, place := range places {
		first.micros = min(first.micros, place.micros)
		if place.log == first.log {
			first.snapshot.oldest = min(first.snapshot.oldest, place.snapshot.oldest)
		}
	}
	return first
}

// snapshot says which transactions had not committed: those that were running, and all from next on.
type snapshot struct {
	text         string
	oldest, next int64
	running      []int64
}

func parseSnapshot(text string) snapshot {
	s := snapshot{text: text}
	for i, field := range strings.FieldsFunc(text, func(r rune) bool { return r == ':' || r == ',' }) {
		switch txid := number64([]byte(field)); i {
		case 0:
			s.oldest = txid
		case 1:
			s.next = txid
		default:
			s.running = append(s.running, txid)
		}
	}
	return s
}

// stretch is the part of the log between an earlier scan and now.
type stretch struct{ from, to logPlace }

// sameLog is false if the log was installed meanwhile, or the source was moved or restored.
func (s stretch) sameLog() bool { return s.from.log == s.to.log && s.from.lastID <= s.to.lastID }

func (s stretch) holds(entry *logEntry) bool {
	if s.sameLog() {
		return entry.txid >= s.from.snapshot.next || slices.Contains(s.from.snapshot.running, entry.txid)
	}
	return entry.at.UnixMicro() > s.from.micros
}

// complete reports whether every statement of the stretch was recorded, and is still there.
func (s stretch) complete() bool {
	// Transactions that were running at the start had written some rows already.
	const spare = logRows / 10
	return s.sameLog() && s.from.lastMiss == s.to.lastMiss && s.to.lastID-s.from.lastID < logRows-spare
}
