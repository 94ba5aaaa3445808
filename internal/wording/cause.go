package wording

import (
	"fmt"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
)

// Explains reports whether some changes match the condition that decided a result.
func Explains(changes []checks.Change, result checks.Result) bool {
	status, _ := checks.Rule{Fail: []checks.Condition{result.Condition}}.Judge(changes)
	return status != checks.Pass
}

// Cause names the step that gave an incident its level. Undone says that the whole difference is empty.
func Cause(revision int, step checks.Result, undone bool) string {
	causes := Fold(lists.Keep(step.Changes, func(c checks.Change) bool { return Explains([]checks.Change{c}, step) }))
	list := firstOf(lists.Map(causes, Change.Sentence), 3)
	verb := "failed"
	if step.Status == checks.Warn {
		verb = "warned"
	}
	text := fmt.Sprintf("revision %d %s: %s.", revision, verb, list)
	if undone {
		return "The schema is back to what it was, but " + text
	}
	return plain.Capitalised(text)
}

// BeyondMessage keeps the violations of which a result's message gives the field, but not what is wrong with it.
func BeyondMessage(violations []checks.Violation) []checks.Violation {
	return lists.Keep(violations, func(v checks.Violation) bool {
		return v.Kind == checks.WrongType || v.Kind == checks.WrongOrder || v.Kind == checks.WrongPrimaryKey ||
			v.Kind == checks.ForbiddenField && v.Expected != "" && !strings.EqualFold(v.Expected, v.Field)
	})
}
