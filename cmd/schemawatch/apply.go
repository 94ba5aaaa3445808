package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"schemawatch/internal/api"
	"schemawatch/internal/cli"
	"schemawatch/internal/config"
)

const dryRunNote = "This was a dry run: nothing was saved."

// applyFlags are shared by apply and check.
type applyFlags struct {
	*backendFlags
	sources sourceFlag
	request api.ApplyRequest
	// savesConnections is false for check.
	savesConnections bool
}

func (f *applyFlags) addTo(cmd *cobra.Command, store *storeFlags, sourceUsage string) {
	f.backendFlags = addBackendFlags(cmd, store)
	f.sources.addTo(cmd, sourceUsage)
	cmd.Flags().StringVar(&f.request.Name, "name", "", "the `name` for datasets that have none in their file, which --server and standard input need")
	cmd.Flags().StringVar(&f.request.Project, "project", "", "the `name` of the project that owns what the files name")
	cmd.Flags().BoolVar(&f.request.Force, "force", false, "overwrite what was edited in the browser, or what another project owns")
	cmd.Flags().BoolVar(&f.request.DryRun, "dry-run", false, "save and send nothing")
}

// prepare checks the connections and the files before it opens the backend, so that an error creates no store.
func (f *applyFlags) prepare(cmd *cobra.Command, paths []string) (request api.ApplyRequest, s session, err error) {
	request = f.request
	var sourcesErr, filesErr error
	var valid api.ValidateOutcome
	request.Sources, sourcesErr = f.sources.connections()
	request.Files, valid, filesErr = readRuleFiles(cmd, paths, f.dir, request.Prune)
	request.FileExists = func(origin string) bool { return originExists(origin, f.dir) }
	if err := errors.Join(config.CheckProject(request.Project, request.Prune, request.Disown), sourcesErr, filesErr); err != nil {
		return request, s, err
	}
	if err := addSecrets(&request, valid, f.savesConnections); err != nil {
		return request, s, err
	}
	s, err = f.connect(cmd.Context(), createIf(!request.DryRun))
	return request, s, err
}

func newApplyCommand(store *storeFlags) *cobra.Command {
	flags := &applyFlags{savesConnections: true}
	cmd := &cobra.Command{
		Use:   "apply PATH...",
		Short: "Save what rule files say, without scanning",
		Example: "  schemawatch apply rules.yaml --source shop=postgres://reader:password@db/shop\n" +
			"  schemawatch apply rules/ --project sales --prune --dry-run",
		Args: takes(1, anyNumber, "one or more rule files or folders"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			request, s, err := flags.prepare(cmd, paths)
			if err != nil {
				return err
			}
			defer s.close()
			outcome, err := s.Apply(cmd.Context(), request)
			if err != nil {
				return err
			}
			printNotes(cmd, outcome.Notes...)
			lines := append(cli.ApplySteps(outcome), cli.Losses(outcome.Losses)...)
			if request.DryRun {
				lines = append(lines, dryRunNote)
			}
			return cli.Lines(cmd.OutOrStdout(), lines...)
		},
	}
	flags.addTo(cmd, store, "a connection to save, as `NAME=URL` or NAME@Dev=URL; its password is encrypted")
	cmd.Flags().BoolVar(&flags.request.Prune, "prune", false, "delete what --project owns and no file names any more")
	// A variable would also reach a command that is given only some of the project's files.
	_ = cmd.Flags().SetAnnotation("prune", noVariable, []string{})
	cmd.Flags().BoolVar(&flags.request.Disown, "disown", false, "make --project give up what the files name, which stays with no owner")
	_ = cmd.Flags().SetAnnotation("disown", noVariable, []string{})
	return cmd
}

func newValidateCommand(store *storeFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "validate PATH...",
		Short: "Find the mistakes in rule files, with no store and no source",
		Args:  takes(1, anyNumber, "one or more rule files or folders"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			files, outcome, err := readRuleFiles(cmd, paths, store.dir, false)
			// Files that are listed one by one may be meant for different stores.
			if err == nil && slices.ContainsFunc(paths, isFolder) {
				err = api.ValidateTogether(files)
			}
			if err != nil {
				return err
			}
			return cli.Lines(cmd.OutOrStdout(), cli.Valid(outcome.Files)...)
		},
	}
}
