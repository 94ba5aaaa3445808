package spec

import (
	"cmp"
	"reflect"
	"time"

	"schemawatch/checks"
)

// Dataset is all that a person can say of a dataset, apart from its rules.
type Dataset struct {
	Name string
	// Identity, if set, tells files which dataset this is, whatever its name.
	Identity string
	Source   SourceRef
	Tables   []checks.Selector
	Exclude  []checks.Selector
	// Shards are patterns whose tables form a series.
	Shards []checks.Selector
	// Grace is how long a table may be missing, new or different from its peers before that counts.
	Grace    time.Duration
	Schedule string
	Timezone string
	// Live asks for a scan whenever a server notices that the tables have changed.
	Live     bool
	Owner    string
	Tags     []string
	Channels []string
	// Filter is DataWorks' row filter. It is kept and never run.
	Filter string
	// At is where a file has the dataset. It is not one of its settings.
	At Position
}

// Equal compares every setting, so that a new one needs no edit here.
func (d Dataset) Equal(other Dataset) bool {
	d.At, other.At = Position{}, Position{}
	mine, theirs := reflect.ValueOf(d), reflect.ValueOf(other)
	for i := range mine.NumField() {
		a, b := mine.Field(i), theirs.Field(i)
		bothEmpty := a.Kind() == reflect.Slice && a.Len() == 0 && b.Len() == 0
		if !bothEmpty && !reflect.DeepEqual(a.Interface(), b.Interface()) {
			return false
		}
	}
	return true
}

// Or fills each setting that is empty from another dataset.
func (d Dataset) Or(other Dataset) Dataset {
	mine, theirs := reflect.ValueOf(&d).Elem(), reflect.ValueOf(other)
	for i := range mine.NumField() {
		if field := mine.Field(i); field.IsZero() || field.Kind() == reflect.Slice && field.Len() == 0 {
			field.Set(theirs.Field(i))
		}
	}
	return d
}

// Position is a place in a file, counted from 1. It is zero where there is no file.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// Compare orders positions as they stand in a file.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Line, other.Line), cmp.Compare(p.Column, other.Column))
}
