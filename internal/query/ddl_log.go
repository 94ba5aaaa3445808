package query

import (
	"context"

	"schemawatch/internal/source"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// LiveLogState asks a source now whether its DDL log is installed and readable.
func (s *Service) LiveLogState(ctx context.Context, stored models.Source) (state spec.LogState, err error) {
	err = s.Connector.Stored(stored).Connect(ctx, func(ctx context.Context, reader source.Reader) error {
		historian, ok := reader.(source.Historian)
		if !ok {
			return nil
		}
		mark, err := historian.Bookmark(ctx)
		state = mark.Log
		return err
	})
	return state, err
}
