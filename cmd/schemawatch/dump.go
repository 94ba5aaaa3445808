package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"schemawatch/internal/api"
	"schemawatch/internal/cli"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source/dump"
)

type dumpCommand struct {
	*backendFlags
	source  sourceFlag
	output  outputFlag
	push    bool
	request api.DumpRequest
}

func newDumpCommand(store *storeFlags) *cobra.Command {
	c := &dumpCommand{}
	cmd := &cobra.Command{
		Use:   "dump --source NAME=URL",
		Short: "Write a source's schemas to a file",
		Long: "Writes a source's schemas as JSON. The same schema gives the same bytes, and no secret is in them.\n" +
			"Other commands read the file as --source NAME=dump:PATH.",
		Example: "  schemawatch dump --source shop=postgres://reader:password@db/shop --output schema.json\n" +
			"  schemawatch dump --source shop=postgres://reader:password@db/shop --push --server https://schemawatch.example.com",
		Args: onlyFlags,
		RunE: c.run,
	}
	c.backendFlags = addBackendFlags(cmd, store)
	c.source.addTo(cmd, "the database, as `NAME=URL`, or NAME for a saved source")
	flags := cmd.Flags()
	flags.StringVarP((*string)(&c.output), "output", "o", "", "replace this `file` with the dump, packed if it ends in .gz; the default is standard output")
	flags.StringArrayVar(&c.request.Tables, "tables", nil, "dump only these `names` or patterns, separated by commas")
	flags.BoolVar(&c.push, "push", false, "send the dump to the saved source of that name, whose datasets are then scanned")
	_ = cmd.MarkFlagFilename("output")
	return cmd
}

func (c *dumpCommand) run(cmd *cobra.Command, _ []string) (err error) {
	request := c.request
	if request.Source, request.Sources, err = c.source.single(); err != nil {
		return err
	}
	if request.Source == "" {
		return problem.New(problem.BadInput, "Name the database with --source NAME=URL, such as shop=postgres://user:password@host/shop.")
	}
	if c.push && len(request.Sources) == 0 {
		// Pushing a source its own dump would make an old one look fresh.
		return problem.New(problem.BadInput, "--push needs something to read. Give --source NAME=URL, or NAME=dump:PATH for a file.")
	}
	if err := c.output.check(true); err != nil {
		return err
	}
	progress := showProgress(cmd.ErrOrStderr(), "Reading "+request.Source)
	outcome, err := c.read(cmd, request)
	progress.stop()
	if err != nil {
		return err
	}
	printNotes(cmd, outcome.Notes...)
	if outcome.Tables == 0 {
		printNotes(cmd, "The dump holds no table. If it should, check the database's name, the account's rights and --tables.")
	}
	if !c.push || c.output != "" {
		if err := c.write(cmd, outcome); err != nil || !c.push {
			return err
		}
	}
	return c.send(cmd, api.PushRequest{Source: request.Source, Dump: bytes.NewReader(outcome.Dump)})
}

func (c *dumpCommand) send(cmd *cobra.Command, request api.PushRequest) error {
	s, err := c.connect(cmd.Context(), refuseCommand)
	if err != nil {
		return err
	}
	defer s.close()
	pushed, err := s.Push(cmd.Context(), request)
	if err != nil {
		return err
	}
	line := "Pushed " + plain.Count(pushed.Tables, "table", "tables") + " to " + pushed.Source + "."
	if len(pushed.Runs) > 0 {
		line += " The server scans " + plain.Count(len(pushed.Runs), "dataset", "datasets") + " now."
	} else if len(pushed.Scans) == 0 {
		line += " No dataset is watching them."
	}
	printNotes(cmd, slices.Concat([]string{line}, lists.Map(pushed.Scans, cli.Scanned), pushed.Notes)...)
	return nil
}

// read connects from this machine if it is given a URL, as a server may not reach that database and has no need of its password.
func (c *dumpCommand) read(cmd *cobra.Command, request api.DumpRequest) (outcome api.DumpOutcome, err error) {
	var s session
	if len(request.Sources) > 0 {
		s, err = c.throwawaySession(cmd.Context())
	} else {
		s, err = c.connect(cmd.Context(), useEmptyStore)
	}
	if err != nil {
		return outcome, err
	}
	defer s.close()
	return s.Dump(cmd.Context(), request)
}

func (c *dumpCommand) write(cmd *cobra.Command, outcome api.DumpOutcome) error {
	if !c.output.isFile() {
		return dump.Unpack(cmd.OutOrStdout(), outcome.Dump)
	}
	err := replaceFile(string(c.output), func(file io.Writer) error {
		if !strings.HasSuffix(string(c.output), ".gz") {
			return dump.Unpack(file, outcome.Dump)
		}
		_, err := file.Write(outcome.Dump)
		return err
	})
	if err != nil {
		return c.output.failed(err)
	}
	printNotes(cmd, "Wrote "+plain.Count(outcome.Tables, "table", "tables")+" to "+string(c.output)+".")
	return nil
}

// replaceFile leaves either the old file or the whole new one. A device or a pipe is written as it is.
func replaceFile(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".schemawatch-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if old != nil {
		_ = file.Chmod(old.Mode().Perm())
	}
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
