package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// CheckProject checks an ApplyRequest's Project, Prune and Disown, without a store.
func CheckProject(project string, prune, disown bool) error {
	switch project = strings.TrimSpace(project); {
	case project != "" && len(spec.CheckName(project)) > 0:
		return problem.InField("project", "A project's name is plain text on one line, of up to %d characters.", spec.MaxNameLength)
	case prune && project == "":
		return problem.InField("project", "Pruning deletes what a project owns, so it needs one. Add --project NAME.")
	case disown && project == "":
		return problem.InField("project", "Say which project gives up what the files name. Add --project NAME.")
	case disown && prune:
		return problem.InField("disown", "--disown keeps what --prune may delete. Give only one of them.")
	}
	return nil
}

// owner decides whether the files may have their way with a thing, and gives the project that owns it afterwards.
func (r ApplyRequest) owner(kind noun, name, stored string, changed bool) (string, error) {
	project, err := r.claim(kind, name, stored, changed)
	if r.Disown && project == r.Project {
		return "", err
	}
	return project, err
}

func (r ApplyRequest) claim(kind noun, name, stored string, changed bool) (string, error) {
	switch {
	case stored == "" || r.Force:
		return cmp.Or(r.Project, stored), nil
	case stored == r.Project || r.ByHand:
		return stored, nil
	case r.Project == "" && (!changed || r.onlyCompares()):
		return stored, nil
	case !changed && kind != aDataset:
		// Several projects may need the same template, source or channel.
		return stored, nil
	case r.Project == "":
		return stored, problem.New(problem.Stale,
			"The %s %q belongs to the project %q, and this file would change it. Apply it with that --project, give it another name, or use --force.",
			kind, name, stored)
	}
	return stored, problem.New(problem.Stale,
		"The %s %q belongs to the project %q. Give yours another name, or take it over with --force.", kind, name, stored)
}

func (r ApplyRequest) prunes(project string) bool { return r.Prune && project == r.Project }

// pruneDatasets takes those that no file names.
func (a *applier) pruneDatasets(unnamed []models.Dataset) error {
	for _, dataset := range unnamed {
		if !a.request.prunes(dataset.Project) {
			continue
		}
		if err := a.deleteDataset(dataset.ID); err != nil {
			return err
		}
	}
	return nil
}

// leftover is a template, source or channel that the project owns and no file names.
type leftover struct {
	kind noun
	name string
	// inUse keeps it, as deleting it would change datasets that remain.
	inUse  bool
	delete func() error
}

func (a *applier) pruneShared() error {
	if !a.request.Prune {
		return nil
	}
	templates, err := a.leftoverTemplates()
	if err != nil {
		return err
	}
	connections, err := a.leftoverConnections()
	if err != nil {
		return err
	}
	for _, one := range slices.Concat(templates, connections) {
		keep := func(why string) {
			a.outcome.Notes = append(a.outcome.Notes, fmt.Sprintf("No file names the %s %q any more. It stays, as %s.", one.kind, one.name, why))
		}
		switch {
		case one.inUse:
			keep("a dataset still uses it")
		case one.kind != aTemplate && !a.request.Admin:
			keep("deleting it needs the admin role")
		default:
			if err := one.delete(); err != nil {
				return err
			}
			a.steps = append(a.steps, Step{Kind: string(one.kind), Name: one.name, Effect: Deleted})
		}
	}
	return nil
}

func (a *applier) leftoverTemplates() (found []leftover, err error) {
	named := map[string]bool{}
	for _, file := range a.request.Files {
		for _, template := range file.Templates {
			named[strings.TrimSpace(template.Rule.Name)] = true
		}
	}
	templates, err := a.Templates()
	for _, template := range templates {
		if !a.request.prunes(template.Project) || named[template.Name] {
			continue
		}
		rules, err := a.RulesFrom(template)
		if err != nil {
			return nil, err
		}
		found = append(found, leftover{aTemplate, template.Name, len(rules) > 0, func() error { return a.deleteTemplate(template.ID) }})
	}
	return found, err
}

func (a *applier) leftoverConnections() (found []leftover, err error) {
	datasets, err := a.Datasets(models.DatasetFilter{})
	if err != nil {
		return nil, err
	}
	sources, err := a.Sources()
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		if name := source.Ref().String(); a.request.prunes(source.Project) && !a.given[givenName{string(aSource), name}] {
			inUse := slices.ContainsFunc(datasets, func(d models.Dataset) bool { return d.SourceID == source.ID })
			found = append(found, leftover{aSource, name, inUse, func() error { return a.deleteSource(source.ID) }})
		}
	}
	channels, err := a.Channels()
	for _, channel := range channels {
		if a.request.prunes(channel.Project) && !a.given[givenName{string(aChannel), channel.Name}] {
			inUse := slices.ContainsFunc(datasets, func(d models.Dataset) bool { return slices.Contains(d.Channels, channel.Name) })
			found = append(found, leftover{aChannel, channel.Name, inUse, func() error { return a.deleteChannel(channel.ID) }})
		}
	}
	return found, err
}
