package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"schemawatch/internal/connector"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/source/engines"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// Files applies and writes rule files.
type Files struct{ *Editor }

// RuleFile is a parsed file to apply.
type RuleFile struct {
	rulefile.File
	// Label names the file in messages.
	Label string
	// Origin is the file's path on this machine. It identifies the file's unnamed datasets at the next apply. A file
	// that was sent to a server has no path, so those datasets take Name.
	Origin string
	Name   string
	// SentAs is what the sender calls a file that has no Origin. It only helps to notice a rename.
	SentAs string
	// SourceInputs and ChannelInputs are the file's Sources and Channels with their secrets filled in. Only these are saved.
	SourceInputs  []Declared[SourceInput]
	ChannelInputs []Declared[ChannelInput]
	// Imported files only add and update: what they do not mention stays.
	Imported bool
}

// ApplyRequest asks for some files to be applied, all or none.
type ApplyRequest struct {
	Edit
	Files []RuleFile
	// Overrides are saved by Apply. A check uses them once, and stores no secret.
	Overrides connector.Overrides
	// Project, if set, becomes the owner of what the files name. Prune deletes what else it owns.
	Project string
	Prune   bool
	// Disown leaves what the files name with no owner, in place of Project.
	Disown bool
	// FileExists, if set, says whether there is still a file at an Origin.
	FileExists func(origin string) bool
	// Admin lets Prune delete sources and channels.
	Admin bool
	// Force overwrites what was edited in the browser, and what another project owns.
	Force bool
	// ByHand marks text that a person pasted, which counts as an edit in the browser.
	ByHand bool

	forCheck bool
}

// onlyCompares is true for the dry run of a check.
func (r ApplyRequest) onlyCompares() bool { return r.forCheck && r.DryRun }

// Effect is what applying a file did to one thing.
type Effect string

// The effects.
const (
	Created   Effect = "created"
	Updated   Effect = "updated"
	Unchanged Effect = "unchanged"
	Deleted   Effect = "deleted"
)

// Applied is one dataset of an applied file.
type Applied struct {
	Dataset models.Dataset
	Effect  Effect

	RulesAdded, RulesEdited, RulesRemoved int
}

// ApplyOutcome says what applying files did, or would do.
type ApplyOutcome struct {
	Datasets []Applied
	// Steps are what happens to each source and channel of the files, and to each template and dataset that changes.
	Steps  []Step
	Losses Losses
	// Notes are sentences that the person should read.
	Notes []string
}

// FileErrors are the errors in one file.
type FileErrors struct {
	Label string
	rulefile.Errors
}

func (f FileErrors) Unwrap() error { return f.Errors }

// Apply makes the store hold what some files say. An error in one of them is a FileErrors.
// If the edit is refused for its losses, the outcome still says what it would do.
func (s Files) Apply(ctx context.Context, request ApplyRequest) (outcome ApplyOutcome, err error) {
	err = s.edit(ctx, request.Edit, subject{}, func(tx *editTx) error {
		outcome, err = tx.apply(request, (*editTx).saveOverride)
		outcome.Steps = tx.plan()
		return err
	})
	return outcome, err
}

func (tx *editTx) apply(request ApplyRequest, useOverride overrideUse) (ApplyOutcome, error) {
	if err := CheckProject(request.Project, request.Prune, request.Disown); err != nil {
		return ApplyOutcome{}, err
	}
	a := &applier{editTx: tx, request: request, errs: make([]rulefile.Errors, len(request.Files)), given: map[givenName]bool{}}
	if err := a.useOverrides(useOverride); err != nil {
		return ApplyOutcome{}, err
	}
	if err := a.applyFiles(); err != nil {
		return ApplyOutcome{}, err
	}
	a.outcome.Losses = tx.losses
	return a.outcome, nil
}

type applier struct {
	*editTx
	request ApplyRequest
	outcome ApplyOutcome
	// errs holds the errors of each file.
	errs []rulefile.Errors
	// given holds the names that the files have used so far.
	given map[givenName]bool
	// nextNames has the name that the files give each stored dataset, and freedNames those that were given up early.
	nextNames, freedNames map[int64]string
}

