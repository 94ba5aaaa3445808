package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"schemawatch/internal/api"
	"schemawatch/internal/cli"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/lineage/dbt"
)

type lineageCommand struct {
	*backendFlags
	source sourceFlag
	remove string
}

func newLineageCommand(store *storeFlags) *cobra.Command {
	c := &lineageCommand{}
	cmd := &cobra.Command{
		Use:   "lineage [MANIFEST]",
		Short: "Tell a source which dbt models and exposures depend on it",
		Long: "Saves a dbt manifest for a source, in place of that project's earlier one. Changes then name the\n" +
			"models, tests and exposures that they hit. With no file, lists the source's projects.",
		Example: "  schemawatch lineage target/manifest.json --source warehouse",
		Args:    takes(0, 1, "one manifest"),
		RunE:    c.run,
	}
	c.backendFlags = addBackendFlags(cmd, store)
	c.source.addTo(cmd, "the `NAME` of the source that dbt runs on")
	cmd.Flags().StringVar(&c.remove, "remove", "", "forget the dbt `project` of this name")
	_ = cmd.Flags().SetAnnotation("remove", noVariable, []string{})
	return cmd
}

func (c *lineageCommand) run(cmd *cobra.Command, paths []string) error {
	name, _, err := c.source.single()
	removes := cmd.Flags().Changed("remove")
	switch {
	case err != nil:
		return err
	case name == "":
		return problem.New(problem.BadInput, "Name the source that dbt runs on, with --source NAME.")
	case removes && c.remove == "":
		return problem.New(problem.BadInput, "--remove takes the name of a dbt project. Leave it out to list them.")
	case removes && len(paths) > 0:
		return problem.New(problem.BadInput, "Give a manifest or --remove, not both.")
	}
	s, err := c.connect(cmd.Context(), refuseCommand)
	if err != nil {
		return err
	}
	defer s.close()
	request := api.LineageRequest{Source: name}
	var lines []string
	switch {
	case removes:
		_, err = s.RemoveLineage(cmd.Context(), api.LineageRemoval{LineageRequest: request, Project: c.remove})
		lines = []string{fmt.Sprintf(`dbt project "%s": removed.`, c.remove)}
	case len(paths) > 0:
		lines, err = uploadLineage(cmd, s, request, paths[0])
	default:
		lines, err = listLineage(cmd, s, request)
	}
	if err != nil {
		return err
	}
	return cli.Lines(cmd.OutOrStdout(), lines...)
}

func listLineage(cmd *cobra.Command, s session, request api.LineageRequest) (lines []string, err error) {
	found, err := s.Lineage(cmd.Context(), request)
	for _, project := range found.Projects {
		lines = append(lines, cli.LineageProject(project, time.Now())...)
	}
	if len(lines) == 0 {
		lines = []string{"The source has no lineage. Give this command the target/manifest.json that dbt compile writes."}
	}
	return lines, err
}

func uploadLineage(cmd *cobra.Command, s session, request api.LineageRequest, path string) ([]string, error) {
	collectSooner()
	return unlessInterrupted(cmd.Context(), func() ([]string, error) {
		manifest, err := openManifest(cmd.InOrStdin(), path)
		if err != nil {
			return nil, err
		}
		defer manifest.Close()
		project, err := s.UploadLineage(cmd.Context(), api.LineageUpload{LineageRequest: request, Manifest: manifest})
		return cli.LineageProject(project, time.Now()), err
	})
}

func openManifest(stdin io.Reader, path string) (io.ReadCloser, error) {
	if path == standardStream {
		return io.NopCloser(stdin), nil
	}
	switch info, err := os.Stat(path); {
	case err != nil:
	case info.IsDir():
		return nil, problem.New(problem.BadInput, "%s is a folder. Name the manifest itself, such as target/manifest.json.", path)
	case info.Size() > dbt.MaxBytes:
		return nil, dbt.ErrTooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, problem.New(problem.BadInput, "%s cannot be read: %v. Check the path.", path, problem.WithoutPath(err))
	}
	return file, nil
}
