package config

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// fileEntry is one dataset of a file, with the rules of its document.
type fileEntry struct {
	spec.Dataset
	rules    []rulefile.Rule
	origin   string
	place    int
	imported bool
	// saysNotLive is true for live: false, which an import must not take for silence.
	saysNotLive bool
	// namedByFlag is true if the name is not the file's own.
	namedByFlag bool
	// storedID is that of the dataset that the entry was matched with, or 0.
	storedID int64
	// lookalike is a note on the dataset that a new entry may be a rename of.
	lookalike string
}

func (e fileEntry) digest() string {
	return digestOf(rulefile.File{Documents: []rulefile.Document{{Datasets: []spec.Dataset{e.Dataset}, Rules: e.rules}}})
}

// sentPrefix starts the origin of a file that has no path on this machine. Anyone may send a file of the same name.
const sentPrefix = "sent:"

func (f RuleFile) origin() string {
	if f.Origin == "" && f.SentAs != "" {
		return sentPrefix + f.SentAs
	}
	return f.Origin
}

func isPath(origin string) bool { return origin != "" && !strings.HasPrefix(origin, sentPrefix) }

func entriesOf(file RuleFile) []fileEntry {
	var entries []fileEntry
	places := map[spec.SourceRef]int{}
	for _, document := range file.Documents {
		for i, dataset := range document.Datasets {
			entries = append(entries, fileEntry{
				Dataset: dataset, rules: document.Rules, origin: file.origin(), place: places[dataset.Source],
				imported: file.Imported, saysNotLive: slices.Contains(document.SayNotLive, i),
			})
			places[dataset.Source]++
		}
	}
	return entries
}

// nameEntries names a file's unnamed datasets after --name, or after their tables if the file was pasted.
func (a *applier) nameEntries(file RuleFile, entries []fileEntry) {
	used := map[string]int{}
	for i := range entries {
		entry := &entries[i]
		switch {
		case entry.Name != "":
			continue
		case file.Name != "":
			entry.Name, entry.namedByFlag = file.Name, true
		case a.request.ByHand:
			entry.Name = generatedName(entry.Dataset)
		default:
			continue
		}
		used[entry.Name]++
		if used[entry.Name] > 1 {
			entry.Name = fmt.Sprintf("%s (%d)", entry.Name, used[entry.Name])
		}
	}
}

func generatedName(dataset spec.Dataset) string {
	const room = 80
	name := plain.Cut(dataset.Source.String(), room) + ": " + plain.Cut(plain.Line(dataset.Tables[0].String()), room)
	if more := len(dataset.Tables) - 1; more > 0 {
		name += fmt.Sprintf(" and %d more", more)
	}
	return name
}

// datasetKey is a way to match an entry with a stored dataset. An empty key matches nothing.
type datasetKey struct {
	ofEntry  func(fileEntry) string
	ofStored func(models.Dataset) string
}

// datasetKeys has the most reliable first.
var datasetKeys = []datasetKey{
	{func(e fileEntry) string { return e.Identity }, func(d models.Dataset) string { return d.Identity }},
	{func(e fileEntry) string { return strings.TrimSpace(e.Name) }, func(d models.Dataset) string { return d.Name }},
	// A dataset is given its first name.
	{
		func(e fileEntry) string { return placeKey(e.Name != "", e.origin, e.place, e.Source) },
		func(d models.Dataset) string { return placeKey(d.Unnamed, d.Origin, d.OriginPlace, d.Source.Ref()) },
	},
	{
		func(e fileEntry) string { return placeKey(e.Name == "", e.origin, e.place, e.Source) },
		func(d models.Dataset) string { return placeKey(true, d.Origin, d.OriginPlace, d.Source.Ref()) },
	},
}

func placeKey(counts bool, origin string, place int, source spec.SourceRef) string {
	if !counts || !isPath(origin) {
		return ""
	}
	return fmt.Sprintf("%q %d %q", origin, place, source)
}

// matchDatasets gives the entries of each file, matched with stored datasets, and the datasets that none matched.
func (a *applier) matchDatasets() (byFile [][]fileEntry, left []models.Dataset, err error) {
	var unmatched []*fileEntry
	for _, file := range a.request.Files {
		entries := entriesOf(file)
		a.nameEntries(file, entries)
		byFile = append(byFile, entries)
		for i := range entries {
			unmatched = append(unmatched, &entries[i])
		}
	}
	if left, err = a.Datasets(models.DatasetFilter{OldestFirst: true}); err != nil {
		return nil, nil, err
	}
	for _, key := range datasetKeys {
		unmatched, left = key.match(unmatched, left)
	}
	left, err = a.matchRenamed(unmatched, left)
	a.nextNames, a.freedNames = map[int64]string{}, map[int64]string{}
	for _, entry := range slices.Concat(byFile...) {
		a.nextNames[entry.storedID] = strings.TrimSpace(entry.Name)
	}
	return byFile, left, err
}

// match returns what is still unmatched, on both sides.
func (k datasetKey) match(entries []*fileEntry, stored []models.Dataset) ([]*fileEntry, []models.Dataset) {
	ids, taken := map[string]int64{}, map[int64]bool{}
	for _, dataset := range slices.Backward(stored) {
		ids[k.ofStored(dataset)] = dataset.ID
	}
	delete(ids, "")
	for _, entry := range entries {
		if id := ids[k.ofEntry(*entry)]; !taken[id] {
			entry.storedID, taken[id] = id, true
		}
	}
	return slices.DeleteFunc(entries, func(e *fileEntry) bool { return e.storedID != 0 }),
		slices.DeleteFunc(stored, func(d models.Dataset) bool { return taken[d.ID] })
}

func (a *applier) draftFor(entry fileEntry) (*draft, error) {
	if entry.Name == "" && entry.Identity == "" && !isPath(entry.origin) {
		return nil, problem.New(problem.BadInput, "On a server or from standard input, a dataset needs a name. Add name to it, or give --name.")
	}
	if err := cmp.Or(a.once("dataset", entry.Name), a.once("identity", entry.Identity)); err != nil {
		return nil, err
	}
	if err := a.freeName(entry); err != nil {
		return nil, err
	}
	if entry.storedID == 0 {
		if entry.lookalike != "" {
			a.outcome.Notes = append(a.outcome.Notes, entry.lookalike)
		}
		return &draft{}, nil
	}
	d, err := a.draftOf(entry.storedID)
	if name, freed := a.freedNames[entry.storedID]; freed && err == nil {
		d.stored.Name, d.dataset.Name = name, name
	}
	return d, err
}

// nameFor keeps the name of a dataset that has none in its file, or makes one up that is free.
func (a *applier) nameFor(d *draft, entry fileEntry) (string, error) {
	if d.stored.ID != 0 {
		return d.stored.Name, nil
	}
	return freeDatasetName(a.Queries, generatedName(entry.Dataset))
}

func freeDatasetName(q models.Queries, base string) (string, error) {
	for name, n := base, 2; ; n++ {
		if _, taken, err := q.DatasetNamed(name); err != nil || !taken {
			return name, err
		}
		name = fmt.Sprintf("%s (%d)", base, n)
	}
}

// FreeName returns a name that no dataset has, numbered if need be.
func (s Datasets) FreeName(ctx context.Context, base string) (string, error) {
	return freeDatasetName(s.Store.Read(ctx), base)
}
