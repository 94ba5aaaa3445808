package models

import (
	"slices"
	"strings"

	"gorm.io/gorm"
)

// Page asks for part of a long list. Numbers start at 1.
type Page struct {
	Number int
	Size   int
	// Rough lets the counting of a long list stop some way past the page.
	Rough bool
}

// roughStep is the round number at whose next multiple a rough count stops.
const roughStep = 1000

// Paged is one page of a list, with the length of the whole.
type Paged[T any] struct {
	Items []T
	Total int
	// More is true if a rough count stopped at Total, and the list goes on.
	More bool
}

// Offset is the number of items before the page.
func (p Page) Offset() int { return (max(p.Number, 1) - 1) * p.Size }

// roughEnd is where a rough count stops.
func (p Page) roughEnd() int { return ((p.Offset()+p.Size)/roughStep + 1) * roughStep }

// PageOf cuts a page out of a list that is already in memory.
func PageOf[T any](items []T, page Page) Paged[T] {
	start := min(page.Offset(), len(items))
	return Paged[T]{Items: items[start:min(start+page.Size, len(items))], Total: len(items)}
}

// paged counts a query's rows and loads one page of them.
func paged[T any](query *gorm.DB, order string, page Page) (Paged[T], error) {
	list, err := counted[T](query, page)
	if err != nil {
		return list, err
	}
	return list.filled(query, order, page)
}

// filled adds a page's items to a list whose length is known.
func (list Paged[T]) filled(query *gorm.DB, order string, page Page) (_ Paged[T], err error) {
	size := page.Size
	if page.Rough {
		// A search can then stop at its last match.
		size = max(0, min(size, list.Total-page.Offset()))
	}
	list.Items, err = all[T](query.Order(order).Offset(page.Offset()).Limit(size))
	return list, err
}

// counted gives the length of a list, without its items.
func counted[T any](query *gorm.DB, page Page) (list Paged[T], err error) {
	rows := query.Session(&gorm.Session{}).Model(new(T))
	if !page.Rough {
		err = rows.Select("COUNT(*)").Scan(&list.Total).Error
		return list, err
	}
	enough := page.roughEnd()
	err = query.Session(&gorm.Session{NewDB: true}).Raw("SELECT COUNT(*) FROM (?) AS found", rows.Select("1").Limit(enough+1)).Scan(&list.Total).Error
	return Paged[T]{Total: min(list.Total, enough), More: list.Total > enough}, err
}

// union queries the rows of some queries as one table with a name.
func (q Queries) union(name string, parts ...any) *gorm.DB {
	selects := slices.Repeat([]string{"SELECT * FROM (?) AS part"}, len(parts))
	return q.db.Table("("+strings.Join(selects, " UNION ALL ")+") AS "+name, parts...)
}
