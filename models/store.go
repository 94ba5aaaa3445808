// Package models holds the store: its models, its migrations and every query
// on it. The same code runs on SQLite and on PostgreSQL.
package models

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river/riverdriver"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/lib/secret"
)

// Location says where a store is.
type Location struct {
	// Dir holds the SQLite store.
	Dir string
	// URL names a PostgreSQL store to use instead.
	URL secret.Text
}

// Store is an open store.
type Store struct {
	backend
	reader  *gorm.DB
	writer  *gorm.DB
	created bool

	// writing lets one write of this process at a time wait in the store. If the
	// process froze with several there, each would hold up the others in its turn.
	writing turn
	// blockedSince is nil unless a write has asked for the store's write lock, and none has got it since.
	blockedSince atomic.Pointer[time.Time]
	// lines has a turn for each lock that has been waited for.
	lines  *sync.Map
	graphs *graphCache
}

func newStore(b backend) *Store {
	return &Store{backend: b, writing: newTurn(), lines: new(sync.Map), graphs: new(graphCache)}
}

// backend is all that differs between SQLite and PostgreSQL.
type backend interface {
	// beginWrite makes a transaction the only one that writes.
	beginWrite(tx *gorm.DB) error
	tryLock(ctx context.Context, name string) (lock, error)
	awaitLock(ctx context.Context, name string) (lock, error)
	jobDriver() riverdriver.Driver[*sql.Tx]
	sqlDialect() dialect
	close() error
}

// Open opens a store, creating or migrating it as needed.
func Open(ctx context.Context, location Location) (*Store, error) {
	open := openSQLite
	if location.URL != "" {
		open = openPostgres
	}
	store, err := open(ctx, location)
	if err != nil {
		return nil, err
	}
	if err := store.migrate(ctx); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return store, nil
}

// Exists reports whether there is a store, and creates nothing.
func Exists(ctx context.Context, location Location) (exists bool, err error) {
	if location.URL == "" {
		// Any other failure is for Open to explain.
		_, err := os.Stat(location.File())
		return !errors.Is(err, fs.ErrNotExist), nil
	}
	store, err := openPostgres(ctx, location)
	if err != nil {
		return false, err
	}
	defer store.Close()
	err = store.reader.WithContext(ctx).Raw("SELECT to_regclass(?) IS NOT NULL", versionTable).Scan(&exists).Error
	return exists, err
}

func gormConfig() *gorm.Config {
	return &gorm.Config{
		Logger:                 queryLog{logger.Discard},
		SkipDefaultTransaction: true,
		DisableAutomaticPing:   true,
		CreateBatchSize:        batchSize,
		NowFunc:                func() time.Time { return time.Now().UTC() },
	}
}

// Created reports whether Open found no store and made a new one.
func (s *Store) Created() bool { return s.created }

// Close closes the store's connections.
func (s *Store) Close() error { return s.close() }

// JobDriver lets River keep its jobs in this store.
func (s *Store) JobDriver() riverdriver.Driver[*sql.Tx] { return s.jobDriver() }

// Queries reads the store.
type Queries struct {
	db     *gorm.DB
	graphs *graphCache
}

// Read returns the queries. They never wait for a writer.
func (s *Store) Read(ctx context.Context) Queries {
	return Queries{s.reader.WithContext(ctx), s.graphs}
}

// Tx changes the store, and reads its own changes.
type Tx struct{ Queries }

// Write runs fn in a transaction. Both stores have one writer at a time,
// across processes too, so what fn reads stays true until it returns.
func (s *Store) Write(ctx context.Context, fn func(Tx) error) error {
	if err := s.writing.take(ctx); err != nil {
		return err
	}
	defer s.writing.pass()
	s.blockedSince.CompareAndSwap(nil, new(time.Now()))
	return s.writer.WithContext(ctx).Transaction(func(db *gorm.DB) error {
		if err := s.beginWrite(db); err != nil {
			return fmt.Errorf("wait for other writers: %w", err)
		}
		s.blockedSince.Store(nil)
		if err := checkLocks(ctx); err != nil {
			return err
		}
		return fn(Tx{Queries{db, s.graphs}})
	})
}

// WritesBlockedFor is how long this process has tried in vain to begin a write, or 0.
func (s *Store) WritesBlockedFor() time.Duration {
	if since := s.blockedSince.Load(); since != nil {
		return time.Since(*since)
	}
	return 0
}

// SQL returns the underlying transaction, for adding jobs to it.
func (tx Tx) SQL() *sql.Tx { return tx.db.Statement.ConnPool.(*sql.Tx) }

// one loads the first row of a query. What names the thing for a person, in case there is none.
func one[T any](query *gorm.DB, what string) (T, error) {
	row, found, err := maybe[T](query)
	if err == nil && !found {
		err = problem.New(problem.Missing, "There is no such %s. It may have been deleted.", what)
	}
	return row, err
}

// maybe loads the first row of a query, if there is one.
func maybe[T any](query *gorm.DB) (row T, found bool, err error) {
	result := query.Limit(1).Find(&row)
	return row, result.RowsAffected > 0, result.Error
}

// all loads every row of a query.
func all[T any](query *gorm.DB) ([]T, error) {
	var rows []T
	err := query.Find(&rows).Error
	return rows, err
}

// live leaves out the rows that are kept though they were deleted.
func (q Queries) live() *gorm.DB { return q.db.Where("deleted_at IS NULL") }
