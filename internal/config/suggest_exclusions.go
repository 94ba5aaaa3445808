package config

import (
	"context"
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/routine"
	"schemawatch/internal/source"
	"schemawatch/internal/wording"
)

var anyName = checks.NamePart{Text: "*", Wild: true}

// leaveOutHelpers excludes the tables that migration tools make, though there may be none now.
func (p *proposal) leaveOutHelpers() {
	var tools []string
	for _, tool := range routine.ToolsFor(p.src.Engine) {
		if p.leaveOut(tool.Patterns(routine.SchemasOf(p.dataset.Tables))) {
			tools = append(tools, tool.Name)
		}
	}
	if len(tools) == 0 {
		return
	}
	now := ""
	if helpers := lists.Without(p.listing.Matching(p.dataset.Tables, nil), p.tables()); len(helpers) > 0 {
		now = " Of today's tables, that is " + wording.Some(lists.Map(helpers, checks.TableName.String)) + "."
	}
	p.explain("Under exclude, it leaves out the helper tables of %s.%s", wording.Some(tools), now)
}

// leaveOutExtensions excludes what an extension looks after, and so changes when it is upgraded.
func (p *proposal) leaveOutExtensions(ctx context.Context) error {
	var parts []source.ExtensionPart
	err := p.src.Connect(ctx, func(ctx context.Context, reader source.Reader) (err error) {
		parts, err = source.ExtensionParts(ctx, reader)
		return err
	})
	var extensions []string
	for _, part := range parts {
		selector := part.Table.Relative(p.listing.DefaultSchema).Selector()
		if part.Table.Name == "" {
			selector.Name = anyName
		}
		covered := slices.ContainsFunc(p.dataset.Tables, func(s checks.Selector) bool {
			return s.Matches(part.Table, p.listing.DefaultSchema) || selector.IsPattern() && s.Schema.Matches(part.Table.Schema)
		})
		// The default schema is the user's, whoever made it.
		if covered && selector != (checks.Selector{Name: anyName}) && p.leaveOut([]checks.Selector{selector}) {
			extensions = append(extensions, part.Extension)
		}
	}
	if extensions = lists.Unique(extensions); len(extensions) > 0 {
		p.explain("It also leaves out what belongs to the %s %s.", plain.Noun(len(extensions), "extension", "extensions"), wording.Some(extensions))
	}
	return err
}

// leaveOut adds the exclusions that are not there yet, and that take away nothing which was asked for outright.
func (p *proposal) leaveOut(exclusions []checks.Selector) (added bool) {
	for _, exclusion := range exclusions {
		asked := slices.ContainsFunc(p.dataset.Tables, func(s checks.Selector) bool { return exclusion.Matches(s.TableName(), p.listing.DefaultSchema) })
		known := slices.ContainsFunc(p.dataset.Exclude, func(s checks.Selector) bool { return s.Matches(exclusion.TableName(), p.listing.DefaultSchema) })
		if !asked && !known {
			p.dataset.Exclude, added = append(p.dataset.Exclude, exclusion), true
		}
	}
	return added
}
