package handlers

import (
	"cmp"
	"fmt"

	"github.com/labstack/echo/v4"

	"schemawatch/checks"
	"schemawatch/internal/config"
	"schemawatch/internal/incident"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/view"
	"schemawatch/models"
	"schemawatch/web"
)

// Each page posts to its own address, so that an error can show it again with the note that was typed.
func (s *server) incidentRoutes() []route {
	return []route{
		get("/incidents", viewer, withEmptyForm(s.incidentsPage)),
		post("/incidents", editor, s.actOnIncidents(s.incidentsPage)),
		get("/incidents/:id", viewer, withEmptyForm(s.incidentPage)),
		post("/incidents/:id", editor, s.actOnIncidents(s.incidentPage)),
		get("/incidents/groups/:id", viewer, withEmptyForm(s.groupPage)),
		post("/incidents/groups/:id", editor, s.actOnIncidents(s.groupPage)),
		post("/incidents/:id/remedy", editor, withID(s.remedyIncident)),
		post("/incidents/groups/:id/remedy", editor, withID(s.remedyGroup)),
	}
}

func (s *server) incidentsPage(c echo.Context, form view.Form) error {
	state := choiceParam(c, field.State, models.UnacknowledgedState, models.AcknowledgedState, models.ClosedState, "all")
	page, filter := roughPageParam(c), models.IncidentFilter{
		State: cmp.Or(state, models.OpenState), Level: choiceParam(c, field.Level, checks.Fail, checks.Error, checks.Warn),
		Kind:      choiceParam(c, field.Kind, models.ChangeIncident, models.ExpectationIncident, models.ReadErrorIncident),
		DatasetID: optionalID(c, field.Dataset), Owner: queryParam(c, field.Owner), Tag: queryParam(c, field.Tag), Search: queryParam(c, field.Search),
		BreakingOnly: queryParam(c, field.Breaking) != "", Assignee: queryParam(c, field.Assignee),
	}
	if optionalID(c, field.PageSize) == view.LongPageSize {
		page.Size = view.LongPageSize
	}
	found, err := s.Monitor.Queries.FilteredIncidents(ctxOf(c), filter, page)
	if err != nil {
		return err
	}
	paging := pagingOfList(page, found.Incidents)
	if paging.PastTheEnd() && len(form.Problems) == 0 {
		return s.redirectToLastPage(c, paging)
	}
	muted, err := s.activeWindows(c)
	if err != nil {
		return err
	}
	return s.renderForm(c, form, web.IncidentsPage(view.IncidentList{
		FilteredIncidents: found, Paging: paging, Filter: filter, Muted: muted, Form: form,
	}))
}

func (s *server) incidentPage(c echo.Context, form view.Form) error {
	id, err := pathID(c, "id")
	if err != nil {
		return err
	}
	page := pageParam(c)
	timeline, err := s.Monitor.Queries.IncidentTimeline(ctxOf(c), id, page)
	if err != nil {
		return err
	}
	v := view.Incident{IncidentTimeline: timeline, Paging: pagingOfList(page, timeline.Steps), Form: form}
	if v.Discussion, err = s.discussion(c, incidentTopic(id)); err != nil {
		return err
	}
	if v.Offer, err = s.remedies(c, config.RemedyTarget{IncidentID: id}); err != nil {
		return err
	}
	return s.renderForm(c, form, web.IncidentPage(v))
}

func (s *server) groupPage(c echo.Context, form view.Form) error {
	id, err := pathID(c, "id")
	if err != nil {
		return err
	}
	page := pageParam(c)
	details, err := s.Monitor.Queries.GroupDetails(ctxOf(c), id, queryParam(c, field.Search), page)
	if err != nil {
		return err
	}
	v := view.Group{GroupDetails: details, Paging: pagingOfList(page, details.Members), Form: form}
	if v.Discussion, err = s.discussion(c, groupTopic(id)); err != nil {
		return err
	}
	if v.Offer, err = s.remedies(c, config.RemedyTarget{GroupID: id}); err != nil {
		return err
	}
	return s.renderForm(c, form, web.GroupPage(v))
}

func (s *server) actOnIncidents(again pageWithForm) echo.HandlerFunc {
	return func(c echo.Context) error {
		done, err := s.acceptOrAcknowledge(c)
		if err != nil {
			return showProblems(c, err, again)
		}
		return s.redirect(c, c.Request().URL.RequestURI(), done)
	}
}

func (s *server) acceptOrAcknowledge(c echo.Context) (string, error) {
	ctx, form := ctxOf(c), posted(c)
	request := incident.Request{Actor: actor(ctx), Note: form.Get(field.Note), Everywhere: form.Get(field.Everywhere) != ""}
	for _, value := range form[field.Incident] {
		var group incident.SeenGroup
		var one incident.Seen
		if _, err := fmt.Sscanf(value, "g%d:%d", &group.ID, &group.Size); err == nil {
			request.Groups = append(request.Groups, group)
		} else if _, err := fmt.Sscanf(value, "%d:%d", &one.ID, &one.Revision); err == nil {
			request.Incidents = append(request.Incidents, one)
		} else {
			return "", problem.New(problem.BadInput, "The form did not say which revision of the incident you saw. Try again from this page.")
		}
	}
	verb, act := "Accepted ", s.Monitor.Incidents.AcceptAll
	switch pressed(c) {
	case field.Accept:
	case field.Acknowledge:
		verb, act = "Acknowledged ", s.Monitor.Incidents.AcknowledgeAll
	default:
		return "", problem.New(problem.BadInput, "Press Accept or Acknowledge.")
	}
	done, err := act(ctx, request)
	said := verb + plain.Count(done.Incidents, "incident", "incidents")
	if done.Elsewhere > 0 {
		said += ", and " + plain.Number(done.Elsewhere) + " under other rules"
	}
	return said + ".", err
}
