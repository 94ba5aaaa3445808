package config

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"maps"
	"slices"

	"schemawatch/internal/alert"
	"schemawatch/internal/connector"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/lib/secret"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/source/engines"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
	"schemawatch/models"
)

// Declared is a source or a channel of a file, ready to be saved.
type Declared[Input any] struct {
	Input Input
	At    spec.Position
	// Unset are the secrets that a dry run was not given, and has stand-ins for. With UnsetURL, a source has no connection.
	Unset    []settings.Key
	UnsetURL bool
}

func (d Declared[Input]) partial() bool { return d.UnsetURL || len(d.Unset) > 0 }

func (a *applier) applyConnections() error {
	for i, file := range a.request.Files {
		if a.dryRun && len(file.SourceInputs)+len(file.ChannelInputs) > 0 {
			a.vault = withoutMakingAKey(a.vault)
		}
		// This counts those too that a given connection replaces.
		for _, source := range file.Sources {
			if err := a.collect(i, source.At, a.once(string(aSource), source.Ref.String())); err != nil {
				return err
			}
		}
		for _, source := range file.SourceInputs {
			if err := a.collect(i, source.At, a.applySource(source)); err != nil {
				return err
			}
		}
		for _, channel := range file.ChannelInputs {
			if err := a.collect(i, channel.At, a.applyChannel(channel)); err != nil {
				return err
			}
		}
	}
	// The datasets of a source that was refused would only add that there is no such source.
	return a.fileErrors()
}

// withoutMakingAKey keeps a dry run from leaving a key file behind.
func withoutMakingAKey(vault settings.Vault) settings.Vault {
	if _, err := secret.LoadKey(vault.Dir, vault.Key, false); errors.Is(err, secret.ErrNoKey) {
		key := make([]byte, 32)
		_, _ = rand.Read(key) // It never fails.
		vault.Key = secret.Text(hex.EncodeToString(key))
	}
	return vault
}

func (a *applier) applySource(declared Declared[SourceInput]) error {
	input := declared.Input
	stored, _, err := a.SourceNamed(input.Ref)
	if err != nil {
		return err
	}
	input.ID, input.MaxScans = stored.ID, cmp.Or(input.MaxScans, DefaultMaxScans)
	if declared.UnsetURL {
		input.Connection.Engine, input.Connection.Plain = stored.Engine, stored.Settings
	}
	input.ForgetSecrets = len(input.Connection.Secrets) > 0
	complete := input
	if !declared.partial() {
		_, complete, err = completeSource(a.Queries, a.vault, input)
	}
	if problem.All(err) != nil && a.request.Force {
		input.ForgetSecrets = true
		_, complete, err = completeSource(a.Queries, a.vault, input)
	}
	if err != nil {
		return withSecretAdvice(err, stored.Secrets, input.ForgetSecrets)
	}
	edited := stored
	edited.Name, edited.Environment, edited.Engine = input.Ref.Name, input.Ref.Environment, input.Connection.Engine
	edited.Settings, edited.MaxScans, edited.ReadTimeoutSeconds = input.Connection.Plain, input.MaxScans, input.readTimeoutSeconds(stored)
	fields := rulefile.SourceDifferences(orNil(stored.Saved, sourceInFile(stored)), sourceInFile(edited))
	if !declared.UnsetURL {
		fields = append(fields, a.secretDifferences(stored.Secrets, complete.Connection.Values, declared.Unset)...)
	}
	changed := !stored.Saved || len(fields) > 0
	project, err := a.request.owner(aSource, input.Ref.String(), stored.Project, changed)
	switch {
	case err != nil:
		return err
	case pointsElsewhere(stored, input.Connection) && !a.request.Force:
		return problem.New(problem.Stale, "The source %s is saved as %s, and this file points it at %s. Use --force to move it; its baselines are kept.",
			stored.Ref(), connector.Address(stored), engines.Address(input.Connection))
	case changed && declared.partial():
		// Stand-ins would not pass as secrets. The rest of the plan only needs the source to be there.
		edited.Saved = true
		if err := a.SaveSource(&edited); err != nil {
			return err
		}
	case changed:
		if edited, err = a.saveSource(input); err != nil {
			return err
		}
	default:
		edited = stored
	}
	fields = append(fields, projectDifference(stored.Project, project)...)
	a.addStep(aSource, input.Ref.String(), effectOf(stored.Saved, len(fields) > 0), fields)
	if project == stored.Project {
		return nil
	}
	edited.Project = project
	return cmp.Or(a.SaveSource(&edited), a.auditOwner(aSource, input.Ref.String(), project, changed))
}

