package source

import (
	"context"

	"schemawatch/checks"
)

// ExtensionPart is a table, or a whole schema, that an extension made and looks after.
type ExtensionPart struct {
	Extension string
	// Table has no Name if it stands for its schema.
	Table checks.TableName
}

// ExtensionParts asks a reader whose engine has extensions. For any other, there are none.
func ExtensionParts(ctx context.Context, reader Reader) ([]ExtensionPart, error) {
	if extended, ok := reader.(interface {
		ExtensionParts(context.Context) ([]ExtensionPart, error)
	}); ok {
		return extended.ExtensionParts(ctx)
	}
	return nil, nil
}
