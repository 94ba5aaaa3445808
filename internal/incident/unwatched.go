package incident

import (
	"slices"

	"schemawatch/internal/alert"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// CloseUnwatched closes, and returns, the incidents whose rule, table or dataset an edit has taken away.
func CloseUnwatched(tx txn.Tx, dataset models.Dataset, watched func(models.Incident) bool) ([]models.Incident, error) {
	open, err := tx.OpenIncidents(dataset.ID)
	unwatched := slices.DeleteFunc(open, watched)
	if err != nil || len(unwatched) == 0 {
		return nil, err
	}
	closing := make([]*models.Incident, len(unwatched))
	for i := range unwatched {
		closing[i] = &unwatched[i]
		closing[i].Dataset = dataset
		markClosed(closing[i], models.NoLongerWatched, tx.Actor, tx.Now)
	}
	if err := tx.SaveIncidents(closing...); err != nil {
		return nil, err
	}
	return unwatched, alert.Announce(tx, dataset, 0)
}
