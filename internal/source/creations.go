package source

import (
	"context"
	"strconv"
	"sync"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/spec"
)

// Creations is the Historian of an engine whose catalog tells only when a table was made, and whose it is.
// The time of a table's last DDL says nothing of any one change, so it speaks of new tables alone.
type Creations struct {
	mu     sync.Mutex
	tables map[checks.TableName]Creation
}

// Creation is what a catalog says of a table. Its times are in Unix seconds, or 0.
type Creation struct {
	Owner            string
	Created, LastDDL int64
}

// Note takes a table while it is read. Old ones are left out, to save memory.
func (c *Creations) Note(name checks.TableName, creation Creation) {
	if time.Since(time.Unix(creation.Created, 0)) > 40*24*time.Hour {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tables == nil {
		c.tables = map[checks.TableName]Creation{}
	}
	c.tables[name] = creation
}

func (c *Creations) Bookmark(context.Context) (spec.Bookmark, error) {
	return spec.Bookmark{Place: strconv.FormatInt(time.Now().Unix(), 10)}, nil
}

func (c *Creations) Witnesses(_ context.Context, tables []ChangedTable) ([]Witness, error) {
	witnesses := make([]Witness, len(tables))
	for i, table := range tables {
		since, err := strconv.ParseInt(table.Since.Place, 10, 64)
		// One that is older came by a rename or a grant.
		if creation := c.tables[table.Name]; err == nil && creation.Created >= since {
			witnesses[i] = creation.witness
		}
	}
	return witnesses, nil
}

func (c Creation) witness(change checks.Change, _, _ *checks.Schema) (author *checks.Author, at time.Time) {
	if change.Kind != checks.TableAdd {
		return nil, at
	}
	// Any later DDL may have given the table to another.
	if c.Owner != "" && c.LastDDL == c.Created {
		author = &checks.Author{Role: c.Owner}
	}
	return author, time.Unix(c.Created, 0)
}
