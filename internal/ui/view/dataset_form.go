package view

import (
	"fmt"
	"slices"
	"time"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec/schedule"
	"schemawatch/internal/ui/datasetform"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/paths"
	"schemawatch/models"
)

// DatasetForm is the form for a new or a stored dataset.
type DatasetForm struct {
	Form
	// Dataset has its Source, and an ID of 0 if it is new.
	Dataset models.Dataset
	// Unlisted says why the source's tables could not be listed.
	Unlisted         problem.List
	Picker           datasetform.Picker
	Matches          datasetform.Matches
	NextRuns         []time.Time
	ScheduleProblems problem.List
	Channels         []models.Channel
	Guided           bool
}

func (f DatasetForm) Paths() (form, back string) {
	if f.Dataset.ID == 0 {
		return paths.NewDataset(f.Dataset.Source.ID), paths.Datasets
	}
	return paths.Dataset(f.Dataset.ID, "edit"), paths.Dataset(f.Dataset.ID)
}

func (f DatasetForm) Heading() Heading {
	h := Heading{Title: "New dataset", Crumbs: []Link{DatasetsLink}}
	h.Text = fmt.Sprintf("Tables of %s · %s", f.Dataset.Source.Name, f.Dataset.Source.Environment)
	if f.Dataset.ID != 0 {
		h.Title, h.Crumbs = "Edit dataset", append(h.Crumbs, Link{f.Dataset.Name, paths.Dataset(f.Dataset.ID)})
	}
	return h
}

func SchedulePresets() []Option {
	var options []Option
	for _, preset := range schedule.Presets() {
		options = append(options, Option{Value: preset.Text, Label: preset.Label})
	}
	return append(options, Option{Value: datasetform.CustomSchedule, Label: "Interval or cron…"}, Option{Value: "", Label: "No schedule"})
}

// ChannelChoices also offers the names that the dataset lists and no channel has, so that saving drops none.
func (f DatasetForm) ChannelChoices() []Option {
	var options []Option
	for _, channel := range f.Channels {
		o := Option{Value: channel.Name}
		if channel.AllDatasets {
			o.Label = "gets alerts from every dataset"
		}
		options = append(options, o)
	}
	for _, name := range f.Values[field.Channels] {
		if !slices.ContainsFunc(options, func(o Option) bool { return o.Value == name }) {
			options = append(options, Option{Value: name, Label: "no such channel"})
		}
	}
	return options
}

// UsesRoutine reports whether the fields for routine work have anything in them.
func (f DatasetForm) UsesRoutine() bool {
	return f.Values.Get(field.Grace)+f.Values.Get(field.Shards) != ""
}
