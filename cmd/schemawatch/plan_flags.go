package main

import (
	"github.com/spf13/cobra"

	"schemawatch/internal/api"
	"schemawatch/internal/cli"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/plan"
)

// planFlags make diff plan the changes that it finds.
type planFlags struct {
	request api.PlanRequest
	wanted  bool
}

func (f *planFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.request.Note, "plan", "", "announce the changes as intended, with this `note`, so that they page nobody")
	flags.StringVar(&f.request.Link, "plan-link", "", "the `URL` of the plan's pull request or ticket")
	flags.StringVar(&f.request.ExpiresIn, "plan-expires", "", "how long the plan waits for its changes, as a `time` such as 12h (default "+plan.DefaultExpiry+")")
}

// check takes an empty --plan for a mistake, such as a variable that is not set.
func (f *planFlags) check(cmd *cobra.Command) error {
	flags := cmd.Flags()
	if f.wanted = flags.Changed("plan"); f.wanted {
		return f.request.Check()
	}
	if flags.Changed("plan-link") || flags.Changed("plan-expires") {
		return problem.New(problem.BadInput, `--plan-link and --plan-expires go with --plan. Add --plan "release 4.2", or leave them out.`)
	}
	return nil
}

// ifNoStore keeps a plan from going into a store that is thrown away.
func (f *planFlags) ifNoStore() ifNoStore {
	if f.wanted {
		return refuseCommand
	}
	return useEmptyStore
}

func (f *planFlags) diff(cmd *cobra.Command, s session, request api.DiffRequest) (api.Comparison, error) {
	if !f.wanted {
		return s.Diff(cmd.Context(), request)
	}
	f.request.DiffRequest = request
	return s.MakePlan(cmd.Context(), f.request)
}

func (f *planFlags) report(cmd *cobra.Command, comparison api.Comparison) {
	if f.wanted {
		printNotes(cmd, cli.Planned(comparison.Plan)...)
	}
}
