package config

import (
	"cmp"

	"schemawatch/models"
)

// resumeGrace has a server come back for the tables that a rule was waiting for when it was disabled.
// The scans in between leave those waits out, so without a schedule nothing would ever report them.
func (tx *editTx) resumeGrace(d *draft) error {
	stored, enabled := rulesByID(d.storedRules), map[int64]bool{}
	for _, rule := range d.rules {
		if stored[rule.ID].Spec.Disabled && !rule.Spec.Disabled {
			enabled[rule.ID] = true
		}
	}
	if len(enabled) == 0 || d.dataset.Grace == 0 {
		return nil
	}
	states, err := tx.RuleStates(d.dataset.ID)
	for _, state := range states {
		if enabled[state.RuleID] {
			awaitGrace(&d.dataset, state)
		}
	}
	return err
}

func awaitGrace(dataset *models.Dataset, state models.RuleState) {
	since := cmp.Or(state.MissingSince, state.PendingSince)
	if since == nil || state.Dropped {
		return
	}
	if end := since.Add(dataset.Grace); dataset.GraceEndsAt == nil || end.Before(*dataset.GraceEndsAt) {
		dataset.GraceEndsAt = &end
	}
}
