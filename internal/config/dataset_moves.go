package config

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/models"
)

// matchMoved finds the renames whose file is known by another path: it was moved, checked out elsewhere or typed
// otherwise. Such a file cannot be told from a copy for sure, so this asks for more than matchRenamed does.
func (a *applier) matchMoved(entries []*fileEntry, elsewhere []models.Dataset, taken map[int64]bool) error {
	if a.request.ByHand {
		return nil
	}
	for _, match := range []func(*fileEntry, models.Dataset) (bool, error){a.matchIfMoved, a.noteIfAlike} {
		for _, entry := range entries {
			for _, dataset := range elsewhere {
				if entry.storedID != 0 {
					break
				}
				if taken[dataset.ID] || !a.mayHaveMoved(*entry, dataset) {
					continue
				}
				if matched, err := match(entry, dataset); err != nil {
					return err
				} else if matched {
					entry.storedID, taken[dataset.ID] = dataset.ID, true
				}
			}
		}
	}
	return nil
}

func (a *applier) mayHaveMoved(entry fileEntry, stored models.Dataset) bool {
	fromAFile := stored.AppliedDigest != "" || stored.Project != ""
	// Outside a project, a file's path is all that tells its unnamed datasets from those of another.
	traceable := a.sameProject(stored) || entry.Name != "" && entry.origin != ""
	twoIdentities := entry.Identity != "" && stored.Identity != ""
	return fromAFile && traceable && !twoIdentities && entry.Source == stored.Source.Ref() && a.mayRename(entry, stored)
}

func (a *applier) sameProject(stored models.Dataset) bool {
	return stored.Project != "" && stored.Project == a.request.Project
}

// fileIsGone is true if a dataset's file was on this machine, and no longer is.
func (a *applier) fileIsGone(stored models.Dataset) bool {
	return isPath(stored.Origin) && a.request.FileExists != nil && !a.request.FileExists(stored.Origin)
}

func (a *applier) matchIfMoved(entry *fileEntry, stored models.Dataset) (bool, error) {
	asked, _ := namesAsIdentity(*entry, stored)
	same, _ := differsOnlyInName(*entry, stored)
	if !asked && !same {
		return false, nil
	}
	return asked && sameTables(entry.Dataset, stored) ||
		a.sameProject(stored) || endAlike(entry.origin, stored.Origin) || a.fileIsGone(stored), nil
}

// endAlike is true for two paths that may well be one file's: both end in the same folder and name, or the
// shorter, which a sender typed from further in, is the end of the longer.
func endAlike(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	steps := func(origin string) []string {
		return lists.Keep(strings.Split(strings.TrimPrefix(origin, sentPrefix), "/"), func(s string) bool { return s != "" && s != ".." })
	}
	first, second, compared := steps(a), steps(b), 2
	shortest := min(len(first), len(second))
	if shortest == 1 && (!isPath(a) || !isPath(b)) {
		compared = 1
	}
	return shortest >= compared && slices.Equal(first[len(first)-compared:], second[len(second)-compared:])
}

// noteIfAlike matches nothing. It keeps an entry that may be a rename from starting afresh unnoticed.
func (a *applier) noteIfAlike(entry *fileEntry, stored models.Dataset) (bool, error) {
	if entry.lookalike != "" {
		return false, nil
	}
	if alike, err := a.checksTheSame(*entry, stored); err != nil || !alike {
		return false, err
	}
	if stored.Origin != "" && fileName(stored.Origin) != fileName(entry.origin) && !a.fileIsGone(stored) {
		if isPath(stored.Origin) {
			return false, nil // It is still there, so this is a copy.
		}
		// A server cannot see whether a file of another name is still there. It most often is, so only an open Fail is worth a note.
		failing, err := a.Incidents(models.IncidentFilter{DatasetID: stored.ID, State: models.OpenState, Level: checks.Fail}, models.Page{Number: 1, Size: 1})
		if err != nil || failing.Total == 0 {
			return false, err
		}
	}
	entry.lookalike = fmt.Sprintf("The new dataset %q has the same source, tables and rules as %q, which stays and keeps its history. "+
		"To rename that one instead, add identity: %q, and delete the new one if it was saved.", entry.Name, stored.Name, identityOf(stored))
	return false, nil
}

func fileName(origin string) string { return path.Base(strings.TrimPrefix(origin, sentPrefix)) }
