package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/alert/channel"
	"schemawatch/internal/config"
	"schemawatch/internal/incident"
	"schemawatch/internal/lib/netguard"
	"schemawatch/internal/lib/secret"
	"schemawatch/internal/monitor"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/scan"
	"schemawatch/internal/source/engines"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
	"schemawatch/models"
)

const (
	plainRules = `datasets:
  - {name: Warehouse, dataSource: {name: warehouse}, tables: ["*.*"]}
rules:
  - {assertion: change for schema, warn: [when any changes], fail: [when breaking change]}`
	quietRules = `datasets:
  - name: Warehouse
    dataSource: {name: warehouse}
    tables: ["*.*"]
    exclude: ["*.*__dbt_tmp", "*.*__dbt_backup"]
    shards: ["events_*"]
    grace: 30m
rules:
  - {assertion: change for schema, warn: [when any changes], fail: [when breaking change], ignoreColumns: ["_fivetran_*"]}
  - {assertion: same schema, tables: ["tenant_*.*"], level: warn}`
)

// month counts the pages that a month of a busy warehouse sends, with and without the keys for routine work.
func (b *bench) month() (rows []row, err error) {
	kept, err := postgres{}.start()
	if err != nil {
		return nil, err
	}
	defer kept.Stop()
	s := &server{postgres{}, kept}
	quiet, err := b.playMonth(s, quietRules)
	if err != nil {
		return nil, err
	}
	plain, err := b.playMonth(s, plainRules)
	const what = "Pages in a month with ten breaks"
	return []row{
		{what: what, on: "With the keys for routine work", goal: "those ten and no other", measured: quiet.String(), met: quiet == pages{caught: len(breaks)}},
		{what: what, on: "Without them", measured: plain.String()},
	}, err
}

// pages counts the breaks that a page named on their day, and all other pages.
type pages struct{ caught, others int }

func (p pages) String() string {
	return fmt.Sprintf("%d breaks, and %d other pages", p.caught, p.others)
}

// pager stands where PagerDuty would.
type pager struct {
	mu       sync.Mutex
	triggers []string
}

func (p *pager) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var event struct {
		Action  string          `json:"event_action"`
		Payload json.RawMessage `json:"payload"`
	}
	if err := json.NewDecoder(request.Body).Decode(&event); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if event.Action == "trigger" {
		p.triggers = append(p.triggers, string(event.Payload))
	}
	w.WriteHeader(http.StatusAccepted)
}

func (p *pager) take() (triggers []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	triggers, p.triggers = p.triggers, nil
	return triggers
}

// watcher is a Schemawatch whose clock is set by hand.
type watcher struct {
	*monitor.Monitor
	store     *models.Store
	datasetID int64
	now       time.Time
}

func (b *bench) playMonth(s *server, rules string) (counted pages, err error) {
	ctx, database := context.Background(), warehouse{tables: 0}
	admin, err := s.Connect("")
	if err != nil {
		return counted, err
	}
	defer admin.Close()
	if err := execute(admin, "DROP DATABASE IF EXISTS "+database.name(), s.createDatabase(database)); err != nil {
		return counted, err
	}
	db, err := s.Connect(database.name())
	if err != nil {
		return counted, err
	}
	defer db.Close()
	if err := execute(db, busyWarehouse()...); err != nil {
		return counted, err
	}
	receiver := &pager{}
	endpoint := httptest.NewServer(receiver)
	defer endpoint.Close()
	w, err := b.newWatcher(ctx, s.url(s.Address, database), endpoint.URL, rules)
	if err != nil {
		return counted, err
	}
	defer w.store.Close()

	start := w.now
	for day := range monthDays {
		for _, step := range stepsOf(day) {
			if err := w.scanAt(ctx, start.AddDate(0, 0, day).Add(step.at), func() error { return execute(db, step.statements...) }); err != nil {
				return counted, fmt.Errorf("day %d: %w", day, err)
			}
		}
		sign := breaks[day].sign
		for _, trigger := range receiver.take() {
			if sign != "" && strings.Contains(trigger, sign) {
				counted.caught, sign = counted.caught+1, ""
			} else if counted.others++; b.verbose {
				log.Printf("day %d: another page: %.200s", day, trigger)
			}
		}
		if err := w.acceptAll(ctx); err != nil {
			return counted, err
		}
	}
	return counted, nil
}

func (b *bench) newWatcher(ctx context.Context, sourceURL, pagerURL, rules string) (_ *watcher, err error) {
	w, location := &watcher{now: time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -monthDays)}, models.Location{}
	if location.Dir, err = os.MkdirTemp(b.scratch, "month-"); err != nil {
		return nil, err
	}
	if w.store, err = models.Open(ctx, location); err != nil {
		return nil, err
	}
	w.Monitor = monitor.New(monitor.Config{
		Store: w.store, Data: location, AlertReach: netguard.PrivateToo, SecondLookAfter: time.Millisecond, Now: func() time.Time { return w.now },
	})
	connection, urlErr := engines.ParseURL(sourceURL)
	file, fileErr := rulefile.Parse([]byte(rules))
	_, sourceErr := w.Sources.Save(ctx, config.Edit{}, config.SourceInput{
		Ref: spec.SourceRef{Name: "warehouse", Environment: spec.Prod}, Connection: connection, FromOperator: true,
	})
	_, channelErr := w.Channels.Save(ctx, config.Edit{}, config.ChannelInput{
		Name: "On call", Levels: []checks.Status{checks.Fail, checks.Error}, AllDatasets: true,
		Channel: channel.Config{Kind: channel.PagerDuty, Values: settings.Values{
			Plain:   map[settings.Key]string{channel.URLKey: pagerURL},
			Secrets: map[settings.Key]secret.Text{"routing_key": secret.Text(strings.Repeat("0", 32))},
		}},
	})
	applied, applyErr := w.Files.Apply(ctx, config.ApplyRequest{Files: []config.RuleFile{{File: file}}})
	if err := errors.Join(urlErr, fileErr, sourceErr, channelErr, applyErr); err != nil {
		return nil, errors.Join(err, w.store.Close())
	}
	w.datasetID = applied.Datasets[0].Dataset.ID
	return w, nil
}

// scanAt scans after a step. As a server does, it first scans at the end of each grace before then.
func (w *watcher) scanAt(ctx context.Context, at time.Time, step func() error) error {
	for {
		dataset, err := w.store.Read(ctx).Dataset(w.datasetID)
		if err != nil {
			return err
		}
		last := dataset.GraceEndsAt == nil || !dataset.GraceEndsAt.Before(at)
		if last {
			w.now, err = at, step()
		} else {
			w.now = *dataset.GraceEndsAt
		}
		if err == nil {
			_, err = w.Scanner.Scan(ctx, scan.Request{DatasetID: w.datasetID, StartedBy: models.BySchedule, OmitIncidents: true})
		}
		if err == nil {
			_, err = w.Outbox.DeliverNow(ctx)
		}
		if err != nil || last {
			return err
		}
	}
}

// acceptAll is the team going through the day's changes.
func (w *watcher) acceptAll(ctx context.Context) error {
	open, err := w.store.Read(ctx).OpenIncidents(w.datasetID)
	var seen []incident.Seen
	for _, one := range open {
		if one.Kind == models.ChangeIncident {
			seen = append(seen, incident.Seen{ID: one.ID, Revision: one.Revision})
		}
	}
	if err != nil || len(seen) == 0 {
		return err
	}
	return w.Incidents.Accept(ctx, "team", "", seen...)
}
