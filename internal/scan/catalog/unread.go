package catalog

import (
	"bytes"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// keepUnread gives tables the last known value of each fact that could not be read this time, as of a locked
// table. Its baseline would otherwise forget the fact, and a change to it would never be seen. It returns the hashes.
func (c *Catalog) keepUnread(answer []source.Table) ([]checks.Hash, error) {
	hashes := make([]checks.Hash, len(answer))
	var ids []int64
	var changed []int
	for i := range answer {
		hashes[i] = answer[i].Schema.Hash()
		t := c.entryFor(&answer[i])
		t.Partial = false
		if row := &t.Row; answer[i].Err == nil && row.SnapshotID != 0 && !bytes.Equal(hashes[i][:], row.Hash) {
			ids, changed = append(ids, row.SnapshotID), append(changed, i)
		}
	}
	if c.Snapshots == nil || len(ids) == 0 {
		return hashes, nil
	}
	last, err := c.Snapshots(ids...)
	if err != nil {
		return nil, err
	}
	for k, i := range changed {
		if filled := answer[i].Schema.FilledFrom(last[ids[k]]); filled != nil {
			c.entryFor(&answer[i]).Partial = lacksFacts(&answer[i].Schema, last[ids[k]], filled)
			answer[i].Schema, hashes[i] = *filled, filled.Hash()
		}
	}
	return hashes, nil
}

// lacksFacts tells a read that failed in part from one that has fewer facts for good. A view may have inherited
// some from the table that it replaced, or from a release that believed what MySQL says of its nulls.
func lacksFacts(read, last, filled *checks.Schema) bool {
	if read.Kind == checks.View || read.Kind == checks.MaterializedView {
		return filled.Collected.Has(checks.ViewQuery) && !read.Collected.Has(checks.ViewQuery)
	}
	return read.Kind == last.Kind && (read.Collected != filled.Collected || read.Kind == checks.BaseTable)
}
