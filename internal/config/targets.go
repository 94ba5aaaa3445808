package config

import (
	"context"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/scan"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// ApplyForCheck applies files as check does, storing no secret, and returns what to
// scan. It leaves out, with a note, the datasets whose rules are all disabled.
func (s Files) ApplyForCheck(ctx context.Context, request ApplyRequest) (targets []scan.Target, outcome ApplyOutcome, err error) {
	request.forCheck = true
	err = s.edit(ctx, request.Edit, subject{}, func(tx *editTx) error {
		if outcome, err = tx.apply(request, (*editTx).registerOverride); err != nil {
			return err
		}
		for _, applied := range outcome.Datasets {
			target, err := scan.LoadTarget(tx.Queries, applied.Dataset.ID)
			if problem.Is(err, problem.BadInput) {
				outcome.Notes = append(outcome.Notes, err.Error())
				continue
			}
			if err != nil {
				return err
			}
			if request.DryRun && applied.Effect == Created {
				// Its id is about to be rolled back, and could become another dataset's.
				target.Dataset.ID = 0
			}
			targets = append(targets, target)
		}
		if len(targets) == 0 {
			return problem.New(problem.BadInput, "The files have no dataset with an enabled rule, so there is nothing to check.")
		}
		return nil
	})
	return targets, outcome, err
}

// Targets gives a file's datasets with their rules, to judge a comparison with, and saves
// nothing. Of a file for several sources, only the datasets on the base source count.
func (s Files) Targets(ctx context.Context, file rulefile.File, base spec.SourceRef) ([]scan.Target, error) {
	entries, err := entriesFor(base, file)
	if err != nil {
		return nil, err
	}
	targets := make([]scan.Target, len(entries))
	for i, entry := range entries {
		setSettings(&targets[i].Dataset, entry.Dataset)
		if targets[i].Rules, err = rulesOfEntry(s.Store.Read(ctx), entry, file.Templates); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

func entriesFor(base spec.SourceRef, file rulefile.File) ([]fileEntry, error) {
	entries := entriesOf(RuleFile{File: file})
	for _, fits := range []func(fileEntry) bool{
		func(e fileEntry) bool { return e.Source == base },
		func(e fileEntry) bool { return e.Source.Name == base.Name },
	} {
		if fitting := lists.Keep(entries, fits); len(fitting) > 0 {
			return fitting, nil
		}
	}
	if slices.ContainsFunc(entries, func(e fileEntry) bool { return e.Source != entries[0].Source }) {
		return nil, problem.InField("rules", "The rule file is for several sources, and %s is none of them. Name the base as the file does.", base)
	}
	for _, document := range file.Documents {
		if len(document.Datasets) == 0 {
			entries = append(entries, fileEntry{rules: document.Rules})
		}
	}
	if len(entries) == 0 {
		return nil, problem.InField("rules", "The rule file has no rules. Name a file that has some.")
	}
	return entries, nil
}

// rulesOfEntry prefers the file's own templates to the saved ones.
func rulesOfEntry(q models.Queries, entry fileEntry, templates []rulefile.Template) ([]models.Rule, error) {
	rules := make([]models.Rule, len(entry.rules))
	for i, written := range entry.rules {
		spec := written.Rule
		own := slices.IndexFunc(templates, func(t rulefile.Template) bool { return checks.SavedTemplatePrefix+t.Rule.Name == spec.Template })
		switch {
		case spec.Kind != "":
		case own >= 0:
			spec = rulefile.WithBodyOf(spec, templates[own].Rule)
		default:
			var err error
			if spec, err = withTemplate(q, spec); err != nil {
				return nil, atPosition(written.At, err)
			}
		}
		rules[i].Spec = spec
	}
	return rules, nil
}
