package jobs

import (
	"context"
	"time"

	"schemawatch/internal/txn"
	"schemawatch/models"
)

// queueScansAfterGrace scans each dataset for which some table's grace is over, whatever its schedule.
func (s *Runner) queueScansAfterGrace(ctx context.Context) error {
	return s.forEachDue(ctx, models.Queries.DatasetsPastGrace, func(tx txn.Tx, dataset models.Dataset) error {
		// This is the next try if the source is down. A scan that reads it sets the time anew.
		dataset.GraceEndsAt = new(tx.Now.Add(min(max(dataset.Grace, time.Minute), 15*time.Minute)))
		if err := tx.SaveDataset(&dataset); err != nil {
			return err
		}
		return queueAs(models.ByGrace)(tx, dataset)
	})
}