type givenName struct{ kind, name string }

// once refuses a name that an earlier entry has, in any of the files.
func (a *applier) once(kind, name string) error {
	if name != "" && a.given[givenName{kind, name}] {
		return problem.New(problem.BadInput, "The %s %q is given twice. Give each its own.", kind, name)
	}
	a.given[givenName{kind, name}] = true
	return nil
}

// collect keeps a problem as an error at a place in a file, and returns any other error.
func (a *applier) collect(file int, at spec.Position, err error) error {
	return collectFileErrors(&a.errs[file], atPosition(at, err))
}

// applyFiles joins the errors of all files. Datasets come last, so that they may use what any file holds.
func (a *applier) applyFiles() error {
	if err := a.applyConnections(); err != nil {
		return err
	}
	repeated := a.repeatedTemplates()
	for i, file := range a.request.Files {
		if err := a.applyFileTemplates(i, lists.Keep(file.Templates, func(t rulefile.Template) bool { return !repeated(t) })); err != nil {
			return err
		}
	}
	entries, left, err := a.matchDatasets()
	if err != nil {
		return err
	}
	// This comes first, as it frees names.
	if err := a.pruneDatasets(left); err != nil {
		return err
	}
	for i, file := range a.request.Files {
		if err := a.applyFileTemplates(i, lists.Keep(file.Templates, repeated)); err != nil {
			return err
		}
		if err := a.applyDatasets(i, entries[i]); err != nil {
			return err
		}
	}
	if err := a.fileErrors(); err != nil {
		return err
	}
	return a.pruneShared()
}

// repeatedTemplates tells the templates that several files have. Each file's rules get their own file's.
func (a *applier) repeatedTemplates() func(rulefile.Template) bool {
	uses := map[string]int{}
	for _, file := range a.request.Files {
		for _, template := range file.Templates {
			uses[template.Rule.Name]++
		}
	}
	return func(template rulefile.Template) bool { return uses[template.Rule.Name] > 1 }
}

func (a *applier) applyFileTemplates(file int, templates []rulefile.Template) error {
	notes, err := a.applyTemplates(templates, a.request)
	a.outcome.Notes = append(a.outcome.Notes, notes...)
	return collectFileErrors(&a.errs[file], err)
}

func (a *applier) fileErrors() error {
	var all []error
	for i, errs := range a.errs {
		if len(errs) > 0 {
			slices.SortStableFunc(errs, func(a, b rulefile.Error) int { return a.Line - b.Line })
			all = append(all, FileErrors{a.request.Files[i].Label, errs})
		}
	}
	return errors.Join(all...)
}

func (a *applier) applyDatasets(file int, entries []fileEntry) error {
	for _, document := range a.request.Files[file].Documents {
		if len(document.Datasets) == 0 && len(document.Rules) > 0 {
			a.errs[file] = append(a.errs[file], rulefile.Error{Position: document.Rules[0].At,
				Message: "These rules have no dataset. Add a datasets list, or paste them into a dataset's page."})
		}
	}
	for _, entry := range entries {
		if err := a.collect(file, entry.At, a.applyEntry(entry)); err != nil {
			return err
		}
	}
	return nil
}

func (a *applier) applyEntry(entry fileEntry) error {
	d, err := a.draftFor(entry)
	if err != nil {
		return err
	}
	spec := entry.Dataset
	if entry.imported {
		spec = spec.Or(d.stored.Spec())
		spec.Name, spec.Live = entry.Name, spec.Live && !entry.saysNotLive
	}
	if spec.Name == "" {
		if spec.Name, err = a.nameFor(d, entry); err != nil {
			return err
		}
		d.dataset.Name, d.dataset.Unnamed = spec.Name, d.stored.ID == 0 || d.stored.Unnamed
	}
	// An import leaves a dataset with the file that it came from.
	staysWithItsFile := entry.imported && d.stored.Origin != "" || entry.Name != "" && d.dataset.Unnamed && d.dataset.Name == entry.Name
	if !staysWithItsFile {
		d.dataset.Origin, d.dataset.OriginPlace = entry.origin, entry.place
	}
	var errs rulefile.Errors
	for _, err := range []error{atPosition(entry.At, a.setSpec(d, spec)), a.setRules(d, entry.rules)} {
		if err := collectFileErrors(&errs, err); err != nil {
			return err
		}
	}
	if len(errs) > 0 {
		return errs
	}
	if entry.imported {
		a.outcome.Notes = append(a.outcome.Notes, d.keepUnmentioned(entry.rules)...)
	}
	d.fitRules()
	return a.write(d, entry)
}

