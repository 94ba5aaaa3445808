package dbt

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// SniffBytes is how much of a file's start IsManifest looks at.
const SniffBytes = 4096

// IsManifest tells a manifest by the metadata with which dbt starts it.
func IsManifest(start []byte) bool {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), start[:min(len(start), SniffBytes)])
	kind := artifactKind.FindSubmatch(text)
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && bytes.Contains(text, []byte(`"dbt_schema_version"`)) &&
		kind != nil && string(kind[1]) == "manifest"
}

// Contract is a model whose contract is enforced, with the keys that a manifest gives it.
type Contract struct {
	ResourceType string `json:"resource_type"`
	Name         string `json:"name"`
	Schema       string `json:"schema"`
	Alias        string `json:"alias"`
	Config       struct {
		Materialized string `json:"materialized"`
		Contract     struct {
			Enforced   bool  `json:"enforced"`
			AliasTypes *bool `json:"alias_types,omitempty"`
		} `json:"contract"`
	} `json:"config"`
	Columns Columns `json:"columns"`
}

// Table names the model's table, without quotes.
func (c Contract) Table() (schema, name string) {
	return unquoted(c.Schema), unquoted(cmp.Or(c.Alias, c.Name))
}

// Column is one column of a Contract.
type Column struct {
	Name     string `json:"name"`
	DataType string `json:"data_type"`
	Quote    bool   `json:"quote,omitempty"`
}

// Columns keep the order that they have in the manifest, where they are an object.
type Columns []Column

// UnmarshalJSON reads an object or a list.
func (c *Columns) UnmarshalJSON(data []byte) error {
	s := stream{Decoder: json.NewDecoder(bytes.NewReader(data))}
	return s.entries(func(key string) error {
		column := Column{Name: key}
		err := s.Decode(&column)
		*c = append(*c, column)
		return err
	})
}

// Contracts lists a manifest's enforced contracts.
func Contracts(file io.Reader) ([]Contract, error) {
	_, contracts, err := readContracts(file)
	return contracts, err
}

func readContracts(file io.Reader) (about metadata, contracts []Contract, err error) {
	kept := 0
	about, err = readManifest(file, func(s *stream, name string) error {
		if name != "nodes" {
			return s.skip()
		}
		return s.entries(func(id string) error {
			var c Contract
			if err := s.decode(id, &c); err != nil || c.ResourceType != "model" || !c.Config.Contract.Enforced {
				return err
			}
			contracts = append(contracts, c)
			if kept += c.size(); kept > maxKeptBytes {
				return errTooMuchKept
			}
			return nil
		})
	})
	return about, contracts, err
}

func (c Contract) size() int {
	const perContract, perColumn = 400, 100
	total := perContract + len(c.Name) + len(c.Schema) + len(c.Alias) + len(c.Config.Materialized)
	for _, column := range c.Columns {
		total += perColumn + len(column.Name) + len(column.DataType)
	}
	return total
}

// OnlyContracts cuts a manifest down to one with just its contracts, which is small enough to send and to show.
func OnlyContracts(file io.Reader) ([]byte, error) {
	about, contracts, err := readContracts(file)
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(struct {
		Metadata metadata   `json:"metadata"`
		Nodes    []Contract `json:"nodes"`
	}{about, contracts}, "", " ")
}
