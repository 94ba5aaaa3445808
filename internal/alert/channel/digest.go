package channel

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/spec"
)

const (
	maxLineBytes = 480
	// An event lists up to manyDetails lines. It is cut to fewDetails before any other event is left out.
	manyDetails = 200
	fewDetails  = 3
	linkLabel   = "Open in " + product
)

// digest is a message as people read it: lines that are inert and short.
type digest struct {
	Title, Origin string
	Entries       []entry
	// More counts the entries that were left out.
	More string
	Link string
	tone tone
}

type entry struct {
	Heading string
	Details []string
	Link    string
	tone    tone
}

// layout turns a message into what one service takes.
type layout struct {
	maxBytes int
	// escape disarms the service's own markup, if it has any.
	escape func(string) string
	render func(digest) []byte
}

// fit renders as much of a message as the limit allows. Details go before whole events do.
func (l layout) fit(message spec.Alert) []byte {
	return l.render(l.digest(message))
}

func (l layout) digest(message spec.Alert) digest {
	if message.Plan != nil {
		return l.planDigest(message)
	}
	bundles := Bundles(message.Events)
	whole := l.wholeDigest(message, bundles)
	fits := func(entries, details int) bool {
		return len(l.render(whole.cut(bundles, entries, details))) <= l.maxBytes
	}
	// Each entry takes more than 16 bytes. That bound avoids rendering all of a message of 10,000 tables.
	entries := largest(min(len(bundles), l.maxBytes/16), func(n int) bool { return fits(n, fewDetails) })
	entries = max(entries, min(len(bundles), 1))
	if !fits(entries, 0) {
		entries = 0
	}
	return whole.cut(bundles, entries, largest(manyDetails, func(n int) bool { return fits(entries, n) }))
}

// largest returns the greatest n up to limit that fits, or zero.
func largest(limit int, fits func(n int) bool) int {
	if fits(limit) {
		return limit
	}
	return sort.Search(limit, func(n int) bool { return !fits(n + 1) })
}

func (l layout) wholeDigest(message spec.Alert, bundles []Bundle) digest {
	d := digest{Title: l.line(title(message)), Link: webLink(message.Link)}
	if message.Test || len(bundles) == 0 {
		d.Origin, d.tone = "This channel works. Alerts sent to it will arrive here.", testTone
		return d
	}
	d.Origin, d.tone = l.line(origin(message.Dataset)), toneOf(bundles[0][0])
	if len(bundles) == 1 {
		d.Link = cmp.Or(webLink(bundles[0].link(message)), d.Link)
	}
	for _, bundle := range bundles {
		lines := bundle.details(message)
		for i := range lists.First(lines, manyDetails) {
			lines[i] = l.line(lines[i])
		}
		d.Entries = append(d.Entries, entry{l.line(bundle.heading(message)), lines, webLink(bundle.link(message)), toneOf(bundle[0])})
	}
	return d
}

func (d digest) cut(bundles []Bundle, entries, details int) digest {
	all := d.Entries
	d.Entries = nil
	for _, e := range lists.First(all, entries) {
		if rest := len(e.Details) - details; rest > 0 {
			e.Details = append(e.Details[:details:details], "… and "+plain.Number(rest)+" more")
		}
		d.Entries = append(d.Entries, e)
	}
	if len(d.Entries) == len(all) {
		return d
	}
	rest := slices.Concat(bundles[entries:]...)
	tables := countTables(rest)
	if countTables(bundles[:entries]...)+len(rest) == countTables(bundles...) {
		d.More = "… and " + plain.Count(tables, "more table", "more tables")
	} else {
		d.More = "… and " + plain.Count(len(rest), "more incident", "more incidents") + " in " + plain.Count(tables, "table", "tables")
	}
	return d
}

// line keeps untrusted text from linking, expanding, mentioning or starting a line of its own.
func (l layout) line(text string) string {
	text = plain.Line(plain.Cut(text, maxLineBytes))
	text = strings.ReplaceAll(text, "://", ":\u200b//")
	for strings.Contains(text, "{{") {
		text = strings.ReplaceAll(text, "{{", "{\u200b{")
	}
	if l.escape != nil {
		text = l.escape(text)
	}
	return plain.Cut(text, maxLineBytes)
}

// widenAngles disarms tags in the services that have no escape for them.
func widenAngles(text string) string {
	return strings.NewReplacer("<", "＜", ">", "＞").Replace(text)
}

const maxLinkBytes = 500

func webLink(link string) string {
	if len(link) > maxLinkBytes || !isWebAddress(link) {
		return ""
	}
	return link
}

func (e entry) lines() []string {
	lines := []string{e.tone.mark + " " + e.Heading}
	for _, detail := range e.Details {
		lines = append(lines, "• "+detail)
	}
	return lines
}

// body lists the lines between the title and the link.
func (d digest) body() []string {
	lines := []string{d.Origin}
	for _, e := range d.Entries {
		lines = append(lines, e.lines()...)
	}
	if d.More != "" {
		lines = append(lines, d.More)
	}
	return lines
}

// text is the whole digest for a service without formatting.
func (d digest) text() []byte {
	return []byte(strings.TrimSpace(d.Title + "\n" + strings.Join(d.body(), "\n") + "\n" + d.Link))
}
