package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/incident"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/routine"
	"schemawatch/internal/spec/schedule"
	"schemawatch/internal/wording"
	"schemawatch/models"
)

// mostOfAKind keeps the offer for a mixed group short.
const mostOfAKind = 3

// remedies lists those that fit, whether or not they are in place.
func (c complaint) remedies() ([]Remedy, error) {
	if len(c.incidents) == 0 {
		return nil, nil
	}
	exclusions, excludeErr := c.exclusions()
	series, seriesErr := c.series()
	ignoring, ignoreErr := c.ignoring()
	found := slices.Concat(exclusions, series, ignoring)
	// A grace would only put off what these cure.
	if len(found) == 0 {
		found = c.grace()
	}
	return found, cmp.Or(excludeErr, seriesErr, ignoreErr)
}

var graces = []time.Duration{15 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour}

// grace outlasts the time that the table was gone, or there, if that is over.
func (c complaint) grace() []Remedy {
	first := c.incidents[0]
	isRename := slices.ContainsFunc(first.Detail.Changes, func(change checks.Change) bool { return change.Rename != nil })
	var lasted time.Duration
	switch {
	case first.Kind != models.ChangeIncident || isRename:
		return nil
	case first.CloseReason == models.Reverted && (c.hasChange(checks.TableDelete) || c.hasChange(checks.TableAdd)):
		lasted = first.ClosedAt.Sub(first.OpenedAt)
	case !c.hasChange(checks.TableDelete):
		return nil
	}
	grace, found := lists.Find(graces, func(grace time.Duration) bool { return grace > lasted+lasted/4 })
	if !found {
		return nil
	}
	text := schedule.GraceText(grace)
	remedy := Remedy{Grace: grace, Label: "Set a grace of " + text, Effect: fmt.Sprintf(
		"For jobs that drop a table and make it again: any table of the dataset may then be missing or new for %s before that counts.", text)}
	if first.Open() {
		remedy.Effect += " " + c.these("stays open until the table is back, or is accepted.", "stay open until the tables are back, or are accepted.")
	}
	return []Remedy{remedy}
}

func (c complaint) exclusions() (remedies []Remedy, err error) {
	for _, one := range c.incidents {
		name := nameOf(one.Table)
		patterns, tool := routine.Scratch(name.Name, routine.SchemasOf(c.dataset.Tables), c.dataset.Source.Engine)
		known := slices.ContainsFunc(remedies, func(r Remedy) bool { return slices.Equal(r.Exclude, patterns) })
		// A table that someone chose by name is wanted, whatever it is called.
		if len(patterns) == 0 || known || len(remedies) == mostOfAKind || slices.ContainsFunc(c.dataset.Tables, func(s checks.Selector) bool {
			return !s.IsPattern() && c.fits(patterns, s.TableName())
		}) {
			continue
		}
		remedy := Remedy{Exclude: patterns, Label: "Exclude " + patterns[0].Name.Text, Effect: "The name is that of a scratch table."}
		if tool != "" {
			remedy.Label, remedy.Effect = "Exclude "+tool+"'s tables", "The name is that of a helper table of "+tool+"."
		}
		remedies = append(remedies, remedy)
	}
	if len(remedies) == 0 {
		return nil, nil
	}
	names, watched, err := c.knownTables()
	for i, remedy := range remedies {
		now := "."
		if lost := lists.Keep(names, func(name checks.TableName) bool { return watched[name] && c.fits(remedy.Exclude, name) }); len(lost) > 0 {
			now = ", which today are " + plain.Line(wording.Some(lists.Map(lost, checks.TableName.String))) + "."
		}
		remedies[i].Effect += " The dataset stops watching all that match" + now + " Their open incidents close as “no longer watched”."
	}
	return remedies, err
}

func (c complaint) fits(patterns []checks.Selector, name checks.TableName) bool {
	return slices.ContainsFunc(patterns, func(p checks.Selector) bool { return p.Matches(name, c.dataset.Source.DefaultSchema) })
}

