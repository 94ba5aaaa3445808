package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"schemawatch/internal/connector"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source"
	"schemawatch/internal/source/engines"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// overrideUse is what a command does with a connection given for a source. Stored has an ID of 0 if the source is new.
type overrideUse func(tx *editTx, request ApplyRequest, stored models.Source, given source.Connection) error

// useOverrides hands each given connection to use, once for each source that it is for.
func (a *applier) useOverrides(use overrideUse) error {
	var refs []spec.SourceRef
	for _, file := range a.request.Files {
		for _, entry := range entriesOf(file) {
			refs = append(refs, entry.Source)
		}
	}
	refs = lists.Unique(refs)
	if err := a.checkOverrides(refs); err != nil {
		return err
	}
	for _, ref := range refs {
		given, ok := a.request.Overrides.For(ref)
		if !ok {
			continue
		}
		if err := checkSourceRef(ref).OrNil(); err != nil {
			return err
		}
		stored, _, err := a.SourceNamed(ref)
		if err != nil {
			return err
		}
		stored.Name, stored.Environment = ref.Name, ref.Environment
		if a.request.DryRun && !a.request.forCheck && !a.request.Force && pointsElsewhere(stored, given) {
			a.outcome.Notes = append(a.outcome.Notes, fmt.Sprintf("The source %s is saved as %s, and --source points it at %s. Saving that needs --force.",
				stored.Ref(), connector.Address(stored), engines.Address(given)))
		}
		if err := use(a.editTx, a.request, stored, given); err != nil {
			return err
		}
	}
	return nil
}

// checkOverrides notes connections that no file asks for, and refuses to use one connection as both Prod and Dev.
func (a *applier) checkOverrides(refs []spec.SourceRef) error {
	byName := func(a, b spec.SourceRef) int {
		return strings.Compare(a.Name+string(a.Environment), b.Name+string(b.Environment))
	}
	for _, key := range slices.SortedFunc(maps.Keys(a.request.Overrides.Connections), byName) {
		served := lists.Keep(refs, func(ref spec.SourceRef) bool {
			_, exact := a.request.Overrides.Connections[ref]
			return ref == key || !exact && key == spec.SourceRef{Name: ref.Name}
		})
		switch len(served) {
		case 0:
			a.outcome.Notes = append(a.outcome.Notes, fmt.Sprintf("No dataset uses the connection given for %q, so it was ignored.", key.Name))
		case 1:
		default:
			return problem.New(problem.BadInput,
				"The files use %[1]q as both Prod and Dev. Give each its own connection: --source %[1]s@Prod=URL --source %[1]s@Dev=URL.", key.Name)
		}
	}
	return nil
}

func pointsElsewhere(stored models.Source, given source.Connection) bool {
	return stored.Saved && (stored.Engine != given.Engine || connector.Address(stored) != engines.Address(given))
}

// wouldChange tells whether saving a given connection would edit a source. A dump is only pushed to it.
func (tx *editTx) wouldChange(stored models.Source, given source.Connection) bool {
	if given.Dump != nil {
		return stored.Engine != given.Engine
	}
	_, complete, err := completeSource(tx.Queries, tx.vault, SourceInput{ID: stored.ID, Connection: given, ForgetSecrets: len(given.Secrets) > 0})
	return err != nil || !tx.isSavedAs(stored, complete.Connection)
}

// saveOverride saves a connection as Apply does, secrets and all.
func (tx *editTx) saveOverride(request ApplyRequest, stored models.Source, given source.Connection) error {
	if stored.Project != "" && stored.Project != request.Project && !request.Force && tx.wouldChange(stored, given) {
		return problem.New(problem.Stale, "The source %s belongs to the project %q, and --source would change it. Leave out --source, or use --force.",
			stored.Ref(), stored.Project)
	}
	if pointsElsewhere(stored, given) && !request.Force && !request.DryRun {
		return problem.New(problem.Stale, "The source %s is saved as %s, and --source points it at %s. Use --force to move it; its baselines are kept.",
			stored.Ref(), connector.Address(stored), engines.Address(given))
	}
	if request.DryRun {
		return tx.registerOverride(request, stored, given)
	}
	// A dump says nothing of how long its source waits for the next.
	if tx.isSavedAs(stored, given) || given.Dump != nil && stored.Saved && stored.Engine == given.Engine {
		return tx.savePush(stored, given.Dump)
	}
	// A URL without a password leaves the stored one, as an empty field in the form does.
	saved, err := tx.saveSource(SourceInput{
		ID: stored.ID, Ref: stored.Ref(), Connection: given, FromOperator: request.Overrides.FromOperator,
		ForgetSecrets: len(given.Secrets) > 0 || pointsElsewhere(stored, given),
	})
	if err != nil {
		return err
	}
	return tx.savePush(saved, given.Dump)
}

// registerOverride makes sure, for a check, that the source has a row for its baselines to belong to.
func (tx *editTx) registerOverride(request ApplyRequest, stored models.Source, given source.Connection) error {
	if pointsElsewhere(stored, given) && !request.DryRun {
		return problem.New(problem.Stale,
			"The source %s is saved as %s, and --source points it at %s, whose schema would become the baseline. Use --dry-run to only compare, or edit the source.",
			stored.Ref(), connector.Address(stored), engines.Address(given))
	}
	if stored.Saved && !request.DryRun {
		// The baselines are about to follow this dump, so the next scan must not go back to an older one.
		return tx.savePush(stored, given.Dump)
	}
	if stored.Saved || stored.Engine == given.Engine && stored.AnyFile == request.Overrides.FromOperator &&
		maps.Equal(stored.Settings, given.Plain) {
		return nil
	}
	stored.Engine, stored.Settings = given.Engine, given.Plain
	stored.AnyFile, stored.MaxScans = request.Overrides.FromOperator, DefaultMaxScans
	tx.revise(&stored.Revised)
	return tx.SaveSource(&stored)
}
