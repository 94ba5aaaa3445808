package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	monthDays  = 30
	tenants    = 200
	keptShards = 14
	marts      = 6
)

// step is some SQL at a time of day. A scan follows each, which is the worst that a schedule could do.
type step struct {
	at         time.Duration
	statements []string
}

// realBreak is what someone should be paged for. Its page holds the sign.
type realBreak struct {
	sign string
	// statements run in the afternoon. The night's jobs look for their own breaks by day.
	statements []string
}

const (
	dayOfShortMart  = 5
	dayOfShortShard = 8
	dayOfLostMart   = 14
	dayOfShortModel = 23
)

// breaks are by day.
var breaks = map[int]realBreak{
	2:               {"total", eachTenant(tenants-3, "ALTER TABLE tenant_%d.orders DROP total")},
	dayOfShortMart:  {sign: "mart_1"},
	dayOfShortShard: {sign: shard(dayOfShortShard)},
	11:              {shard(4), []string{"DROP TABLE " + shard(4)}},
	dayOfLostMart:   {sign: "mart_2"},
	17:              {"tenant_7", []string{"DROP SCHEMA tenant_7 CASCADE"}},
	20:              {"clients", []string{"ALTER TABLE customers RENAME TO clients"}},
	dayOfShortModel: {sign: "revenue"},
	25:              {"price", []string{"ALTER TABLE products ALTER price TYPE int"}},
	28:              {"sku", []string{"ALTER TABLE products ALTER sku DROP NOT NULL"}},
}

func shard(day int) string { return fmt.Sprint("events_", day+keptShards) }

func eachTenant(count int, format string) (statements []string) {
	for n := range count {
		statements = append(statements, fmt.Sprintf(format, n))
	}
	return statements
}

const createTenant = `CREATE SCHEMA tenant_%d; CREATE TABLE tenant_%[1]d.users (id serial PRIMARY KEY, email text UNIQUE);
	CREATE TABLE tenant_%[1]d.orders (id serial PRIMARY KEY, user_id int REFERENCES tenant_%[1]d.users, total numeric(12,2))`

func createShard(day int) string {
	return fmt.Sprintf("CREATE TABLE %s (id bigserial PRIMARY KEY, day int CHECK (day = %d)%s)", shard(day), day, unless(day == dayOfShortShard, ", body text"))
}

func createMart(n, day int) string {
	return fmt.Sprintf("CREATE TABLE mart_%d (day date, amount numeric%s)", n, unless(n == 1 && day >= dayOfShortMart, ", region text"))
}

func createModel(name string, day int) string {
	return fmt.Sprintf("CREATE TABLE %s (day date%s)", name, unless(day >= dayOfShortModel, ", net numeric"))
}

func unless(condition bool, text string) string {
	if condition {
		return ""
	}
	return text
}

func busyWarehouse() []string {
	statements := append(eachTenant(tenants, createTenant), createModel("revenue", -1),
		"CREATE TABLE customers (id int PRIMARY KEY, name text)", "CREATE TABLE products (sku text NOT NULL, price numeric(12,2))",
		"CREATE TABLE synced (id int, _fivetran_synced timestamptz)")
	for day := -keptShards; day < 0; day++ {
		statements = append(statements, createShard(day))
	}
	for n := range marts {
		statements = append(statements, createMart(n, -1))
	}
	return statements
}

func stepsOf(day int) []step {
	var dropMarts, createMarts []string
	for n := range marts {
		dropMarts = append(dropMarts, fmt.Sprint("DROP TABLE IF EXISTS mart_", n))
		if n != 2 || day < dayOfLostMart {
			createMarts = append(createMarts, createMart(n, day))
		}
	}
	const minute, hour = time.Minute, time.Hour
	steps := []step{
		{0, nil},
		{5 * minute, []string{createShard(day)}},
		{10 * minute, []string{"DROP TABLE IF EXISTS " + shard(day-keptShards)}},
		{2 * hour, dropMarts},
		{2*hour + 20*minute, createMarts},
		// These are the steps of a dbt run.
		{3 * hour, []string{createModel("revenue__dbt_tmp", day)}},
		{3*hour + minute, []string{"ALTER TABLE revenue RENAME TO revenue__dbt_backup"}},
		{3*hour + 2*minute, []string{"ALTER TABLE revenue__dbt_tmp RENAME TO revenue"}},
		{3*hour + 3*minute, []string{"DROP TABLE revenue__dbt_backup"}},
		{6 * hour, []string{"ALTER TABLE synced ADD _fivetran_batch int"}},
		{7 * hour, []string{"ALTER TABLE synced DROP _fivetran_batch"}},
		{10 * hour, []string{fmt.Sprintf("CREATE TABLE scratch_%d (id int)", day)}},
		{10*hour + 10*minute, []string{fmt.Sprint("DROP TABLE scratch_", day)}},
		{15 * hour, breaks[day].statements},
		{23 * hour, nil},
	}
	if day%7 == 3 {
		// A migration adds a column, to some tenants at a time.
		migration := eachTenant(tenants, fmt.Sprintf("ALTER TABLE IF EXISTS tenant_%%d.users ADD flag_%d boolean", day))
		steps = append(steps, step{11 * hour, migration[:tenants/3]}, step{11*hour + 10*minute, migration[tenants/3:]})
	}
	if day == dayOfShortShard {
		steps = append(steps, step{9 * hour, []string{"ALTER TABLE " + shard(day) + " ADD body text"}})
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
	return steps
}
