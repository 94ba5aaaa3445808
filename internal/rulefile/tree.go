package rulefile

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"schemawatch/internal/spec"

	"go.yaml.in/yaml/v4"
)

const (
	maxNesting = 100
	// maxAliasBytes bounds what all the aliases of a file stand for.
	maxAliasBytes = 16 << 20
	// nodeWeight is what a value counts toward maxAliasBytes besides its text.
	nodeWeight = 8
)

// readDocuments returns the documents of a YAML or JSON file, without the empty ones.
func readDocuments(data []byte) ([]*node, Errors) {
	if len(data) > MaxBytes {
		return nil, errorAt(fileStart, "The file is larger than the limit of %d MB. Split it into several files.", MaxBytes>>20)
	}
	unlock := lockIfLarge(len(data))
	defer unlock()
	text, errs := DecodeText(data)
	if errs != nil {
		return nil, errs
	}
	text = forYAMLLibrary(plainSpaces(text))
	if errs := checkMarks(text); errs != nil {
		return nil, errs
	}
	// YAML would read such a comment as text, and report an error some lines further on.
	if rest := strings.TrimLeft(text, " \n"); isForeignComment(rest) {
		return nil, errorAt(positionOf(text, len(text)-len(rest)), "%s", foreignComment)
	}
	var documents []*node
	input := newInput(text)
	b := treeBuilder{input: input, lines: lineCursor{rest: text}, anchors: map[*yaml.Node]*node{}}
	decoder := yaml.NewDecoder(strings.NewReader(input.prefix + text))
	for b.errs == nil {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, input.syntaxError(err)
		}
		for _, root := range document.Content {
			if n := b.build(root, 0); !n.absent() {
				documents = append(documents, n)
			}
		}
	}
	if b.errs == nil && len(documents) == 0 {
		b.errorf(fileStart, "The file is empty. A rule file has a datasets list and a rules list.")
	}
	if b.errs != nil {
		return nil, b.errs
	}
	return documents, nil
}

// treeBuilder turns the YAML library's nodes into ours, with aliases and merge keys resolved.
type treeBuilder struct {
	input      input
	lines      lineCursor
	anchors    map[*yaml.Node]*node
	aliasBytes int
	errs       Errors
}

func (b *treeBuilder) errorf(at spec.Position, format string, args ...any) {
	if b.errs == nil {
		b.errs = errorAt(at, format, args...)
	}
}

func (b *treeBuilder) build(from *yaml.Node, depth int) *node {
	n := &node{at: b.input.position(from.Line, from.Column), weight: nodeWeight}
	switch {
	case b.errs != nil:
	case from.Kind == yaml.AliasNode:
		return b.alias(from, n)
	case from.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(from.Tag, "!!"):
		// The value is not repeated, as it may be a password.
		b.errorf(n.at, "YAML reads this as a tag. Put quotes around a value that starts with an exclamation mark.")
	case from.Kind == yaml.ScalarNode:
		fillScalar(n, from)
		n.joined = b.lines.joins(from, n.at)
	default:
		b.fillCollection(n, from, depth)
	}
	if from.Anchor != "" {
		b.anchors[from] = n
	}
	return n
}

func (b *treeBuilder) alias(from *yaml.Node, empty *node) *node {
	n := b.anchors[from.Alias]
	if n == nil {
		b.errorf(empty.at, "This alias stands inside its own anchor, so it would never end. Remove it.")
		return empty
	}
	b.aliasBytes += int(n.weight)
	if b.aliasBytes > maxAliasBytes {
		b.errorf(empty.at, "The aliases expand to more than the limit of %d MB. Use fewer aliases inside anchors.", maxAliasBytes>>20)
	}
	return n
}

func fillScalar(n *node, from *yaml.Node) {
	n.text = from.Value
	n.quoted = from.Style&^yaml.TaggedStyle != 0 || from.Style == yaml.TaggedStyle && from.Tag == "!!str"
	n.weight += int32(len(n.text))
	if n.text != "" || n.quoted {
		n.kind = scalarNode
	}
	if inner, ok := withinCurlyQuotes(n.text); ok && !n.quoted {
		n.text, n.quoted = inner, true
	}
}

// withinCurlyQuotes undoes a word processor's quotes where only one reading is possible.
func withinCurlyQuotes(text string) (string, bool) {
	first, start := utf8.DecodeRuneInString(text)
	last, size := utf8.DecodeLastRuneInString(text)
	if len(text) < start+size || !strings.ContainsRune(curlyQuotes, first) || !strings.ContainsRune(curlyQuotes, last) {
		return "", false
	}
	inner := text[start : len(text)-size]
	return inner, !strings.ContainsAny(inner, curlyQuotes+`\`)
}

func (b *treeBuilder) fillCollection(n *node, from *yaml.Node, depth int) {
	n.kind, n.height, n.children = listNode, 1, make([]*node, len(from.Content))
	for i, content := range from.Content {
		if depth >= maxNesting {
			b.errorf(n.at, tooDeep, maxNesting)
		}
		child := b.build(content, depth+1)
		n.children[i] = child
		from.Content[i] = nil // so that a large file is not held twice
		n.weight, n.height = n.weight+child.weight, max(n.height, child.height+1)
	}
	if n.height > maxNesting {
		b.errorf(n.at, tooDeep, maxNesting)
	}
	if from.Kind != yaml.MappingNode {
		return
	}
	n.kind = mapNode
	for key := range n.entries {
		if key.kind != scalarNode {
			b.errorf(key.at, "A key must be a single word or quoted text. If this is a placeholder such as {{ name }}, replace it with its value.")
		}
		// YAML takes such a comment for the start of the next key, which would then go unread.
		if !key.quoted && isForeignComment(key.text) {
			b.errorf(key.at, "%s", foreignComment)
		}
	}
	if from.Style&yaml.FlowStyle != 0 {
		rejoinArguments(n)
	}
	b.merge(n)
}

const tooDeep = "The values are nested deeper than the limit of %d levels."

// rejoinArguments mends {total: numeric(10,2)}, which YAML cuts at the comma.
func rejoinArguments(n *node) {
	var kept []*node
	for key, value := range n.entries {
		if last := len(kept) - 1; last > 0 && value.kind == emptyNode && !key.quoted && strings.Contains(key.text, ")") {
			if start := *kept[last]; !start.quoted && strings.Count(start.text, "(") == 1 && !strings.Contains(start.text, ")") {
				start.text += "," + key.text
				kept[last] = &start
				continue
			}
		}
		kept = append(kept, key, value)
	}
	n.children = kept
}

// merge replaces << entries with the entries they bring in. A map's own keys win.
func (b *treeBuilder) merge(n *node) {
	isMergeKey := func(key *node) bool { return key.text == "<<" && !key.quoted }
	if !slices.ContainsFunc(n.children, isMergeKey) {
		return
	}
	var own, sources []*node
	seen := map[string]bool{}
	for key, value := range n.entries {
		if isMergeKey(key) {
			sources = append(sources, value.items()...)
			continue
		}
		own, seen[key.text] = append(own, key, value), true
	}
	for _, source := range sources {
		if !source.is(mapNode) {
			b.errorf(n.at, "The merge key << needs an alias of keys and values, as in <<: *defaults.")
		}
		for key, value := range source.entries {
			if !seen[key.text] {
				own, seen[key.text] = append(own, key, value), true
			}
		}
	}
	n.children = own
}
