package incident

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"schemawatch/internal/alert"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// Service carries out what people do with incidents.
type Service struct {
	Store *txn.Store
	// BatchSize, if set, replaces defaultBatchSize.
	BatchSize int
}

const (
	// defaultBatchSize is how many of a group's incidents one transaction takes.
	defaultBatchSize = 1000
	maxGroups        = 1000
)

// Seen names an incident, and the revision of it that a person saw.
type Seen struct {
	ID       int64
	Revision int
}

// SeenGroup names a group, and the size that it had when a person saw it.
type SeenGroup struct {
	ID   int64
	Size int
}

// Request names what someone accepts or acknowledges. It is refused whole if any of it has moved on since it was seen.
// A large group then takes many transactions. If those are interrupted, the same groups can be sent again.
type Request struct {
	Actor, Note string
	Incidents   []Seen
	Groups      []SeenGroup
	// Everywhere also accepts the same change of the same table under other rules and in other datasets.
	Everywhere bool
}

// Done counts the incidents that a request named, alone or by their group, and those that Everywhere added.
type Done struct{ Incidents, Elsewhere int }

// Acknowledge says that someone is looking into some incidents. They stay open.
func (s *Service) Acknowledge(ctx context.Context, actor, note string, seen ...Seen) error {
	_, err := s.AcknowledgeAll(ctx, Request{Actor: actor, Note: note, Incidents: seen})
	return err
}

// Accept closes change incidents as intended.
func (s *Service) Accept(ctx context.Context, actor, note string, seen ...Seen) error {
	_, err := s.AcceptAll(ctx, Request{Actor: actor, Note: note, Incidents: seen})
	return err
}

// AcknowledgeAll is Acknowledge for groups too.
func (s *Service) AcknowledgeAll(ctx context.Context, request Request) (Done, error) {
	request.Everywhere = false
	return s.run(ctx, &action{
		Request: request, name: "incident.acknowledge", wanted: models.UnacknowledgedState, write: models.Tx.AcknowledgeIncidents,
		allow: func(string, models.IncidentKind) error { return nil },
	})
}

// AcceptAll is Accept for groups too.
func (s *Service) AcceptAll(ctx context.Context, request Request) (Done, error) {
	return s.run(ctx, &action{
		Request: request, name: "incident.accept", wanted: models.OpenState, write: models.Tx.AcceptIncidents, allow: onlyChanges,
	})
}

func onlyChanges(subject string, kind models.IncidentKind) error {
	switch kind {
	case models.ExpectationIncident:
		return problem.New(problem.BadInput,
			"%s is a missed expectation, which cannot be accepted. Change the table or the rule, and scan again.", subject)
	case models.ReadErrorIncident:
		return problem.New(problem.BadInput, "%s is a read error, which cannot be accepted. It closes when the read works again.", subject)
	default:
		return nil
	}
}

// action is a request under way.
type action struct {
	Request
	name models.AuditAction
	// wanted is the state of the incidents of a group that are still to do.
	wanted models.IncidentState
	allow  func(subject string, kind models.IncidentKind) error
	write  func(tx models.Tx, ids []int64, by, note string, at time.Time) error

	done     Done
	datasets map[int64]bool
}

func (s *Service) run(ctx context.Context, a *action) (Done, error) {
	a.Note, a.datasets = strings.TrimSpace(a.Note), map[int64]bool{}
	a.Incidents, a.Groups = lists.Unique(a.Incidents), lists.Unique(a.Groups)
	if err := spec.CheckText("note", "The note", a.Note).OrNil(); err != nil {
		return Done{}, err
	}
	if len(a.Incidents)+len(a.Groups) == 0 {
		return Done{}, problem.New(problem.BadInput, "Choose at least one incident.")
	}
	if len(a.Groups) > maxGroups {
		return Done{}, problem.New(problem.BadInput, "Choose %s groups at most.", plain.Number(maxGroups))
	}
	for first, more := true, true; ; first = false {
		var began time.Time
		err := s.Store.WriteAs(ctx, a.Actor, func(tx txn.Tx) (err error) {
			began = time.Now()
			more, err = a.step(tx, first, cmp.Or(s.BatchSize, defaultBatchSize))
			return err
		})
		if err != nil || !more {
			return a.done, err
		}
		// Another process has no place in line for a SQLite store. It only finds the lock free, or not.
		time.Sleep(time.Since(began) / 2)
	}
}

