// Package config edits what is watched: sources, datasets, rules, templates and
// channels, by hand or from rule files. Every edit goes through Editor.edit.
package config

import (
	"cmp"
	"context"
	"errors"

	"schemawatch/internal/connector"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec/settings"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// Editor is what every kind of edit works with.
type Editor struct {
	Store     *txn.Store
	Vault     settings.Vault
	Connector *connector.Connector
}

// Edit says who makes an edit, and on what conditions it is saved.
type Edit struct {
	Actor string
	// Revision is the one of the edited thing that the caller saw, or 0 for no check. If there is
	// a newer one, an edit that changes anything gets a problem.Stale. A double click does not.
	Revision int64
	// AskFirst refuses an edit with its Losses as the error, unless AgreedLosses is their digest.
	AskFirst     bool
	AgreedLosses string
	// DryRun saves nothing.
	DryRun bool
}

// editTx is the transaction of one edit.
type editTx struct {
	txn.Tx
	vault  settings.Vault
	losses Losses
	lost   map[Loss]bool
	// changed is set by audit, which every change calls.
	changed bool
	dryRun  bool
	// saved and steps are what the plan is made from.
	saved []*draft
	steps []Step
}

// subject is the thing whose revision an edit is checked against. Its id is 0 if it is new.
type subject struct {
	noun noun
	id   int64
}

type noun string

const (
	aSource   noun = "source"
	aDataset  noun = "dataset"
	aRule     noun = "rule"
	aTemplate noun = "template"
	aChannel  noun = "channel"
)

var errDryRun = errors.New("a dry run saves nothing")

// edit runs fn in a transaction, and commits only if the edit's conditions hold.
func (s *Editor) edit(ctx context.Context, edit Edit, subject subject, fn func(*editTx) error) error {
	err := s.Store.WriteAs(ctx, edit.Actor, func(base txn.Tx) error {
		tx := &editTx{Tx: base, vault: s.Vault, dryRun: edit.DryRun}
		conflict, err := subject.conflict(tx.Queries, edit.Revision)
		if err != nil {
			return err
		}
		if err := fn(tx); err != nil {
			return err
		}
		switch {
		case conflict != nil && tx.changed:
			return conflict
		case edit.AskFirst && len(tx.losses) > 0 && tx.losses.Digest() != edit.AgreedLosses:
			return tx.losses
		case edit.DryRun:
			return errDryRun
		}
		return nil
	})
	if errors.Is(err, errDryRun) {
		return nil
	}
	return err
}

// conflict is nil unless the subject has another revision than the caller saw.
func (s subject) conflict(q models.Queries, seen int64) (*problem.Error, error) {
	if seen == 0 || s.id == 0 {
		return nil, nil
	}
	stored, err := s.revised(q)
	if err != nil || stored.Revision == seen {
		return nil, err
	}
	return problem.New(problem.Stale,
		"This %s is now at revision %d, and you saw revision %d: %s changed it on %s. "+
			"Nothing was saved. Load it again, and make your change on top of that.",
		s.noun, stored.Revision, seen, cmp.Or(stored.RevisedBy, "someone"),
		stored.RevisedAt.UTC().Format("2006-01-02 at 15:04 UTC")), nil
}

func (s subject) revised(q models.Queries) (models.Revised, error) {
	switch s.noun {
	case aSource:
		stored, err := q.Source(s.id)
		return stored.Revised, err
	case aDataset:
		stored, err := q.Dataset(s.id)
		return stored.Revised, err
	case aRule:
		stored, err := q.Rule(s.id)
		return stored.Revised, err
	case aTemplate:
		stored, err := q.Template(s.id)
		return stored.Revised, err
	default:
		stored, err := q.Channel(s.id)
		return stored.Revised, err
	}
}

// revise counts an edit.
func (tx *editTx) revise(r *models.Revised) {
	*r = models.Revised{Revision: r.Revision + 1, RevisedBy: tx.Actor, RevisedAt: tx.Now}
}

func (tx *editTx) audit(action models.AuditAction, subject, detail string) error {
	tx.changed = true
	return tx.Audit(action, subject, detail)
}

// saveAction is noun.create for something that has no id yet, else noun.edit.
func saveAction(n noun, id int64) models.AuditAction {
	if id == 0 {
		return models.AuditAction(n + ".create")
	}
	return models.AuditAction(n + ".edit")
}
