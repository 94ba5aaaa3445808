package api

import (
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
)

// parseTables takes each item as a list too, so that a,b works as typed.
func parseTables(items []string) ([]checks.Selector, error) {
	var selectors []checks.Selector
	for _, item := range items {
		if strings.TrimSpace(item) == "" {
			return nil, problem.InField("tables", "A table's name is empty. Give names or patterns, such as orders or sales.*.")
		}
		some, err := rulefile.SplitTables("tables", item)
		if err != nil {
			return nil, err
		}
		selectors = append(selectors, some...)
	}
	return selectors, nil
}

func parseScope(tableTexts, excludeTexts []string) (tables, exclude []checks.Selector, err error) {
	tables, tablesErr := parseSelectors("tables", tableTexts)
	exclude, excludeErr := parseSelectors("exclude", excludeTexts)
	return tables, exclude, append(problem.All(tablesErr), problem.All(excludeErr)...).OrNil()
}

func parseSelectors(field string, texts []string) (selectors []checks.Selector, err error) {
	for _, text := range texts {
		selector, err := checks.ParseSelector(text)
		if err != nil {
			return nil, problem.InField(field, "An entry of %s cannot be read: %v.", field, err)
		}
		selectors = append(selectors, selector)
	}
	return selectors, nil
}
