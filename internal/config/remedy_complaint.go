package config

import (
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/incident"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/scan/catalog"
	"schemawatch/models"
)

// complaint is an incident, or a group of alike ones, for which there may be a remedy.
type complaint struct {
	q       models.Queries
	dataset models.Dataset
	rule    models.Rule
	// incidents has the open ones first. Of a large group, it has just some.
	incidents []models.Incident
	group     models.GroupSummary
}

// mostMembers is how many of a group's tables are looked at by name.
const mostMembers = 500

func loadComplaint(q models.Queries, target RemedyTarget) (c complaint, err error) {
	c.q = q
	if target.GroupID == 0 {
		c.incidents = make([]models.Incident, 1)
		c.incidents[0], err = q.Incident(target.IncidentID)
	} else if c.group, err = q.GroupSummary(target.GroupID); err == nil {
		var members models.Paged[models.Incident]
		members, err = q.GroupMembers(target.GroupID, "", models.Page{Number: 1, Size: mostMembers, Rough: true})
		c.incidents = members.Items
	}
	if err == nil && len(c.incidents) > 0 {
		c.dataset, c.rule = c.incidents[0].Dataset, c.incidents[0].Rule
	}
	return c, err
}

// wantsRemedy is also true once a change was reverted, as a nightly job's is before anyone looks.
func (c complaint) wantsRemedy() bool {
	return len(c.incidents) > 0 && c.dataset.DeletedAt == nil && c.rule.ID != 0 && c.rule.DeletedAt == nil &&
		(c.incidents[0].Open() || c.incidents[0].CloseReason == models.Reverted)
}

func (c complaint) has(r Remedy) bool {
	return c.dataset.Grace >= r.Grace && len(lists.Without(r.Exclude, c.dataset.Exclude))+len(lists.Without(r.Shards, c.dataset.Shards)) == 0 &&
		len(lists.Without(r.Ignore, c.rule.Spec.IgnoreColumns)) == 0
}

func (c complaint) hasChange(kind checks.ChangeKind) bool {
	return slices.ContainsFunc(c.incidents[0].Detail.Changes, func(change checks.Change) bool { return change.Kind == kind })
}

// knownTables lists the tables that the dataset has had, and which of them it watches and are still there.
func (c complaint) knownTables() (names []checks.TableName, watched map[checks.TableName]bool, err error) {
	tables, err := c.q.TablesEverIn(c.dataset)
	coverage, watched := catalog.CoverageOf(c.dataset), map[checks.TableName]bool{}
	for _, table := range tables {
		if table.SnapshotID != 0 {
			name := nameOf(table)
			names, watched[name] = append(names, name), !table.Dropped && coverage.Covers(table, nil)
		}
	}
	return names, watched, err
}

func nameOf(table models.Table) checks.TableName {
	selector, _ := checks.ParseStoredName(table.Name)
	return selector.TableName()
}

// missedItsDrop reports whether a column that a table has beyond its peers' is one that the reference has dropped.
// The table is then a migration's straggler, and ignoring the column would hide just that.
func (c complaint) missedItsDrop(column string) (bool, error) {
	references, err := c.q.TablesNamedExactly(c.dataset.SourceID, []string{c.incidents[0].Detail.Against})
	if err != nil || len(references) == 0 {
		return false, err
	}
	filter := models.ChangeFilter{TableID: references[0].ID, Kind: checks.ColumnDelete, Search: column}
	drops, err := c.q.Changes(filter, models.Page{Number: 1, Size: mostMembers})
	return slices.ContainsFunc(drops.Items, func(drop models.Change) bool { return drop.Detail.Column == column }), err
}

// ruleMayDiffer is false for a rule that a locked template dictates.
func (c complaint) ruleMayDiffer(edited checks.Rule) (bool, error) {
	_, err := completeRule(c.q, edited)
	if len(problem.All(err)) > 0 {
		return false, nil
	}
	return err == nil, err
}

// accepting has a remedy accept those of the open incidents that it would have prevented, and say so.
func (c complaint) accepting(r Remedy, prevented func(models.Incident) bool) Remedy {
	open := lists.Keep(c.incidents, models.Incident.Open)
	r.accept.Incidents = lists.Map(lists.Keep(open, prevented), func(i models.Incident) incident.Seen {
		return incident.Seen{ID: i.ID, Revision: i.Revision}
	})
	switch count := len(r.accept.Incidents); {
	case len(open) == 0:
	case count == 0:
		r.Effect += " " + c.these("stays open.", "stay open.")
	case count < c.group.Open:
		r.Effect += " Of these incidents, " + plain.Count(count, "is", "are") + " accepted, and the others stay open."
	default:
		r.Effect += " " + c.these("is accepted.", "are accepted.")
	}
	return r
}

func (c complaint) these(one, several string) string {
	if c.group.ID == 0 {
		return "This incident " + one
	}
	return "These incidents " + several
}
