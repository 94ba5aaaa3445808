package channel

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/checks"
	"schemawatch/internal/spec"
)

func TestAnErrorOfTheWholeScanComesBeforeTheCut(t *testing.T) {
	var events []spec.Event
	for id := range int64(500) {
		events = append(events, changeEvent(id, fmt.Sprint("t", id), checks.Fail))
	}
	whole := spec.Event{Type: spec.Opened, IncidentID: 500, Kind: "read_error", Level: checks.Error}
	events = append(events, whole)

	sorted := worstFirst(events)
	assert.Len(t, sorted, 501)
	assert.Equal(t, []spec.Event{events[0], whole, events[1]}, sorted[:3])
	assert.Equal(t, "Schemawatch: Fail in 500 tables (Shop tables)", title(sampleMessage(events...)))
}

func TestAnIgnoredChangeIsNotCalledBreaking(t *testing.T) {
	change := checks.Change{Kind: checks.ColumnDelete, Column: "_etl", Before: "int", Breaking: true, Ignored: true}
	assert.Equal(t, "_etl deleted (int) · ignored", changeLine(change))
}

func TestASummaryHasNoFullStopBeforeASemicolon(t *testing.T) {
	assert.Equal(t, "The table is back; note added", oneLine([]string{"The table is back.", "note added"}))
}

func dropEvent(table string, groupID int64, hits ...checks.Dependent) spec.Event {
	return spec.Event{
		Type: spec.Opened, Level: checks.Fail, Table: table, GroupID: groupID, Message: "The table was dropped.",
		Changes: []checks.Change{{Kind: checks.TableDelete, Breaking: true, Hits: hits}},
	}
}

func TestACauseComesBeforeTheViewsThatItBroughtDown(t *testing.T) {
	top, middle := dropEvent("a_top", 0), dropEvent("b_middle", 0, checks.Dependent{Name: "a_top"})
	cause := spec.Event{Type: spec.Opened, Level: checks.Fail, Table: "orders", Changes: []checks.Change{
		{Kind: checks.ColumnDelete, Column: "total", Breaking: true, Hits: []checks.Dependent{{Name: "b_middle"}}},
	}}
	assert.Equal(t, []spec.Event{cause, middle, top}, worstFirst([]spec.Event{top, middle, cause}))
	cause.Level = checks.Warn
	assert.Equal(t, []spec.Event{middle, top, cause}, worstFirst([]spec.Event{top, middle, cause}))
}

func TestADropIsSaidOnce(t *testing.T) {
	assert.Equal(t, []string{"table dropped · breaking"}, details(dropEvent("orders", 0)))
	var group Bundle
	for _, n := range []int{1, 10, 11, 2, 20, 3, 4} {
		group = append(group, dropEvent(fmt.Sprint("t", n), 7))
	}
	assert.Equal(t, []string{"tables dropped · breaking", "In t1, t2, t3, t4, t10 and 2 more"}, group.details(sampleMessage(group...)))
}
