package api

import (
	"context"
	"time"

	"schemawatch/models"
)

// Comment is what someone wrote about an incident or a group.
type Comment struct {
	ID      int64     `json:"id"`
	GroupID int64     `json:"group_id,omitempty" doc:"Present if it is about a whole group."`
	Author  string    `json:"author"`
	At      time.Time `json:"at"`
	Text    string    `json:"text"`
}

func commentOf(c models.Comment) Comment {
	comment := Comment{ID: c.ID, Author: c.Actor, At: c.At.UTC(), Text: c.Text}
	if c.GroupID != nil {
		comment.GroupID = *c.GroupID
	}
	return comment
}

// NewComment is plain text.
type NewComment struct {
	Text string `json:"text" doc:"2,000 characters at most."`
}

// AssignRequest names who is to deal with something.
type AssignRequest struct {
	Assignee string `json:"assignee" doc:"A user's address, or empty for nobody."`
}

// Assignment says who now has how many open incidents.
type Assignment struct {
	Assignee  string `json:"assignee"`
	Incidents int    `json:"incidents"`
}

// About is a request with a body, for the incident or group in the path.
type About[Body any] struct {
	ByID
	Body Body
}

// Topics has the operations that incidents and groups share. It turns the id in a path into either.
type Topics func(id int64) models.Topic

// Comments lists comments, newest first.
func (topic Topics) Comments(s Service, ctx context.Context, in PagingIn) (page Page[Comment], err error) {
	q := s.Store.Read(ctx)
	if topic(in.ID).GroupID != 0 {
		_, err = q.GroupSummary(in.ID)
	} else {
		_, err = q.Incident(in.ID)
	}
	if err != nil {
		return page, err
	}
	comments, err := q.Comments(topic(in.ID), in.asked())
	return pageOf(in.Paging, comments, commentOf), err
}

// Comment adds a comment.
func (topic Topics) Comment(s Service, ctx context.Context, in About[NewComment]) (Comment, error) {
	comment, err := s.Monitor.Incidents.Comment(ctx, s.Actor, topic(in.ID), in.Body.Text)
	return commentOf(comment), err
}

// Assign gives the open incidents to someone.
func (topic Topics) Assign(s Service, ctx context.Context, in About[AssignRequest]) (Assignment, error) {
	done, err := s.Monitor.Incidents.Assign(ctx, s.Actor, topic(in.ID), in.Body.Assignee)
	return Assignment(done), err
}
