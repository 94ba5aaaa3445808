package checks

import (
	"encoding/json"
	"slices"
)

// AttributeName names something that a column's definition says besides its type, nullability, default and comment.
type AttributeName string

// The names are stored, and shown as they are. A column that has the plain or usual value does not list the attribute.
const (
	AttributeCharacterSet AttributeName = "character set"
	AttributeCollation    AttributeName = "collation"
	// AttributeGeneration is the SQL that computes a generated column.
	AttributeGeneration AttributeName = "generation"
	// AttributeGenerationStorage is "stored" or "virtual", on generated columns only.
	AttributeGenerationStorage AttributeName = "generation storage"
	// AttributeIdentity is set where the engine numbers the rows. It starts with IdentityAlways
	// if writers may not give a value. It never holds a counter.
	AttributeIdentity AttributeName = "identity"
	// AttributeVisibility is set on a column that SELECT * leaves out, in the engine's word for that.
	AttributeVisibility AttributeName = "visibility"
	// AttributeOnUpdate is the SQL that sets the column when its row is updated.
	AttributeOnUpdate    AttributeName = "on update"
	AttributeSRID        AttributeName = "SRID"
	AttributeAggregation AttributeName = "aggregation"
	AttributeMasking     AttributeName = "masking"
	AttributeEncryption  AttributeName = "encryption"
	AttributeCompression AttributeName = "compression"
	AttributeStorage     AttributeName = "storage"
	// AttributeOptions holds an engine's remaining words about a column, in a fixed order.
	AttributeOptions AttributeName = "options"
)

// IdentityAlways starts the identity of a column that refuses values from writers.
const IdentityAlways = "always"

// ColumnAttribute is one attribute of a column, in the engine's own words.
type ColumnAttribute struct {
	Name  AttributeName `json:"name"`
	Value string        `json:"value"`
	// Unknown is true if the attribute was read for the table, but not for this column.
	Unknown bool `json:"unknown,omitempty"`
}

// ColumnAttributes is a list of attributes. It is kept encoded, so that columns can be compared with == and can share one.
type ColumnAttributes struct{ encoded string }

// AttributesOf makes a list of attributes that are in order of name.
func AttributesOf(attributes ...ColumnAttribute) ColumnAttributes {
	if len(attributes) == 0 {
		return ColumnAttributes{}
	}
	e := encoding{}.number(len(attributes))
	for _, a := range attributes {
		e = e.text(string(a.Name)).text(a.Value).flag(a.Unknown)
	}
	return ColumnAttributes{string(e)}
}

// IsZero reports whether the list is empty.
func (l ColumnAttributes) IsZero() bool { return l.encoded == "" }

// All yields the attributes in order.
func (l ColumnAttributes) All(yield func(ColumnAttribute) bool) {
	d := decoder{data: []byte(l.encoded), shared: l.encoded}
	for range d.length() {
		if !yield(d.attribute()) {
			return
		}
	}
}

// MarshalJSON writes an array.
func (l ColumnAttributes) MarshalJSON() ([]byte, error) { return json.Marshal(slices.Collect(l.All)) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (l *ColumnAttributes) UnmarshalJSON(data []byte) error {
	var attributes []ColumnAttribute
	err := json.Unmarshal(data, &attributes)
	*l = AttributesOf(attributes...)
	return err
}

// Attribute returns an attribute's value, which is empty if the column has none.
func (c *Column) Attribute(name AttributeName) string { return c.attribute(name).Value }

func (c *Column) attribute(name AttributeName) ColumnAttribute {
	for a := range c.Attributes.All {
		if a.Name == name {
			return a
		}
	}
	return ColumnAttribute{Name: name}
}

// SetAttribute sets an attribute, or removes it if the value is empty.
func (c *Column) SetAttribute(name AttributeName, value string) {
	c.put(ColumnAttribute{Name: name, Value: value})
}

// ForgetAttribute marks an attribute as unknown for this column alone.
func (c *Column) ForgetAttribute(name AttributeName) {
	c.put(ColumnAttribute{Name: name, Unknown: true})
}

// put keeps the list in order.
func (c *Column) put(attribute ColumnAttribute) {
	if c.attribute(attribute.Name) == attribute {
		return
	}
	var list []ColumnAttribute
	at := 0
	for a := range c.Attributes.All {
		if a.Name != attribute.Name {
			list = append(list, a)
		}
		if a.Name < attribute.Name {
			at++
		}
	}
	if attribute.Value != "" || attribute.Unknown {
		list = slices.Insert(list, at, attribute)
	}
	c.Attributes = AttributesOf(list...)
}
