package models

import (
	"time"

	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
)

// Source is a connection to a database.
type Source struct {
	ID          int64
	Name        string
	Environment spec.Environment
	Engine      spec.EngineID
	Settings    map[settings.Key]string `gorm:"serializer:json;not null"`
	// Secrets are sealed with the store's key. They are nil if there are none.
	Secrets []byte
	// Saved is false for a source that only check has named: its password was never stored.
	Saved bool
	// AnyFile is true if the operator gave its path on the command line.
	AnyFile bool
	// MaxScans limits how many scans read the source at once.
	MaxScans int
	// ReadTimeoutSeconds is 0 for a source that goes by --read-timeout.
	ReadTimeoutSeconds int
	// Backoff is nil unless a server's last try of the source failed.
	Backoff *Backoff `gorm:"serializer:json"`
	// DefaultSchema is as the last scan found it.
	DefaultSchema string
	// HistoryRevision grows whenever a scan changes the source's tables in the store.
	HistoryRevision int64
	// Project is the one whose files own the source, if any.
	Project string
	Revised
	DeletedAt *time.Time
}

// Backoff spaces out the scheduled scans of a source that does not answer.
type Backoff struct {
	// Failures counts the rounds of tries that failed, the first of them at Since and the last at FailedAt.
	Failures int       `json:"failures"`
	Since    time.Time `json:"since"`
	FailedAt time.Time `json:"failed_at"`
	Reason   string    `json:"reason"`
	// RetryAt is when scheduled scans go on.
	RetryAt time.Time `json:"retry_at"`
	// HangsFrom is the size, in tables, from which a dataset would only wait for the same timeout. It is nil if there was none.
	HangsFrom *int `json:"hangs_from,omitempty"`
}

// ReadTimeout is the source's own, or 0.
func (s Source) ReadTimeout() time.Duration { return time.Duration(s.ReadTimeoutSeconds) * time.Second }

// Ref is how rule files name the source.
func (s Source) Ref() spec.SourceRef {
	return spec.SourceRef{Name: s.Name, Environment: s.Environment}
}

// Source loads a source.
func (q Queries) Source(id int64) (Source, error) {
	return one[Source](q.live().Where("id = ?", id), "source")
}

// SourceNamed looks a source up by name and environment.
func (q Queries) SourceNamed(ref spec.SourceRef) (Source, bool, error) {
	return maybe[Source](q.live().Where("name = ? AND environment = ?", ref.Name, ref.Environment))
}

// Sources lists the sources by name, Prod before Dev.
func (q Queries) Sources() ([]Source, error) {
	return all[Source](q.live().Order("LOWER(name), environment DESC"))
}

// SourcesOf lists the sources of one engine.
func (q Queries) SourcesOf(engine spec.EngineID) ([]Source, error) {
	return all[Source](q.live().Where("engine = ?", engine))
}

// SourcesEvenIfDeleted returns every source there has been, by id.
func (q Queries) SourcesEvenIfDeleted() (map[int64]Source, error) {
	sources, err := all[Source](q.db)
	byID := make(map[int64]Source, len(sources))
	for _, s := range sources {
		byID[s.ID] = s
	}
	return byID, err
}

// SaveSource adds or replaces a source.
func (tx Tx) SaveSource(s *Source) error { return tx.db.Save(s).Error }
