package models

import "slices"

// PagedGroup says which unresolved alert of a paging channel stands for a group. One alert may stand for several.
type PagedGroup struct {
	GroupID, ChannelID int64
	AlertKey           string
}

// PageKeys gives, by group, the keys of a channel's alerts for those of some groups that have one.
func (q Queries) PageKeys(channelID int64, groupIDs []int64) (map[int64]string, error) {
	rows, err := inBatches[PagedGroup](q.db.Where("+channel_id = ?", channelID), "group_id", groupIDs)
	keys := make(map[int64]string, len(rows))
	for _, row := range rows {
		keys[row.GroupID] = row.AlertKey
	}
	return keys, err
}

// PagesInUse returns those of a channel's alerts that still stand for an open incident.
func (q Queries) PagesInUse(channelID int64, keys []string) ([]string, error) {
	return eachBatch(keys, func(batch []string) (found []string, err error) {
		err = q.db.Model(&PagedGroup{}).Where("channel_id = ? AND alert_key IN ?", channelID, batch).
			Where("EXISTS (SELECT 1 FROM incidents WHERE group_id = paged_groups.group_id AND closed_at IS NULL)").
			Distinct().Pluck("alert_key", &found).Error
		return found, err
	})
}

// SavePagedGroups adds or replaces rows.
func (tx Tx) SavePagedGroups(rows []PagedGroup) error {
	return bulkWrite[PagedGroup]{
		table: "paged_groups", columns: "group_id, channel_id, alert_key", key: "group_id, channel_id",
		values: func(p *PagedGroup) []any { return []any{p.GroupID, p.ChannelID, p.AlertKey} },
	}.run(tx, rows)
}

// ForgetPages notes that some of a channel's alerts stand for no group any more.
func (tx Tx) ForgetPages(channelID int64, keys []string) error {
	for batch := range slices.Chunk(keys, batchSize) {
		if err := tx.db.Where("channel_id = ? AND alert_key IN ?", channelID, batch).Delete(&PagedGroup{}).Error; err != nil {
			return err
		}
	}
	return nil
}
