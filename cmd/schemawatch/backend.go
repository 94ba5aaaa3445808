package main

import (
	"context"
	"os"
	"os/user"

	"github.com/spf13/cobra"

	"schemawatch/internal/api"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/lib/secret"
	"schemawatch/internal/monitor"
	"schemawatch/models"
)

// backend carries out a command, on a store or on a server.
type backend interface {
	Check(context.Context, api.ApplyRequest) (api.Report, error)
	Apply(context.Context, api.ApplyRequest) (api.ApplyOutcome, error)
	Export(context.Context, api.ExportRequest) ([]byte, error)
	Accept(context.Context, api.AcceptRequest) (api.AcceptOutcome, error)
	Init(context.Context, api.InitRequest) (api.InitOutcome, error)
	Diff(context.Context, api.DiffRequest) (api.Comparison, error)
	Dump(context.Context, api.DumpRequest) (api.DumpOutcome, error)
	Push(context.Context, api.PushRequest) (api.PushOutcome, error)
	MakePlan(context.Context, api.PlanRequest) (api.Comparison, error)
	Import(context.Context, api.ImportRequest) (api.ImportOutcome, error)
	Lineage(context.Context, api.LineageRequest) (api.Lineage, error)
	UploadLineage(context.Context, api.LineageUpload) (api.LineageProject, error)
	RemoveLineage(context.Context, api.LineageRemoval) (api.Lineage, error)
}

// backendFlags choose between the store and a server.
type backendFlags struct {
	*storeFlags
	server, token string
	// keep is set only by check, the one command that cleans up.
	keep retention
}

func addBackendFlags(cmd *cobra.Command, store *storeFlags) *backendFlags {
	f := &backendFlags{storeFlags: store}
	cmd.Flags().StringVar(&f.server, "server", "", "work on the server at this `URL`, not on a store")
	cmd.Flags().StringVar(&f.token, "token", "", "the API `token` for --server; better given as SCHEMAWATCH_TOKEN")
	return f
}

// ifNoStore is what a command does when it finds no store.
type ifNoStore int

const (
	createStore ifNoStore = iota
	useEmptyStore
	refuseCommand
)

// createIf keeps a command that saves nothing from leaving a store behind.
func createIf(saves bool) ifNoStore {
	if saves {
		return createStore
	}
	return useEmptyStore
}

// session is an open backend.
type session struct {
	backend
	// empty is true for a store that held no dataset when it was opened.
	empty bool
	// local is nil for a server.
	local *monitor.Monitor
	close func()
}

func (f *backendFlags) connect(ctx context.Context, otherwise ifNoStore) (session, error) {
	if f.server != "" {
		client, err := api.NewClient(f.server, secret.Text(f.token))
		return session{backend: client, close: func() {}}, err
	}
	if otherwise == createStore {
		return f.openSession(ctx, *f.storeFlags)
	}
	switch exists, err := models.Exists(ctx, f.location()); {
	case err != nil:
		return session{}, err
	case exists:
		return f.openSession(ctx, *f.storeFlags)
	case otherwise == refuseCommand:
		return session{}, problem.New(problem.Missing, "There is no store in %s. Name it with --data or --store, or a server with --server.", f.place())
	default:
		return f.throwawaySession(ctx)
	}
}

func (f *backendFlags) throwawaySession(ctx context.Context) (session, error) {
	dir, err := os.MkdirTemp("", "schemawatch-")
	if err != nil {
		return session{}, problem.New(problem.Unavailable, "No temporary folder can be made: %v. Set TMPDIR to a writable one.", err)
	}
	flags := *f.storeFlags
	flags.dir, flags.url = dir, ""
	s, err := f.openSession(ctx, flags)
	if err != nil {
		_ = os.RemoveAll(dir)
		return s, err
	}
	closeStore := s.close
	s.close = func() { closeStore(); _ = os.RemoveAll(dir) }
	return s, nil
}

func (f *backendFlags) openSession(ctx context.Context, flags storeFlags) (session, error) {
	store, err := flags.open(ctx)
	if err != nil {
		return session{}, err
	}
	datasets, err := store.Read(ctx).Datasets(models.DatasetFilter{})
	if err != nil {
		_ = store.Close()
		return session{}, err
	}
	config := flags.monitorConfig(store)
	f.keep.applyTo(&config)
	service := api.Service{
		Monitor: monitor.New(config), Store: store,
		Actor: operatorName(), StartedBy: models.ByCommandLine, FromOperator: true,
	}
	return session{backend: service, local: service.Monitor, empty: len(datasets) == 0, close: func() { _ = store.Close() }}, nil
}

// operatorName is how the audit log names whoever runs a command.
func operatorName() string {
	if account, err := user.Current(); err == nil && account.Username != "" {
		return account.Username + " (command line)"
	}
	return "command line"
}
