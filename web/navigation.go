package web

import (
	"slices"

	"schemawatch/internal/ui/paths"
	"schemawatch/internal/ui/view"
)

type section struct {
	Label, Path string
	icon        iconShape
	// also lists other paths whose pages belong to the section.
	also []string
}

var sections = []section{
	{"Overview", "/", iconOverview, nil},
	{"Incidents", paths.Incidents, iconBell, nil},
	{"Changes", paths.Changes, iconHistory, []string{paths.Plans}},
	{"Datasets", paths.Datasets, iconTable, []string{"/runs", "/scans", paths.Tables}},
	{"Rules", paths.Rules, iconRules, []string{paths.Templates, paths.Import}},
	{"Sources", paths.Sources, iconDatabase, []string{paths.Diff}},
	{"Settings", paths.Settings, iconSettings, nil},
}

func (s section) holds(r view.Request) bool {
	return r.Under(s.Path) || slices.ContainsFunc(s.also, r.Under)
}