// series is for shards that were added, or that went from the old end. A gap is a drop with or without it.
func (c complaint) series() (remedies []Remedy, err error) {
	added := c.hasChange(checks.TableAdd)
	suspects := lists.Keep(lists.Map(c.incidents, func(i models.Incident) string { return nameOf(i.Table).Name }), routine.MayBeShard)
	if len(suspects) == 0 || c.incidents[0].Kind != models.ChangeIncident || !added && !c.hasChange(checks.TableDelete) {
		return nil, nil
	}
	names, there, err := c.knownTables()
	kin := routine.Kin(names, suspects)
	for _, family := range routine.FindShards(kin) {
		patterns := []checks.Selector{family.Pattern}
		oldest := routine.Oldest(lists.Keep(kin, func(name checks.TableName) bool { return there[name] && c.fits(patterns, name) }))
		prevented := func(i models.Incident) bool {
			name := nameOf(i.Table)
			left, survives := oldest[name.Schema]
			declared := c.fits(lists.Without(c.dataset.Shards, patterns), name)
			return c.fits(patterns, name) && !declared && survives && (added || routine.IsOlder(name.Name, left))
		}
		if family.Series && len(remedies) < mostOfAKind && slices.ContainsFunc(c.incidents, prevented) {
			remedies = append(remedies, c.accepting(Remedy{
				Shards: patterns, Label: plain.Line("Treat " + family.Pattern.Name.Text + " as shards"),
				Effect: "The tables look like a series. A new one is then compared with the one before it, and the oldest may expire.",
			}, prevented))
		}
	}
	return remedies, err
}

// ignoring is for a loader's own columns, and for one column that keeps changing or that just this table has.
func (c complaint) ignoring() ([]Remedy, error) {
	first, rule := c.incidents[0], c.rule.Spec
	changes := lists.Keep(first.Detail.Changes, func(change checks.Change) bool { return !change.Ignored })
	columns := lists.Unique(lists.Map(changes, func(change checks.Change) string { return change.Column }))
	patterns := lists.Without(lists.Unique(lists.Map(columns, routine.LoaderColumns)), []string{""})
	effect := "A loading tool keeps such columns for its own use. The rule then lists their changes"
	if len(patterns) == 0 && len(columns) == 1 && columns[0] != "" && !strings.ContainsAny(columns[0], "*?") {
		isOwn := rule.Kind == checks.SameRule && changes[0].Kind == checks.ColumnAdd
		if isOwn {
			if missed, err := c.missedItsDrop(columns[0]); missed || err != nil {
				return nil, err
			}
		}
		isRestless := first.Revision > 1 && !slices.ContainsFunc(changes, func(change checks.Change) bool { return change.Breaking })
		if isOwn || isRestless || strings.HasPrefix(columns[0], "_") {
			patterns, effect = columns, "The rule then lists changes to this column"
		}
	}
	if len(patterns) == 0 {
		return nil, nil
	}
	rule.IgnoreColumns = slices.Concat(rule.IgnoreColumns, patterns)
	if may, err := c.ruleMayDiffer(rule); !may {
		return nil, err
	}
	remedy := Remedy{
		Ignore: patterns, Label: plain.Line(plain.Cut("Ignore "+wording.Some(patterns), 80)),
		Effect: effect + " in any table, and no longer warns or fails on them.",
	}
	cures := !slices.ContainsFunc(columns, func(column string) bool { return !rule.Ignores(column) })
	switch {
	case cures && first.Open() && rule.Kind == checks.SameRule:
		remedy.Rescan = true
		remedy.Effect += " " + c.these("closes at the scan that starts now.", "close at the scan that starts now.")
	case cures && first.Open() && c.group.ID != 0:
		remedy.accept.Groups = []incident.SeenGroup{{ID: c.group.ID, Size: c.group.Size}}
		remedy.Effect += " These incidents are accepted."
	default:
		remedy = c.accepting(remedy, func(models.Incident) bool { return cures })
	}
	return []Remedy{remedy}, nil
}
