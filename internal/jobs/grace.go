package jobs

import (
	"context"
	"time"

	"schemawatch/internal/txn"
	"schemawatch/models"
)

// queueScansAfterGrace scans each dataset for which some table's grace is over, whatever its schedule.
func (s *Runner) queueScansAfterGrace(ctx context.Context) error {
	due, err := s.Store.Read(ctx).DatasetsPastGrace(s.Store.Now())
	if err != nil || len(due) == 0 {
		return err
	}
	defer s.wake()
	return s.Store.WriteAs(ctx, "", func(tx txn.Tx) error {
		due, err := tx.DatasetsPastGrace(tx.Now)
		if err != nil {
			return err
		}
		for _, dataset := range due {
			// This is the next try if the source is down. A scan that reads it sets the time anew.
			dataset.GraceEndsAt = new(tx.Now.Add(min(max(dataset.Grace, time.Minute), 15*time.Minute)))
			if err := tx.SaveDataset(&dataset); err != nil {
				return err
			}
			if _, err := queueRun(tx, RunRequest{DatasetID: dataset.ID, StartedBy: models.ByGrace}); err != nil {
				return err
			}
		}
		return nil
	})
}
