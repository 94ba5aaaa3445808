package view

import (
	"fmt"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/config"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/ui/paths"
	"schemawatch/models"
)

// Confirmation asks before something is deleted or switched off.
type Confirmation struct {
	// Title is the question: "Delete the source shop?"
	Title string
	Text  string
	// Losses lists what goes with it.
	Losses []string
	// Button posts to the page's own path. Cancel is the path to go back to.
	Button, Cancel string
	// Agrees, if set, is the digest of the Losses of switching something off, which can be switched on again.
	Agrees string
	// Cascade, if set, labels a ticked box that decides whether the Losses go too.
	Cascade string
}

// DeleteSource asks before a source is deleted.
func DeleteSource(s models.Source, datasets []models.Dataset) Confirmation {
	c := Confirmation{
		Title:  fmt.Sprintf("Delete the source “%s”?", sourceLabel(s.Ref())),
		Text:   "The database itself is not touched. This deletes:",
		Losses: []string{"The connection, with any stored password or key"},
		Button: "Delete source", Cancel: paths.Source(s.ID),
	}
	const named = 10
	for _, dataset := range lists.First(datasets, named) {
		c.Losses = append(c.Losses, fmt.Sprintf("The dataset “%s”, with its rules and baselines. Its open incidents close.", dataset.Name))
	}
	if more := len(datasets) - named; more > 0 {
		c.Losses = append(c.Losses, plain.Count(more, "more dataset", "more datasets")+", likewise")
	}
	return c
}

// DeleteDataset asks before a dataset is deleted.
func DeleteDataset(d DatasetFrame) Confirmation {
	losses := []string{plain.Count(len(d.Rules), "rule", "rules") + ", with all baselines", "Its schedule, owner, tags and choice of channels"}
	if d.OpenIncidents > 0 {
		losses = append(losses, plain.Count(d.OpenIncidents, "open incident, which closes", "open incidents, which close")+" as “no longer watched”")
	}
	return Confirmation{
		Title: fmt.Sprintf("Delete the dataset “%s”?", d.Name), Text: "Its source and the history of its tables stay. This deletes:",
		Losses: losses, Button: "Delete dataset", Cancel: d.Path(),
	}
}

// SwitchRule asks before enabling or disabling a rule takes something else away. The rule is as it would be saved.
func SwitchRule(rule models.Rule, losses config.Losses, back string) Confirmation {
	verb := "Enable"
	if rule.Spec.Disabled {
		verb = "Disable"
	}
	// The title says as much.
	others := lists.Keep(losses, func(loss config.Loss) bool { return loss.Kind != config.RuleDisabled || loss.RuleID != rule.ID })
	return Confirmation{
		Title:  fmt.Sprintf("%s the rule “%s”?", verb, rule.Spec.Title()),
		Text:   "It keeps its baselines. This is what would be lost:",
		Losses: lists.Map(others, func(loss config.Loss) string { return loss.Text }),
		Button: verb + " rule", Cancel: back, Agrees: losses.Digest(),
	}
}

// DeleteRule asks before a rule is deleted.
func DeleteRule(rule models.Rule, dataset models.Dataset, openIncidents int) Confirmation {
	losses := []string{"Its baselines: the same rule made again starts with a first check"}
	switch rule.Spec.Kind {
	case checks.ExpectedRule:
		losses = []string{"What it expects: " + ExpectationInWords(rule.Spec.Expect)}
	case checks.SameRule:
		losses = []string{"The check that " + SamenessInWords(rule.Spec.Same) + " match"}
	default:
	}
	if openIncidents > 0 {
		losses = append(losses, plain.Count(openIncidents, "open incident, which closes", "open incidents, which close")+" as “no longer watched”")
	}
	return Confirmation{
		Title:  fmt.Sprintf("Delete the rule “%s”?", rule.Spec.Title()),
		Text:   fmt.Sprintf("Its past results stay in the scans of “%s”. This deletes:", dataset.Name),
		Losses: losses, Button: "Delete rule", Cancel: paths.Rule(rule.ID),
	}
}

// DeleteTemplate asks before a template is deleted. Users counts the rules made from it.
func DeleteTemplate(template models.Template, users int) Confirmation {
	text := fmt.Sprintf("A file that names %s is refused from now on, unless it brings the template along.", template.Ref())
	if users > 0 {
		text = plain.Count(users, "rule was", "rules were") + " made from it, and every rule keeps checking what it does now. " + text
	}
	return Confirmation{
		Title: fmt.Sprintf("Delete the template “%s”?", template.Name), Text: text,
		Button: "Delete template", Cancel: paths.Template(template.ID),
	}
}

// DeleteChannel asks before a channel is deleted.
func DeleteChannel(c models.ChannelUse) Confirmation {
	losses := []string{"Its settings and secrets", "Its entries in the delivery log"}
	if unsent := c.Pending + c.Failed; unsent > 0 {
		losses = append(losses, plain.Count(unsent, "alert that has", "alerts that have")+" not been delivered")
	}
	if len(c.ListedBy) > 0 {
		losses = append(losses, "Its place in the channels of "+plain.Count(len(c.ListedBy), "dataset", "datasets"))
	}
	return Confirmation{
		Title: fmt.Sprintf("Delete the channel “%s”?", c.Name), Text: "It gets no more alerts. This deletes:",
		Losses: losses, Button: "Delete channel", Cancel: paths.Channels,
	}
}

// EndWindow asks before a window is ended or cancelled.
func EndWindow(w models.MaintenanceWindow, now time.Time) Confirmation {
	if w.StartsAt.After(now) {
		return Confirmation{
			Title: "Cancel the maintenance window for " + MutedSubject(w) + "?", Button: "Remove window", Cancel: paths.Maintenance,
			Text: "It has not started. Alerts will go out as usual during that time.",
		}
	}
	return Confirmation{
		Title: "End the maintenance window for " + MutedSubject(w) + "?", Button: "End window", Cancel: paths.Maintenance,
		Text: "Alerts go out again, unless another window mutes them. Whatever it muted and is still open is announced at once.",
	}
}
