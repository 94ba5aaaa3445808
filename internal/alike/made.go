package alike

import (
	"time"

	"schemawatch/checks"
)

// Made gives a period that covers some changes, and what their authors have in common. It has no author unless all have one role.
func Made(changes []checks.Change) (when *checks.Period, author *checks.Author) {
	for i, c := range changes {
		if i == 0 {
			when, author = c.When, c.Author
		} else {
			when, author = covering(when, c.When), common(author, c.Author)
		}
	}
	return when, author
}

func covering(a, b *checks.Period) *checks.Period {
	if a == nil || b == nil {
		return nil
	}
	both := *a
	if b.After.Before(both.After) {
		both.After = b.After
	}
	if b.Before.After(both.Before) {
		both.Before = b.Before
	}
	// One statement may have several entries in a log, which differ by microseconds.
	if a.At.Sub(b.At).Abs() >= time.Second {
		both.At = time.Time{}
	}
	return &both
}

func common(a, b *checks.Author) *checks.Author {
	if a == nil || b == nil || a.Role != b.Role {
		return nil
	}
	same := func(a, b string) string {
		if a == b {
			return a
		}
		return ""
	}
	return &checks.Author{Role: a.Role, Login: same(a.Login, b.Login), Application: same(a.Application, b.Application), Statement: same(a.Statement, b.Statement)}
}
