package main

import (
	"github.com/spf13/cobra"

	"schemawatch/internal/api"
)

func newExportCommand(store *storeFlags) *cobra.Command {
	var request api.ExportRequest
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print datasets and their rules as a rule file or a data contract",
		Example: "  schemawatch export > rules.yaml\n  schemawatch export --dataset shop --format odcs > shop.odcs.yaml",
		Args:    onlyFlags,
	}
	flags := addBackendFlags(cmd, store)
	cmd.Flags().StringArrayVar(&request.Datasets, "dataset", nil, "export only the dataset with this `name`; can be repeated")
	cmd.Flags().BoolVar(&request.Sources, "sources", false, "also write the sources, with a reference in place of each secret")
	cmd.Flags().BoolVar(&request.Channels, "channels", false, "also write the alert channels, with a reference in place of each secret")
	addChoice(cmd, &request.Format, "format", "yaml for a rule file, or odcs for one dataset as a data contract", api.AsRuleFile, api.AsODCS)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		s, err := flags.connect(cmd.Context(), refuseCommand)
		if err != nil {
			return err
		}
		defer s.close()
		file, err := s.Export(cmd.Context(), request)
		if err != nil {
			return err
		}
		if len(file) == 0 {
			printNotes(cmd, "There is no dataset to export.")
		}
		_, err = cmd.OutOrStdout().Write(file)
		return err
	}
	return cmd
}
