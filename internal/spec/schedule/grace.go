package schedule

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"schemawatch/internal/lib/problem"
)

// splitNumber finds "1 5m", which would be 15m once its spaces are gone.
var splitNumber = regexp.MustCompile(`[\d.]\s+[\d.]`)

// ParseGrace reads a dataset's grace, in the units of an interval. Empty text is no grace.
func ParseGrace(text string) (time.Duration, error) {
	folded := strings.ToLower(width.Fold.String(text[:min(len(text), maxTextBytes)]))
	if strings.TrimSpace(text) == "" {
		return 0, nil
	}
	seconds, ok := sumSeconds(strings.Join(strings.Fields(folded), ""))
	switch {
	case !ok || len(text) > maxTextBytes || splitNumber.MatchString(folded):
		return 0, problem.InField("grace", "%.60q is not a length of time. Give the grace as a number and a unit, such as 30s, 15m, 2h or 1d.", text)
	case seconds < 1:
		return 0, problem.InField("grace", "The shortest grace is one second. For none, leave it out.")
	case seconds > (maxDays * day).Seconds():
		return 0, problem.InField("grace", "The longest grace is %d days.", maxDays)
	}
	return time.Duration(seconds+0.5) * time.Second, nil
}

// GraceText writes a grace so that ParseGrace reads it back: 15m, or 1d12h.
func GraceText(grace time.Duration) string {
	var text strings.Builder
	for _, word := range []string{"d", "h", "m", "s"} {
		if count := grace / unit(word); count > 0 {
			text.WriteString(strconv.FormatInt(int64(count), 10) + word)
			grace %= unit(word)
		}
	}
	return text.String()
}
