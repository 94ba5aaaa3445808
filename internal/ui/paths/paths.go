// Package paths spells the addresses of pages, for links, redirects and alerts.
// They are local: none has the base URL's prefix.
package paths

import (
	"fmt"
	"strconv"
	"strings"

	"schemawatch/internal/ui/field"
)

// The lists, and the pages that belong to no stored thing.
const (
	Incidents  = "/incidents"
	Changes    = "/changes"
	ChangesCSV = "/changes.csv"
	Datasets   = "/datasets"
	Tables     = "/tables"
	Rules      = "/rules"
	Templates  = "/templates"
	Import     = "/import"
	Sources    = "/sources"
	Diff       = "/diff"
	DiffDump   = "/diff/dump"
	Plans      = "/plans"
)

// The pages under Settings.
const (
	Settings    = "/settings"
	Invitations = "/settings/invitations"
	Account     = "/settings/account"
	Users       = "/settings/users"
	Tokens      = "/settings/tokens"
	Channels    = "/settings/channels"
	Deliveries  = "/settings/deliveries"
	Maintenance = "/settings/maintenance"
	Audit       = "/settings/audit"
)

// item is the address of a stored thing, or of a page below it.
func item(list string, id int64, below []string) string {
	return strings.Join(append([]string{list, strconv.FormatInt(id, 10)}, below...), "/")
}

// Source is the address of a source.
func Source(id int64, below ...string) string { return item(Sources, id, below) }

// Dataset is the address of a dataset.
func Dataset(id int64, below ...string) string { return item(Datasets, id, below) }

// Rule is the address of a rule.
func Rule(id int64, below ...string) string { return item(Rules, id, below) }

// Template is the address of a saved template.
func Template(id int64, below ...string) string { return item(Templates, id, below) }

// Table is the address of a table.
func Table(id int64, below ...string) string { return item(Tables, id, below) }

// Run is the address of a run.
func Run(id int64, below ...string) string { return item("/runs", id, below) }

// Scan is the address of a scan.
func Scan(id int64, below ...string) string { return item("/scans", id, below) }

// Incident is the address of an incident.
func Incident(id int64, below ...string) string { return item(Incidents, id, below) }

// Group is the address of a group of incidents.
func Group(id int64, below ...string) string { return item(Incidents+"/groups", id, below) }

// Plan is the address of a plan.
func Plan(id int64, below ...string) string { return item(Plans, id, below) }

// Channel is the address of an alert channel.
func Channel(id int64, below ...string) string { return item(Channels, id, below) }

// Delivery is the address of a delivery.
func Delivery(id int64, below ...string) string { return item(Deliveries, id, below) }

// Window is the address of a maintenance window.
func Window(id int64, below ...string) string { return item(Maintenance, id, below) }

// User is the address of a user.
func User(id int64, below ...string) string { return item(Users, id, below) }

// Invitation is the address of an invitation.
func Invitation(id int64, below ...string) string { return item(Invitations, id, below) }

// Token is the address of a token.
func Token(id int64, below ...string) string { return item(Tokens, id, below) }

// Check shows what one rule found for one table in a scan.
func Check(scanID, ruleID, tableID int64) string {
	return fmt.Sprintf("/scans/%d/rules/%d/tables/%d", scanID, ruleID, tableID)
}

// Version compares a version of a table with the one before it.
func Version(tableID, versionID int64) string {
	return Filtered(Table(tableID, "compare"), field.To, versionID)
}

// IncidentsOf lists a dataset's incidents, open and closed.
func IncidentsOf(datasetID int64) string {
	return Filtered(Filtered(Incidents, field.State, "all"), field.Dataset, datasetID)
}

// MatchRule shows the edit that would make a rule fit a table.
func MatchRule(ruleID, tableID int64) string {
	return Filtered(Rule(ruleID, "match"), field.Table, tableID)
}

// New is the form for a new member of a list.
func New(list string) string { return list + "/new" }

// NewDataset is the form for a dataset of a source.
func NewDataset(sourceID int64) string { return Filtered(New(Datasets), field.Source, sourceID) }

// NewRule is the editor for a new rule of a dataset.
func NewRule(datasetID int64) string { return Filtered(New(Rules), field.Dataset, datasetID) }

// NewRuleFrom is NewRule with a template, if that is not "". A dataset of 0 is chosen first.
func NewRuleFrom(datasetID int64, template string) string {
	path := New(Rules)
	if datasetID != 0 {
		path = NewRule(datasetID)
	}
	if template != "" {
		path = Filtered(path, field.Template, template)
	}
	return path
}

// Filtered adds a parameter to an address.
func Filtered[T ~string | int64](path string, name field.Key, value T) string {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	return path + separator + field.Values{name: {fmt.Sprint(value)}}.Encode()
}

// WithQuery adds a page's filters to a path, so that a row's button leads back to them.
func WithQuery(path string, query field.Values) string {
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}
