package config

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/incident"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/spec/schedule"
	"schemawatch/models"
)

// Remedies offers and makes the small edits that keep routine work from opening incidents.
type Remedies struct{ *Editor }

// Remedy is one such edit. Just one of Grace, Exclude, Shards and Ignore is set.
type Remedy struct {
	Grace           time.Duration
	Exclude, Shards []checks.Selector
	Ignore          []string

	// Label is a button's. Effect says what pressing it does, also to the incidents.
	Label, Effect string
	// Rescan is true if it takes a scan for the incidents to follow.
	Rescan bool

	accept incident.Request
}

// Setting is the edit as a line of a rule file.
func (r Remedy) Setting() string {
	switch {
	case r.Grace > 0:
		return "grace: " + schedule.GraceText(r.Grace)
	case len(r.Exclude) > 0:
		return rulefile.ListLine("exclude", lists.Map(r.Exclude, checks.Selector.String))
	case len(r.Shards) > 0:
		return rulefile.ListLine("shards", lists.Map(r.Shards, checks.Selector.String))
	default:
		return rulefile.ListLine("ignoreColumns", r.Ignore)
	}
}

// ID identifies the edit and then all that comes with it, so that agreeing to it agrees to no later revision or table.
func (r Remedy) ID() string {
	return fmt.Sprintf("%s-%.8x", r.editID(), sha256.Sum256(fmt.Append(nil, r.Effect, r.accept)))
}

func (r Remedy) editID() string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(r.Setting()))) }

// RemedyTarget is an incident or else a group of them.
type RemedyTarget struct{ IncidentID, GroupID int64 }

// Offer is the remedies for what looks routine.
type Offer struct {
	Remedies []Remedy
	Dataset  models.Dataset
}

// Offer finds the remedies that are not in place yet.
func (s Remedies) Offer(ctx context.Context, target RemedyTarget) (Offer, error) {
	c, err := loadComplaint(s.Store.Read(ctx), target)
	if err != nil || !c.wantsRemedy() {
		return Offer{}, err
	}
	remedies, err := c.remedies()
	return Offer{slices.DeleteFunc(remedies, c.has), c.dataset}, err
}

// Apply makes the edit of a remedy that was offered, and accepts the incidents that it would have prevented.
// Asked again, it changes nothing and says that the remedy was not new.
func (s Remedies) Apply(ctx context.Context, actor string, target RemedyTarget, id string) (applied Offer, isNew bool, err error) {
	c, err := loadComplaint(s.Store.Read(ctx), target)
	if err != nil {
		return applied, false, err
	}
	remedies, err := c.remedies()
	if err != nil {
		return applied, false, err
	}
	remedy, found := lists.Find(remedies, func(r Remedy) bool { return strings.HasPrefix(id, r.editID()+"-") })
	applied = Offer{[]Remedy{remedy}, c.dataset}
	switch {
	case found && c.has(remedy):
		return applied, false, nil
	case !found || remedy.ID() != id || !c.wantsRemedy():
		return applied, false, problem.New(problem.Stale, "Nothing was saved, as the incident or its dataset has changed since you opened the page. This is how it stands now.")
	}
	err = s.edit(ctx, Edit{Actor: actor}, subject{}, func(tx *editTx) error { return tx.saveRemedy(c, remedy) })
	if err != nil || len(remedy.accept.Incidents)+len(remedy.accept.Groups) == 0 {
		return applied, true, err
	}
	remedy.accept.Actor, remedy.accept.Note = actor, "Routine. Added "+remedy.Setting()
	// An incident that has moved on in this very moment stays as it is.
	if _, err = (&incident.Service{Store: s.Store}).AcceptAll(ctx, remedy.accept); problem.Is(err, problem.Stale) {
		err = nil
	}
	return applied, true, err
}

func (tx *editTx) saveRemedy(c complaint, remedy Remedy) error {
	d, err := tx.draftOf(c.dataset.ID)
	if err != nil {
		return err
	}
	if len(remedy.Ignore) > 0 {
		rule, err := tx.Rule(c.rule.ID)
		if err != nil {
			return err
		}
		rule.Spec.IgnoreColumns = lists.Unique(slices.Concat(rule.Spec.IgnoreColumns, remedy.Ignore))
		if rule.Spec, err = completeRule(tx.Queries, rule.Spec); err != nil {
			return err
		}
		d.rules[slices.IndexFunc(d.rules, func(r models.Rule) bool { return r.ID == rule.ID })] = rule
		return tx.saveByHand(d, "rule.edit", rule.Spec.Title()+", added "+remedy.Setting())
	}
	settings := d.dataset.Spec()
	settings.Grace = max(settings.Grace, remedy.Grace)
	settings.Exclude = slices.Concat(settings.Exclude, lists.Without(remedy.Exclude, settings.Exclude))
	settings.Shards = slices.Concat(settings.Shards, lists.Without(remedy.Shards, settings.Shards))
	if err := tx.setSpec(d, settings); err != nil {
		return err
	}
	return tx.saveByHand(d, "dataset.edit", "added "+remedy.Setting())
}
