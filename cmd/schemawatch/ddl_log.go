package main

import (
	"io"

	"github.com/spf13/cobra"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source/engines"
	"schemawatch/internal/spec"
)

func newDDLLogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ddl-log",
		Short: "Print the SQL that makes a database record who changes its tables",
		Long: "Prints SQL for a DBA to read and run: an event trigger, and a small table that cleans itself.\n" +
			"With it, each change shows its role, application, exact time and statement. This command connects to nothing.",
		Example: "  schemawatch ddl-log --engine postgres --reader schemawatch > ddl-log.sql",
		Args:    onlyFlags,
	}
	var ids []spec.EngineID
	for _, engine := range engines.All() {
		if engine.DDLLog != nil {
			ids = append(ids, engine.ID)
		}
	}
	var id spec.EngineID
	addChoice(cmd, &id, "engine", "the database's engine: `postgres`", ids...)
	reader := cmd.Flags().String("reader", "", "the `role` that Schemawatch logs in as; without it, every role may read the log")
	remove := cmd.Flags().Bool("remove", false, "print the SQL that takes the log out again")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *reader != "" && (len(spec.CheckName(*reader)) > 0 || len(*reader) > 63) {
			return problem.New(problem.BadInput, "The value of --reader is not valid. Give a role's name, of 63 bytes at most.")
		}
		engine, _ := engines.Find(id)
		script := engine.DDLLog.Install(*reader)
		if *remove {
			script = engine.DDLLog.Remove
		}
		_, err := io.WriteString(cmd.OutOrStdout(), script)
		return err
	}
	return cmd
}
