//go:build slow

package hive_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/source"
	"schemawatch/internal/test/sourcetest"
	"schemawatch/internal/test/testserver/hivecluster"
)

func TestTheMetastoreTellsWhenATableWasMade(t *testing.T) {
	db := hivecluster.NewDatabase(t)
	reader := sourcetest.OpenURL(t, db.MetastoreURL)
	historian := reader.(source.Historian)
	mark, err := historian.Bookmark(t.Context())
	require.NoError(t, err)
	db.Exec(t, "CREATE TABLE orders (id int)")
	ask := func() (*checks.Author, time.Time) {
		name := sourcetest.Read(t, reader, "orders")["orders"].Name
		witnesses, err := historian.Witnesses(t.Context(), []source.ChangedTable{{Name: name, Since: mark}})
		require.NoError(t, err)
		require.NotNil(t, witnesses[0])
		return witnesses[0](checks.Change{Kind: checks.TableAdd}, nil, nil)
	}
	author, at := ask()
	require.NotNil(t, author)
	assert.NotEmpty(t, author.Role)
	assert.WithinDuration(t, time.Now(), at, 5*time.Minute)

	time.Sleep(time.Second) // Hive counts whole seconds.
	db.Exec(t, "ALTER TABLE orders ADD COLUMNS (note string)")
	author, _ = ask()
	assert.Nil(t, author)
}
