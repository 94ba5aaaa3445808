package maxcompute_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
	double "schemawatch/internal/test/testserver/maxcomputedouble"
)

func TestANewTableHasItsCreatorOnlyWhileNothingElseHappenedToIt(t *testing.T) {
	_, project, reader := shop(t, 0)
	historian := reader.(source.Historian)
	mark, err := historian.Bookmark(t.Context())
	require.NoError(t, err)
	now, id := time.Now().Unix(), []double.Column{{Name: "id", Type: "bigint"}}
	project.Put(double.Table{Name: "a_new", Columns: id, Owner: "ALIYUN$ops", Created: now, LastDDL: now})
	project.Put(double.Table{Name: "b_altered", Columns: id, Owner: "ALIYUN$ops", Created: now, LastDDL: now + 1})
	project.Put(double.Table{Name: "c_renamed", Columns: id, Owner: "ALIYUN$ops", Created: now - 3600, LastDDL: now})

	witnesses, err := historian.Witnesses(t.Context(), lists.Map(mustRead(t, reader, "*"), func(table source.Table) source.ChangedTable {
		return source.ChangedTable{Name: table.Name, Since: mark}
	}))
	require.NoError(t, err)
	author, at := witnesses[0](checks.Change{Kind: checks.TableAdd}, nil, nil)
	assert.Equal(t, &checks.Author{Role: "ALIYUN$ops"}, author)
	assert.Equal(t, now, at.Unix())
	author, at = witnesses[0](checks.Change{Kind: checks.ColumnAdd}, nil, nil)
	assert.Nil(t, author)
	assert.Zero(t, at)
	author, at = witnesses[1](checks.Change{Kind: checks.TableAdd}, nil, nil)
	assert.Nil(t, author)
	assert.Equal(t, now, at.Unix())
	assert.Nil(t, witnesses[2])
}
