package main

import (
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"schemawatch/internal/api"
	"schemawatch/internal/cli"
)

type format string

const (
	textFormat     format = "text"
	jsonFormat     format = "json"
	junitFormat    format = "junit"
	markdownFormat format = "markdown"
)

var reportWriters = map[format]func(io.Writer, api.Report, cli.Options) error{
	textFormat: cli.Text, jsonFormat: cli.JSON, junitFormat: cli.JUnit, markdownFormat: cli.Markdown,
}

type checkCommand struct {
	applyFlags
	format format
	failOn cli.FailOn
}

func newCheckCommand(store *storeFlags) *cobra.Command {
	c := &checkCommand{}
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Apply rule files, scan their tables now and print the results",
		Long: "Applies rule files, scans their tables now and prints the results. The file - is standard input.\n\n" +
			"Exit status: 0 pass or warn, 1 fail, 2 bad usage or bad file, 3 something could not be read and nothing failed.",
		Example: "  schemawatch check rules.yaml --source shop=postgres://reader:password@db/shop\n" +
			"  schemawatch check rules.yaml --fail-on incident --format junit > schema.xml",
		Args: takes(1, anyNumber, "one or more rule files or folders"),
		RunE: c.run,
	}
	c.addTo(cmd, store, "a connection for this run, as `NAME=URL` or NAME@Dev=URL; its password is not stored")
	addChoice(cmd, &c.format, "format", "how to print the results", textFormat, jsonFormat, junitFormat, markdownFormat)
	addChoice(cmd, &c.failOn, "fail-on", "exit with 1 on a Fail, on a Warn too, or also while a Fail incident is open",
		cli.OnFail, cli.OnWarn, cli.OnIncident)
	// By default it removes nothing: a server that shares the store may be set to keep more.
	c.keep.addTo(cmd.Flags(), 0)
	return cmd
}

// collectSooner trades a little CPU time for memory: a scan holds a few hundred bytes
// for each table to its end, and Go's default would let the heap reach twice that.
func collectSooner() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
}

// ballastBytes spares a check a dozen collections while its heap is still tiny, as the
// collector has no setting for a least heap. They are never touched, so they take no memory.
const ballastBytes = 48 << 20

func (c *checkCommand) run(cmd *cobra.Command, paths []string) error {
	collectSooner()
	defer runtime.KeepAlive(make([]byte, ballastBytes))
	request, s, err := c.prepare(cmd, paths)
	if err != nil {
		return err
	}
	defer s.close()
	progress := showProgress(cmd.ErrOrStderr(), "Scanning")
	request.Progress = progress.tablesRead
	report, err := s.Check(cmd.Context(), request)
	progress.stop()
	if err != nil {
		return err
	}
	switch {
	case s.empty && request.DryRun:
		printNotes(cmd, "There are no baselines in "+c.place()+", so every check is a first check.")
	case s.empty:
		printNotes(cmd, "This is a new store, so every check is a first check. Baselines are kept in "+c.place()+": keep it between runs.")
	}
	printNotes(cmd, append(cli.Losses(report.Losses), report.Notes...)...)
	stdout := cmd.OutOrStdout()
	if err := reportWriters[c.format](stdout, report, cli.Options{FailOn: c.failOn, Colour: wantsColour(stdout)}); err != nil {
		return err
	}
	if s.local != nil && !request.DryRun && c.keep != (retention{}) {
		if err := s.local.Jobs.CleanUp(cmd.Context()); err != nil {
			printNotes(cmd, "The results are saved, but old ones were not removed: "+err.Error())
		}
	}
	if c.failOn.Fails(report) {
		return exitFailed
	}
	return exitFor(c.failOn.StatusOfCheck(report))
}
