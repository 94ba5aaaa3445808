package channel

import (
	"schemawatch/checks"
	"schemawatch/internal/spec"
)

// tone is how a message or one of its events looks.
type tone struct {
	word, mark  string
	colour, hex string
}

var (
	failTone   = tone{checks.Fail.Label(), "🔴", "red", "#d1242f"}
	warnTone   = tone{checks.Warn.Label(), "🟠", "orange", "#e8830c"}
	errorTone  = tone{checks.Error.Label(), "🟣", "purple", "#8250df"}
	closedTone = tone{"Closed", "🟢", "green", "#1a7f37"}
	testTone   = tone{"Test", "🔵", "blue", "#0969da"}
	planTone   = tone{"Planned", "🔵", "blue", "#0969da"}
)

func toneOf(event spec.Event) tone {
	switch {
	case event.Type == spec.Closed:
		return closedTone
	case event.Level == checks.Fail:
		return failTone
	case event.Level == checks.Warn:
		return warnTone
	default:
		return errorTone
	}
}
