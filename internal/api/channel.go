package api

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/alert"
	"schemawatch/internal/alert/channel"
	"schemawatch/internal/config"
	"schemawatch/internal/spec"
	"schemawatch/models"
)

// ChannelKind is a service that alerts can go to.
type ChannelKind struct {
	ID     spec.ChannelKind `json:"id"`
	Label  string           `json:"label"`
	Help   string           `json:"help"`
	Fields []Field          `json:"fields"`
}

// ChannelKinds lists the kinds of channel.
func (Service) ChannelKinds(_ context.Context, p Paging) (Page[ChannelKind], error) {
	return pageFrom(p, channel.Kinds(), func(k channel.Kind) ChannelKind {
		return ChannelKind{k.ID, k.Label, k.Help, mapped(k.Fields, fieldOf)}
	}), nil
}

// Channel is somewhere that alerts go.
type Channel struct {
	ID   int64            `json:"id" readOnly:"true"`
	Name string           `json:"name" required:"false" doc:"Required, except in a test."`
	Kind spec.ChannelKind `json:"kind" doc:"An id from /api/channel-kinds."`
	FieldValues
	Levels      []checks.Status `json:"levels" required:"false" enum:"warn,fail,error" doc:"Those that it hears of. The default is all three."`
	AllDatasets *bool           `json:"all_datasets,omitempty" doc:"False to hear only from the datasets that list it. The default is true."`
	Project     string          `json:"project,omitempty" readOnly:"true" doc:"The project whose files own it, if any."`
	Revised
}

func channelOf(c models.Channel) Channel {
	return Channel{c.ID, c.Name, c.Kind, fieldValuesOf(c.Settings, c.Secrets), neverNull(c.Levels), &c.AllDatasets, c.Project, revisedOf(c.Revised)}
}

// withInput converts the channel and passes it to do. The fields of its errors get the names that the request has.
func (c Channel) withInput(id int64, do func(config.ChannelInput) error) (err error) {
	input := config.ChannelInput{
		ID: id, Name: c.Name, Channel: channel.Config{Kind: c.Kind}, ForgetSecrets: c.ForgetSecrets,
		Levels: c.Levels, AllDatasets: c.AllDatasets == nil || *c.AllDatasets,
	}
	if c.Levels == nil {
		input.Levels = alert.Levels()
	}
	kind, known := channel.Find(c.Kind)
	if !known {
		return channel.Validate(input.Channel)
	}
	if input.Channel.Values, err = c.read(kind.Fields); err != nil {
		return err
	}
	return locate(do(input), kind.Fields)
}

// Channels lists the channels by name.
func (s Service) Channels(ctx context.Context, p Paging) (Page[Channel], error) {
	channels, err := s.Store.Read(ctx).Channels()
	return pageFrom(p, channels, channelOf), err
}

// Channel loads a channel.
func (s Service) Channel(ctx context.Context, in ByID) (Channel, error) {
	channel, err := s.Store.Read(ctx).Channel(in.ID)
	return channelOf(channel), err
}

// CreateChannel adds a channel.
func (s Service) CreateChannel(ctx context.Context, in Create[Channel]) (Channel, error) {
	return s.SaveChannel(ctx, Edit[Channel]{Body: in.Body})
}

// SaveChannel edits a channel, or with no id adds one.
func (s Service) SaveChannel(ctx context.Context, in Edit[Channel]) (Channel, error) {
	var saved models.Channel
	err := in.Body.withInput(in.ID, func(input config.ChannelInput) (err error) {
		saved, err = s.Monitor.Channels.Save(ctx, s.edit(in.Revision, in.Body.Revision), input)
		return err
	})
	return channelOf(saved), err
}

// DeleteChannel removes a channel and its deliveries.
func (s Service) DeleteChannel(ctx context.Context, in AtRevision) error {
	return s.Monitor.Channels.Delete(ctx, s.edit(in.Revision), in.ID)
}

// TestUnsavedChannel sends a test message as a request says.
func (s Service) TestUnsavedChannel(ctx context.Context, in Create[Channel]) error {
	return s.sendTest(ctx, 0, in.Body)
}

// TestChannel sends a test message to a saved channel.
func (s Service) TestChannel(ctx context.Context, in ByID) error {
	channel, err := s.Channel(ctx, in)
	if err != nil {
		return err
	}
	return s.sendTest(ctx, in.ID, channel)
}

func (s Service) sendTest(ctx context.Context, id int64, channel Channel) error {
	return channel.withInput(id, func(input config.ChannelInput) error { return s.Monitor.Channels.Test(ctx, input) })
}
