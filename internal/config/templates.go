package config

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// Templates edits saved templates.
type Templates struct{ *Editor }

// withTemplate gives a rule the body of the saved template that it names, if it has none of its own.
func withTemplate(q models.Queries, rule checks.Rule) (checks.Rule, error) {
	name, saved := strings.CutPrefix(rule.Template, checks.SavedTemplatePrefix)
	if !saved {
		return rule, nil
	}
	template, found, err := q.TemplateNamed(name)
	fromTemplate := rulefile.WithBodyOf(rule, template.Spec)
	switch {
	case err != nil:
		return rule, err
	case !found:
		return rule, problem.InField("templateId", "There is no saved template named %q. Save it first, or add it to the file under templates.", name)
	case rule.Kind == "":
		return fromTemplate, nil
	case template.Locked && !sameJSON(rule, fromTemplate):
		return rule, problem.InField("templateId", "The template %q is locked, so its rules must check what it does. Edit the template, or remove the templateId.", name)
	}
	return rule, nil
}

// Save adds a saved template or, given its id, edits it. Its name is
// its rule's. If it is locked, the rules made from it change with it.
func (s Templates) Save(ctx context.Context, edit Edit, id int64, spec checks.Rule, locked bool) (template models.Template, err error) {
	err = s.edit(ctx, edit, subject{aTemplate, id}, func(tx *editTx) error {
		if id != 0 {
			if template, err = tx.Template(id); err != nil {
				return err
			}
		}
		if id != 0 && template.Locked == locked && sameJSON(template.Spec, templateSpec(spec)) {
			return nil
		}
		template.Edited = true
		return tx.saveTemplate(&template, spec, locked)
	})
	return template, err
}

func templateSpec(rule checks.Rule) checks.Rule {
	return rulefile.WithBodyOf(checks.Rule{Name: strings.TrimSpace(rule.Name), Description: rule.Description, Tags: rule.Tags}, rule)
}

func (tx *editTx) saveTemplate(template *models.Template, body checks.Rule, locked bool) error {
	body = templateSpec(body)
	problems := append(spec.CheckName(body.Name), problem.All(rulefile.CheckRule(body))...)
	if len(problems) > 0 {
		return problems
	}
	other, taken, err := tx.TemplateNamed(body.Name)
	if err != nil {
		return err
	}
	if taken && other.ID != template.ID {
		return problem.InField("name", "A template named %q exists already. Choose another name, or edit that one.", body.Name)
	}
	before := *template
	template.Name, template.Spec, template.Locked = body.Name, body, locked
	tx.revise(&template.Revised)
	if err := tx.SaveTemplate(template); err != nil {
		return err
	}
	err = tx.changeRulesFrom(before, func(rule checks.Rule) checks.Rule {
		rule.Template = template.Ref()
		if locked {
			return rulefile.WithBodyOf(rule, body)
		}
		return rule
	})
	if err != nil {
		return err
	}
	return tx.audit(saveAction(aTemplate, before.ID), template.Name, "")
}

// Delete removes a saved template. The rules made from it stay as they are.
func (s Templates) Delete(ctx context.Context, edit Edit, id int64) error {
	return s.edit(ctx, edit, subject{aTemplate, id}, func(tx *editTx) error { return tx.deleteTemplate(id) })
}

func (tx *editTx) deleteTemplate(id int64) error {
	template, err := tx.Template(id)
	if err != nil {
		return err
	}
	err = tx.changeRulesFrom(template, func(rule checks.Rule) checks.Rule {
		rule.Template = ""
		return rule
	})
	if err != nil {
		return err
	}
	if err := tx.DeleteTemplate(id); err != nil {
		return err
	}
	return tx.audit("template.delete", template.Name, "")
}

func (tx *editTx) changeRulesFrom(template models.Template, change func(checks.Rule) checks.Rule) error {
	rules, err := tx.RulesFrom(template)
	if err != nil {
		return err
	}
	for _, datasetID := range lists.Unique(lists.Map(rules, func(rule models.Rule) int64 { return rule.DatasetID })) {
		d, err := tx.draftOf(datasetID)
		if err != nil {
			return err
		}
		d.overwritten = map[int64]string{}
		for i, stored := range d.storedRules {
			if stored.Spec.Template != template.Ref() {
				continue
			}
			d.rules[i].Spec = change(stored.Spec)
			if !sameJSON(stored.Spec, rulefile.WithBodyOf(stored.Spec, d.rules[i].Spec)) {
				d.overwritten[stored.ID] = template.Name
			}
		}
		// The dataset's YAML holds the template, so it is revised even if no rule changed.
		if err := tx.save(d); err != nil {
			return err
		}
	}
	return nil
}

// applyTemplates saves a file's templates, and returns a note for each that it changed or left as edited.
func (tx *editTx) applyTemplates(written []rulefile.Template, request ApplyRequest) (notes []string, err error) {
	for _, entry := range written {
		note, err := tx.applyTemplate(rulefile.Template{Rule: templateSpec(entry.Rule), Locked: entry.Locked}, request)
		if err != nil {
			return nil, atPosition(entry.At, err)
		}
		if note != "" {
			notes = append(notes, note)
		}
	}
	return notes, nil
}

func (tx *editTx) applyTemplate(written rulefile.Template, request ApplyRequest) (note string, err error) {
	name := written.Rule.Name
	stored, found, err := tx.TemplateNamed(name)
	if err != nil {
		return "", err
	}
	template := stored
	changed := !found || stored.Locked != written.Locked || !sameJSON(stored.Spec, written.Rule)
	digest := digestOf(rulefile.File{Templates: []rulefile.Template{written}})
	note, conflict := request.resolveConflict(&template.Provenance, digest, changed, "template", name)
	changed = changed && note == ""
	template.Project, err = request.owner(aTemplate, name, stored.Project, changed)
	switch {
	case err != nil || conflict != nil:
		return "", cmp.Or(err, conflict)
	case changed:
		err = tx.saveTemplate(&template, written.Rule, written.Locked)
	default:
		err = tx.SaveTemplate(&template)
	}
	if changed || template.Project != stored.Project {
		before := orNil(found, rulefile.Template{Rule: stored.Spec, Locked: stored.Locked})
		fields := rulefile.TemplateDifferences(before, rulefile.Template{Rule: template.Spec, Locked: template.Locked})
		tx.addStep(aTemplate, name, effectOf(found, true), append(fields, projectDifference(stored.Project, template.Project)...))
	}
	if changed && found {
		note = editedNote(template)
		if request.ByHand {
			tx.lose(Loss{Kind: TemplateReplaced}, "The saved template “%s” is replaced, for every dataset.", template.Name)
		}
	}
	return note, err
}

// editedNote reports a template's edit, which no dataset's outcome would show.
func editedNote(template models.Template) string {
	if template.Locked {
		return fmt.Sprintf("The file changes the template %q, and with it the rules made from it.", template.Name)
	}
	return fmt.Sprintf("The file changes the template %q. It is not locked, so the rules made from it earlier do not follow.", template.Name)
}
