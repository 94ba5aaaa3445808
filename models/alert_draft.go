package models

import (
	"schemawatch/checks"
	"schemawatch/internal/spec"
)

// AlertDraft is a page of a message that is too long to put together in one transaction.
type AlertDraft struct {
	ID        int64
	DatasetID int64
	Items     []AlertItem `gorm:"serializer:json;not null"`
}

// AlertItem is an event, with what decides who hears of it. Its JSON is stored.
type AlertItem struct {
	Event      spec.Event    `json:"event"`
	FirstLevel checks.Status `json:"first_level"`
	// FromGroupID is the group that the incident was in when alerts last told of it, or 0.
	FromGroupID int64 `json:"from_group_id,omitempty"`
}

// AlertDraftIDs lists a dataset's drafts, oldest first.
func (q Queries) AlertDraftIDs(datasetID int64) (ids []int64, err error) {
	err = q.db.Model(&AlertDraft{}).Where("dataset_id = ?", datasetID).Order("id").Pluck("id", &ids).Error
	return ids, err
}

// AlertDraft loads a draft, unless it has been sent.
func (q Queries) AlertDraft(id int64) (AlertDraft, bool, error) {
	return maybe[AlertDraft](q.db.Where("id = ?", id))
}

// AddAlertDraft stores a draft.
func (tx Tx) AddAlertDraft(draft *AlertDraft) error { return tx.db.Create(draft).Error }

// DeleteAlertDrafts removes a dataset's drafts.
func (tx Tx) DeleteAlertDrafts(datasetID int64) error {
	return tx.db.Where("dataset_id = ?", datasetID).Delete(&AlertDraft{}).Error
}
