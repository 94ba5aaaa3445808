package alike

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
)

func changed(changes ...checks.Change) checks.Result { return checks.Result{Changes: changes} }

func added(column, dataType string) checks.Change {
	return checks.Change{Kind: checks.ColumnAdd, Column: column, After: dataType}
}

func newDefault(text string) checks.Result {
	return changed(checks.Change{Kind: checks.DefaultChange, Column: "id", After: text})
}

func renamed(from, to string) checks.Result {
	return changed(checks.Change{Kind: checks.TableDelete, Rename: &checks.Rename{From: from, To: to}})
}

func TestKeyLeavesOutWhatDiffersOnlyByTable(t *testing.T) {
	placed := added("a", "int")
	placed.Position, placed.Reason, placed.Hits = 7, "used by 1 view", []checks.Dependent{{Name: "v"}}
	ignored := added("_fivetran_id", "text")
	ignored.Ignored = true
	moved := func(from, to string) checks.Result {
		return changed(checks.Change{Kind: checks.ColumnIndexChange, Column: "a", Before: from, After: to})
	}
	missing := func(field string) checks.Result {
		return checks.Result{Violations: []checks.Violation{{Kind: checks.MissingField, Field: field}}}
	}
	for name, c := range map[string]struct {
		acme, other checks.Result
		same        bool
	}{
		"position, reason and hits": {changed(placed), changed(added("a", "int")), true},
		"ignored column":            {changed(added("a", "int"), ignored), changed(added("a", "int")), true},
		"order of changes":          {changed(added("a", "int"), added("b", "int")), changed(added("b", "int"), added("a", "int")), true},
		"shifted move":              {moved("2", "5"), moved("3", "6"), true},
		"own type":                  {changed(added("a", "acme.mood")), changed(added("a", `"Big Co".mood`)), true},
		"own sequence":              {newDefault("nextval('acme.orders_id_seq')"), newDefault(`nextval('"Big Co".text_id_seq')`), true},
		"type named like the table": {changed(added("a", "text")), changed(added("a", "text")), true},
		"renames":                   {renamed("orders", "a"), renamed("text", "b"), true},
		"error":                     {checks.Result{Message: "No right to acme.orders."}, checks.Result{Message: `No right to "Big Co".text.`}, true},
		"violation":                 {missing("a"), missing("a"), true},

		"another column":          {changed(added("a", "int")), changed(added("b", "int")), false},
		"another type":            {changed(added("a", "int")), changed(added("a", "bigint")), false},
		"one more change":         {changed(added("a", "int")), changed(added("a", "int"), added("b", "int")), false},
		"another tenant's type":   {changed(added("a", "acme.mood")), changed(added("a", "acme.mood")), false},
		"schema in a longer word": {changed(added("a", "acme2.mood")), changed(added("a", `"Big Co"2.mood`)), false},
		"rename and drop":         {renamed("orders", "a"), changed(checks.Change{Kind: checks.TableDelete}), false},
		"another error":           {checks.Result{Message: "No rights."}, checks.Result{Message: "Locked."}, false},
		"another missing field":   {missing("a"), missing("b"), false},
	} {
		assert.Equal(t, c.same, Key("acme.orders", c.acme) == Key("Big Co.text", c.other), name)
	}
}

func TestMergeKeepsEveryTablesHitsAndNoOnesMessage(t *testing.T) {
	finding := func(message string, views ...string) checks.Result {
		change := checks.Change{Kind: checks.ColumnDelete, Column: "total", Reason: message}
		for _, view := range views {
			change.Hits = append(change.Hits, checks.Dependent{Name: view})
		}
		return checks.Result{Message: message, Changes: []checks.Change{change}}
	}
	first := finding("Unlike a.", "all", "one")
	assert.Equal(t, finding("", "all", "one", "two"), Merge([]checks.Result{first, finding("Unlike b.", "all", "two")}))
	assert.Equal(t, finding("Unlike a.", "all", "one"), first)
}

func TestTheTablesOfOneStatementShareItsTime(t *testing.T) {
	start := time.Now()
	made := func(after time.Duration) checks.Change {
		return checks.Change{When: &checks.Period{At: start.Add(after)}}
	}
	when, _ := Made([]checks.Change{made(0), made(time.Millisecond)})
	assert.Equal(t, start, when.At)
	when, _ = Made([]checks.Change{made(0), made(time.Minute), made(0)})
	assert.Zero(t, when.At)
}
