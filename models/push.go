package models

import "time"

// Push is the last dump that a source was sent.
type Push struct {
	ID         int64
	SourceID   int64
	PushedAt   time.Time
	PushedBy   string
	TableCount int
	// Body is the dump, packed. Only PushTo loads it.
	Body []byte
}

// PushTo loads a source's dump, if it has one.
func (q Queries) PushTo(sourceID int64) (Push, bool, error) {
	return maybe[Push](q.db.Where("source_id = ?", sourceID))
}

// Pushes gives each source's last push, by the source's id.
func (q Queries) Pushes() (map[int64]Push, error) {
	pushes, err := all[Push](q.db.Select("id, source_id, pushed_at, pushed_by, table_count"))
	bySource := make(map[int64]Push, len(pushes))
	for _, push := range pushes {
		bySource[push.SourceID] = push
	}
	return bySource, err
}

// SavePush adds a push, in place of its source's last one.
func (tx Tx) SavePush(push Push) error {
	if err := tx.DeletePush(push.SourceID); err != nil {
		return err
	}
	return tx.db.Create(&push).Error
}

// DeletePush forgets a source's dump.
func (tx Tx) DeletePush(sourceID int64) error {
	return tx.db.Where("source_id = ?", sourceID).Delete(&Push{}).Error
}

// DatasetsWithoutRunSince lists a source's datasets that are not paused, and have had no run queued after a time.
func (q Queries) DatasetsWithoutRunSince(sourceID int64, since time.Time) ([]Dataset, error) {
	const newer = "SELECT 1 FROM runs WHERE id = (SELECT MAX(id) FROM runs WHERE dataset_id = datasets.id) AND queued_at > ?"
	return all[Dataset](q.live().Where("source_id = ? AND NOT paused AND NOT EXISTS ("+newer+")", sourceID, since))
}