func (a *applier) applyChannel(declared Declared[ChannelInput]) error {
	input := declared.Input
	if err := a.once(string(aChannel), input.Name); err != nil {
		return err
	}
	channels, err := a.Channels()
	if err != nil {
		return err
	}
	stored, found := lists.Find(channels, func(c models.Channel) bool { return c.Name == input.Name })
	input.ID, input.ForgetSecrets = stored.ID, len(input.Channel.Secrets) > 0
	complete := input
	if !declared.partial() {
		_, complete, err = a.checkChannel(input)
	}
	if problem.All(err) != nil && a.request.Force {
		input.ForgetSecrets = true
		_, complete, err = a.checkChannel(input)
	}
	if err != nil {
		return withSecretAdvice(err, stored.Secrets, input.ForgetSecrets)
	}
	wanted := models.Channel{Name: input.Name, Kind: input.Channel.Kind, Settings: input.Channel.Plain, Levels: input.Levels, AllDatasets: input.AllDatasets}
	fields := slices.Concat(rulefile.ChannelDifferences(orNil(found, channelInFile(stored)), channelInFile(wanted)),
		a.secretDifferences(stored.Secrets, complete.Channel.Values, declared.Unset))
	changed := len(fields) > 0
	project, err := a.request.owner(aChannel, input.Name, stored.Project, changed)
	if err != nil {
		return err
	}
	edited := stored
	if changed {
		if err := a.updateChannel(&edited, complete); err != nil {
			return err
		}
		// The edit may be what the waiting alerts needed.
		if err := alert.RetryNow(a.Tx, edited.ID); err != nil {
			return err
		}
	}
	fields = append(fields, projectDifference(stored.Project, project)...)
	a.addStep(aChannel, input.Name, effectOf(found, len(fields) > 0), fields)
	if project == stored.Project {
		return nil
	}
	edited.Project = project
	return cmp.Or(a.SaveChannel(&edited), a.auditOwner(aChannel, input.Name, project, changed))
}

// auditOwner logs a new owner, unless the edit that came with it was logged.
func (a *applier) auditOwner(kind noun, name, project string, logged bool) error {
	if logged {
		return nil
	}
	detail := "now of the project " + project
	if project == "" {
		detail = "now of no project"
	}
	return a.audit(models.AuditAction(kind+".edit"), name, detail)
}

// withSecretAdvice says how a file does what a form's "Type it again" asks for.
func withSecretAdvice(err error, sealed []byte, forgotten bool) error {
	if problem.All(err) == nil || len(sealed) == 0 || forgotten {
		return err
	}
	return problem.New(problem.BadInput, "%v In a file, give each secret under secrets, or use --force to drop those that are stored.", err)
}

// secretDifferences says which secrets change, and never to what.
func (a *applier) secretDifferences(sealed []byte, after settings.Values, unset []settings.Key) (found []rulefile.Difference) {
	before, err := a.vault.Unseal(nil, sealed)
	if err != nil {
		found = append(found, rulefile.Difference{Key: "secrets", Before: "(unreadable)"})
	}
	keys := lists.Unique(slices.Concat(slices.Sorted(maps.Keys(after.Secrets)), slices.Sorted(maps.Keys(before.Secrets))))
	for _, key := range keys {
		difference := rulefile.Difference{Key: "secrets." + string(key), Before: "(secret)", After: "(another secret)"}
		switch was, is := before.Secrets[key], after.Secrets[key]; {
		case was == is || was != "" && slices.Contains(unset, key):
			continue
		case was == "":
			difference.Before, difference.After = "", "(secret)"
		case is == "":
			difference.After = ""
		}
		found = append(found, difference)
	}
	return found
}
