package query

import (
	"context"

	"schemawatch/internal/lib/lists"
	"schemawatch/models"
)

// Discussion is who has an incident or a group, and what people say of it.
type Discussion struct {
	// Comments are the newest few.
	Comments models.Paged[models.Comment]
	// Assignees are some of those who have its open incidents, with "" for nobody. A closed one has none.
	Assignees []string
	// Users are some of the addresses that it can be given to.
	Users []string
}

// Discussion loads a topic's comments and assignees.
func (s *Service) Discussion(ctx context.Context, topic models.Topic) (d Discussion, err error) {
	const most = 200
	q := s.Store.Read(ctx)
	if d.Comments, err = q.Comments(topic, models.Page{Size: most}); err != nil {
		return d, err
	}
	if d.Assignees, err = q.AssigneesOf(topic, 10); err != nil {
		return d, err
	}
	users, err := q.Users(models.UserFilter{}, models.Page{Size: most})
	d.Users = lists.Map(users.Items, func(u models.User) string { return u.Email })
	return d, err
}
