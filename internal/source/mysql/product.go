package mysql

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// Vitess answers for the two @@version variables itself, but may pass VERSION()
// on to a shard. The LIMIT overrides a server-wide sql_select_limit.
const productQuery = "SELECT VERSION(), @@lower_case_table_names, @@version, @@version_comment LIMIT 1"

const tiDB = "TiDB"

var vitessSigns = regexp.MustCompile(`(?i)-vitess|-planetscale|Version: .* \(Git revision `)

func (r *reader) identify(ctx context.Context) error {
	var version string
	var vitess bool
	err := r.Query(ctx, productQuery, 4, func(row source.Row) {
		version, r.server.FoldsTableNames = string(row[0]), string(row[1]) != "0"
		vitess = vitessSigns.Match(row[2]) || vitessSigns.Match(row[3])
	})
	switch {
	case err != nil:
		return err
	case vitess:
		return source.Unsupported("Vitess", "Its information_schema answers for one shard, and can leave tables out without an error. "+
			"Connect to the MySQL server of a shard instead.")
	case strings.Contains(version, "MariaDB"):
		r.server.Product, r.dialect = "MariaDB", checks.MariaDB
	case strings.Contains(version, "-TiDB-"):
		// It calls itself 8.0.11, but refuses a READ ONLY transaction and has the catalog of 5.7.
		r.server.Product, r.dialect = tiDB, checks.MySQL
		_, version, _ = strings.Cut(version, "-TiDB-")
	default:
		major, _, _ := strings.Cut(version, ".")
		r.server.Product, r.dialect, r.dictionary = "MySQL", checks.MySQL, source.Number([]byte(major)) >= 8
	}
	r.server.Version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "-")
	for number := range strings.SplitSeq(r.server.Version, ".") {
		r.release = append(r.release, source.Number([]byte(number)))
	}
	return nil
}

func (r *reader) atLeast(release ...int) bool { return slices.Compare(r.release, release) >= 0 }

func (r *reader) hasGeneratedColumns() bool {
	if r.dialect == checks.MariaDB {
		return r.atLeast(10, 2, 5)
	}
	return r.server.Product == tiDB || r.atLeast(5, 7, 6)
}

// hasChecks is false for older servers, which take a CHECK and forget it, or do not list it.
func (r *reader) hasChecks() bool {
	if r.dialect == checks.MariaDB {
		return r.atLeast(10, 3, 10)
	}
	return r.dictionary && r.atLeast(8, 0, 16)
}

// cutsExpressions is true where the catalog ends an expression at the first character that it cannot hold, such as an emoji.
func (r *reader) cutsExpressions() bool { return r.server.Product == "MySQL" && !r.dictionary }

// printedBy names the series of releases that word SQL alike.
func (r *reader) printedBy() string {
	numbers := strings.Split(r.server.Version, ".")
	return r.server.Product + " " + strings.Join(numbers[:min(2, len(numbers))], ".")
}

func (r *reader) isSystem(database string) bool {
	return slices.Contains([]string{"information_schema", "performance_schema", "mysql", "sys"}, database) ||
		r.server.Product == tiDB && slices.Contains([]string{"INFORMATION_SCHEMA", "PERFORMANCE_SCHEMA", "METRICS_SCHEMA"}, database)
}
