package routine

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/maruel/natural"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// Shards are tables whose names differ only in a date or a number.
type Shards struct {
	Pattern checks.Selector
	// Series is true if the old ones go as new ones come. Shards that count from 0 or 1
	// split one table between them instead, and losing the first of those is no expiry.
	Series bool
	// Tables are those of the schema that has most, oldest first.
	Tables []checks.TableName
}

const (
	// fewest tables or schemas make a family. Two are as likely a table and its copy.
	fewest = 3
	// mostFamilies bounds the work, and the file that a person has to read.
	mostFamilies = 50
	// A pattern starts with a word of this length, or one that a separator ends. Any later table could fit t*.
	shortestWord = 3
	separators   = "_-"
)

var (
	// A year, then perhaps its month, day and time: 20240131, 2024_01, y2024m01.
	dated    = regexp.MustCompile(`^(.*?\D)??(20\d\d(?:[-_mwq]?\d{1,2}){0,6})(\D*)$`)
	numbered = regexp.MustCompile(`^(.*\D)(\d+)()$`)
)

// stem is what the names of some shards have in common.
type stem struct {
	before, after string
	dated         bool
}

type shard struct {
	name checks.TableName
	mark string
}

func stemOf(name string) (s stem, mark string, ok bool) {
	if !strings.ContainsAny(name, "0123456789") {
		return s, "", false
	}
	parts := dated.FindStringSubmatch(name)
	if s.dated = parts != nil; !s.dated {
		parts = numbered.FindStringSubmatch(name)
	}
	if parts == nil {
		return s, "", false
	}
	s.before, s.after = parts[1], parts[3]
	return s, parts[2], true
}

// FindShards finds the largest families of shards. No pattern fits a table outside its family.
func FindShards(tables []checks.TableName) (found []Shards) {
	families := map[stem]map[string][]shard{}
	for _, name := range tables {
		if s, mark, ok := stemOf(name.Name); ok {
			if families[s] == nil {
				families[s] = map[string][]shard{}
			}
			families[s][name.Schema] = append(families[s][name.Schema], shard{name, mark})
		}
	}
	largest := map[stem][]shard{}
	for s, bySchema := range families {
		for _, schema := range slices.Sorted(maps.Keys(bySchema)) {
			if members := bySchema[schema]; len(members) >= fewest && len(members) > len(largest[s]) {
				largest[s] = members
			}
		}
	}
	stems := slices.SortedFunc(maps.Keys(largest), func(a, b stem) int {
		return cmp.Or(len(largest[b])-len(largest[a]), strings.Compare(largest[a][0].name.String(), largest[b][0].name.String()))
	})
	for _, s := range lists.First(stems, mostFamilies) {
		members := largest[s]
		slices.SortFunc(members, func(a, b shard) int { return natural.Compare(a.mark, b.mark) })
		schemas := checks.NamePart{Text: members[0].name.Schema}
		if len(families[s]) > 1 {
			schemas = wild("*")
		}
		if pattern, ok := s.pattern(schemas, members[0].mark, tables); ok {
			first, _ := strconv.Atoi(members[0].mark)
			found = append(found, Shards{pattern, s.dated || first > 1, lists.Map(members, func(m shard) checks.TableName { return m.name })})
		}
	}
	return found
}

// pattern finds the loosest one that fits all the stem's tables and no other. A date keeps its century,
// so that a later events_summary is not taken for the newest of events_20*.
func (s stem) pattern(schemas checks.NamePart, mark string, tables []checks.TableName) (checks.Selector, bool) {
	choices := []string{"*", strings.Repeat("?", len(mark))}
	if s.dated {
		choices = []string{"20*", "20" + strings.Repeat("?", len(mark)-2)}
	} else if len(s.before) < shortestWord && !strings.ContainsAny(s.before, separators) {
		return checks.Selector{}, false
	}
	for _, wildcards := range choices {
		name, ok := around(s.before, wildcards, s.after)
		pattern := checks.Selector{Schema: schemas, Name: name}
		if ok && !slices.ContainsFunc(tables, func(t checks.TableName) bool { return s.misjudges(pattern, t) }) {
			return pattern, true
		}
	}
	return checks.Selector{}, false
}

func (s stem) misjudges(pattern checks.Selector, table checks.TableName) bool {
	start := table.Name[:min(len(table.Name), len(s.before))]
	if !strings.EqualFold(start, s.before) || !pattern.Schema.Matches(table.Schema) {
		return false
	}
	its, _, ok := stemOf(table.Name)
	return pattern.Name.Matches(table.Name) != (ok && its == s)
}

// MayBeShard reports whether a name has a date or a number where shards do.
func MayBeShard(name string) bool {
	_, _, ok := stemOf(name)
	return ok
}

// Kin keeps the tables that start as some names of shards do, which are all that FindShards needs to judge those.
func Kin(tables []checks.TableName, names []string) []checks.TableName {
	var starts []string
	for _, name := range names {
		if s, _, ok := stemOf(name); ok {
			starts = append(starts, strings.ToLower(s.before))
		}
	}
	starts = lists.First(lists.Unique(starts), mostFamilies)
	return lists.Keep(tables, func(t checks.TableName) bool {
		lower := strings.ToLower(t.Name)
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(lower, start) })
	})
}

// Oldest names the first shard of one series in each schema.
func Oldest(shards []checks.TableName) map[string]string {
	oldest := map[string]string{}
	for _, shard := range shards {
		if first, found := oldest[shard.Schema]; !found || IsOlder(shard.Name, first) {
			oldest[shard.Schema] = shard.Name
		}
	}
	return oldest
}

// IsOlder orders the names of a series as a scan does.
func IsOlder(name, than string) bool { return natural.Less(name, than) }
