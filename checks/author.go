package checks

import "time"

// Period says when a change was made.
type Period struct {
	// After is the start of the last scan that saw the table without the change. It is zero if none is remembered.
	After time.Time `json:"after,omitzero" required:"false"`
	// Before is when the first scan that saw the change had read its source.
	Before time.Time `json:"before"`
	// At is the exact time by the source's own clock, where the source tells it.
	At time.Time `json:"at,omitzero" required:"false"`
}

// Author is who made a change, as its source recorded it. A field that is not certain is empty.
type Author struct {
	Role string `json:"role"`
	// Login is the account that took on the role, if that is another.
	Login       string `json:"login,omitempty"`
	Application string `json:"application,omitempty"`
	Statement   string `json:"statement,omitempty"`
}
