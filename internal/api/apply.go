package api

import (
	"context"
	"strings"

	"schemawatch/internal/config"
	"schemawatch/internal/jobs"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/scan"
	"schemawatch/models"
)

// ApplyRequest asks for rule files to be applied, all or none.
type ApplyRequest struct {
	Files   []File        `json:"files" minItems:"1"`
	Sources []GivenSource `json:"sources,omitempty" doc:"Needs the admin role. Apply saves them; check uses them once and stores no password."`
	Name    string        `json:"name,omitempty" doc:"The name for datasets that have none in their file."`
	Project string        `json:"project,omitempty" doc:"The project that owns what the files name from now on."`
	Prune   bool          `json:"prune,omitempty" doc:"Delete what the project owns and no file names. Only apply takes it."`
	Disown  bool          `json:"disown,omitempty" doc:"The project gives up what the files name, which stays with no owner."`
	Force   bool          `json:"force,omitempty" doc:"Overwrite what was edited in the browser, and take over what another project owns."`
	DryRun  bool          `json:"dry_run,omitempty" doc:"Save and send nothing."`
	// FileExists is config.ApplyRequest's. A server cannot ask it.
	FileExists func(origin string) bool `json:"-"`
	// Progress, if set, is called with the number of tables read so far. It is not called when a server does the
	// check.
	Progress func(dataset string, tables int) `json:"-"`
}

// ApplyOutcome says what applying files did, or in a dry run would do.
type ApplyOutcome struct {
	Datasets []AppliedDataset `json:"datasets"`
	Steps    []ApplyStep      `json:"steps,omitempty" doc:"Each source and channel of the files, and each template and dataset that changes or is pruned."`
	Losses   []Loss           `json:"losses"`
	Notes    []string         `json:"notes"`
}

// Loss is one thing that applying files takes away.
type Loss struct {
	Kind       config.LossKind `json:"kind" enum:"incident_closed,rule_deleted,rule_disabled,rule_overwritten,rule_weakened,tables_unwatched,setting_removed,template_replaced"`
	Dataset    string          `json:"dataset,omitempty" doc:"Absent for a template."`
	Message    string          `json:"message"`
	RuleID     int64           `json:"rule_id,omitempty"`
	IncidentID int64           `json:"incident_id,omitempty"`
}

func lossesOf(losses config.Losses) []Loss {
	return mapped(losses, func(l config.Loss) Loss { return Loss{l.Kind, l.Dataset, l.Text, l.RuleID, l.IncidentID} })
}

// AppliedDataset is one dataset of an applied file.
type AppliedDataset struct {
	ID           int64         `json:"id,omitempty" doc:"Absent in a dry run of a new dataset."`
	Name         string        `json:"name"`
	Effect       config.Effect `json:"effect" enum:"created,updated,unchanged"`
	RulesAdded   int           `json:"rules_added"`
	RulesEdited  int           `json:"rules_edited"`
	RulesRemoved int           `json:"rules_removed"`
}

func (s Service) parse(request ApplyRequest) (parsed config.ApplyRequest, err error) {
	parsed = config.ApplyRequest{
		Edit:    config.Edit{Actor: s.Actor, DryRun: request.DryRun},
		Project: strings.TrimSpace(request.Project), Prune: request.Prune, Force: request.Force, Admin: s.isAdmin(),
		Disown: request.Disown, FileExists: request.FileExists,
	}
	if parsed.Files, err = parseFiles(request.Files, request.Name); err != nil {
		return parsed, err
	}
	parsed.Overrides, err = ParseOverrides(request.Sources, s.FromOperator)
	return parsed, err
}

// Apply makes the store hold what some files say.
func (s Service) Apply(ctx context.Context, request ApplyRequest) (ApplyOutcome, error) {
	parsed, err := s.parse(request)
	if err != nil {
		return ApplyOutcome{}, err
	}
	notes, err := s.fillConnections(&parsed, request.Files)
	if err != nil {
		return ApplyOutcome{}, err
	}
	outcome, err := s.apply(ctx, parsed)
	outcome.Notes = append(outcome.Notes, notes...)
	return outcome, err
}

func (s Service) apply(ctx context.Context, request config.ApplyRequest) (ApplyOutcome, error) {
	applied, err := s.Monitor.Files.Apply(ctx, request)
	if err == nil && !request.DryRun {
		// Removing a rule closes its incidents, which is announced.
		var undelivered []string
		undelivered, err = s.deliver(ctx)
		applied.Notes = append(applied.Notes, undelivered...)
	}
	outcome := ApplyOutcome{Datasets: []AppliedDataset{}, Steps: lists.Map(applied.Steps, applyStepOf), Losses: lossesOf(applied.Losses), Notes: neverNull(applied.Notes)}
	for _, one := range applied.Datasets {
		if request.DryRun && one.Effect == config.Created {
			one.Dataset.ID = 0
		}
		outcome.Datasets = append(outcome.Datasets, AppliedDataset{
			ID: one.Dataset.ID, Name: one.Dataset.Name, Effect: one.Effect,
			RulesAdded: one.RulesAdded, RulesEdited: one.RulesEdited, RulesRemoved: one.RulesRemoved,
		})
	}
	return outcome, err
}

// Check applies files and scans their datasets now.
func (s Service) Check(ctx context.Context, request ApplyRequest) (Report, error) {
	if request.Prune {
		return Report{}, problem.InField("prune", "A check deletes nothing. Prune with apply.")
	}
	parsed, err := s.parse(request)
	if err != nil {
		return Report{}, err
	}
	unsaved, err := s.lendConnections(ctx, &parsed, request.Files)
	if err != nil {
		return Report{}, err
	}
	outcome, err := s.Monitor.Jobs.Check(ctx, jobs.CheckRequest{ApplyRequest: parsed, StartedBy: s.StartedBy, Progress: request.Progress})
	if err != nil {
		return Report{}, err
	}
	report := ReportOf(outcome.Reports...)
	report.Notes, report.Losses = neverNull(append(unsaved, outcome.Notes...)), lossesOf(outcome.Losses)
	if err := s.traceReport(ctx, report.Results, outcome.Reports); err != nil {
		return Report{}, err
	}
	// After a dry run, the store still has the incidents that the files would close.
	closed := map[int64]bool{}
	for _, loss := range outcome.Losses {
		closed[loss.IncidentID] = true
	}
	for _, dataset := range lists.Map(outcome.Reports, func(r scan.Report) models.Dataset { return r.Dataset }) {
		err := s.openIncidents(ctx, dataset)(func(page []Incident) error {
			report.OpenIncidents = append(report.OpenIncidents, lists.Keep(page, func(i Incident) bool { return !closed[i.ID] })...)
			return nil
		})
		if err != nil {
			return Report{}, err
		}
	}
	report.Groups, err = s.groupsAmong(ctx, lists.Map(report.OpenIncidents, func(i Incident) int64 { return i.GroupID }))
	return report, err
}