// step is one transaction. The first takes the incidents that were named, and the last tells of all.
func (a *action) step(tx txn.Tx, first bool, batchSize int) (more bool, err error) {
	groupIDs := lists.Map(a.Groups, func(g SeenGroup) int64 { return g.ID })
	groups, err := a.groupsAsSeen(tx, groupIDs)
	if err != nil {
		return false, err
	}
	if first {
		if err := a.start(tx, groups); err != nil {
			return false, err
		}
	}
	ids, err := tx.MemberIDs(groupIDs, a.wanted, batchSize)
	if err == nil {
		err = a.apply(tx, ids)
	}
	if err != nil || len(ids) == batchSize {
		return true, err
	}
	if a.done.Incidents == 0 {
		return false, problem.New(problem.Stale, "Group %d has no %s incident left. Look at how it stands now.", groupIDs[0], a.wanted)
	}
	for _, id := range slices.Sorted(maps.Keys(a.datasets)) {
		if err := alert.AnnounceDataset(tx, id); err != nil {
			return false, err
		}
	}
	return false, nil
}

// groupsAsSeen makes sure that no table has joined a group. One that changed again has left it, and is not touched.
func (a *action) groupsAsSeen(tx txn.Tx, ids []int64) ([]models.IncidentGroup, error) {
	groups, err := tx.IncidentGroups(lists.Unique(ids))
	if err != nil {
		return nil, err
	}
	for _, seen := range a.Groups {
		group, found := lists.Find(groups, func(g models.IncidentGroup) bool { return g.ID == seen.ID })
		if !found {
			return nil, problem.New(problem.Missing, "There is no group %d.", seen.ID)
		}
		if group.Size != seen.Size {
			return nil, problem.New(problem.Stale, "Group %d has the size %s, and you saw %s. Look at its tables, then try again.",
				seen.ID, plain.Number(group.Size), plain.Number(seen.Size))
		}
		if err := a.allow(fmt.Sprintf("Group %d", seen.ID), group.Kind); err != nil {
			return nil, err
		}
	}
	return groups, nil
}

// start acts on the incidents that were named, and puts the whole request in the audit log.
func (a *action) start(tx txn.Tx, groups []models.IncidentGroup) error {
	ids := lists.Map(a.Incidents, func(s Seen) int64 { return s.ID })
	heads, err := tx.IncidentHeads(ids)
	if err != nil {
		return err
	}
	var entries []models.AuditEntry
	for _, seen := range a.Incidents {
		head := heads[seen.ID]
		if err := cmp.Or(checkAsSeen(head, seen), a.allow(fmt.Sprintf("Incident %d", seen.ID), head.Kind)); err != nil {
			return err
		}
		a.datasets[head.DatasetID] = true
		entries = append(entries, a.entry(tx, head.Subject, fmt.Sprintf("incident %d, revision %d", head.ID, head.Revision)))
	}
	for _, group := range groups {
		dataset, err := tx.DatasetEvenIfDeleted(group.DatasetID)
		if err != nil {
			return err
		}
		a.datasets[dataset.ID] = true
		entries = append(entries, a.entry(tx, dataset.Name, fmt.Sprintf("group %d of %s", group.ID, plain.Count(group.Size, "table", "tables"))))
	}
	if err := tx.AddAuditEntries(entries); err != nil {
		return err
	}
	return a.apply(tx, ids)
}

func (a *action) entry(tx txn.Tx, subject, detail string) models.AuditEntry {
	if a.Everywhere {
		detail += ", and the same change under other rules"
	}
	if a.Note != "" {
		detail += ": " + a.Note
	}
	return models.AuditEntry{At: tx.Now, Actor: a.Actor, Action: a.name, Subject: subject, Detail: detail}
}

func checkAsSeen(head models.IncidentHead, seen Seen) error {
	switch {
	case head.ID == 0:
		return problem.New(problem.Missing, "There is no incident %d.", seen.ID)
	case head.CloseReason != "":
		return problem.New(problem.Stale, "Incident %d is closed already (%s).", seen.ID, head.CloseReason)
	case head.Revision != seen.Revision:
		return problem.New(problem.Stale,
			"Incident %d is now at revision %d, and you saw revision %d. Look at what changed since, then try again.",
			seen.ID, head.Revision, seen.Revision)
	default:
		return nil
	}
}

func (a *action) apply(tx txn.Tx, ids []int64) error {
	if err := a.write(tx.Tx, ids, a.Actor, a.Note, tx.Now); err != nil {
		return err
	}
	a.done.Incidents += len(ids)
	if !a.Everywhere {
		return nil
	}
	twins, err := tx.Twins(ids)
	if err != nil {
		return err
	}
	for _, twin := range twins {
		a.datasets[twin.DatasetID] = true
	}
	ids = lists.Unique(lists.Map(twins, func(h models.IncidentHead) int64 { return h.ID }))
	a.done.Elsewhere += len(ids)
	return a.write(tx.Tx, ids, a.Actor, a.Note, tx.Now)
}
