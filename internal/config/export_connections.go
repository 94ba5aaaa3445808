package config

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/alert"
	"schemawatch/internal/alert/channel"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/source/engines"
	"schemawatch/internal/spec/settings"
	"schemawatch/models"
)

// ExportSources gives the saved sources as a file has them, with a variable in place of each secret.
func (s Files) ExportSources(ctx context.Context) (written []rulefile.Source, err error) {
	sources, err := s.Store.Read(ctx).Sources()
	used := variables{}
	for _, stored := range lists.Keep(sources, func(one models.Source) bool { return one.Saved }) {
		source := sourceInFile(stored)
		if source.Secrets, err = used.forSecrets(s.Vault, stored.Secrets, "source "+stored.Ref().String()); err != nil {
			return nil, err
		}
		written = append(written, source)
	}
	return written, err
}

// ExportChannels is ExportSources for channels.
func (s Files) ExportChannels(ctx context.Context) (written []rulefile.Channel, err error) {
	channels, err := s.Store.Read(ctx).Channels()
	used := variables{}
	for _, stored := range channels {
		channel := channelInFile(stored)
		if channel.Secrets, err = used.forSecrets(s.Vault, stored.Secrets, "channel "+stored.Name); err != nil {
			return nil, err
		}
		written = append(written, channel)
	}
	return written, err
}

// variables holds the names that are taken, so that no secret goes to another's host.
type variables map[string]bool

var notInVariables = regexp.MustCompile(`[^A-Z0-9]+`)

func (taken variables) forSecrets(vault settings.Vault, sealed []byte, owner string) (map[settings.Key]rulefile.Reference, error) {
	keys, err := vault.SecretKeys(sealed)
	references := map[settings.Key]rulefile.Reference{}
	for _, key := range keys {
		base := notInVariables.ReplaceAllString(strings.ToUpper(owner+" "+string(key)), "_")
		name := base
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		taken[name], references[key] = true, rulefile.Reference{Variable: name}
	}
	return references, err
}

// sourceInFile leaves out the secrets and the defaults.
func sourceInFile(stored models.Source) rulefile.Source {
	engine, _ := engines.Find(stored.Engine)
	source := rulefile.Source{Ref: stored.Ref(), Engine: stored.Engine, Fields: withoutDefaults(engine.Fields, stored.Settings), ReadTimeout: stored.ReadTimeout()}
	if stored.MaxScans != DefaultMaxScans {
		source.MaxScans = stored.MaxScans
	}
	return source
}

// channelInFile leaves out the secrets and the defaults.
func channelInFile(stored models.Channel) rulefile.Channel {
	kind, _ := channel.Find(stored.Kind)
	written := rulefile.Channel{Name: stored.Name, Kind: stored.Kind, Fields: withoutDefaults(kind.Fields, stored.Settings), AllDatasets: stored.AllDatasets}
	if levels := lists.Keep(alert.Levels(), func(level checks.Status) bool { return slices.Contains(stored.Levels, level) }); len(levels) < len(alert.Levels()) {
		written.Levels = levels
	}
	return written
}

func withoutDefaults(fields []settings.Field, values map[settings.Key]string) rulefile.Fields {
	kept := map[settings.Key]string{}
	for _, field := range fields {
		if value := values[field.Key]; value != "" && value != field.Default && !field.Secret {
			kept[field.Key] = value
		}
	}
	return rulefile.Fields{Settings: kept}
}
