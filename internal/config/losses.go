package config

import (
	"crypto/sha256"
	"fmt"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/spec/schedule"
	"schemawatch/internal/wording"
	"schemawatch/models"
)

// LossKind sorts what an edit can take away.
type LossKind string

// The kinds of loss, gravest first.
const (
	IncidentClosed   LossKind = "incident_closed"
	RuleDeleted      LossKind = "rule_deleted"
	RuleDisabled     LossKind = "rule_disabled"
	RuleOverwritten  LossKind = "rule_overwritten"
	RuleWeakened     LossKind = "rule_weakened"
	TablesUnwatched  LossKind = "tables_unwatched"
	SettingRemoved   LossKind = "setting_removed"
	TemplateReplaced LossKind = "template_replaced"
)

// Loss is one thing that an edit takes away.
type Loss struct {
	Kind LossKind
	// Dataset is empty for a template.
	Dataset string
	// Text is a sentence, the same for pages and commands.
	Text   string
	RuleID int64
	// IncidentID and revision are set for IncidentClosed.
	IncidentID int64
	revision   int
}

// Losses are all that an edit takes away. As an error, they say that
// nothing was saved because the person has not agreed to them.
type Losses []Loss

// Count counts those of one kind.
func (l Losses) Count(kind LossKind) int {
	return len(lists.Keep(l, func(loss Loss) bool { return loss.Kind == kind }))
}

// Digest identifies the losses, so that agreeing to them agrees to no later incident or revision.
func (l Losses) Digest() string {
	sum := sha256.New()
	for _, loss := range l {
		fmt.Fprintln(sum, loss)
	}
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}

func (l Losses) Error() string { return l.Unwrap().Error() }

func (l Losses) Unwrap() error {
	return problem.New(problem.Stale, "This would take away %s, so nothing was saved. Agree to that first.", plain.Count(len(l), "thing", "things"))
}

// lose notes a loss once, though a file may reach a rule both through its template and its dataset.
func (tx *editTx) lose(loss Loss, format string, args ...any) {
	loss.Text = plain.Line(fmt.Sprintf(format, args...))
	if tx.lost == nil {
		tx.lost = map[Loss]bool{}
	}
	if !tx.lost[loss] {
		tx.lost[loss] = true
		tx.losses = append(tx.losses, loss)
	}
}

// noteLosses lists what a draft that was just saved has taken away. Unwatched are the tables that left the dataset.
func (tx *editTx) noteLosses(d *draft, watched catalog.Watched, unwatched []string, closed []models.Incident) {
	of := func(kind LossKind) Loss { return Loss{Kind: kind, Dataset: d.dataset.Name} }
	for _, incident := range closed {
		loss := of(IncidentClosed)
		loss.IncidentID, loss.revision = incident.ID, incident.Revision
		subject := incident.Table.Name
		if incident.TableID == 0 {
			subject = "the whole dataset"
		}
		tx.lose(loss, "Incident %d (%s, %s) closes as “no longer watched”.", incident.ID, incident.Level.Label(), subject)
	}
	saved := rulesByID(d.rules)
	for _, stored := range d.storedRules {
		edited, kept := saved[stored.ID]
		rule := edited.Spec
		loseRule := func(kind LossKind, how string) {
			tx.lose(Loss{Kind: kind, Dataset: d.dataset.Name, RuleID: stored.ID}, "The rule “%s” %s.", stored.Spec.Title(), how)
		}
		if !kept {
			loseRule(RuleDeleted, "is deleted, with its baselines")
			continue
		}
		if d.withoutTables[stored.ID] {
			loseRule(RuleDisabled, "is disabled, as none of its tables is in the dataset")
		} else if rule.Disabled && !stored.Spec.Disabled {
			loseRule(RuleDisabled, "is disabled")
		}
		if template := d.overwritten[stored.ID]; template != "" {
			loseRule(RuleOverwritten, fmt.Sprintf("is overwritten by the locked template “%s”", template))
		}
		for _, check := range wording.Weakened(stored.Spec, rule) {
			loseRule(RuleWeakened, "no longer "+check)
		}
		if tables := watched.LeftBy(stored.Spec.Tables, rule.Tables); len(tables) > 0 {
			loseRule(RuleWeakened, "no longer checks "+wording.Some(tables))
		}
	}
	if len(unwatched) > 0 {
		tx.lose(of(TablesUnwatched), "The dataset no longer watches %s.", wording.Some(unwatched))
	}
	tx.noteLostSettings(d.stored, d.dataset)
}

func (tx *editTx) noteLostSettings(before, after models.Dataset) {
	removed := Loss{Kind: SettingRemoved, Dataset: after.Name}
	if before.Live && !after.Live {
		tx.lose(removed, "The dataset is no longer live, so a change waits for the next scan.")
	}
	if before.Schedule != "" && after.Schedule == "" && after.Live {
		tx.lose(removed, "The schedule “%s” is removed, so no scan makes up for a change that is not noticed live.", before.Schedule)
	} else if before.Schedule != "" && after.Schedule == "" {
		tx.lose(removed, "The schedule “%s” is removed, so the dataset is only scanned on request.", before.Schedule)
	}
	if before.Grace > 0 && after.Grace == 0 {
		tx.lose(removed, "The grace of %s is removed, so a table that comes or goes counts at once.", schedule.GraceText(before.Grace))
	}
	if shards := lists.Without(before.Shards, after.Shards); len(shards) > 0 {
		tx.lose(removed, "The dataset no longer treats %s as shards, so one that expires is a drop.", wording.Some(lists.Map(shards, checks.Selector.String)))
	}
	if channels := lists.Without(before.Channels, after.Channels); len(channels) > 0 {
		tx.lose(removed, "The dataset no longer lists the %s %s.", plain.Noun(len(channels), "channel", "channels"), wording.Some(channels))
	}
	if before.Owner != "" && after.Owner == "" {
		tx.lose(removed, "The owner, %s, is removed.", before.Owner)
	}
	if len(before.Tags) > 0 && len(after.Tags) == 0 {
		tx.lose(removed, "The dataset's tags are removed: %s.", wording.Some(before.Tags))
	}
}
