package dump

import (
	"cmp"
	"context"
	"time"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source"
	"schemawatch/internal/spec"
	"schemawatch/internal/spec/schedule"
	"schemawatch/internal/spec/settings"
)

// EngineID is that of a source which is fed by dumps. It has no setting for a path, so nothing that is saved can name a file.
const EngineID spec.EngineID = "dump"

// Scheme starts a dump's path, which only the command line opens.
const Scheme = "dump"

// MaxAgeKey is the setting for how long a pushed dump counts as fresh.
const MaxAgeKey settings.Key = "max_age"

// defaultMaxAge suits a daily push, even on the day that the clocks go back.
const defaultMaxAge = "26h"

// ErrNonePushed is the problem of a source that has yet to get its first dump.
var ErrNonePushed = source.Unavailable("No dump has been pushed to this source yet. Send one with schemawatch dump --push.")

// ErrPath refuses dump:PATH anywhere but on the command line.
var ErrPath = problem.InField(source.URLField,
	"A server never opens a dump by its path. Upload the file, or give dump:PATH to the command line, which uploads it.")

// Engine describes the sources that are fed by dumps.
func Engine() source.Engine {
	return source.Engine{
		ID: EngineID, Label: "Pushed dumps",
		Fields: []settings.Field{{
			Key: MaxAgeKey, Label: "Longest wait for a push", Default: defaultMaxAge, Example: defaultMaxAge, Harmless: true,
			Help: "Such as 90m, 26h or 8d. When the last dump is older, scans give an Error and alert you.",
		}},
		Privileges: "None. Schemawatch never connects to this database. A job of yours sends it a dump of the schema, with an editor's token.",
		Validate: func(values settings.Values) problem.List {
			if MaxAge(values.Plain) == 0 {
				return problem.List{problem.InField(string(MaxAgeKey), "The longest wait must be a number and a unit, such as 90m, 26h or 8d.")}
			}
			return nil
		},
		Address: func(settings.Values) string { return "uploaded files" },
		Open: func(context.Context, settings.Values, source.Policy) (source.Reader, error) {
			return nil, ErrNonePushed
		},
	}
}

// MaxAge reads a source's setting, which is written as a dataset's grace is. It is 0 for one that makes no sense.
func MaxAge(values map[settings.Key]string) time.Duration {
	age, _ := schedule.ParseGrace(cmp.Or(values[MaxAgeKey], defaultMaxAge))
	return age
}

// Connection is a source that reads one dump.
func Connection(d source.Dump) source.Connection {
	return source.Connection{Engine: EngineID, Values: settings.Values{Plain: map[settings.Key]string{MaxAgeKey: defaultMaxAge}}, Dump: d}
}
