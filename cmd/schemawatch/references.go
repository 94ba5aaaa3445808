package main

// This is the only place where a rule file's references are looked up. It is in the command, so that a server cannot.

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"schemawatch/internal/api"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
)

const maxSecretBytes = 64 << 10

// addSecrets looks up what the files refer to, apart from the sources that --source replaces. A check saves nothing
// of them, and needs a source's only if it is not saved, so there one that is missing is no error yet. Nor is it in a dry run.
func addSecrets(request *api.ApplyRequest, valid api.ValidateOutcome, saves bool) error {
	given, errs := api.ParseOverrides(request.Sources, false)
	for i := range request.Files {
		if valid.Files[i].Sources+valid.Files[i].Channels == 0 {
			continue
		}
		file := &request.Files[i]
		content, err := file.Parse()
		errs = errors.Join(errs, err)
		var references []rulefile.Reference
		for _, source := range content.Sources {
			if _, replaced := given.For(source.Ref); !replaced {
				references = append(references, source.References()...)
			}
		}
		for _, channel := range content.Channels {
			if saves {
				references = append(references, channel.References()...)
			}
		}
		if missing := lookUpAll(file, references); saves && !request.DryRun && len(missing) > 0 {
			errs = errors.Join(errs, missing)
		}
	}
	return errs
}

func lookUpAll(file *api.File, references []rulefile.Reference) (missing api.FileErrors) {
	file.Secrets = map[string]string{}
	for _, reference := range references {
		value, err := lookUp(reference, file.Folder)
		if err != nil {
			place := api.Place{File: file.Name, Line: reference.At.Line, Column: reference.At.Column}
			missing = append(missing, api.FileError{Place: place, Message: fmt.Sprintf("%s has no value: %v.", reference, err)})
			continue
		}
		file.Secrets[reference.String()] = value
	}
	return missing
}

func lookUp(reference rulefile.Reference, folder string) (string, error) {
	if reference.Variable != "" {
		value := strings.TrimRight(os.Getenv(reference.Variable), "\r\n")
		if value == "" {
			return "", errors.New("the variable is empty or not set. Set it where this command runs")
		}
		return value, nil
	}
	path := reference.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	data, err := readStart(path, maxSecretBytes+1)
	if err != nil {
		return "", fmt.Errorf("%w. A relative path starts at the rule file's folder", problem.WithoutPath(err))
	}
	// Its errors are not repeated, as they name a character.
	text, notText := rulefile.DecodeText(data)
	switch text = strings.TrimRight(text, "\n"); {
	case len(data) > maxSecretBytes:
		return "", errors.New("the file is past the limit of 64 KB. Check the path")
	case notText != nil:
		return "", errors.New("the file is not text. Save it as UTF-8, or a keytab in Base64")
	case text == "":
		return "", errors.New("the file is empty. Put the secret in it")
	}
	return text, nil
}

func readStart(path string, most int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, most))
}
