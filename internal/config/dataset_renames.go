package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// matchRenamed matches new names with the datasets whose names have left the files. It returns the rest of stored.
func (a *applier) matchRenamed(entries []*fileEntry, stored []models.Dataset) ([]models.Dataset, error) {
	origins := lists.Set(lists.Map(a.request.Files, RuleFile.origin))
	hasLeft := func(d models.Dataset) bool {
		return a.request.prunes(d.Project) || d.Origin != "" && origins[d.Origin]
	}
	gone := lists.Keep(stored, hasLeft)
	// One file may serve several pipelines, each with its own --name.
	entries = lists.Keep(entries, func(e *fileEntry) bool { return !e.imported && (!e.namedByFlag || a.request.Prune) })
	taken := map[int64]bool{}
	for _, isRename := range []func(fileEntry, models.Dataset) (bool, error){namesAsIdentity, differsOnlyInName, a.checksTheSame} {
		for _, entry := range entries {
			for _, dataset := range gone {
				if entry.storedID != 0 || taken[dataset.ID] || !a.mayRename(*entry, dataset) {
					continue
				}
				if same, err := isRename(*entry, dataset); err != nil {
					return nil, err
				} else if same {
					entry.storedID, taken[dataset.ID] = dataset.ID, true
				}
			}
		}
	}
	if err := a.matchMoved(entries, lists.Keep(stored, func(d models.Dataset) bool { return !hasLeft(d) }), taken); err != nil {
		return nil, err
	}
	left := lists.Keep(stored, func(d models.Dataset) bool { return !taken[d.ID] })
	a.noteLeftBehind(entries, left)
	return left, nil
}

// mayRename keeps two teams apart who both send a file called rules.yaml.
func (a *applier) mayRename(entry fileEntry, stored models.Dataset) bool {
	switch project := a.request.Project; {
	case project != "" && stored.Project != "":
		return project == stored.Project
	case isPath(stored.Origin):
		return true
	default:
		sameTeam := stored.Owner == strings.TrimSpace(entry.Owner) && slices.Equal(stored.Channels, entry.Channels)
		return sameTeam || stored.RevisedBy == a.Actor
	}
}

// namesAsIdentity lets one edit rename a dataset that had no identity, and change it too.
func namesAsIdentity(entry fileEntry, stored models.Dataset) (bool, error) {
	return entry.Identity == stored.Name && stored.Identity == "", nil
}

// differsOnlyInName goes by what the file last said, and so holds whatever was edited in the browser since.
func differsOnlyInName(entry fileEntry, stored models.Dataset) (bool, error) {
	if !stored.Edited && !sameTables(entry.Dataset, stored) {
		return false, nil
	}
	renamedInBrowser := entry.digest() == stored.AppliedDigest
	entry.Name, entry.Identity = stored.Name, stored.Identity
	return renamedInBrowser || entry.digest() == stored.AppliedDigest, nil
}

func (a *applier) checksTheSame(entry fileEntry, stored models.Dataset) (bool, error) {
	if !sameTables(entry.Dataset, stored) {
		return false, nil
	}
	d, err := a.draftOf(stored.ID)
	if err != nil {
		return false, err
	}
	if err := a.setRules(d, entry.rules); problem.HasCause[rulefile.Errors](err) {
		return false, nil // Applying the entry reports them.
	} else if err != nil {
		return false, err
	}
	d.fitRules()
	edits := d.summary()
	return edits.RulesAdded+edits.RulesEdited+edits.RulesRemoved == 0, nil
}

// sameTables takes no account of their order.
func sameTables(written spec.Dataset, stored models.Dataset) bool {
	sorted := func(tables []checks.Selector) []string {
		return slices.Sorted(slices.Values(lists.Map(tables, checks.Selector.String)))
	}
	return written.Source == stored.Source.Ref() && len(written.Tables) == len(stored.Tables) &&
		slices.Equal(sorted(written.Tables), sorted(stored.Tables))
}

// noteLeftBehind warns of what may be a rename that came with other edits.
func (a *applier) noteLeftBehind(entries []*fileEntry, left []models.Dataset) {
	entries = lists.Keep(entries, func(e *fileEntry) bool { return e.storedID == 0 && e.Name != "" && e.lookalike == "" })
	for _, dataset := range left {
		entry, found := lists.Find(entries, func(e *fileEntry) bool {
			sameFile := e.origin != "" && e.origin == dataset.Origin || endAlike(e.origin, dataset.Origin)
			return sameFile && e.Source == dataset.Source.Ref() && a.mayRename(*e, dataset)
		})
		if found {
			a.outcome.Notes = append(a.outcome.Notes, fmt.Sprintf(
				"The dataset %q has left its file, and the new %q has other tables or rules, so it starts with no baselines and no incidents. "+
					"To rename a dataset and edit it at once, give it an identity: %q.", dataset.Name, entry.Name, identityOf(dataset)))
		}
	}
}

// identityOf is the identity by which a file can ask for a dataset.
func identityOf(stored models.Dataset) string { return cmp.Or(stored.Identity, stored.Name) }

// freeName takes an entry's name from a dataset that a later entry renames, so that names can be passed on or swapped.
func (a *applier) freeName(entry fileEntry) error {
	holder, found, err := a.DatasetNamed(strings.TrimSpace(entry.Name))
	next := a.nextNames[holder.ID]
	// An edit made in the browser may keep the name where it is.
	if err != nil || !found || holder.ID == entry.storedID || next == "" || next == holder.Name || holder.Edited && !a.request.Force {
		return err
	}
	a.freedNames[holder.ID] = holder.Name
	holder.Name = fmt.Sprintf("%s\t%d", holder.Name, holder.ID) // No real name holds a tab.
	return a.SaveDataset(&holder)
}
