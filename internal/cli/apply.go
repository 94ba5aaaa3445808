package cli

import (
	"fmt"
	"slices"
	"strings"

	"schemawatch/internal/api"
	"schemawatch/internal/config"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/wording"
)

// ApplySteps words all that an apply does, with each rule and field where the outcome has them.
func ApplySteps(outcome api.ApplyOutcome) (lines []string) {
	ofFiles := map[string]api.ApplyStep{}
	for _, dataset := range outcome.Datasets {
		ofFiles[dataset.Name] = api.ApplyStep{}
	}
	var last []string
	for _, step := range outcome.Steps {
		whole := append([]string{fmt.Sprintf(`%s "%s": %s.`, plain.Capitalised(step.Kind), step.Name, step.Effect)}, stepLines(step)...)
		switch _, inFile := ofFiles[step.Name]; {
		case step.Effect == config.Deleted:
			last = append(last, whole...)
		case step.Kind == "dataset" && inFile:
			ofFiles[step.Name] = step
		default:
			lines = append(lines, whole...)
		}
	}
	datasets := slices.Clone(outcome.Datasets)
	for i, dataset := range datasets {
		// A locked template can change a dataset whose own entry changes nothing.
		if dataset.Effect == config.Unchanged && len(ofFiles[dataset.Name].Rules) > 0 {
			datasets[i].Effect = config.Updated
		}
	}
	for i, heading := range Applied(datasets) {
		lines = append(append(lines, heading), stepLines(ofFiles[datasets[i].Name])...)
	}
	return append(lines, last...)
}

var effectMarks = map[config.Effect]string{config.Created: "+", config.Updated: "~", config.Deleted: "-"}

func stepLines(step api.ApplyStep) []string {
	lines := fieldLines(gap, step.Fields)
	for _, rule := range step.Rules {
		lines = append(lines, fmt.Sprintf("%s%s rule “%s”", gap, effectMarks[rule.Effect], rule.Name))
		lines = append(lines, fieldLines(strings.Repeat(gap, 3), rule.Fields)...)
	}
	return lines
}

func fieldLines(indent string, fields []api.FieldEdit) (lines []string) {
	const longest = 300
	add := func(mark, key, text string) {
		lines = append(lines, fmt.Sprintf("%s%s %s: %s", indent, mark, key, text))
	}
	for _, field := range fields {
		switch before, after := plain.Cut(field.Before, longest), plain.Cut(field.After, longest); {
		case before != "" && after != "":
			add("~", field.Key, before+" → "+after)
		case after != "":
			add("+", field.Key, after)
		case before != "":
			add("-", field.Key, before)
		}
		if len(field.Added) > 0 {
			add("~", field.Key, "adds "+wording.Some(field.Added))
		}
		if len(field.Removed) > 0 {
			add("~", field.Key, "removes "+wording.Some(field.Removed))
		}
	}
	return lines
}
