package spec

import (
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lineage"
)

// AlertPlan tells one channel of the planned changes in its datasets.
type AlertPlan struct {
	ID   int64  `json:"id"`
	Note string `json:"note"`
	// Link is the one that the plan was given, such as a pull request's.
	Link      string    `json:"link,omitempty"`
	CreatedBy string    `json:"created_by"`
	ExpiresAt time.Time `json:"expires_at"`
	// Datasets names all those of the channel that watch the tables.
	Datasets   []string `json:"datasets"`
	TableCount int      `json:"table_count"`
	// Entries are the first few, the breaking ones first.
	Entries []PlanEntry `json:"entries"`
}

// PlanEntry is the tables that will change in one way.
type PlanEntry struct {
	// Tables names the first few.
	Tables         []string        `json:"tables"`
	TableCount     int             `json:"table_count"`
	Changes        []checks.Change `json:"changes"`
	OmittedChanges int             `json:"omitted_changes,omitempty"`
	// Downstream is set only for a single table.
	Downstream *lineage.Impact `json:"downstream,omitempty"`
}
