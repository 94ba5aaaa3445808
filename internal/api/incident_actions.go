package api

import (
	"cmp"
	"context"

	"schemawatch/internal/incident"
	"schemawatch/internal/lib/lists"
	"schemawatch/models"
)

// SeenIncident names an incident, and the revision of it that a person saw.
type SeenIncident struct {
	ID       int64 `json:"id" minimum:"1"`
	Revision int   `json:"revision,omitempty" minimum:"1" doc:"The request is refused if there is a newer one. Leave it out to mean the newest."`
}

// SeenGroup names a group, and the size that it had when a person saw it.
type SeenGroup struct {
	ID   int64 `json:"id" minimum:"1"`
	Size int   `json:"size,omitempty" minimum:"1" doc:"The request is refused if the group has grown. Leave it out to mean its size now."`
}

// AcceptRequest asks for some change incidents to be closed as intended, all or none.
type AcceptRequest struct {
	Incidents  []SeenIncident `json:"incidents,omitempty" minItems:"1" maxItems:"10000"`
	Groups     []SeenGroup    `json:"groups,omitempty" maxItems:"1000" doc:"A large group takes many transactions. If the request is cut off, send its groups again."`
	Note       string         `json:"note,omitempty"`
	Everywhere bool           `json:"everywhere,omitempty" doc:"Also accept the same change of the same table under other rules and in other datasets."`
}

// AcceptOutcome holds the incidents as they now stand.
type AcceptOutcome struct {
	Incidents []Incident      `json:"incidents"`
	Groups    []IncidentGroup `json:"groups,omitempty"`
	Accepted  int             `json:"accepted" doc:"How many incidents were named, alone or by their group."`
	Elsewhere int             `json:"elsewhere,omitempty" doc:"How many more were accepted because of everywhere."`
	Notes     []string        `json:"notes" doc:"Remarks on the request, such as an alert that was not delivered."`
}

// Accept closes change incidents as intended.
func (s Service) Accept(ctx context.Context, in AcceptRequest) (AcceptOutcome, error) {
	after, err := s.actOn(ctx, in, s.Monitor.Incidents.AcceptAll)
	if err != nil {
		return AcceptOutcome{}, err
	}
	notes, err := s.deliver(ctx)
	after.Notes = neverNull(notes)
	return after, err
}

// AcknowledgeRequest says that someone is looking into some incidents.
type AcknowledgeRequest struct {
	Incidents []SeenIncident `json:"incidents,omitempty" minItems:"1" maxItems:"10000"`
	Groups    []SeenGroup    `json:"groups,omitempty" maxItems:"1000" doc:"A large group takes many transactions. If the request is cut off, send its groups again."`
	Note      string         `json:"note,omitempty"`
}

// AcknowledgeOutcome holds the incidents as they now stand.
type AcknowledgeOutcome struct {
	Incidents []Incident      `json:"incidents"`
	Groups    []IncidentGroup `json:"groups,omitempty"`
}

// Acknowledge marks all of some incidents, or none.
func (s Service) Acknowledge(ctx context.Context, in Create[AcknowledgeRequest]) (AcknowledgeOutcome, error) {
	after, err := s.actOn(ctx, AcceptRequest{Incidents: in.Body.Incidents, Groups: in.Body.Groups, Note: in.Body.Note}, s.Monitor.Incidents.AcknowledgeAll)
	return AcknowledgeOutcome{after.Incidents, after.Groups}, err
}

// actOn returns the incidents and groups as they stand after the act.
func (s Service) actOn(
	ctx context.Context, in AcceptRequest, act func(context.Context, incident.Request) (incident.Done, error),
) (after AcceptOutcome, err error) {
	q, request := s.Store.Read(ctx), incident.Request{Actor: s.Actor, Note: in.Note, Everywhere: in.Everywhere}
	ids := lists.Unique(lists.Map(in.Incidents, func(one SeenIncident) int64 { return one.ID }))
	groupIDs := lists.Unique(lists.Map(in.Groups, func(one SeenGroup) int64 { return one.ID }))
	// What is left out means as it is now. Anything that is missing is named when it is acted on.
	heads, err := q.IncidentHeads(ids)
	if err != nil {
		return after, err
	}
	for _, one := range in.Incidents {
		request.Incidents = append(request.Incidents, incident.Seen{ID: one.ID, Revision: cmp.Or(one.Revision, heads[one.ID].Revision)})
	}
	groups, err := q.IncidentGroups(groupIDs)
	if err != nil {
		return after, err
	}
	for _, one := range in.Groups {
		stored, _ := lists.Find(groups, func(g models.IncidentGroup) bool { return g.ID == one.ID })
		request.Groups = append(request.Groups, incident.SeenGroup{ID: one.ID, Size: cmp.Or(one.Size, stored.Size)})
	}
	done, err := act(ctx, request)
	if err != nil {
		return after, err
	}
	incidents, err := q.IncidentsInOrder(ids)
	if err != nil {
		return after, err
	}
	after = AcceptOutcome{Incidents: mapped(incidents, incidentOf), Accepted: done.Incidents, Elsewhere: done.Elsewhere}
	after.Groups, err = s.groupsAmong(ctx, groupIDs)
	return after, err
}
