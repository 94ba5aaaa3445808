package view

import (
	"fmt"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/config"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/query"
	"schemawatch/internal/ui/paths"
	"schemawatch/models"
)

// Incident is an incident's page.
type Incident struct {
	Form
	query.IncidentTimeline
	Paging     Paging
	Discussion Discussion
	Offer      config.Offer
}

func (v Incident) Title() string { return fmt.Sprintf("Incident %d", v.ID) }

// AmongPeers is true under a same schema rule.
func (v Incident) AmongPeers() bool {
	return v.Kind == models.ExpectationIncident && v.Rule.Spec.Kind == checks.SameRule
}

func (v Incident) HasComparison() bool {
	return (v.Before != nil || v.After != nil) && (v.Kind == models.ChangeIncident || len(v.Detail.Changes) > 0)
}

func (v Incident) Comparison() Comparison {
	before := "Before the incident"
	if v.Detail.Against != "" {
		before = "Reference: " + plain.Line(v.Detail.Against)
	}
	return Comparison{
		BeforeLabel: before, AfterLabel: fmt.Sprintf("At revision %d", v.Revision),
		Before: v.Before, After: v.After, Changes: slices.Concat(v.Detail.Changes, v.Detail.Apart),
	}
}

// StepLink leads to the check behind a step, or to the scan where no one rule is.
func (v Incident) StepLink(step models.IncidentRevision) Link {
	l := Link{Label: fmt.Sprintf("scan %d", step.ScanID)}
	switch {
	case !v.ScansKept[step.ScanID]:
	case v.RuleID == 0:
		l.Path = paths.Scan(step.ScanID)
	default:
		l.Path = paths.Check(step.ScanID, v.RuleID, v.TableID)
	}
	return l
}

func (v Incident) Advice() string {
	switch {
	case v.AmongPeers():
		return "It closes when the table matches its peers again: change the tables or the rule, and scan. It cannot be accepted."
	case v.Kind == models.ExpectationIncident:
		return "It closes when the expected schema holds again: change the table or the rule, and scan. It cannot be accepted."
	case v.Kind == models.ReadErrorIncident:
		return "It closes when the read works again. Baselines are unchanged."
	case v.AcknowledgedAt != nil:
		return "It stays open until the change is accepted or reverted."
	default:
		return "Accept the change if it is intended. Acknowledge it to say that you are looking into it; it stays open."
	}
}

// IncidentSubject is the table, or the dataset when the whole source is down.
func IncidentSubject(incident models.Incident) string {
	if incident.TableID == 0 {
		return incident.Dataset.Name
	}
	return plain.Line(incident.Table.Name)
}

// SeenValue names an incident and the revision of it that the page shows.
func SeenValue(incident models.Incident) string {
	return fmt.Sprintf("%d:%d", incident.ID, incident.Revision)
}

func Acceptable(incident *models.Incident) bool {
	return incident != nil && incident.Open() && incident.Kind == models.ChangeIncident
}

func ClosingWords(incident models.Incident) string {
	switch {
	case incident.ClosedBy == "":
		return plain.Capitalised(incident.CloseReason)
	case incident.CloseReason == models.Accepted:
		return "Accepted by " + incident.ClosedBy
	default:
		return plain.Capitalised(incident.CloseReason) + " after an edit by " + incident.ClosedBy
	}
}
