package models

import (
	"time"

	"gorm.io/gorm"
)

// Topic is an incident, or a whole group of them. The other id is 0.
type Topic struct{ IncidentID, GroupID int64 }

// Comment is what someone wrote about an incident or a group.
type Comment struct {
	ID         int64
	IncidentID *int64
	GroupID    *int64
	Actor      string
	At         time.Time
	Text       string
}

// Comments lists, newest first, those on a topic and on the groups that it is or was in.
func (q Queries) Comments(topic Topic, page Page) (Paged[Comment], error) {
	const groups = `WITH RECURSIVE earlier (id) AS (SELECT COALESCE((SELECT group_id FROM incidents WHERE id = ?), CAST(? AS BIGINT))
		UNION ALL SELECT parent_id FROM incident_groups g JOIN earlier ON g.id = earlier.id) SELECT id FROM earlier`
	return paged[Comment](q.db.Where("incident_id = ? OR group_id IN ("+groups+")", topic.IncidentID, topic.IncidentID, topic.GroupID), "id DESC", page)
}

// AddComment stores a comment, and gives it its id.
func (tx Tx) AddComment(topic Topic, comment *Comment) error {
	if topic.GroupID != 0 {
		comment.GroupID = &topic.GroupID
	} else {
		comment.IncidentID = &topic.IncidentID
	}
	return tx.db.Create(comment).Error
}

func (q Queries) incidentsOf(topic Topic) *gorm.DB {
	if topic.GroupID != 0 {
		return q.db.Table("incidents").Where("group_id = ? AND closed_at IS NULL", topic.GroupID)
	}
	return q.db.Table("incidents").Where("id = ? AND closed_at IS NULL", topic.IncidentID)
}

// Assign gives a topic's open incidents to someone, or to nobody, and counts them.
func (tx Tx) Assign(topic Topic, assignee string) (int, error) {
	result := tx.incidentsOf(topic).Update("assignee", assignee)
	return int(result.RowsAffected), result.Error
}

// AssigneesOf lists a few of those who have a topic's open incidents. An empty name stands for nobody.
func (q Queries) AssigneesOf(topic Topic, most int) (names []string, err error) {
	err = q.incidentsOf(topic).Distinct().Order("assignee").Limit(most).Pluck("assignee", &names).Error
	return names, err
}

// Assignees lists a few hundred of those who have been given incidents.
func (q Queries) Assignees() (names []string, err error) {
	err = q.db.Table("incidents").Where("assignee <> ''").Distinct().Order("assignee").Limit(500).Pluck("assignee", &names).Error
	return names, err
}
