package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"schemawatch/internal/api"
	"schemawatch/internal/cli"
	"schemawatch/internal/lib/problem"
)

func newAcceptCommand(store *storeFlags) *cobra.Command {
	var request api.AcceptRequest
	cmd := &cobra.Command{
		Use:   "accept INCIDENT...",
		Short: "Close change incidents as intended",
		Long: "Closes change incidents as intended, all or none. INCIDENT is a number such as 12, or 12@3 as check\n" +
			"prints it, which is refused if the table has changed again since revision 3.\n" +
			"g7@197 is group 7 of 197 tables. A large group takes a while; if that is interrupted, accept it again.",
		Example: "  schemawatch accept 12@1 13@2 --note \"Planned for release 4.2\"",
		Args:    takes(1, anyNumber, "one or more incidents, such as 12 or 12@3"),
	}
	flags := addBackendFlags(cmd, store)
	cmd.Flags().StringVar(&request.Note, "note", "", "why the change is fine, as `text` kept with the incident")
	cmd.Flags().BoolVar(&request.Everywhere, "everywhere", false, "also accept the same change of the same table under other rules and datasets")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, arg := range args {
			if err := addHandle(&request, arg); err != nil {
				return err
			}
		}
		s, err := flags.connect(cmd.Context(), refuseCommand)
		if err != nil {
			return err
		}
		defer s.close()
		outcome, err := s.Accept(cmd.Context(), request)
		if err != nil {
			return err
		}
		printNotes(cmd, outcome.Notes...)
		return cli.Lines(cmd.OutOrStdout(), cli.Accepted(outcome)...)
	}
	return cmd
}

// addHandle reads an incident or a group, as check prints it.
func addHandle(request *api.AcceptRequest, text string) error {
	handle, isGroup := strings.CutPrefix(strings.TrimPrefix(strings.TrimSpace(text), "#"), "g")
	first, second, hasSecond := strings.Cut(handle, "@")
	id, err := strconv.ParseInt(first, 10, 64)
	seen := 0
	if err == nil && hasSecond {
		seen, err = strconv.Atoi(second)
	}
	switch {
	case err != nil || id < 1 || hasSecond && seen < 1:
		return problem.New(problem.BadInput,
			"%q is not an incident. Write its number, such as 12, or 12@3 for its revision 3, or g7@197 for a group, as check prints it.", text)
	case isGroup:
		request.Groups = append(request.Groups, api.SeenGroup{ID: id, Size: seen})
	default:
		request.Incidents = append(request.Incidents, api.SeenIncident{ID: id, Revision: seen})
	}
	return nil
}
