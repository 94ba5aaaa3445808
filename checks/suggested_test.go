package checks

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheSuggestedRuleWarnsOfWhatAnyChangesLeavesOut(t *testing.T) {
	for _, kind := range []ChangeKind{NullabilityChange, DefaultChange, PrimaryKeyChange} {
		suggested, _ := SuggestedRule().Judge([]Change{{Kind: kind}})
		assert.Equal(t, Warn, suggested, kind)
		anyChanges, _ := Rule{Warn: []Condition{WhenAnyChanges}}.Judge([]Change{{Kind: kind}})
		assert.Equal(t, Pass, anyChanges, kind)
	}
}
