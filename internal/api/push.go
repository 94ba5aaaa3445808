package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"schemawatch/internal/config"
	"schemawatch/internal/connector"
	"schemawatch/internal/jobs"
	"schemawatch/internal/scan"
	"schemawatch/internal/source/dump"
	"schemawatch/models"
)

// PushPath is where a source is sent a dump.
const PushPath = "/api/push"

// PushRequest sends a dump to a source that is fed by them.
type PushRequest struct {
	Source string `query:"source" required:"true" doc:"NAME or NAME@Dev."`
	Dump   io.Reader
}

// Resolve takes the body unread, as a dump may be too large to hold.
func (r *PushRequest) Resolve(ctx huma.Context) []error {
	r.Dump = ctx.BodyReader()
	return nil
}

// StreamedBody describes the body for the OpenAPI document.
func (PushRequest) StreamedBody() string {
	return "A schema dump of up to 512 MB, as it is or packed with gzip."
}

// PushOutcome is a dump that was saved.
type PushOutcome struct {
	Source string   `json:"source"`
	Tables int      `json:"tables"`
	Runs   []Run    `json:"runs" doc:"One for each of the source's datasets that is not paused."`
	Scans  []Scan   `json:"-"`
	Notes  []string `json:"-"`
}

// Push saves a dump as a source's schema. A server queues the scans, and the command line does them itself.
func (s Service) Push(ctx context.Context, request PushRequest) (outcome PushOutcome, err error) {
	ref, err := sourceNamed(request.Source)
	if err != nil {
		return outcome, err
	}
	// A caller that is still sending would see a broken connection in place of the reason.
	defer func() { _, _ = io.Copy(io.Discard, request.Dump) }()
	if _, err := config.PushedSource(s.Store.Read(ctx), ref); err != nil {
		return outcome, err
	}
	pushed, err := dump.Read(request.Dump)
	if err != nil {
		return outcome, err
	}
	done, err := s.Monitor.Jobs.Push(ctx, jobs.PushRequest{Source: ref, Dump: pushed, Actor: s.Actor, ScanHere: s.StartedBy == models.ByCommandLine})
	if err != nil {
		return outcome, err
	}
	outcome = PushOutcome{
		Source: ref.String(), Tables: pushed.Tables(), Runs: mapped(done.Runs, runOf),
		Scans: mapped(done.Reports, func(r scan.Report) Scan { return scanOf(r.Dataset, r.Scan) }),
	}
	outcome.Notes, err = s.deliver(ctx)
	return outcome, err
}

// Push is Service.Push on the server.
func (c *Client) Push(ctx context.Context, request PushRequest) (outcome PushOutcome, err error) {
	address := c.server.JoinPath(PushPath)
	address.RawQuery = url.Values{"source": {request.Source}}.Encode()
	err = c.call(ctx, http.MethodPost, address, request.Dump, "application/json", func(reply io.Reader) error { return json.NewDecoder(reply).Decode(&outcome) })
	if err == nil && outcome.Source == "" {
		err = c.notSchemawatch("JSON that confirms no push")
	}
	return outcome, err
}

// Feed is how the pushes to a source stand.
type Feed struct {
	LastAt *time.Time `json:"last_at,omitempty" doc:"Absent before the first push."`
	LastBy string     `json:"last_by,omitempty"`
	Tables int        `json:"tables" doc:"How many the last dump holds."`
	DueAt  time.Time  `json:"due_at"`
	Late   bool       `json:"late" doc:"The pushes have stopped, so scans give an Error."`
}

// describer describes sources, with their pushes.
func (s Service) describer(ctx context.Context) (func(models.Source) Source, error) {
	pushes, err := s.Store.Read(ctx).Pushes()
	return func(stored models.Source) Source {
		described := sourceOf(stored)
		if feed := connector.FeedOf(stored, pushes[stored.ID]); feed != nil {
			described.Pushes = &Feed{LastBy: feed.PushedBy, Tables: feed.TableCount, DueAt: feed.DueAt.UTC(), Late: feed.Late(s.Monitor.Store.Now())}
			if feed.ID != 0 {
				described.Pushes.LastAt = new(feed.PushedAt.UTC())
			}
		}
		return described
	}, err
}
