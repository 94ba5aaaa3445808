package spec

// LogState says whether a source's DDL log can be used. It is empty if that is unknown, or if the engine has none.
type LogState string

// The states.
const (
	LogAbsent     LogState = "not installed"
	LogDisabled   LogState = "disabled"
	LogUnreadable LogState = "not readable"
	LogWorking    LogState = "working"
)

// Bookmark is a moment in a source's own record of its changes. A scan takes one before it reads.
type Bookmark struct {
	Log LogState
	// Place means something only to the engine. It is empty if unknown.
	Place string
}
