package config

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"schemawatch/internal/connector"
	"schemawatch/internal/incident"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/scan"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// draft is a dataset and its rules as an edit wants them, beside how they are stored.
type draft struct {
	dataset     models.Dataset
	rules       []models.Rule
	stored      models.Dataset
	storedRules []models.Rule

	// withoutTables holds the rules that fitRules disabled, and overwritten the template that changed each rule.
	withoutTables map[int64]bool
	overwritten   map[int64]string
}

func (tx *editTx) draftOf(id int64) (*draft, error) {
	dataset, err := tx.Dataset(id)
	if err != nil {
		return nil, err
	}
	rules, err := tx.RulesOf(id)
	return &draft{dataset: dataset, rules: slices.Clone(rules), stored: dataset, storedRules: rules}, err
}

func rulesByID(rules []models.Rule) map[int64]models.Rule {
	byID := make(map[int64]models.Rule, len(rules))
	for _, rule := range rules {
		byID[rule.ID] = rule
	}
	return byID
}

// setSpec checks a dataset's own settings and puts them in the draft.
func (tx *editTx) setSpec(d *draft, settings spec.Dataset) error {
	settings.Name = strings.TrimSpace(settings.Name)
	problems := spec.CheckName(settings.Name)
	if len(problems) == 0 {
		other, taken, err := tx.DatasetNamed(settings.Name)
		if err != nil {
			return err
		}
		if taken && other.ID != d.dataset.ID {
			problems = append(problems, problem.InField("name", "A dataset named %q exists already. Choose another name, or edit that one.", settings.Name))
		}
	}
	// CheckName is stricter than CheckDataset, which would only repeat its problem.
	rest := settings
	rest.Name = ""
	problems = append(problems, rulefile.CheckDataset(rest)...)
	src, err := connector.Find(tx.Queries, settings.Source)
	if err := collectProblems(&problems, err); err != nil {
		return err
	}
	if len(problems) > 0 {
		return problems
	}
	if err := tx.checkIdentity(d.stored, settings.Identity); err != nil {
		return err
	}
	d.dataset.Unnamed = d.dataset.Unnamed && d.dataset.Name == settings.Name
	d.dataset.SourceID, d.dataset.Source = src.ID, src
	setSettings(&d.dataset, settings)
	return nil
}

func (tx *editTx) checkIdentity(stored models.Dataset, identity string) error {
	if identity == "" || identity == stored.Identity {
		return nil
	}
	others, err := tx.Datasets(models.DatasetFilter{Identity: identity})
	if len(others) > 0 {
		return problem.InField("identity", "The dataset %q has the identity %q already. Give each its own.", others[0].Name, identity)
	}
	return err
}

// setSettings is the inverse of models.Dataset.Spec, apart from the source. A test holds both to every field.
func setSettings(to *models.Dataset, from spec.Dataset) {
	to.Identity = from.Identity
	to.Name, to.Tables, to.Exclude, to.Filter = from.Name, from.Tables, from.Exclude, from.Filter
	to.Schedule, to.Timezone = strings.TrimSpace(from.Schedule), strings.TrimSpace(from.Timezone)
	if to.GraceEndsAt != nil {
		to.GraceEndsAt = new(to.GraceEndsAt.Add(from.Grace - to.Grace))
	}
	to.Live, to.Shards, to.Grace = from.Live, from.Shards, from.Grace
	to.Owner, to.Tags, to.Channels = strings.TrimSpace(from.Owner), from.Tags, from.Channels
}

// changed reports whether saving the draft would change what is watched.
func (d *draft) changed() bool {
	sameRule := func(a, b models.Rule) bool { return a.ID == b.ID && sameJSON(a.Spec, b.Spec) }
	return d.stored.ID == 0 || d.dataset.DeletedAt != nil || !d.dataset.Spec().Equal(d.stored.Spec()) ||
		!slices.EqualFunc(d.rules, d.storedRules, sameRule)
}

func sameJSON[T any](a, b T) bool {
	first, errA := json.Marshal(a)
	second, errB := json.Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

// saveRuleByHand saves a person's new or edited rule.
func (tx *editTx) saveRuleByHand(d *draft, rule models.Rule) (models.Rule, error) {
	i := slices.IndexFunc(d.rules, func(r models.Rule) bool { return r.ID == rule.ID })
	if i < 0 {
		i = len(d.rules)
		d.rules = append(d.rules, rule)
	}
	d.rules[i] = rule
	err := tx.saveByHand(d, saveAction(aRule, rule.ID), rule.Spec.Title())
	return d.rules[i], err
}

// saveByHand saves a person's edit, which files may then not overwrite.
func (tx *editTx) saveByHand(d *draft, action models.AuditAction, detail string) error {
	d.fitRules()
	if !d.changed() {
		return nil
	}
	d.dataset.Edited = true
	if err := tx.save(d); err != nil {
		return err
	}
	return tx.audit(action, d.dataset.Name, detail)
}

// save stores a draft, and all that follows from it.
func (tx *editTx) save(d *draft) error {
	dataset := &d.dataset
	tx.saved = append(tx.saved, d)
	tx.revise(&dataset.Revised)
	if dataset.Schedule != d.stored.Schedule || dataset.Timezone != d.stored.Timezone || dataset.Paused {
		scan.Reschedule(dataset, tx.Now)
	}
	if err := tx.SaveDataset(dataset); err != nil {
		return err
	}
	if err := tx.saveRules(d); err != nil {
		return err
	}
	if err := tx.resumeGrace(d); err != nil {
		return err
	}
	watched, err := catalog.WatchedBy(tx.Queries, *dataset, d.rules)
	if err != nil {
		return err
	}
	unwatched, err := watched.SaveMembers(tx.Tx.Tx, dataset)
	if err != nil {
		return err
	}
	if err := tx.SaveDataset(dataset); err != nil {
		return err
	}
	closed, err := incident.CloseUnwatched(tx.Tx, *dataset, watched.Includes)
	tx.noteLosses(d, watched, unwatched, closed)
	return err
}

func (tx *editTx) saveRules(d *draft) error {
	left := rulesByID(d.storedRules)
	for i := range d.rules {
		rule := &d.rules[i]
		stored, exists := left[rule.ID]
		delete(left, rule.ID)
		rule.DatasetID, rule.Position = d.dataset.ID, i
		edited := !exists || !sameJSON(stored.Spec, rule.Spec)
		if edited {
			tx.revise(&rule.Revised)
		}
		if edited || stored.Position != i {
			if err := tx.SaveRule(rule, d.dataset.Revision); err != nil {
				return err
			}
		}
	}
	for _, rule := range d.storedRules {
		if _, deleted := left[rule.ID]; !deleted {
			continue
		}
		if err := tx.DeleteRule(rule.ID, tx.Now); err != nil {
			return err
		}
	}
	return nil
}
