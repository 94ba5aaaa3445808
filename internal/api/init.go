package api

import (
	"context"
	"slices"

	"schemawatch/internal/config"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/scan"
)

// InitRequest asks for rules that cover a source as it is now.
type InitRequest struct {
	Source   string        `json:"source" doc:"NAME or NAME@Dev."`
	Sources  []GivenSource `json:"sources,omitempty" doc:"Its connection, if it is not saved. Needs the admin role."`
	Name     string        `json:"name,omitempty" doc:"The dataset's name. The default is the source's."`
	Tables   []string      `json:"tables,omitempty" doc:"Names or patterns. The default is every table."`
	Expected bool          `json:"expected,omitempty" doc:"Add an expected schema rule for each table."`
	Apply    bool          `json:"apply,omitempty" doc:"Also save the connection and the rules, and take the first baselines."`
	Force    bool          `json:"force,omitempty" doc:"With apply, replace a dataset of the same name."`
}

// InitOutcome is a rule file written from a live source.
type InitOutcome struct {
	RuleFile string           `json:"rule_file"`
	Tables   int              `json:"tables" doc:"How many the file covers now."`
	Notes    []string         `json:"notes"`
	Applied  []AppliedDataset `json:"applied"`
	Losses   []Loss           `json:"losses" doc:"What replacing a dataset took away."`
	Scan     *Scan            `json:"scan,omitempty" doc:"With apply, the scan that took the baselines."`
}

// Init writes sensible rules for a source.
func (s Service) Init(ctx context.Context, request InitRequest) (outcome InitOutcome, err error) {
	suggest := config.SuggestRequest{Name: request.Name, Expected: request.Expected}
	if suggest.Source, err = sourceNamed(request.Source); err != nil {
		return outcome, err
	}
	if suggest.Overrides, err = ParseOverrides(request.Sources, s.FromOperator); err != nil {
		return outcome, err
	}
	if suggest.Tables, err = parseTables(request.Tables); err != nil {
		return outcome, err
	}
	suggestion, err := s.Monitor.Files.Suggest(ctx, suggest)
	if err != nil {
		return outcome, err
	}
	// What is printed must apply later.
	if problems := rulefile.CheckDataset(suggestion.File.Documents[0].Datasets[0]); len(problems) > 0 {
		return outcome, problems
	}
	outcome = InitOutcome{
		RuleFile: string(rulefile.Marshal(suggestion.File)), Tables: suggestion.Tables,
		Notes: neverNull(slices.Concat(suggestion.Choices, suggestion.Notes)), Applied: []AppliedDataset{}, Losses: []Loss{},
	}
	if !request.Apply {
		return outcome, nil
	}
	files := []config.RuleFile{{File: suggestion.File, Label: "init"}}
	err = s.applyAndScan(ctx, config.ApplyRequest{Files: files, Overrides: suggest.Overrides, Force: request.Force, Edit: s.edit()}, &outcome)
	return outcome, err
}

// applyAndScan saves a suggestion and scans it, so that the very next change is caught.
func (s Service) applyAndScan(ctx context.Context, request config.ApplyRequest, outcome *InitOutcome) error {
	trial := request
	trial.DryRun, trial.Force = true, true
	dryRun, err := s.apply(ctx, trial)
	if err != nil {
		return err
	}
	if dataset := dryRun.Datasets[0]; dataset.Effect == config.Updated && !request.Force {
		return problem.New(problem.Stale,
			"A dataset named %q exists already, with other tables or rules. Choose another name with --name, or replace it with --force.", dataset.Name)
	}
	applied, err := s.apply(ctx, request)
	if err != nil {
		return err
	}
	report, err := s.Monitor.Scanner.Scan(ctx, scan.Request{DatasetID: applied.Datasets[0].ID, StartedBy: s.StartedBy, Actor: s.Actor})
	if err != nil {
		return err
	}
	undelivered, err := s.deliver(ctx)
	outcome.Applied, outcome.Losses, outcome.Scan = applied.Datasets, applied.Losses, new(scanOf(report.Dataset, report.Scan))
	outcome.Notes = append(append(outcome.Notes, applied.Notes...), undelivered...)
	return err
}