func (a *applier) write(d *draft, entry fileEntry) error {
	changed := d.changed()
	note, conflict := a.request.resolveConflict(&d.dataset.Provenance, entry.digest(), changed, "dataset", d.stored.Name)
	if note != "" {
		edited := d.stored
		edited.Origin, edited.OriginPlace = d.dataset.Origin, d.dataset.OriginPlace
		d.dataset, d.rules, changed = edited, d.storedRules, false
		a.outcome.Notes = append(a.outcome.Notes, note)
	}
	var err error
	d.dataset.Project, err = a.request.owner(aDataset, d.stored.Name, d.stored.Project, changed)
	applied := Applied{Effect: Unchanged}
	switch {
	case err != nil && a.request.Project != "" && entry.Identity != "" && entry.Identity == d.stored.Identity:
		// Another name would not help.
		return problem.New(problem.Stale,
			"The dataset %q belongs to the project %q, and has the identity %q. Give yours another name and identity, or take it over with --force.",
			d.stored.Name, d.stored.Project, entry.Identity)
	case err != nil || conflict != nil:
		return cmp.Or(err, conflict)
	case changed || d.dataset.Project != d.stored.Project:
		applied = d.summary()
		err = a.save(d)
		if err == nil {
			err = a.audit("dataset.apply", d.dataset.Name, string(applied.Effect))
		}
	case !sameJSON(d.dataset, d.stored):
		err = a.SaveDataset(&d.dataset)
	}
	if err != nil {
		return err
	}
	applied.Dataset = d.dataset
	if d.stored.ID != 0 && d.stored.Name != d.dataset.Name {
		a.outcome.Notes = append(a.outcome.Notes, fmt.Sprintf(
			"The dataset %q is renamed to %q. It keeps its baselines, history and incidents.", d.stored.Name, d.dataset.Name))
	}
	if was, is := d.stored.Project, d.dataset.Project; was != "" && is != "" && was != is {
		a.outcome.Notes = append(a.outcome.Notes, fmt.Sprintf("The project %q takes the dataset %q from the project %q.", is, d.dataset.Name, was))
	}
	a.outcome.Datasets = append(a.outcome.Datasets, applied)
	// A plan does not know the engine of a source whose url is not set.
	if engine := d.dataset.Source.Engine; d.dataset.Live && engine != "" && !engines.CanBeLive(engine) {
		a.outcome.Notes = append(a.outcome.Notes, fmt.Sprintf("The dataset %q cannot be live. %v", d.dataset.Name, engines.NeverLive(engine)))
	}
	return a.noteUnknownChannels(d.dataset)
}

func (d *draft) summary() Applied {
	applied := Applied{Effect: Updated, RulesRemoved: len(d.storedRules)}
	if d.stored.ID == 0 {
		applied.Effect = Created
	}
	stored := rulesByID(d.storedRules)
	for _, rule := range d.rules {
		if rule.ID == 0 {
			applied.RulesAdded++
			continue
		}
		applied.RulesRemoved--
		if !sameJSON(rule.Spec, stored[rule.ID].Spec) {
			applied.RulesEdited++
		}
	}
	return applied
}

func (a *applier) noteUnknownChannels(dataset models.Dataset) error {
	if len(dataset.Channels) == 0 {
		return nil
	}
	channels, err := a.Channels()
	unknown := lists.Without(dataset.Channels, lists.Map(channels, func(c models.Channel) string { return c.Name }))
	if len(unknown) > 0 {
		a.outcome.Notes = append(a.outcome.Notes, fmt.Sprintf(
			"The dataset %q lists channels that this store does not have (%s), so no alerts go to them. Add them under Settings.",
			dataset.Name, strings.Join(unknown, ", ")))
	}
	return err
}
