package models

import (
	"schemawatch/checks"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
)

// Channel is somewhere that alerts go.
type Channel struct {
	ID       int64
	Name     string
	Kind     spec.ChannelKind
	Settings map[settings.Key]string `gorm:"serializer:json;not null"`
	// Secrets are sealed with the store's key. They are nil if there are none.
	Secrets []byte
	// Levels are those of the incidents that it hears of.
	Levels []checks.Status `gorm:"serializer:json;not null"`
	// AllDatasets is false for a channel that hears only from the datasets that list it.
	AllDatasets bool
	// Project is the one whose files own the channel, if any.
	Project string
	Revised
}

// Channel loads a channel.
func (q Queries) Channel(id int64) (Channel, error) {
	return one[Channel](q.db.Where("id = ?", id), "channel")
}

// Channels lists the channels by name.
func (q Queries) Channels() ([]Channel, error) { return all[Channel](q.db.Order("LOWER(name)")) }

// SaveChannel adds or replaces a channel.
func (tx Tx) SaveChannel(c *Channel) error { return tx.db.Save(c).Error }

// DeleteChannel removes a channel and its deliveries.
func (tx Tx) DeleteChannel(id int64) error { return tx.db.Delete(&Channel{ID: id}).Error }
