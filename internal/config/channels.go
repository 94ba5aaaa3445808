package config

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/alert"
	"schemawatch/internal/alert/channel"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
	"schemawatch/models"
)

// Channels edits alert channels.
type Channels struct {
	*Editor
	Outbox *alert.Outbox
}

// ChannelInput is a new or edited channel.
type ChannelInput struct {
	// ID is 0 for a new channel.
	ID   int64
	Name string
	// Channel keeps the stored secrets that it leaves empty, unless ForgetSecrets is set.
	Channel       channel.Config
	ForgetSecrets bool
	Levels        []checks.Status
	AllDatasets   bool
}

// Save adds or edits a channel. Datasets that list it follow a new name.
func (s Channels) Save(ctx context.Context, edit Edit, input ChannelInput) (saved models.Channel, err error) {
	input.Name = strings.TrimSpace(input.Name)
	err = s.edit(ctx, edit, subject{aChannel, input.ID}, func(tx *editTx) error {
		if saved, input, err = tx.checkChannel(input); err != nil {
			return err
		}
		// Even a save that changes nothing tries the waiting alerts again.
		if input.ID != 0 {
			if err := alert.RetryNow(tx.Tx, input.ID); err != nil {
				return err
			}
		}
		return tx.updateChannel(&saved, input)
	})
	return saved, err
}

// checkChannel loads the stored channel, if any, and completes the input.
func (tx *editTx) checkChannel(input ChannelInput) (stored models.Channel, _ ChannelInput, err error) {
	problems, err := tx.checkRouting(input)
	if err != nil {
		return stored, input, err
	}
	stored, input.Channel, err = completeChannel(tx.Queries, tx.vault, input)
	if err := collectProblems(&problems, err); err != nil {
		return stored, input, err
	}
	return stored, input, problems.OrNil()
}

func (tx *editTx) updateChannel(stored *models.Channel, input ChannelInput) (err error) {
	detail := string(input.Channel.Kind)
	if input.ID != 0 {
		changes := tx.channelChanges(*stored, input)
		if len(changes) == 0 {
			return nil
		}
		detail += "; changed " + strings.Join(changes, ", ")
	}
	if stored.Secrets, err = tx.vault.Seal(input.Channel.Values); err != nil {
		return err
	}
	if input.ID != 0 {
		if err := tx.renameChannelInDatasets(stored.Name, input.Name); err != nil {
			return err
		}
	}
	stored.Name, stored.Kind, stored.Settings = input.Name, input.Channel.Kind, input.Channel.Plain
	stored.Levels, stored.AllDatasets = input.Levels, input.AllDatasets
	tx.revise(&stored.Revised)
	if err := tx.SaveChannel(stored); err != nil {
		return err
	}
	return tx.audit(saveAction(aChannel, input.ID), stored.Name, detail)
}

// channelChanges words an edit for the audit log. Settings are only named, so that no secret can get there.
func (tx *editTx) channelChanges(stored models.Channel, input ChannelInput) (changes []string) {
	compare := func(label, before, after string) {
		if before != after {
			changes = append(changes, fmt.Sprintf("%s (%s → %s)", label, before, after))
		}
	}
	compare("Name", stored.Name, input.Name)
	compare("Kind", string(stored.Kind), string(input.Channel.Kind))
	compare("Levels", levelWords(stored.Levels), levelWords(input.Levels))
	routing := map[bool]string{true: "all", false: "those that list it"}
	compare("Datasets", routing[stored.AllDatasets], routing[input.AllDatasets])

	values, err := tx.vault.Unseal(stored.Settings, stored.Secrets)
	if err != nil {
		// Secrets that cannot be decrypted are replaced or removed.
		values = settings.Values{Plain: stored.Settings}
		changes = append(changes, "unreadable secrets")
	}
	kind, _ := channel.Find(input.Channel.Kind)
	return append(changes, settings.Changed(kind.Fields, values, input.Channel.Values)...)
}

func levelWords(levels []checks.Status) string {
	chosen := lists.Keep(alert.Levels(), func(level checks.Status) bool { return slices.Contains(levels, level) })
	return strings.Join(lists.Map(chosen, func(level checks.Status) string { return string(level) }), "/")
}

func (tx *editTx) checkRouting(input ChannelInput) (problem.List, error) {
	problems := spec.CheckName(input.Name)
	unknown := func(level checks.Status) bool { return !slices.Contains(alert.Levels(), level) }
	if len(input.Levels) == 0 || slices.ContainsFunc(input.Levels, unknown) {
		problems = append(problems, problem.InField("levels", "Choose one or more of the levels warn, fail and error."))
	}
	channels, err := tx.Channels()
	if slices.ContainsFunc(channels, func(c models.Channel) bool { return c.Name == input.Name && c.ID != input.ID }) {
		problems = append(problems, problem.InField("name", "A channel named %q exists already. Choose another name.", input.Name))
	}
	return problems, err
}

// completeChannel loads the stored channel, if any, and fills in the secrets that an input keeps.
func completeChannel(q models.Queries, vault settings.Vault, input ChannelInput) (stored models.Channel, edited channel.Config, err error) {
	edited = input.Channel
	if input.ID != 0 {
		if stored, err = q.Channel(input.ID); err != nil {
			return stored, edited, err
		}
	}
	kind, ok := channel.Find(stored.Kind)
	if ok && stored.Kind == edited.Kind && !input.ForgetSecrets {
		edited.Values, err = keepSecrets(vault, kind.Fields, stored.Settings, stored.Secrets, edited.Values)
		if err != nil {
			return stored, edited, err
		}
	}
	return stored, edited, channel.Validate(edited)
}

// renameChannelInDatasets takes the channel off their lists if the new name is empty.
func (tx *editTx) renameChannelInDatasets(from, to string) error {
	datasets, err := tx.Datasets(models.DatasetFilter{})
	if err != nil || from == to {
		return err
	}
	for _, dataset := range datasets {
		i := slices.Index(dataset.Channels, from)
		if i < 0 {
			continue
		}
		dataset.Channels[i], dataset.Edited = to, true
		dataset.Channels = lists.Keep(dataset.Channels, func(name string) bool { return name != "" })
		tx.revise(&dataset.Revised)
		if err := tx.SaveDataset(&dataset); err != nil {
			return err
		}
	}
	return nil
}

// Test sends a test message as an input says, and saves nothing.
func (s Channels) Test(ctx context.Context, input ChannelInput) error {
	_, to, err := completeChannel(s.Store.Read(ctx), s.Vault, input)
	if err != nil {
		return err
	}
	return s.Outbox.SendTest(ctx, to)
}

// Delete removes a channel, its delivery log and its unsent alerts.
func (s Channels) Delete(ctx context.Context, edit Edit, id int64) error {
	return s.edit(ctx, edit, subject{aChannel, id}, func(tx *editTx) error { return tx.deleteChannel(id) })
}

func (tx *editTx) deleteChannel(id int64) error {
	channel, err := tx.Channel(id)
	if err != nil {
		return err
	}
	if err := errors.Join(tx.renameChannelInDatasets(channel.Name, ""), tx.DeleteChannel(id)); err != nil {
		return err
	}
	return tx.audit("channel.delete", channel.Name, string(channel.Kind))
}
