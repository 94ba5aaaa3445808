package sqlserver

import (
	"context"

	"schemawatch/internal/source"
	"schemawatch/internal/spec/settings"
)

// Connect lets tests send DDL.
func Connect(ctx context.Context, values settings.Values) (*source.Session, error) {
	return connect(ctx, values, &source.Sockets{})
}

var QueryOf = queryOf
