package api

import (
	"context"
	"net/http"
	"time"

	"schemawatch/internal/jobs"
	"schemawatch/models"
)

// Run is a request for a scan, with its progress.
type Run struct {
	ID         int64           `json:"id"`
	DatasetID  int64           `json:"dataset_id"`
	State      models.RunState `json:"state" enum:"queued,running,done,abandoned"`
	StartedBy  models.Starter  `json:"started_by" enum:"schedule,button,api,cli,live,grace,push,late_push"`
	Actor      string          `json:"actor,omitempty"`
	QueuedAt   time.Time       `json:"queued_at"`
	TablesRead int             `json:"tables_read"`
	Failure    string          `json:"failure,omitempty" doc:"Why an abandoned run recorded no scan."`
	ScanID     int64           `json:"scan_id,omitempty"`
	Report     *Report         `json:"report,omitempty" doc:"Present once the run is done: its scan's results, and the dataset's open incidents."`
}

// OtherStatus makes the reply 202 while the run has not finished.
func (r Run) OtherStatus() (status int, applies bool) {
	return http.StatusAccepted, !models.Run{State: r.State}.Finished()
}

func runOf(r models.Run) Run {
	return Run{
		ID: r.ID, DatasetID: r.DatasetID, State: r.State, StartedBy: r.StartedBy, Actor: r.Actor,
		QueuedAt: r.QueuedAt.UTC(), TablesRead: r.TablesRead, Failure: r.Failure, ScanID: r.ScanID,
	}
}

// StartRunRequest asks for a scan of the dataset in the path.
type StartRunRequest struct {
	ByID
	Wait int `query:"wait" default:"50" minimum:"0" maximum:"600" doc:"How many seconds to wait for the result."`
}

// RunRequest asks how a run stands.
type RunRequest struct {
	ByID
	Wait int `query:"wait" minimum:"0" maximum:"600" doc:"How many seconds to wait for the result."`
}

// StartRun queues a scan and waits for it.
func (s Service) StartRun(ctx context.Context, in StartRunRequest) (Run, error) {
	run, err := s.Monitor.Jobs.StartRun(ctx, jobs.RunRequest{DatasetID: in.ID, StartedBy: s.StartedBy, Actor: s.Actor})
	if err != nil {
		return Run{}, err
	}
	return s.Run(ctx, RunRequest{ByID{run.ID}, in.Wait})
}

// Run returns a run once it has finished, or as it stands when the wait is over.
func (s Service) Run(ctx context.Context, in RunRequest) (Run, error) {
	stored, err := s.Monitor.Jobs.WaitForRun(ctx, in.ID, time.Duration(in.Wait)*time.Second)
	run := runOf(stored)
	if err != nil || stored.State != models.RunDone {
		return run, err
	}
	report, err := s.storedReport(ctx, stored.ScanID)
	run.Report = &report
	return run, err
}

// Runs lists the runs that are queued or under way, oldest first.
func (s Service) Runs(ctx context.Context, p Paging) (Page[Run], error) {
	runs, err := s.Store.Read(ctx).UnfinishedRuns()
	return pageFrom(p, runs, runOf), err
}
