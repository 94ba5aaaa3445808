package config

import (
	"bytes"
	"context"

	"schemawatch/internal/connector"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source"
	"schemawatch/internal/source/dump"
	"schemawatch/internal/spec"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// PushedSource loads the source that a dump is for, or says why it takes none.
func PushedSource(q models.Queries, ref spec.SourceRef) (stored models.Source, err error) {
	found := false
	if len(spec.CheckName(ref.Name)) == 0 {
		if stored, found, err = q.SourceNamed(ref); err != nil {
			return stored, err
		}
	}
	switch {
	case !found || !stored.Saved:
		return stored, problem.New(problem.Missing,
			"There is no saved %s source named %q to push to. An admin can add one under Sources, with the engine Pushed dumps.", ref.Environment, ref.Name)
	case stored.Engine != dump.EngineID:
		return stored, problem.New(problem.BadInput,
			"The source %s is read from %s, so it takes no pushes. To compare a dump with it, use schemawatch diff.", ref, connector.Address(stored))
	}
	return stored, nil
}

// Push saves a dump as a source's schema, and calls then in the same transaction.
func (s Sources) Push(ctx context.Context, edit Edit, ref spec.SourceRef, pushed source.Dump, then func(txn.Tx, models.Source) error) error {
	return s.edit(ctx, edit, subject{}, func(tx *editTx) error {
		stored, err := PushedSource(tx.Queries, ref)
		if err != nil {
			return err
		}
		if err := tx.savePush(stored, pushed); err != nil {
			return err
		}
		return then(tx.Tx, stored)
	})
}

// savePush does nothing without a dump. It audits only one that differs, as a job may push every minute.
func (tx *editTx) savePush(stored models.Source, pushed source.Dump) error {
	if pushed == nil {
		return nil
	}
	last, _, err := tx.PushTo(stored.ID)
	if err != nil {
		return err
	}
	err = tx.SavePush(models.Push{SourceID: stored.ID, PushedAt: tx.Now, PushedBy: tx.Actor, TableCount: pushed.Tables(), Body: pushed.Packed()})
	if err != nil || bytes.Equal(last.Body, pushed.Packed()) {
		return err
	}
	return tx.audit("source.push", stored.Ref().String(), "a dump of "+plain.Count(pushed.Tables(), "table", "tables"))
}
