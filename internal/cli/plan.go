package cli

import (
	"fmt"

	"schemawatch/internal/api"
	"schemawatch/internal/lib/plain"
)

// Planned says what diff --plan did.
func Planned(outcome *api.PlanOutcome) []string {
	if outcome == nil {
		return []string{"There is no change to plan."}
	}
	size := plain.Count(outcome.Changes, "change", "changes") + " in " + plain.Count(outcome.Tables, "table", "tables")
	until := outcome.ExpiresAt.UTC().Format("2006-01-02 15:04 MST")
	line := fmt.Sprintf(`Plan %d, "%s", holds %s of %s until %s.`, outcome.ID, outcome.Note, size, outcome.Source, until)
	if outcome.Existed {
		line = fmt.Sprintf(`Plan %d, "%s", holds these changes already, until %s. Nobody was told again.`, outcome.ID, outcome.Note, until)
	}
	return append([]string{line}, outcome.Warnings...)
}
