package models

import "schemawatch/checks"

// Template is a saved rule that others are made from.
type Template struct {
	ID   int64
	Name string
	Spec checks.Rule `gorm:"serializer:json;not null"`
	// Locked templates pass their edits on to their rules.
	Locked bool
	// Project is the one whose files own the template, if any.
	Project string
	Provenance
	Revised
}

// Ref is the templateId that names the template in a rule.
func (t Template) Ref() string { return checks.SavedTemplatePrefix + t.Name }

// Template loads a saved template.
func (q Queries) Template(id int64) (Template, error) {
	return one[Template](q.db.Where("id = ?", id), "template")
}

// TemplateNamed looks a saved template up by name.
func (q Queries) TemplateNamed(name string) (Template, bool, error) {
	return maybe[Template](q.db.Where("name = ?", name))
}

// Templates lists the saved templates by name.
func (q Queries) Templates() ([]Template, error) { return all[Template](q.db.Order("LOWER(name)")) }

// SaveTemplate adds or replaces a template.
func (tx Tx) SaveTemplate(t *Template) error { return tx.db.Save(t).Error }

// DeleteTemplate removes a template.
func (tx Tx) DeleteTemplate(id int64) error { return tx.db.Delete(&Template{ID: id}).Error }
