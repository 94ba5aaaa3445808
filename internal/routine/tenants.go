package routine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// Tenants are schemas that hold mostly the same tables.
type Tenants struct {
	// Schemas are sorted. The default one is empty.
	Schemas []string
	// Tables names those that the most usual of the schemas has.
	Tables []string
	// Patterns cover the schemas' tables. If there is just one, it covers later tenants too.
	Patterns []checks.Selector
}

// layouts holds each schema's sorted names of tables.
type layouts map[string][]string

// FindTenants takes tables that are sorted, and bare inside the default schema.
func FindTenants(tables []checks.TableName, defaultSchema string) (found []Tenants) {
	all := layouts{}
	for _, name := range tables {
		all[name.Schema] = append(all[name.Schema], name.Name)
	}
	left := maps.Clone(all)
	for _, model := range lists.First(all.mostUsual(), mostFamilies) {
		if left[model] == nil {
			continue
		}
		tenants, usual := Tenants{Tables: all[model]}, lists.Set(all[model])
		for _, schema := range slices.Sorted(maps.Keys(left)) {
			if shared := all.shared(schema, usual); 2*shared > len(all[schema]) && 2*shared >= len(usual) {
				tenants.Schemas = append(tenants.Schemas, schema)
			}
		}
		if len(tenants.Schemas) < fewest {
			continue
		}
		tenants.Patterns = all.patternsFor(tenants.Schemas, usual, defaultSchema)
		maps.DeleteFunc(left, func(schema string, _ []string) bool {
			_, member := slices.BinarySearch(tenants.Schemas, schema)
			return member
		})
		found = append(found, tenants)
	}
	return found
}

// mostUsual gives one schema for each layout, starting with the layout that most have.
func (l layouts) mostUsual() []string {
	first, count := map[string]string{}, map[string]int{}
	for _, schema := range slices.Sorted(maps.Keys(l)) {
		key := strings.Join(l[schema], "\x00")
		if _, seen := first[key]; !seen {
			first[key] = schema
		}
		count[first[key]]++
	}
	return slices.SortedFunc(maps.Keys(count), func(a, b string) int { return cmp.Or(count[b]-count[a], strings.Compare(a, b)) })
}

func (l layouts) shared(schema string, usual map[string]bool) (count int) {
	for _, name := range l[schema] {
		if usual[name] {
			count++
		}
	}
	return count
}

// patternsFor prefers one pattern to a list, unless that would compare a schema which is no tenant.
func (l layouts) patternsFor(schemas []string, usual map[string]bool, defaultSchema string) []checks.Selector {
	others := lists.Without(slices.Collect(maps.Keys(l)), schemas)
	pattern, ok := commonPattern(lists.Without(schemas, []string{""}))
	// A schema that has only some of the usual tables is a tenant that lags.
	ok = ok && !slices.ContainsFunc(others, func(schema string) bool {
		return pattern.Matches(cmp.Or(schema, defaultSchema)) && 2*l.shared(schema, usual) <= len(l[schema])
	})
	parts := []checks.NamePart{pattern}
	switch {
	case ok:
	case !slices.ContainsFunc(others, func(schema string) bool { return l.shared(schema, usual) > 0 }):
		parts = []checks.NamePart{wild("*")}
	default:
		parts = lists.Map(schemas, func(schema string) checks.NamePart { return checks.NamePart{Text: schema} })
	}
	return lists.Map(parts, func(part checks.NamePart) checks.Selector { return checks.Selector{Schema: part, Name: wild("*")} })
}

// commonPattern keeps the whole words that all the names start or end with: tenant_*, shop* or *_prod.
func commonPattern(names []string) (checks.NamePart, bool) {
	start, end := names[0], names[0]
	for _, name := range names {
		for !strings.HasPrefix(name, start) {
			start = start[:len(start)-1]
		}
		for !strings.HasSuffix(name, end) {
			end = end[1:]
		}
	}
	word := strings.TrimRight(start, "0123456789")
	endsInNumber := func(name string) bool { return strings.TrimRight(name, "0123456789") == word }
	switch {
	case len(word) >= shortestWord && len(lists.Keep(names, endsInNumber)) == len(names):
		return around(word, "*", "")
	case strings.LastIndexAny(start, separators) > 0:
		return around(start[:strings.LastIndexAny(start, separators)+1], "*", "")
	case strings.ContainsAny(end, separators):
		return around("", "*", end[strings.IndexAny(end, separators):])
	}
	return checks.NamePart{}, false
}
