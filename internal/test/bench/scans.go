package main

import (
	"fmt"
	"log"
	"slices"

	"schemawatch/internal/lib/plain"
)

const fewTables = 5

// scanSet is the three kinds of scan on one dataset.
type scanSet struct{ unchanged, first, changed *trial }

func newScanSet(d *dataset) scanSet {
	name := func(kind string) string { return fmt.Sprintf("%s, %d tables", kind, d.tables) }
	return scanSet{
		unchanged: &trial{name: name("unchanged"), run: d.unchanged},
		first:     &trial{name: name("first"), run: d.first},
		changed:   &trial{name: name("changed"), run: d.allChanged},
	}
}

func (s scanSet) trials() []*trial { return []*trial{s.unchanged, s.first, s.changed} }

// scanFigures is all that is measured on one engine.
type scanFigures struct {
	engine              engine
	tables              int
	large, small        scanSet
	floor, dump, gorm   *trial
	fiveRules           *trial
	fewOfMany, fewOfFew *trial
	storeGrowth         int64
	// statements are counted for the small size, the large one, and five rules.
	statements []int
}

// scans measures whole check processes on one engine.
func (b *bench) scans(e engine) ([]row, error) {
	kept, err := e.start()
	if err != nil {
		return nil, err
	}
	defer kept.Stop()
	s := &server{e, kept}
	for _, w := range []warehouse{
		{tables: fewTables}, {tables: b.tables / 10}, {tables: b.tables}, {tables: b.tables, changed: true}, {tables: b.tables / 10, changed: true},
	} {
		if err := s.ensure(w); err != nil {
			return nil, err
		}
	}
	log.Printf("%s: measuring", e.title())
	figures, err := b.measureScans(s)
	if err != nil {
		return nil, err
	}
	return figures.rows(), nil
}

func (b *bench) measureScans(s *server) (*scanFigures, error) {
	newDataset := func(tables, rules, named int) *dataset {
		return &dataset{binary: b.binary, server: s, warehouse: warehouse{tables: tables}, rules: rules, named: named}
	}
	small, large, fiveRules := newDataset(b.tables/10, 1, 0), newDataset(b.tables, 1, 0), newDataset(b.tables, len(ruleTexts), 0)
	fewOfMany, fewOfFew := newDataset(b.tables, 1, fewTables), newDataset(fewTables, 1, fewTables)
	sent := map[*dataset][]string{}
	for _, d := range []*dataset{small, large, fiveRules, fewOfMany, fewOfFew} {
		err := d.create(b.scratch)
		if err == nil {
			sent[d], err = d.statements()
		}
		if err != nil {
			return nil, err
		}
	}
	f := &scanFigures{
		engine: s.engine, tables: b.tables, large: newScanSet(large), small: newScanSet(small),
		floor:      &trial{name: "floor", run: func() (sample, error) { return s.floor(large.warehouse) }},
		dump:       &trial{name: "dump", most: 1, run: func() (sample, error) { return s.dump(s.Kept, large.warehouse) }},
		gorm:       &trial{name: "GORM", most: 1, run: func() (sample, error) { return s.columnTypes(large.warehouse) }},
		fiveRules:  &trial{name: "five rules", run: fiveRules.unchanged},
		fewOfMany:  &trial{name: "few tables of many", run: fewOfMany.unchanged},
		fewOfFew:   &trial{name: "few tables of few", run: fewOfFew.unchanged},
		statements: []int{len(sent[small]), len(sent[large]), len(sent[fiveRules])},
	}
	before, err := large.storeSize()
	if err != nil {
		return nil, err
	}
	err = b.interleave(slices.Concat(
		[]*trial{f.floor, f.fiveRules}, f.large.trials(), f.small.trials(), []*trial{f.fewOfMany, f.fewOfFew, f.dump, f.gorm})...)
	if err != nil {
		return nil, err
	}
	after, err := large.storeSize()
	f.storeGrowth = (after - before) / int64(b.runs)
	return f, err
}

func (f *scanFigures) rows() []row {
	large, small := plain.Number(f.tables), plain.Number(f.tables/10)
	return on(f.engine.title(), append(floorRows(f.engine, f.tables, f.floor, f.large.unchanged),
		against("First scan", f.large.first, f.floor, 5, "the floor"),
		against("Every table changed", f.large.changed, f.floor, 5, "the floor"),
		f.memory(),
		row{
			what: "Store growth, nothing changed", goal: "at most 8 KB a scan",
			measured: fmt.Sprintf("%d bytes", f.storeGrowth), met: f.storeGrowth <= 8000,
		},
		row{
			what: "Statements sent per scan", goal: "at most 5 more for each 1,000 tables, and none for more rules",
			met:      f.statements[1]-f.statements[0] <= 5*(f.tables-f.tables/10)/1000 && f.statements[2] == f.statements[1],
			measured: fmt.Sprintf("%d for %s tables, %d for %s, %d with five rules", f.statements[0], small, f.statements[1], large, f.statements[2]),
		},
		against("Five rules, nothing changed", f.fiveRules, f.large.unchanged, 1.5, "one rule"),
		f.growth(small+" to "+large+" tables"),
		against("5 tables out of "+large, f.fewOfMany, f.fewOfFew, 1.25, "5 out of 5"),
		beside("The engine's own dump, against the floor", f.dump, f.floor),
		beside("GORM `ColumnTypes`, against the floor", f.gorm, f.floor),
	)...)
}

func floorRows(e engine, tables int, floor, unchanged *trial) []row {
	return []row{
		{what: "The floor, " + plain.Number(tables) + " tables", measured: seconds(floor.median())},
		against("Scan with nothing changed", unchanged, floor, e.goal(), "the floor"),
	}
}

func against(what string, t, base *trial, most float64, baseName string) row {
	r := beside(what, t, base)
	r.goal, r.met = fmt.Sprintf("at most %g × %s", most, baseName), ratio(t.median(), base.median()) <= most
	return r
}

func beside(what string, t, base *trial) row {
	if t.samples[0].estimated {
		return row{what: what, measured: fmt.Sprintf("about %.0f × (%.0f s), estimated from %d tables", ratio(t.median(), base.median()), t.median().Seconds(), sampledTables)}
	}
	return row{what: what, measured: fmt.Sprintf("%.2f × (%s)", ratio(t.median(), base.median()), seconds(t.median()))}
}

func (f *scanFigures) memory() row {
	unchanged, first, changed := f.large.unchanged.peak(), f.large.first.peak(), f.large.changed.peak()
	return row{
		what: "Peak memory", goal: "at most 200 MB", met: max(unchanged, first, changed) <= 200e6,
		measured: fmt.Sprintf("%s unchanged, %s first, %s changed", megabytes(unchanged), megabytes(first), megabytes(changed)),
	}
}

// growth is the worst over the three kinds of scan.
func (f *scanFigures) growth(what string) row {
	var inTime, inMemory float64
	for i, large := range f.large.trials() {
		small := f.small.trials()[i]
		inTime, inMemory = max(inTime, ratio(large.median(), small.median())), max(inMemory, ratio(large.peak(), small.peak()))
	}
	return row{
		what: what, goal: "at most 12 ×", met: max(inTime, inMemory) <= 12,
		measured: fmt.Sprintf("time %.1f ×, memory %.1f ×", inTime, inMemory),
	}
}
