package plan

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/lineage"
)

// Draft is the changes of a comparison, before they are planned.
type Draft struct {
	SourceID int64
	Tables   []Table
}

// Table is one table of a draft, which has at least one change.
type Table struct {
	Name    string
	Changes []checks.Change
	// Proposed is nil for a drop.
	Proposed   *checks.Schema `json:"-"`
	Downstream *lineage.Impact
}

// ChangeCount counts the changes of all tables.
func (d Draft) ChangeCount() (count int) {
	for _, t := range d.Tables {
		count += len(t.Changes)
	}
	return count
}

func (t Table) encodedSchema() ([]byte, error) {
	if t.Proposed == nil {
		return nil, nil
	}
	return t.Proposed.MarshalBinary()
}

// A page carries its draft, so that what is planned is what was shown, whatever has happened to the sources since.
const (
	maxPackedBytes   = 1 << 20
	maxUnpackedBytes = 32 << 20
)

type packedDraft struct {
	Draft
	Schemas [][]byte
}

// Pack writes a draft for a form. It gives "" for one that is too large.
func (d Draft) Pack() (string, error) {
	whole := packedDraft{Draft: d}
	for _, t := range d.Tables {
		schema, err := t.encodedSchema()
		if err != nil {
			return "", err
		}
		whole.Schemas = append(whole.Schemas, schema)
	}
	text, err := json.Marshal(whole)
	if err != nil || len(text) > maxUnpackedBytes {
		return "", err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(text) // A buffer takes all.
	if err := packer.Close(); err != nil || packed.Len() > maxPackedBytes {
		return "", err
	}
	return base64.RawURLEncoding.EncodeToString(packed.Bytes()), nil
}

var errDamaged = problem.New(problem.BadInput, "The form has lost its comparison. Compare the sources again.")

// Unpack reads what Pack wrote.
func Unpack(text string) (Draft, error) {
	unpacker, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(text)))
	if err != nil {
		return Draft{}, errDamaged
	}
	var whole packedDraft
	if json.NewDecoder(io.LimitReader(unpacker, maxUnpackedBytes)).Decode(&whole) != nil || len(whole.Schemas) != len(whole.Tables) {
		return Draft{}, errDamaged
	}
	seen := make(map[string]bool, len(whole.Tables))
	for i := range whole.Tables {
		t := &whole.Tables[i]
		if _, err := checks.ParseStoredName(t.Name); err != nil || seen[t.Name] || strings.ContainsRune(t.Name, 0) || len(t.Changes) == 0 {
			return Draft{}, errDamaged
		}
		seen[t.Name] = true
		if len(whole.Schemas[i]) > 0 {
			if t.Proposed = new(checks.Schema); t.Proposed.UnmarshalBinary(whole.Schemas[i]) != nil {
				return Draft{}, errDamaged
			}
		}
	}
	return whole.Draft, nil
}
