package config

import (
	"cmp"
	"context"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/scan"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// DefaultSchedule is what a dataset made in the browser starts with.
const DefaultSchedule = "hourly"

// Datasets edits datasets.
type Datasets struct{ *Editor }

// Create adds a dataset, with or without rules.
func (s Datasets) Create(ctx context.Context, edit Edit, settings spec.Dataset, rules ...checks.Rule) (dataset models.Dataset, err error) {
	err = s.edit(ctx, edit, subject{}, func(tx *editTx) error {
		d := &draft{}
		if err := tx.setSpec(d, settings); err != nil {
			return err
		}
		for _, written := range rules {
			rule, err := completeRule(tx.Queries, written)
			if err != nil {
				return err
			}
			d.rules = append(d.rules, models.Rule{Spec: rule})
		}
		err = tx.saveByHand(d, "dataset.create", "")
		dataset = d.dataset
		return err
	})
	return dataset, err
}

// Update edits a dataset's own settings. Its rules and their baselines stay.
func (s Datasets) Update(ctx context.Context, edit Edit, id int64, settings spec.Dataset) (dataset models.Dataset, err error) {
	err = s.edit(ctx, edit, subject{aDataset, id}, func(tx *editTx) error {
		d, err := tx.draftOf(id)
		if err != nil {
			return err
		}
		if err := tx.setSpec(d, settings); err != nil {
			return err
		}
		err = tx.saveByHand(d, "dataset.edit", "")
		dataset = d.dataset
		return err
	})
	return dataset, err
}

var errOnlyApply error = problem.New(problem.BadInput, "Only schemawatch apply saves sources and channels from a file. Remove them here.")

// Replace makes a dataset what a pasted file says: its rules, and its
// own settings too if the file has a dataset.
func (s Datasets) Replace(ctx context.Context, edit Edit, id int64, file rulefile.File) (dataset models.Dataset, err error) {
	if len(file.Documents) != 1 || len(file.Documents[0].Datasets) > 1 {
		return dataset, problem.New(problem.BadInput, "This page takes one dataset's rules. For a file with several datasets, use Import rules.")
	}
	if file.HasConnections() {
		return dataset, errOnlyApply
	}
	document := file.Documents[0]
	err = s.edit(ctx, edit, subject{aDataset, id}, func(tx *editTx) error {
		// A locked template edits its rules, so the draft is made after it.
		if _, err := tx.applyTemplates(file.Templates, ApplyRequest{ByHand: true}); err != nil {
			return err
		}
		d, err := tx.draftOf(id)
		if err != nil {
			return err
		}
		for _, spec := range document.Datasets {
			spec.Name = cmp.Or(spec.Name, d.dataset.Name)
			if err := tx.setSpec(d, spec); err != nil {
				return atPosition(spec.At, err)
			}
		}
		if len(document.Datasets) == 0 {
			// A file's own dataset has been checked against its rules already.
			check := checkNarrowed(d.dataset)
			for _, rule := range document.Rules {
				if err := check(rule.Rule); err != nil {
					return atPosition(rule.At, err)
				}
			}
		}
		if err := tx.setRules(d, document.Rules); err != nil {
			return err
		}
		err = tx.saveByHand(d, "dataset.edit", "from YAML")
		dataset = d.dataset
		return err
	})
	return dataset, err
}

// SetPaused stops or restarts a dataset's schedule and live scans. It can still be run by hand.
func (s Datasets) SetPaused(ctx context.Context, edit Edit, id int64, paused bool) error {
	return s.edit(ctx, edit, subject{aDataset, id}, func(tx *editTx) error {
		dataset, err := tx.Dataset(id)
		if err != nil || dataset.Paused == paused {
			return err
		}
		dataset.Paused = paused
		scan.Reschedule(&dataset, tx.Now)
		if err := tx.SaveDataset(&dataset); err != nil {
			return err
		}
		if paused {
			return tx.audit("dataset.pause", dataset.Name, "")
		}
		return tx.audit("dataset.resume", dataset.Name, "")
	})
}

// Delete removes a dataset with its rules and baselines, and closes its incidents.
func (s Datasets) Delete(ctx context.Context, edit Edit, id int64) error {
	return s.edit(ctx, edit, subject{aDataset, id}, func(tx *editTx) error {
		return tx.deleteDataset(id)
	})
}

func (tx *editTx) deleteDataset(id int64) error {
	d, err := tx.draftOf(id)
	if err != nil {
		return err
	}
	d.rules, d.dataset.DeletedAt, d.dataset.Paused = nil, &tx.Now, true
	if err := tx.save(d); err != nil {
		return err
	}
	return tx.audit("dataset.delete", d.dataset.Name, "")
}

// CreateFromFile saves a suggestion as someone edited it. It never replaces a
// dataset, as applying the file would if the name were taken.
func (s Datasets) CreateFromFile(ctx context.Context, edit Edit, text []byte) (models.Dataset, error) {
	file, err := rulefile.Parse(text)
	if err != nil {
		return models.Dataset{}, err
	}
	if len(file.Documents) != 1 || len(file.Documents[0].Datasets) != 1 || len(file.Templates) > 0 {
		return models.Dataset{}, problem.InField("yaml", "This page takes one dataset with its rules. For any other file, use Import rules.")
	}
	if file.HasConnections() {
		return models.Dataset{}, errOnlyApply
	}
	rules := lists.Map(file.Documents[0].Rules, func(rule rulefile.Rule) checks.Rule { return rule.Rule })
	return s.Create(ctx, edit, file.Documents[0].Datasets[0], rules...)
}

func errNoDatasetNamed(name string) error {
	return problem.New(problem.Missing, "There is no dataset named %q. The Datasets page and schemawatch export list the names.", name)
}

// Named finds a dataset that a person named.
func (s Datasets) Named(ctx context.Context, name string) (dataset models.Dataset, err error) {
	found := false
	if len(spec.CheckName(name)) == 0 {
		dataset, found, err = s.Store.Read(ctx).DatasetNamed(name)
	}
	if err == nil && !found {
		err = errNoDatasetNamed(name)
	}
	return dataset, err
}
