package schedule

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAGraceReadsBack(t *testing.T) {
	for typed, want := range map[string]string{
		"": "", " ": "", "1s": "1s", "15m": "15m", "15 Minutes": "15m", "90m": "1h30m", "1.5h": "1h30m", "1h 30m": "1h30m",
		"１５ｍ": "15m", "36h": "1d12h", "1w": "7d", "366d": "366d",
	} {
		grace, err := ParseGrace(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, want, GraceText(grace), typed)
		again, _ := ParseGrace(want)
		assert.Equal(t, grace, again, typed)
	}
	grace, _ := ParseGrace("15m")
	assert.Equal(t, 15*time.Minute, grace)
}

func TestAWrongGraceSaysTheFix(t *testing.T) {
	for typed, want := range map[string]string{
		"15": "a number and a unit", "-5m": "a number and a unit", "1 5m": "a number and a unit", "1,5h": "a number and a unit",
		"500ms": "a number and a unit", "1 month": "a number and a unit", "true": "a number and a unit",
		strings.Repeat("1s", 300): "a number and a unit",
		"0s":                      "leave it out", "0.5s": "one second", "367d": "366 days", "99999999999999999999999h": "366 days",
	} {
		_, err := ParseGrace(typed)
		assert.ErrorContains(t, err, want, typed)
	}
}
