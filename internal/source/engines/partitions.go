package engines

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

func (g *guardedReader) Partitions(ctx context.Context) (names []checks.TableName, err error) {
	err = g.call(ctx, func() (err error) {
		names, err = source.Partitions(ctx, g.reader)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range names {
		escapeAll(&names[i].Schema, &names[i].Name)
	}
	return names, nil
}
