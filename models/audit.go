package models

import "time"

// AuditAction is what an audit entry says was done, as noun.verb.
type AuditAction string

// AuditEntry records who changed, ran or accepted what.
type AuditEntry struct {
	ID      int64
	At      time.Time
	Actor   string
	Action  AuditAction
	Subject string
	Detail  string
}

// AddAuditEntry adds an entry, in the transaction that makes the change.
func (tx Tx) AddAuditEntry(entry AuditEntry) error { return tx.db.Create(&entry).Error }

// AddAuditEntries is AddAuditEntry for many.
func (tx Tx) AddAuditEntries(entries []AuditEntry) error {
	return bulkWrite[AuditEntry]{
		table: "audit_entries", columns: "at, actor, action, subject, detail",
		values: func(e *AuditEntry) []any { return []any{e.At, e.Actor, e.Action, e.Subject, e.Detail} },
	}.run(tx, entries)
}

// AuditFilter narrows the audit log. Zero fields do not.
type AuditFilter struct {
	Search string
}

// AuditLog lists entries, newest first.
func (q Queries) AuditLog(filter AuditFilter, page Page) (Paged[AuditEntry], error) {
	return paged[AuditEntry](containing(q.db, filter.Search, "actor", "action", "subject", "detail"), "id DESC", page)
}
