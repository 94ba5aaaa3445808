package incident

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// resentWithin is how long the same comment again is taken for a double click or a retry.
const resentWithin = time.Minute

// Comment adds to what people say of an incident or a group, open or closed.
func (s *Service) Comment(ctx context.Context, actor string, topic models.Topic, text string) (comment models.Comment, err error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if text == "" {
		return comment, problem.InField("text", "Write a comment first.")
	}
	if err := spec.CheckText("text", "The comment", text).OrNil(); err != nil {
		return comment, err
	}
	err = s.Store.WriteAs(ctx, actor, func(tx txn.Tx) error {
		subject, name, err := describe(tx, topic)
		if err != nil {
			return err
		}
		newest, err := tx.Comments(topic, models.Page{Size: 1})
		if err != nil {
			return err
		}
		if last := newest.Items; len(last) > 0 && last[0].Actor == actor && last[0].Text == text && tx.Now.Sub(last[0].At) < resentWithin {
			comment = last[0]
			return nil
		}
		comment = models.Comment{Actor: actor, At: tx.Now, Text: text}
		if err := tx.AddComment(topic, &comment); err != nil {
			return err
		}
		return tx.Audit("incident.comment", subject, name+": "+text)
	})
	return comment, err
}

// Assignment says who has been given how many incidents. Its Assignee is empty for nobody.
type Assignment struct {
	Assignee  string
	Incidents int
}

// Assign gives an open incident, or those of a group, to someone. They keep it through later revisions.
func (s *Service) Assign(ctx context.Context, actor string, topic models.Topic, assignee string) (done Assignment, err error) {
	err = s.Store.WriteAs(ctx, actor, func(tx txn.Tx) error {
		subject, name, err := describe(tx, topic)
		if err != nil {
			return err
		}
		if done.Assignee, err = findAssignee(tx, strings.TrimSpace(assignee)); err != nil {
			return err
		}
		if done.Incidents, err = tx.Assign(topic, done.Assignee); err != nil {
			return err
		}
		if done.Incidents == 0 {
			return problem.New(problem.Stale, "%s is closed, so there is nothing to assign.", plain.Capitalised(name))
		}
		return tx.Audit("incident.assign", subject, name+" to "+cmp.Or(done.Assignee, "nobody"))
	})
	return done, err
}

// findAssignee wants a user's address. Where there are no accounts, any name will do.
func findAssignee(tx txn.Tx, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	if len(spec.CheckName(name)) > 0 {
		return "", problem.InField("assignee", "The assignee must be plain text on one line, of %d characters at most.", spec.MaxNameLength)
	}
	user, found, err := tx.UserByEmail(strings.ToLower(name))
	if err != nil || found {
		return user.Email, err
	}
	users, err := tx.Users(models.UserFilter{}, models.Page{Size: 1})
	if err == nil && users.Total > 0 {
		err = problem.InField("assignee", "No user has the address %q. Give a user's address, or leave it empty for nobody.", name)
	}
	return name, err
}

// describe names a topic for the audit log, or says that there is no such thing.
func describe(tx txn.Tx, topic models.Topic) (subject, name string, err error) {
	if topic.GroupID == 0 {
		incident, err := tx.Incident(topic.IncidentID)
		return cmp.Or(incident.Table.Name, incident.Dataset.Name), fmt.Sprintf("incident %d", incident.ID), err
	}
	group, err := tx.GroupSummary(topic.GroupID)
	if err != nil {
		return "", "", err
	}
	dataset, err := tx.DatasetEvenIfDeleted(group.DatasetID)
	return dataset.Name, fmt.Sprintf("group %d", group.ID), err
}
