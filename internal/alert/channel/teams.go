package channel

import (
	"context"
	"time"

	"schemawatch/internal/spec"
	"schemawatch/internal/spec/settings"
)

// Teams is a Workflows flow in Microsoft Teams.
const Teams spec.ChannelKind = "teams"

const teamsMaxBytes = 20_000

func teamsKind() Kind {
	return Kind{
		ID: Teams, Label: "Microsoft Teams",
		Help: `In Teams Workflows, make a flow that posts to a channel when a webhook request is received, let "Anyone" trigger it, and paste its URL. ` +
			"Teams only confirms that it accepted a message; if none shows, see the flow's run history.",
		Fields: []settings.Field{urlField("https://….api.powerplatform.com/powerautomate/…")},
		check:  checkURL, send: sendTeams, pace: pace{4, 15 * time.Second},
	}
}

type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string    `json:"contentType"`
	ContentURL  *string   `json:"contentUrl"`
	Content     teamsCard `json:"content"`
}

type teamsCard struct {
	Schema  string         `json:"$schema"`
	Type    string         `json:"type"`
	Version string         `json:"version"`
	Body    []teamsElement `json:"body"`
	Actions []teamsAction  `json:"actions,omitempty"`
}

type teamsElement struct {
	Type    string         `json:"type"`
	Style   string         `json:"style,omitempty"`
	Spacing string         `json:"spacing,omitempty"`
	Items   []teamsElement `json:"items,omitempty"`
	Inlines []teamsRun     `json:"inlines,omitempty"`
}

type teamsRun struct {
	Type   string `json:"type"`
	Text   string `json:"text"`
	Weight string `json:"weight,omitempty"`
}

type teamsAction struct {
	Type  string `json:"type"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

func sendTeams(ctx context.Context, a attempt) *SendError {
	r, sendErr := a.post(ctx, endpoint(a.Values), layout{maxBytes: teamsMaxBytes, render: renderTeams}.fit(a.message), nil)
	if sendErr != nil || r.ok() {
		return sendErr
	}
	return a.statusError(r)
}

// teamsStyles stand in for colours, which a card cannot choose.
var teamsStyles = map[tone]string{failTone: "attention", warnTone: "warning", errorTone: "emphasis", closedTone: "good", testTone: "accent", planTone: "accent"}

func renderTeams(d digest) []byte {
	card := teamsCard{Schema: "http://adaptivecards.io/schemas/adaptive-card.json", Type: "AdaptiveCard", Version: "1.2"}
	card.Body = []teamsElement{
		{Type: "Container", Style: teamsStyles[d.tone], Items: []teamsElement{teamsLine(d.Title, "bolder", "")}},
		teamsLine(d.Origin, "", ""),
	}
	for _, e := range d.Entries {
		lines := e.lines()
		card.Body = append(card.Body, teamsLine(lines[0], "bolder", ""))
		for _, detail := range lines[1:] {
			card.Body = append(card.Body, teamsLine(detail, "", "none"))
		}
	}
	if d.More != "" {
		card.Body = append(card.Body, teamsLine(d.More, "", ""))
	}
	if d.Link != "" {
		card.Actions = []teamsAction{{"Action.OpenUrl", linkLabel, d.Link}}
	}
	return encode(teamsMessage{"message", []teamsAttachment{{ContentType: "application/vnd.microsoft.card.adaptive", Content: card}}})
}

// teamsLine uses RichTextBlock because TextBlock renders Markdown.
func teamsLine(text, weight, spacing string) teamsElement {
	return teamsElement{Type: "RichTextBlock", Spacing: spacing, Inlines: []teamsRun{{"TextRun", text, weight}}}
}
