package lineage

import (
	"slices"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
)

// Changed is a table, named as the store does, with its changes.
type Changed struct {
	Table   string
	Changes []checks.Change
}

// Reaches reports whether a change is followed downstream. A safe one hits nothing.
func Reaches(change checks.Change) bool { return change.Breaking }

// HitsExposure reports whether Trace would find an exposure for one change, without the walk.
func (g Graph) HitsExposure(table string, change checks.Change) bool {
	feeds := func(name string) bool {
		return slices.ContainsFunc(g.at(name), func(v *vertex) bool { return v.feedsExposure })
	}
	return Reaches(change) && (feeds(table) || slices.ContainsFunc(viewsOf(change), func(view checks.Dependent) bool { return feeds(view.Name) }))
}

// Touches reports whether a project names a changed table, or a view that its changes hit.
func (g Graph) Touches(t Changed) bool {
	return g.Knows(t.Table) || slices.ContainsFunc(t.Changes, func(change checks.Change) bool {
		return slices.ContainsFunc(viewsOf(change), func(view checks.Dependent) bool { return g.Knows(view.Name) })
	})
}

// Users finds all that depends on a table, which is what its drop would hit.
func (g Graph) Users(table string, dependents []checks.Dependent) *Impact {
	return g.Trace(Changed{table, []checks.Change{{Kind: checks.TableDelete, Breaking: true, Hits: dependents}}})
}

// Trace finds what the changes of some tables hit, each node once. It is nil for nothing.
func (g Graph) Trace(tables ...Changed) *Impact {
	w := walk{Graph: g, index: map[string]int{}, seen: map[*vertex]bool{}}
	for _, t := range tables {
		if changes := lists.Keep(t.Changes, Reaches); len(changes) > 0 {
			w.start(t.Table, changes)
		}
	}
	// Paths go through what is sure to be hit, where there is a choice.
	for _, use := range []Use{Uses, MayUse} {
		w.spread(lists.Keep(w.first, func(v *vertex) bool { return w.hits[w.index[v.ID]].Use == use }))
	}
	return newImpact(w.likeliestFirst())
}

// likeliestFirst puts what follows a sure user before the rest, as a message names only the first few.
func (w *walk) likeliestFirst() []Hit {
	var likely, others []Hit
	passesOn := map[string]bool{}
	for _, hit := range w.hits {
		if hit.Use == Uses || passesOn[hit.From] {
			likely, passesOn[hit.ID] = append(likely, hit), hit.Kind != View
		} else {
			others = append(others, hit)
		}
	}
	return append(likely, others...)
}

func viewsOf(change checks.Change) []checks.Dependent {
	return lists.Keep(change.Hits, func(d checks.Dependent) bool { return d.Kind == checks.DependentView })
}

type walk struct {
	Graph
	hits []Hit
	// index finds a hit by its id.
	index map[string]int
	seen  map[*vertex]bool
	// first are the nodes that read a changed table or one of its views.
	first []*vertex
}

// start adds a table's views, and the direct users of it and of them.
func (w *walk) start(table string, changes []checks.Change) {
	for _, change := range changes {
		for _, view := range viewsOf(change) {
			hit := w.view(view.Name)
			hit.From = w.before(view)
			w.add(hit, change, change.Column == "" || !view.ColumnsUnknown)
		}
	}
	for _, change := range changes {
		w.addUsers(table, "", change, true)
		for _, view := range viewsOf(change) {
			w.addUsers(view.Name, w.view(view.Name).ID, change, change.Column == "" || !view.ColumnsUnknown)
		}
	}
}

// view describes a view as the model that builds it, if there is one.
func (w *walk) view(name string) Hit {
	if builder, found := lists.Find(w.at(name), func(v *vertex) bool { return v.Kind != Source }); found {
		return builder.hit()
	}
	return Hit{ID: "view." + name, Kind: View, Name: name}
}

// before gives the id of the view through which another reads the table, or "".
func (w *walk) before(view checks.Dependent) string {
	if len(view.Via) == 0 {
		return ""
	}
	return w.view(view.Via[len(view.Via)-1]).ID
}

func (w *walk) addUsers(table, from string, change checks.Change, sure bool) {
	own := w.at(table)
	for _, v := range own {
		w.seen[v] = true
	}
	for _, v := range own {
		for _, user := range v.children {
			if slices.Contains(own, user) {
				continue
			}
			hit := user.hit()
			hit.From = from
			w.add(hit, change, sure && user.uses(change))
			if !w.seen[user] {
				w.seen[user], w.first = true, append(w.first, user)
			}
		}
	}
}

// uses is for a direct user. Of a change to a whole table, only a drop is sure to reach it.
func (v *vertex) uses(change checks.Change) bool {
	if change.Column == "" {
		return change.Kind == checks.TableDelete
	}
	return v.Reads.Uses(change.Column)
}

func (v *vertex) hit() Hit {
	return Hit{ID: v.ID, Kind: v.Kind, Name: v.Name, Project: v.project, Type: v.Type, URL: v.URL, Owner: v.Owner, OwnerEmail: v.OwnerEmail}
}

// add notes a hit, or makes an earlier one surer.
func (w *walk) add(hit Hit, change checks.Change, sure bool) {
	i, known := w.index[hit.ID]
	if !known {
		i, hit.Use = len(w.hits), MayUse
		w.index[hit.ID], w.hits = i, append(w.hits, hit)
	}
	if !sure {
		return
	}
	stored := &w.hits[i]
	if stored.Use == MayUse && !w.leadsThrough(hit.From, hit.ID) {
		stored.From = hit.From
	}
	stored.Use = Uses
	if change.Column != "" && !slices.Contains(stored.Columns, change.Column) {
		stored.Columns = append(stored.Columns, change.Column)
	}
}

// leadsThrough reports whether the path to one node passes another.
func (w *walk) leadsThrough(to, id string) bool {
	for range len(w.hits) {
		i, known := w.index[to]
		if !known || to == id {
			break
		}
		to = w.hits[i].From
	}
	return to == id
}

// spread adds all that follows some nodes, the nearest first.
func (w *walk) spread(start []*vertex) {
	type step struct {
		*vertex
		// id is the node's own, or for a source that of the node which builds it.
		id string
	}
	queue := lists.Map(start, func(v *vertex) step { return step{v, v.ID} })
	for ; len(queue) > 0; queue = queue[1:] {
		for _, child := range queue[0].children {
			if w.seen[child] {
				continue
			}
			w.seen[child] = true
			next := step{child, queue[0].id}
			if child.Kind != Source {
				hit := child.hit()
				hit.From, next.id = next.id, child.ID
				w.add(hit, checks.Change{}, false)
			}
			queue = append(queue, next)
		}
	}
}
