// Package plan keeps the changes that people announce as intended, and tells a scan or a comparison which of its changes those are.
package plan

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/schedule"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

const (
	// DefaultExpiry spans a sprint.
	DefaultExpiry = "14d"
	maxDays       = 90
	maxLinkBytes  = 400
)

// Service makes and cancels plans.
type Service struct{ Store *txn.Store }

// Terms are what a person says of a plan.
type Terms struct {
	Note, Link string
	// ExpiresIn is a length of time such as 3d, or "" for DefaultExpiry.
	ExpiresIn string
}

// Check finds what is wrong with the terms, before any source is read.
func (t Terms) Check() error {
	_, err := t.parse(time.Time{})
	return err
}

func (t Terms) parse(now time.Time) (models.Plan, error) {
	plan := models.Plan{Note: strings.TrimSpace(t.Note), Link: strings.TrimSpace(t.Link), CreatedAt: now}
	var problems problem.List
	switch {
	case plan.Note == "":
		problems = append(problems, problem.InField("note", `A plan needs a note that says why, such as "release 4.2".`))
	case !isLine(plan.Note) || utf8.RuneCountInString(plan.Note) > spec.MaxNameLength:
		problems = append(problems, problem.InField("note", "The note must be plain text on one line, of %d characters at most.", spec.MaxNameLength))
	}
	if plan.Link != "" && !isWebAddress(plan.Link) {
		problems = append(problems, problem.InField("link",
			"The link must start with https:// or http://, hold no password or space, and have %d characters at most.", maxLinkBytes))
	}
	length, err := schedule.ParseGrace(cmp.Or(strings.TrimSpace(t.ExpiresIn), DefaultExpiry))
	if err != nil || length > maxDays*24*time.Hour {
		problems = append(problems, problem.InField("expires_in", "Give the expiry as a number and a unit, such as 12h or 3d, of %d days at most.", maxDays))
	}
	plan.ExpiresAt = now.Add(length)
	return plan, problems.OrNil()
}

func isLine(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

func isWebAddress(text string) bool {
	link, err := url.Parse(text)
	return err == nil && (link.Scheme == "https" || link.Scheme == "http") && link.Hostname() != "" && link.User == nil &&
		len(text) <= maxLinkBytes && isLine(text) && !strings.ContainsFunc(text, unicode.IsSpace)
}

// Outcome is the plan that holds a draft's changes.
type Outcome struct {
	models.Plan
	// Existed is true if an earlier plan held them all, so that nobody was told again.
	Existed bool
	// Warnings say what the plan cannot do.
	Warnings []string
}

// Make plans a draft's changes, and tells the channels of the datasets that watch its tables.
func (s *Service) Make(ctx context.Context, actor string, draft Draft, terms Terms) (outcome Outcome, err error) {
	err = s.Store.WriteAs(ctx, actor, func(tx txn.Tx) error {
		plan, err := terms.parse(tx.Now)
		if err != nil {
			return err
		}
		if len(draft.Tables) == 0 {
			return problem.New(problem.BadInput, "The comparison has no change to plan.")
		}
		if plan.Source, err = tx.Source(draft.SourceID); err != nil {
			return err
		}
		forecast, err := LoadForecast(tx.Queries, draft.SourceID, tx.Now, lists.Map(draft.Tables, func(t Table) string { return t.Name }))
		if err != nil {
			return err
		}
		watchers, err := watchersOf(tx.Queries, draft)
		if err != nil {
			return err
		}
		if earlier, found := forecast.covering(draft); found {
			earlier.Source = plan.Source
			outcome = Outcome{earlier, true, warningsOn(watchers)}
			if err := relink(tx, &outcome.Plan, plan.Link); err != nil {
				return err
			}
			return extend(tx, &outcome.Plan, plan.ExpiresAt)
		}
		if err := add(tx, &plan, draft, watchers); err != nil {
			return err
		}
		outcome = Outcome{Plan: plan, Warnings: warningsOn(watchers)}
		return announce(tx, plan, draft, watchers)
	})
	return outcome, err
}

// relink follows a change to its new pull request. The audit log keeps the old link.
func relink(tx txn.Tx, plan *models.Plan, link string) error {
	if link == "" || link == plan.Link {
		return nil
	}
	details := fmt.Sprintf("plan %d, from %s to %s", plan.ID, cmp.Or(plan.Link, "no link"), link)
	plan.Link = link
	if err := tx.SavePlan(plan); err != nil {
		return err
	}
	return tx.Audit("plan.link", plan.Note, details)
}

// extend gives whoever plans a thing again the time that they asked for.
func extend(tx txn.Tx, plan *models.Plan, until time.Time) error {
	if plan.Waiting == 0 || !until.After(plan.ExpiresAt) {
		return nil
	}
	plan.ExpiresAt = until
	if err := tx.SavePlan(plan); err != nil {
		return err
	}
	return tx.Audit("plan.extend", plan.Note, fmt.Sprintf("plan %d, until %s", plan.ID, until.Format(time.RFC3339)))
}

func add(tx txn.Tx, plan *models.Plan, draft Draft, watchers []watcher) error {
	plan.SourceID, plan.CreatedBy = draft.SourceID, tx.Actor
	plan.TableCount, plan.ChangeCount, plan.Waiting = len(draft.Tables), draft.ChangeCount(), draft.ChangeCount()
	if err := tx.SavePlan(plan); err != nil {
		return err
	}
	rows := make([]models.PlannedTable, len(draft.Tables))
	for i, t := range draft.Tables {
		if !tx.TakesTableName(t.Name) {
			return problem.New(problem.BadInput, "The name of the table %s is too long for the store. Leave it out of the comparison.", plain.Cut(t.Name, 60))
		}
		proposed, err := t.encodedSchema()
		if err != nil {
			return err
		}
		rows[i] = models.PlannedTable{
			PlanID: plan.ID, Name: t.Name, Proposed: proposed, Waiting: len(t.Changes), Breaking: alike.Breaking(t.Changes),
			Changes: lists.Map(t.Changes, func(c checks.Change) models.PlannedChange { return models.PlannedChange{Change: c} }),
			Watched: slices.ContainsFunc(watchers, func(w watcher) bool { return w.covers[t.Name] }),
		}
	}
	if err := tx.SavePlannedTables(rows); err != nil {
		return err
	}
	return tx.Audit("plan.create", plan.Note, fmt.Sprintf("plan %d: %s of %s, until %s", plan.ID, Size(*plan), plan.Source.Ref(), plan.ExpiresAt.Format(time.RFC3339)))
}

// Size reads "3 changes in 2 tables".
func Size(plan models.Plan) string {
	return plain.Count(plan.ChangeCount, "change", "changes") + " in " + plain.Count(plan.TableCount, "table", "tables")
}

// Cancel ends a plan. The incidents that it accepted stay closed.
func (s *Service) Cancel(ctx context.Context, actor string, id int64) error {
	return s.Store.WriteAs(ctx, actor, func(tx txn.Tx) error {
		plan, err := tx.Plan(id)
		if err != nil {
			return err
		}
		if !plan.InForce(tx.Now) {
			return problem.New(problem.Stale, "Plan %d is %s already.", id, plan.State(tx.Now))
		}
		plan.CancelledAt, plan.CancelledBy = &tx.Now, actor
		if err := tx.SavePlan(&plan); err != nil {
			return err
		}
		return tx.Audit("plan.cancel", plan.Note, fmt.Sprintf("plan %d, with %s to come", id, plain.Count(plan.Waiting, "change", "changes")))
	})
}
