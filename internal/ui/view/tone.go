package view

import (
	"cmp"

	"schemawatch/checks"
)

// Tone is a pair of text and ground colours, named by its CSS class.
type Tone string

const (
	ToneNeutral Tone = "tone-neutral"
	ToneAccent  Tone = "tone-accent"
	TonePass    Tone = "tone-pass"
	ToneWarn    Tone = "tone-warn"
	ToneFail    Tone = "tone-fail"
	ToneError   Tone = "tone-error"
	ToneRetyped Tone = "tone-retyped"
	ToneMoved   Tone = "tone-moved"
)

var (
	statusTones = map[checks.Status]Tone{
		checks.Pass: TonePass, checks.Warn: ToneWarn, checks.Fail: ToneFail, checks.Error: ToneError,
	}
	changeTones = map[checks.ChangeKind]Tone{
		checks.ColumnDelete: ToneFail, checks.TableDelete: ToneFail,
		checks.ColumnAdd: TonePass, checks.TableAdd: TonePass,
		checks.ColumnTypeChange: ToneRetyped, checks.ColumnIndexChange: ToneMoved,
	}
	violationTones = map[checks.ViolationKind]Tone{
		checks.WrongType: ToneRetyped, checks.WrongOrder: ToneMoved,
		checks.ExtraField: ToneWarn, checks.ForbiddenField: ToneWarn,
	}
)

func StatusTone(status checks.Status) Tone { return cmp.Or(statusTones[status], ToneNeutral) }

func ChangeTone(kind checks.ChangeKind) Tone { return cmp.Or(changeTones[kind], ToneNeutral) }

func ViolationTone(kind checks.ViolationKind) Tone { return cmp.Or(violationTones[kind], ToneFail) }

// IsOtherChange reports whether a change is of a kind that "Difference" leaves out.
func IsOtherChange(c checks.Change) bool { return ChangeTone(c.Kind) == ToneNeutral }

// ToneOfChange takes the colour from a change that the rule ignores.
func ToneOfChange(change checks.Change) Tone {
	if change.Ignored {
		return ToneNeutral
	}
	return ChangeTone(change.Kind)
}
