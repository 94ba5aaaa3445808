package mysql

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// showGrants returns the account's GRANT statements, those of its active roles
// included, which information_schema leaves out.
func (r *reader) showGrants(ctx context.Context) ([]string, error) {
	grants, err := r.Names(ctx, "SHOW GRANTS")
	if ErrorNumber(err) == erGrantsDisabled {
		return nil, nil
	}
	slices.Sort(grants)
	return grants, err
}

// checkGrants returns errDisturbed if they are not what they were at the last look.
func (r *reader) checkGrants(ctx context.Context) (err error) {
	before := r.grants
	if r.grants, err = r.showGrants(ctx); err == nil && !slices.Equal(before, r.grants) {
		return errDisturbed
	}
	return err
}

var (
	namesColumns = regexp.MustCompile(`^GRANT [A-Z_, ]+\(`)
	grantTarget  = regexp.MustCompile("^(`(?:[^`]|``)+`\\.`(?:[^`]|``)+`) TO ")
)

// columnGrants returns the tables, quoted and in lower case, on which single
// columns are granted. A column's name may hold " ON " too, so each is tried.
func columnGrants(grants []string) map[string]bool {
	tables := map[string]bool{}
	for _, grant := range grants {
		for rest, more := grant, namesColumns.MatchString(grant); more; {
			_, rest, more = strings.Cut(rest, " ON ")
			if match := grantTarget.FindStringSubmatch(rest); match != nil {
				tables[strings.ToLower(match[1])] = true
			}
		}
	}
	return tables
}

var databaseGrant = regexp.MustCompile("^GRANT [A-Z_, ]*\\b(?:ALL|SELECT|REFERENCES)\\b[A-Z_, ]* ON (?:\\*|`((?:[^`]|``)+)`)\\.\\* TO ")

// seesDatabase reports whether the grants show every table and view in a database.
func seesDatabase(grants []string, database string) bool {
	wildcards := strings.NewReplacer("``", "`", `\_`, "_", `\%`, "%", "_", "?", "%", "*")
	return slices.ContainsFunc(grants, func(grant string) bool {
		match := databaseGrant.FindStringSubmatch(grant)
		return match != nil && (match[1] == "" || checks.NamePart{Text: wildcards.Replace(match[1]), Wild: true}.Matches(database))
	})
}

// checkVisibility fails the tables whose columns may not all have been shown.
// information_schema hides a column without a word, but only a grant on single
// columns can make it hide some and not all, so other tables cost no query.
func (r *reader) checkVisibility(ctx context.Context, drafts []draft) ([]source.Table, error) {
	suspects := columnGrants(r.grants)
	tables := make([]source.Table, len(drafts))
	for i := range drafts {
		d := &drafts[i]
		if d.Err == nil && (d.gaps || len(suspects) > 0 && suspects[strings.ToLower(quoteTable(d.Name))]) {
			if !r.dictionary {
				// These servers can show every column under such grants, and yet hide the keys.
				source.ForgetConstraints(&d.Schema, constraints)
			}
			whole, err := r.seesAllColumns(ctx, d)
			switch {
			case IsConnectionError(err):
				return nil, err
			case ErrorNumber(err) == erDeadlock:
				return nil, errDisturbed
			case ErrorNumber(err) == erLockWait:
				d.Err = tableProblem(err)
			case !whole:
				d.Err = source.Unavailable("The account's grants are on single columns of this table, so a hidden column cannot be told " +
					"from a deleted one. Grant REFERENCES on the whole table or its database.")
			}
		}
		tables[i] = d.Table
	}
	return tables, nil
}

// seesAllColumns looks for proof that no column is hidden, without reading a row.
func (r *reader) seesAllColumns(ctx context.Context, d *draft) (whole bool, err error) {
	if d.Schema.Kind == checks.BaseTable {
		// This needs some right on the whole table, and waits for no LOCK TABLES.
		err = r.Query(ctx, "SHOW CREATE TABLE "+quoteTable(d.Name), 2, func(row source.Row) {
			whole = strings.Count(string(row[1]), "\n  `") == len(d.Schema.Columns)
		})
		if whole || r.dictionary || IsConnectionError(err) {
			return whole, err
		}
	}
	// This needs SELECT on every column. MySQL 8 exempts invisible ones, so
	// there it proves something only of a view.
	err = r.execAndUnlock(ctx, "SELECT * FROM "+quoteTable(d.Name)+" LIMIT 0")
	return err == nil && !d.gaps, err
}

// execAndUnlock frees the statement's tables, on which the snapshot's transaction would hold up DDL to its end.
func (r *reader) execAndUnlock(ctx context.Context, statement string) error {
	if !r.dictionary {
		return r.Exec(ctx, statement)
	}
	if err := r.Exec(ctx, "SAVEPOINT unlocked"); err != nil {
		return err
	}
	return cmp.Or(r.Exec(ctx, statement), r.Exec(ctx, "ROLLBACK TO SAVEPOINT unlocked"))
}
