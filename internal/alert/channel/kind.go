// Package channel sends alerts, and has a file for each service. A sender makes
// one attempt and says whether another is worth making; the caller owns retries.
package channel

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
)

// The fields that several kinds have.
const (
	URLKey    settings.Key = "url"
	SecretKey settings.Key = "secret"
)

// Kind is a service that alerts can go to.
type Kind struct {
	ID     spec.ChannelKind
	Label  string
	Help   string
	Fields []settings.Field

	// check finds what Fields cannot express.
	check func(settings.Values) problem.List
	send  func(context.Context, attempt) *SendError
	pace  pace
	// maxEvents is set for a paging service, which takes a request for each event of a message that is no spec.Page.
	maxEvents int
}

// Kinds lists the kinds of channel in the order that forms offer them.
func Kinds() []Kind {
	return []Kind{
		emailKind(),
		slackKind(),
		teamsKind(),
		dingTalkKind(),
		feishuKind(),
		weComKind(),
		pagerDutyKind(),
		webhookKind(),
	}
}

// Find looks up a kind of channel.
func Find(id spec.ChannelKind) (Kind, bool) {
	for _, kind := range Kinds() {
		if kind.ID == id {
			return kind, true
		}
	}
	return Kind{}, false
}

// Config is one destination for alerts.
type Config struct {
	Kind spec.ChannelKind
	settings.Values
}

// Validate reports every setting that is missing or wrong. It contacts nobody.
func Validate(channel Config) error {
	kind, ok := Find(channel.Kind)
	if !ok {
		var ids []string
		for _, known := range Kinds() {
			ids = append(ids, string(known.ID))
		}
		return problem.InField("kind", "%.40q is not a kind of channel. Use one of %s.", channel.Kind, strings.Join(ids, ", "))
	}
	errs := settings.Validate(kind.Fields, channel.Values)
	for _, found := range kind.check(channel.Values) {
		if !slices.ContainsFunc(errs, func(known *problem.Error) bool { return known.Field == found.Field }) {
			errs = append(errs, found)
		}
	}
	return errs.OrNil()
}

// Pages reports whether a service keeps an alert open, and someone awake, until it is resolved.
func Pages(id spec.ChannelKind) bool {
	kind, _ := Find(id)
	return kind.maxEvents > 0
}

// Split returns the deliveries to queue for a message, in order. That is the
// message itself, except where a service takes a request for each event:
// there, a long message retried from its start would never get past the rate limit.
func Split(id spec.ChannelKind, message spec.Alert) []spec.Alert {
	kind, _ := Find(id)
	if kind.maxEvents == 0 || len(message.Events) <= kind.maxEvents {
		return []spec.Alert{message}
	}
	var parts []spec.Alert
	for events := range slices.Chunk(message.Events, kind.maxEvents) {
		part := message
		part.ID, part.Events = message.ID+"-"+strconv.Itoa(len(parts)+1), events
		parts = append(parts, part)
	}
	return parts
}
