// Package datasetform turns a dataset into the values of its form, and back.
// Like ruleform, it is pure.
package datasetform

import (
	"slices"
	"strings"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/schedule"
	"schemawatch/internal/ui/field"
)

// CustomSchedule is the preset that stands for a schedule written out.
const CustomSchedule = "custom"

// Draft is a dataset in its form. Some of its tables are ticked from the source's list, and some written.
type Draft struct {
	Values field.Values
	// DefaultSchema is the source's, so that a search for public.orders finds orders.
	DefaultSchema string

	ticked, written, exclude []checks.Selector
	problems                 problem.List
}

// Of starts editing a dataset. It ticks the names that the source lists, and writes out the rest.
func Of(spec spec.Dataset, listed []checks.TableName) Draft {
	isListed := make(map[checks.Selector]bool, len(listed))
	for _, name := range listed {
		isListed[name.Selector()] = true
	}
	d := Draft{
		ticked:  lists.Keep(spec.Tables, func(s checks.Selector) bool { return isListed[s] }),
		written: lists.Keep(spec.Tables, func(s checks.Selector) bool { return !isListed[s] }),
		exclude: spec.Exclude,
	}
	d.Values = field.Values{
		field.Name: {spec.Name}, field.Tables: {rulefile.JoinTables(d.written)}, field.Exclude: {rulefile.JoinTables(spec.Exclude)},
		field.Shards: {rulefile.JoinTables(spec.Shards)}, field.Grace: {schedule.GraceText(spec.Grace)},
		field.Preset: {spec.Schedule}, field.Timezone: {spec.Timezone},
		field.Owner: {spec.Owner}, field.Tags: {rulefile.JoinList(spec.Tags)}, field.Channels: spec.Channels,
	}
	if spec.Live {
		d.Values.Set(field.Live, "on")
	}
	if spec.Schedule != "" && !slices.ContainsFunc(schedule.Presets(), func(p schedule.Preset) bool { return p.Text == spec.Schedule }) {
		d.Values.Set(field.Preset, CustomSchedule)
		d.Values.Set(field.Schedule, spec.Schedule)
	}
	return d
}

// Read takes a posted form.
func Read(typed field.Values) Draft {
	d := Draft{Values: typed}
	split := func(shownAt field.Key, text string) []checks.Selector {
		selectors, err := rulefile.SplitTables(string(shownAt), text)
		d.problems = append(d.problems, problem.All(err)...)
		return selectors
	}
	for _, text := range slices.Concat(typed[field.TickedElsewhere], typed[field.Tick]) {
		d.ticked = append(d.ticked, split(field.Tables, text)...)
	}
	d.written, d.exclude = split(field.Tables, typed.Get(field.Tables)), split(field.Exclude, typed.Get(field.Exclude))
	return d
}

// Applied gives a dataset as the form would have it. What the form has no field for stays.
func (d Draft) Applied(spec spec.Dataset, now time.Time) (spec.Dataset, error) {
	spec.Name, spec.Tables, spec.Exclude = d.Values.Get(field.Name), d.tables(), d.exclude
	spec.Schedule, spec.Timezone = d.schedule(), d.Values.Get(field.Timezone)
	spec.Live = d.Values.Get(field.Live) != ""
	spec.Owner, spec.Tags, spec.Channels = d.Values.Get(field.Owner), rulefile.SplitList(d.Values.Get(field.Tags)), d.Values[field.Channels]
	var shardsErr, graceErr error
	spec.Shards, shardsErr = rulefile.SplitTables(string(field.Shards), d.Values.Get(field.Shards))
	spec.Grace, graceErr = schedule.ParseGrace(d.Values.Get(field.Grace))
	problems := slices.Concat(d.problems, problem.All(shardsErr), problem.All(graceErr))
	// Saving names any other wrong schedule, but would take an empty one for none.
	if _, err := d.NextRuns(now); err != nil && strings.TrimSpace(spec.Schedule) == "" {
		problems = append(problems, problem.All(err)...)
	}
	return spec, problems.OrNil()
}

func (d Draft) schedule() string {
	if d.Values.Get(field.Preset) == CustomSchedule {
		return d.Values.Get(field.Schedule)
	}
	return d.Values.Get(field.Preset)
}

// NextRuns gives the schedule's next few times, if there is a schedule.
func (d Draft) NextRuns(now time.Time) ([]time.Time, error) {
	const shown = 3
	parsed, err := schedule.Parse(d.schedule(), d.Values.Get(field.Timezone))
	if err != nil {
		return nil, err
	}
	if d.Values.Get(field.Preset) == CustomSchedule && parsed.Next(now).IsZero() {
		return nil, field.Schedule.Problem("Write an interval such as every 30m, or a cron line such as 0 6 * * 1-5.")
	}
	return parsed.Upcoming(now, shown), nil
}
