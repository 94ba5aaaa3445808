package catalog

import (
	"bytes"
	"context"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/source"
)

// Fetch asks a source for the tables of a request, whose selectors may lack their schema.
func Fetch(ctx context.Context, reader source.Reader, request source.Request) ([]source.Table, error) {
	selectors := request.Selectors
	request.Selectors = nil
	if request.Progress == nil {
		request.Progress = func(int) {}
	}
	for _, selector := range selectors {
		if selector.Schema.Text == "" {
			selector.Schema.Text = reader.Server().DefaultSchema
		}
		if selector.Schema.Text != "" {
			request.Selectors = append(request.Selectors, selector)
		}
	}
	if len(request.Selectors) == 0 {
		return nil, nil
	}
	return reader.Read(ctx, request)
}

// Read is Fetch and Add.
func (c *Catalog) Read(ctx context.Context, reader source.Reader, selectors []checks.Selector) error {
	answer, err := Fetch(ctx, reader, source.Request{Selectors: selectors})
	if err != nil {
		return err
	}
	return c.Add(answer)
}

// Add takes some of a source's answer. Its only errors are those of Lookup and Snapshots.
func (c *Catalog) Add(answer []source.Table) error {
	if err := c.lookUp(answer); err != nil {
		return err
	}
	hashes, err := c.keepUnread(answer)
	if err != nil {
		return err
	}
	for i := range answer {
		read := &answer[i]
		t := c.entryFor(read)
		t.State, t.Err, t.Sample, t.Packed = Present, read.Err, nil, Packed{}
		c.takeShapes(t, read)
		switch {
		case read.Err != nil:
			t.State = Unreadable
		case c.Spool != nil:
			t.pack(&read.Schema, hashes[i], c.Spool)
		default:
			t.Sample = &read.Schema
		}
	}
	return nil
}

func (c *Catalog) entryFor(read *source.Table) *Table {
	t := c.Entry(read.Name)
	if c.FoldsTableNames && !t.EverRead() {
		// A table that was rebuilt in another letter case keeps its baseline.
		if known := lists.Keep(c.LookAlikes(read.Name.Selector()), (*Table).EverRead); len(known) > 0 {
			return known[0]
		}
	}
	return t
}

func (c *Catalog) lookUp(answer []source.Table) error {
	if c.Lookup == nil {
		return nil
	}
	var unknown []string
	for i := range answer {
		name := answer[i].Name.Relative(c.DefaultSchema)
		if t := c.known(name); t == nil || t.Row.ID == 0 {
			unknown = append(unknown, name.String())
		}
	}
	rows, err := c.Lookup(unknown)
	c.remember(rows, func(*Table) Prior { return Prior{} })
	return err
}

// Packed is a table's schema in little memory: the store's snapshot where that is the same, or else its encoding.
type Packed struct {
	Hash     checks.Hash
	ObjectID int64
	Columns  int
	// SnapshotID is 0 until the store has the schema. Body is zero if the store had it as the table's.
	SnapshotID int64
	Body       Body
}

func (t *Table) pack(schema *checks.Schema, hash checks.Hash, spool *Spool) {
	t.Packed = Packed{Hash: hash, ObjectID: schema.ObjectID, Columns: len(schema.Columns)}
	if bytes.Equal(t.Hash[:], t.Row.Hash) {
		t.SnapshotID = t.Row.SnapshotID
		return
	}
	body, _ := schema.MarshalBinary() // It never fails.
	t.Body = spool.Put(body)
}
