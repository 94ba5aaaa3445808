package rulefile

// No message here repeats a value that may be a password in the wrong place.

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
)

var (
	connectionKeys = []string{"name", "envType", "url", "engine", "settings", "secrets", "maxScans", "readTimeout"}
	channelKeys    = []string{"name", "kind", "settings", "secrets", "levels", "allDatasets"}
	channelLevels  = []string{string(checks.Warn), string(checks.Fail), string(checks.Error)}
)

// hasConnections tells our sources from dbt's, which have the same key.
func hasConnections(document *node) bool {
	return document.has("channels") || slices.ContainsFunc(document.get("sources").items(), func(n *node) bool {
		return n.is(scalarNode) || !n.has("tables") && slices.ContainsFunc(connectionKeys[1:], n.has)
	})
}

func (r *reader) connections(document *node, file *File) {
	r.notEmpty(document, "sources", "Add a source, or remove the key.")
	for _, n := range document.get("sources").items() {
		if r.hasKeys(n, "a source", "name: and url:") {
			file.Sources = append(file.Sources, r.connection(n))
		}
	}
	r.notEmpty(document, "channels", "Add a channel, or remove the key.")
	for _, n := range document.get("channels").items() {
		if r.hasKeys(n, "a channel", "name: and kind:. To send a dataset's alerts to a channel, put channels: inside the dataset") {
			file.Channels = append(file.Channels, r.channel(n))
		}
	}
}

// hasKeys is isMap, without saying what it found instead.
func (r *reader) hasKeys(n *node, what, example string) bool {
	if !n.is(mapNode) {
		r.errorf(n.at, "Expected %s, written as keys and values, such as %s.", what, example)
		return false
	}
	return r.isMap(n, what)
}

func (r *reader) connection(n *node) Source {
	misspelled := r.onlyKeys(n, "a source", connectionKeys)
	source := Source{
		Ref: spec.SourceRef{
			Name:        strings.TrimSpace(r.text(n, "name")),
			Environment: spec.Environment(cmp.Or(r.choice(n, "envType", string(spec.Prod), string(spec.Dev)), string(spec.Prod))),
		},
		URL: r.text(n, "url"), Engine: spec.EngineID(keyword(r.text(n, "engine"))), Fields: r.fields(n),
		MaxScans: r.maxScans(n), ReadTimeout: r.readTimeout(n), At: n.at,
	}
	switch url := n.get("url"); {
	case source.URL != "" && (source.Engine != "" || len(source.Settings) > 0):
		r.errorf(url.at, "Give a url, or an engine with settings, but not both.")
	case source.URL == "" && source.Engine == "" && len(misspelled) == 0:
		r.errorf(n.at, "This source does not say how to connect. Add a url, or an engine with settings.")
	case parseReference(url).Given():
		source.URL, source.SecretURL = "", parseReference(url)
	case strings.HasPrefix(source.URL, "$") || strings.Contains(source.URL, "${"):
		r.errorf(url.at, "A reference is a whole value, written ${env:NAME} or ${file:PATH}. Make the whole url one, or put the password's under secrets.")
	}
	if source.Ref.Name == "" && !slices.Contains(misspelled, "name") {
		r.errorf(n.at, "This source has no name. Add name:, which datasets use in dataSource.")
	}
	return source
}

func (r *reader) maxScans(parent *node) int {
	n := parent.get("maxScans")
	count, err := strconv.Atoi(n.scalar())
	if !n.absent() && (err != nil || count < 1) {
		r.errorf(n.at, "maxScans must be a whole number from 1 up, but is %s.", n.describe())
	}
	return count
}

func (r *reader) readTimeout(parent *node) time.Duration {
	n := parent.get("readTimeout")
	timeout, err := time.ParseDuration(strings.ReplaceAll(keyword(n.scalar()), " ", ""))
	if !n.absent() && (err != nil || timeout <= 0 || timeout%time.Second != 0) {
		r.errorf(n.at, "readTimeout must be a time in whole seconds, such as 90s or 10m, but is %s.", n.describe())
	}
	return timeout
}

func (r *reader) channel(n *node) Channel {
	misspelled := r.onlyKeys(n, "a channel", channelKeys)
	channel := Channel{
		Name: strings.TrimSpace(r.text(n, "name")), Kind: spec.ChannelKind(keyword(r.text(n, "kind"))), Fields: r.fields(n),
		AllDatasets: r.boolean(n, "allDatasets", true), At: n.at,
	}
	r.notEmpty(n, "levels", "Name a level, or remove the key to hear of all.")
	for _, item := range r.scalars(n.get("levels"), "levels") {
		level := findWord(item.text, channelLevels)
		if level == "" {
			r.errorf(item.at, "%s is not a level. %s", quote(item.text), suggest(item.text, channelLevels))
		}
		channel.Levels = append(channel.Levels, checks.Status(level))
	}
	if channel.Name == "" && !slices.Contains(misspelled, "name") {
		r.errorf(n.at, "This channel has no name. Add name:, which datasets list under channels.")
	}
	if channel.Kind == "" && !slices.Contains(misspelled, "kind") {
		r.errorf(n.at, "This channel has no kind. Add one, such as kind: slack.")
	}
	return channel
}

func (r *reader) fields(parent *node) Fields {
	fields := Fields{Settings: map[settings.Key]string{}, Secrets: map[settings.Key]Reference{}}
	if n := parent.get("settings"); !n.absent() && r.hasKeys(n, "settings", "host: db.example.com") {
		for key, value := range n.entries {
			if text := r.text(n, key.text); strings.Contains(text, "${") {
				r.errorf(value.at, "Pages and plans show settings, so they take no reference. Write the value out, or move a secret under secrets.")
			} else {
				fields.Settings[settings.Key(keyword(key.text))] = text
			}
		}
	}
	if n := parent.get("secrets"); !n.absent() && r.hasKeys(n, "secrets", "password: ${env:NAME}") {
		for key, value := range n.entries {
			reference := parseReference(value)
			if !reference.Given() {
				r.errorf(key.at, "A secret is never written into a file. Put ${env:NAME} or ${file:PATH} in its place.")
			}
			fields.Secrets[settings.Key(keyword(key.text))] = reference
		}
	}
	return fields
}
