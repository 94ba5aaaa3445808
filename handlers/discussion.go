package handlers

import (
	"cmp"

	"github.com/labstack/echo/v4"

	"schemawatch/internal/api"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/paths"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
)

func incidentTopic(id int64) models.Topic { return models.Topic{IncidentID: id} }

func groupTopic(id int64) models.Topic { return models.Topic{GroupID: id} }

func topicPath(topic models.Topic) string {
	if topic.GroupID != 0 {
		return paths.Group(topic.GroupID)
	}
	return paths.Incident(topic.IncidentID)
}

func (s *server) discussionRoutes() []route {
	g, one, group := serviceGroup{s, "Incidents", s.service}, api.Topics(incidentTopic), api.Topics(groupTopic)
	return []route{
		post("/incidents/:id/comments", editor, s.discuss(one, s.comment, s.incidentPage)),
		post("/incidents/:id/assignee", editor, s.discuss(one, s.assign, s.incidentPage)),
		post("/incidents/groups/:id/comments", editor, s.discuss(group, s.comment, s.groupPage)),
		post("/incidents/groups/:id/assignee", editor, s.discuss(group, s.assign, s.groupPage)),

		answer(g, viewer, "GET /api/incidents/{id}/comments", "list-incident-comments", "List an incident's comments", one.Comments),
		answer(g, editor, "POST /api/incidents/{id}/comments", "create-incident-comment", "Comment on an incident", one.Comment),
		answer(g, editor, "PUT /api/incidents/{id}/assignee", "assign-incident", "Assign an incident", one.Assign),
		answer(g, viewer, "GET /api/incident-groups/{id}/comments", "list-group-comments", "List a group's comments", group.Comments),
		answer(g, editor, "POST /api/incident-groups/{id}/comments", "create-group-comment", "Comment on a group", group.Comment),
		answer(g, editor, "PUT /api/incident-groups/{id}/assignee", "assign-group", "Assign a group's open incidents", group.Assign),
	}
}

func (s *server) discussion(c echo.Context, topic models.Topic) (view.Discussion, error) {
	d, err := s.Monitor.Queries.Discussion(ctxOf(c), topic)
	return view.Discussion{Discussion: d, Path: topicPath(topic)}, err
}

func (s *server) discuss(topicOf api.Topics, act func(echo.Context, models.Topic) (done string, err error), again pageWithForm) echo.HandlerFunc {
	return func(c echo.Context) error {
		id, err := pathID(c, "id")
		if err != nil {
			return err
		}
		done, err := act(c, topicOf(id))
		if err != nil {
			// The links and forms of the page that is drawn again start from its own address.
			c.Request().URL.Path = topicPath(topicOf(id))
			return showProblems(c, err, again)
		}
		return s.redirect(c, topicPath(topicOf(id))+"#comments", done)
	}
}

func (s *server) comment(c echo.Context, topic models.Topic) (string, error) {
	_, err := s.Monitor.Incidents.Comment(ctxOf(c), actor(ctxOf(c)), topic, posted(c).Get(field.CommentText))
	return "Your comment is added.", err
}

func (s *server) assign(c echo.Context, topic models.Topic) (string, error) {
	ctx, name := ctxOf(c), posted(c).Get(field.Assignee)
	if pressed(c) == field.AssignToMe {
		name = callerOf(ctx).Email
	}
	done, err := s.Monitor.Incidents.Assign(ctx, actor(ctx), topic, name)
	return "Assigned to " + cmp.Or(done.Assignee, "nobody") + ".", err
}
