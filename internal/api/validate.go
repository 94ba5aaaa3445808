package api

import (
	"errors"
	"fmt"

	"schemawatch/internal/rulefile"
	"schemawatch/internal/spec"
)

// ValidateRequest asks whether some rule files have errors.
type ValidateRequest struct {
	Files []File `json:"files" minItems:"1"`
}

// ValidateOutcome describes files that have no error.
type ValidateOutcome struct {
	Files []ValidFile `json:"files"`
}

// ValidFile counts what a rule file holds.
type ValidFile struct {
	Name      string `json:"name"`
	Datasets  int    `json:"datasets"`
	Rules     int    `json:"rules"`
	Templates int    `json:"templates"`
	Sources   int    `json:"sources,omitempty"`
	Channels  int    `json:"channels,omitempty"`
}

// Validate finds the errors that need no store and no source to be seen.
func Validate(request ValidateRequest) (outcome ValidateOutcome, err error) {
	files, err := parseFiles(request.Files, "")
	if err != nil {
		return outcome, err
	}
	for _, file := range files {
		valid := ValidFile{Name: file.Label, Templates: len(file.Templates), Sources: len(file.Sources), Channels: len(file.Channels)}
		for _, document := range file.Documents {
			valid.Datasets += len(document.Datasets)
			valid.Rules += len(document.Rules)
		}
		outcome.Files = append(outcome.Files, valid)
	}
	return outcome, nil
}

// ValidateTogether finds the names that valid files have twice, and that keep them from being applied together.
func ValidateTogether(files []File) error {
	parsed, all := parseFiles(files, "")
	type name struct{ kind, text string }
	firstIn := map[name]string{}
	for i, file := range parsed {
		var errs rulefile.Errors
		once := func(at spec.Position, given name) {
			if first, seen := firstIn[given]; !seen {
				firstIn[given] = file.Label
			} else if given.text != "" {
				errs = append(errs, rulefile.Error{Position: at, Message: fmt.Sprintf("The %s %q is in %s too. Give each its own.", given.kind, given.text, first)})
			}
		}
		for _, source := range file.Sources {
			once(source.At, name{"source", source.Ref.String()})
		}
		for _, channel := range file.Channels {
			once(channel.At, name{"channel", channel.Name})
		}
		for _, document := range file.Documents {
			for _, dataset := range document.Datasets {
				once(dataset.At, name{"dataset", dataset.Name})
				once(dataset.At, name{"identity", dataset.Identity})
			}
		}
		all = errors.Join(all, files[i].wrap(orNil(errs)))
	}
	return all
}
