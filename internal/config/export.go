package config

import (
	"context"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/scan/catalog"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// Export gives the named datasets, or all of them, as a file that applies to
// the same rules again. Each dataset is a document of its own.
func (s Files) Export(ctx context.Context, names ...string) (file rulefile.File, err error) {
	q := s.Store.Read(ctx)
	datasets, err := q.Datasets(models.DatasetFilter{})
	if err != nil {
		return file, err
	}
	for _, name := range names {
		if !slices.ContainsFunc(datasets, func(d models.Dataset) bool { return d.Name == name }) {
			return file, errNoDatasetNamed(name)
		}
	}
	templates, err := q.Templates()
	if err != nil {
		return file, err
	}
	usedTemplates := map[string]bool{}
	for _, dataset := range datasets {
		if len(names) > 0 && !slices.Contains(names, dataset.Name) {
			continue
		}
		rules, err := q.RulesOf(dataset.ID)
		if err != nil {
			return file, err
		}
		document := rulefile.Document{Datasets: []spec.Dataset{dataset.Spec()}}
		// An older version may have stored a rule for a table that has left its dataset.
		(&draft{dataset: dataset, rules: rules}).fitRules()
		for _, rule := range rules {
			document.Rules = append(document.Rules, rulefile.Rule{Rule: withoutLockedBody(rule.Spec, templates)})
			usedTemplates[rule.Spec.Template] = true
		}
		file.Documents = append(file.Documents, document)
	}
	for _, template := range templates {
		if len(names) == 0 || usedTemplates[template.Ref()] {
			file.Templates = append(file.Templates, rulefile.Template{Rule: template.Spec, Locked: template.Locked})
		}
	}
	return file, nil
}

// withoutLockedBody leaves out what a locked template dictates, so that a file can edit it in one place.
func withoutLockedBody(rule checks.Rule, templates []models.Template) checks.Rule {
	if slices.ContainsFunc(templates, func(t models.Template) bool { return t.Locked && t.Ref() == rule.Template }) {
		return rulefile.WithBodyOf(rule, checks.Rule{})
	}
	return rule
}

// DataContract writes in ODCS what a dataset expects of each of its
// tables: each expected schema rule that covers the table or, where
// there is none, the columns that it was last seen with.
func (s Files) DataContract(ctx context.Context, dataset models.Dataset) ([]byte, error) {
	q := s.Store.Read(ctx)
	rules, err := q.RulesOf(dataset.ID)
	if err != nil {
		return nil, err
	}
	tables, err := q.TablesEverIn(dataset)
	if err != nil {
		return nil, err
	}
	expected := lists.Keep(rules, func(r models.Rule) bool { return r.Spec.Kind == checks.ExpectedRule && !r.Spec.Disabled })
	covered := catalog.CoverageOf(dataset)
	var contracts []rulefile.ODCSTable
	for _, stored := range tables {
		selector, err := checks.ParseSelector(stored.Name)
		if err != nil || stored.Dropped || !covered.Covers(stored, nil) {
			continue
		}
		name, before := selector.TableName(), len(contracts)
		for _, rule := range expected {
			if covered.Covers(stored, rule.Spec.Tables) {
				contracts = append(contracts, rulefile.ODCSTable{Table: name, Expect: rule.Spec.Expect})
			}
		}
		if len(contracts) == before && stored.SnapshotID != 0 {
			schemas, err := q.Schemas(stored.SnapshotID)
			if err != nil {
				return nil, err
			}
			contracts = append(contracts, rulefile.ODCSTable{Table: name, Expect: checks.ExpectationOf(schemas[stored.SnapshotID])})
		}
	}
	if len(contracts) == 0 {
		return nil, problem.New(problem.BadInput, "The dataset %q has no expected schema and no scanned table yet. Run it first.", dataset.Name)
	}
	return rulefile.MarshalODCS(dataset.Name, contracts), nil
}
