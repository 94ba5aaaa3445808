package view

import (
	"strings"

	"schemawatch/internal/lib/lists"
	"schemawatch/internal/query"
)

// Discussion is the card with an incident's or a group's assignee and comments.
type Discussion struct {
	query.Discussion
	// Path is the incident's or the group's page.
	Path string
}

// Assignee is who has all the open incidents, or "".
func (d Discussion) Assignee() string {
	if len(d.Assignees) == 1 {
		return d.Assignees[0]
	}
	return ""
}

// Standing reads "Assigned to ann". It is empty if nobody has anything.
func (d Discussion) Standing() string {
	names := lists.Without(d.Assignees, []string{""})
	switch {
	case len(names) == 0:
		return ""
	case len(names) < len(d.Assignees):
		return "Partly assigned to " + strings.Join(names, ", ")
	default:
		return "Assigned to " + strings.Join(names, ", ")
	}
}
