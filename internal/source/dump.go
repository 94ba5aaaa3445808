package source

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/spec"
)

// Dump is a Reader of schemas that were read earlier. It reaches no server and no file,
// any number of goroutines may share it, and closing it does nothing.
type Dump interface {
	Reader
	// Packed is its file, packed with gzip.
	Packed() []byte
	// Tables counts those that it holds.
	Tables() int
}

// Dumped is what a reader of earlier schemas says of the source that they were taken from.
type Dumped struct {
	Engine spec.EngineID
	// Only is empty if it holds all tables. Otherwise nothing is known of those that it does not select.
	Only []checks.Selector
	// Check says why nothing is known of a table, or is nil for one that the dump would hold if it existed.
	Check func(checks.TableName) error
}

// Partitions names the tables that List leaves out because they are partitions of others.
func Partitions(ctx context.Context, reader Reader) ([]checks.TableName, error) {
	if partitioned, ok := reader.(interface {
		Partitions(context.Context) ([]checks.TableName, error)
	}); ok {
		return partitioned.Partitions(ctx)
	}
	return nil, nil
}
