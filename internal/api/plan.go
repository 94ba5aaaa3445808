package api

import (
	"context"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/plan"
	"schemawatch/models"
)

// PlansPath is where plans are made and listed.
const PlansPath = "/api/plans"

// PlanRequest compares two sources, and announces the changes as intended.
type PlanRequest struct {
	DiffRequest
	Note      string `json:"note" doc:"Why, on one line. Incidents are accepted with it."`
	Link      string `json:"link,omitempty" doc:"A pull request or a ticket."`
	ExpiresIn string `json:"expires_in,omitempty" doc:"How long the plan waits, such as 12h or 3d. The default is 14d, and the most 90d."`
}

// Check finds what is wrong with the note, the link and the expiry.
func (r PlanRequest) Check() error { return r.terms().Check() }

func (r PlanRequest) terms() plan.Terms {
	return plan.Terms{Note: r.Note, Link: r.Link, ExpiresIn: r.ExpiresIn}
}

// Plan announces some changes of a source's tables as intended.
type Plan struct {
	ID          int64            `json:"id"`
	SourceID    int64            `json:"source_id"`
	Source      string           `json:"source"`
	Note        string           `json:"note"`
	Link        string           `json:"link,omitempty"`
	State       models.PlanState `json:"state" enum:"waiting,done,expired,cancelled"`
	Tables      int              `json:"tables"`
	Changes     int              `json:"changes"`
	Waiting     int              `json:"waiting" doc:"The changes that no scan has found yet."`
	CreatedBy   string           `json:"created_by"`
	CreatedAt   time.Time        `json:"created_at"`
	ExpiresAt   time.Time        `json:"expires_at"`
	CancelledBy string           `json:"cancelled_by,omitempty"`
	CancelledAt *time.Time       `json:"cancelled_at,omitempty"`
}

// PlanOutcome is what a request to plan did.
type PlanOutcome struct {
	Plan
	Existed  bool     `json:"existed" doc:"An earlier plan held all the changes, so nobody was told again."`
	Warnings []string `json:"warnings"`
}

// PlannedTable is what a plan holds for one table.
type PlannedTable struct {
	Table   string          `json:"table"`
	Watched bool            `json:"watched" doc:"Whether a dataset covered the table when the plan was made."`
	Changes []PlannedChange `json:"changes"`
}

// PlannedChange is one change of a plan.
type PlannedChange struct {
	Change  checks.Change `json:"change"`
	FoundAt *time.Time    `json:"found_at,omitempty" doc:"When a scan first found it. Absent while it is still to come."`
}

func (s Service) planOf(p models.Plan) Plan {
	if p.CancelledAt != nil {
		p.CancelledAt = new(p.CancelledAt.UTC())
	}
	return Plan{
		ID: p.ID, SourceID: p.SourceID, Source: p.Source.Ref().String(), Note: p.Note, Link: p.Link, State: p.State(s.Monitor.Store.Now()),
		Tables: p.TableCount, Changes: p.ChangeCount, Waiting: p.Waiting,
		CreatedBy: p.CreatedBy, CreatedAt: p.CreatedAt.UTC(), ExpiresAt: p.ExpiresAt.UTC(), CancelledBy: p.CancelledBy, CancelledAt: p.CancelledAt,
	}
}

// MakePlan is Diff, which also plans what it finds. If nothing differs, it makes no plan.
func (s Service) MakePlan(ctx context.Context, request PlanRequest) (Comparison, error) {
	if err := request.Check(); err != nil {
		return Comparison{}, err
	}
	compared, err := s.compare(ctx, request.DiffRequest)
	if err != nil {
		return Comparison{}, err
	}
	draft, err := compared.Draft()
	if err != nil || len(draft.Tables) == 0 {
		return comparisonOf(compared), err
	}
	made, err := s.Monitor.Plans.Make(ctx, s.Actor, draft, request.terms())
	if err != nil {
		return Comparison{}, err
	}
	if err := s.Monitor.Scanner.PassPlanned(ctx, &compared); err != nil {
		return Comparison{}, err
	}
	undelivered, err := s.deliver(ctx)
	comparison := comparisonOf(compared)
	comparison.Plan = &PlanOutcome{s.planOf(made.Plan), made.Existed, neverNull(append(made.Warnings, undelivered...))}
	return comparison, err
}

// MakePlan is Service.MakePlan on the server.
func (c *Client) MakePlan(ctx context.Context, request PlanRequest) (Comparison, error) {
	return post[Comparison](ctx, c, PlansPath, request)
}

// PlanFilters narrow the list of plans.
type PlanFilters struct {
	Paging
	SourceID int64 `query:"source_id"`
	Waiting  bool  `query:"waiting" doc:"Only the plans that wait for a change."`
}

// Plans lists plans, newest first.
func (s Service) Plans(ctx context.Context, in PlanFilters) (Page[Plan], error) {
	filter := models.PlanFilter{SourceID: in.SourceID}
	if in.Waiting {
		filter.WaitingAt = s.Monitor.Store.Now()
	}
	plans, err := s.Store.Read(ctx).Plans(filter, in.asked())
	return pageOf(in.Paging, plans, s.planOf), err
}

// Plan gets a plan.
func (s Service) Plan(ctx context.Context, in ByID) (Plan, error) {
	stored, err := s.Store.Read(ctx).Plan(in.ID)
	return s.planOf(stored), err
}

// PlannedTables lists a plan's tables, first those with something still to come.
func (s Service) PlannedTables(ctx context.Context, in SearchIn) (Page[PlannedTable], error) {
	q := s.Store.Read(ctx)
	if _, err := q.Plan(in.ID); err != nil {
		return Page[PlannedTable]{}, err
	}
	tables, err := q.PlannedTables(in.ID, in.Text, in.asked())
	return pageOf(in.Paging, tables, func(t models.PlannedTable) PlannedTable {
		return PlannedTable{t.Name, t.Watched, mapped(t.Changes, func(c models.PlannedChange) PlannedChange { return PlannedChange{c.Change, c.FoundAt} })}
	}), err
}

// CancelPlan ends a plan.
func (s Service) CancelPlan(ctx context.Context, in ByID) error {
	return s.Monitor.Plans.Cancel(ctx, s.Actor, in.ID)
}
