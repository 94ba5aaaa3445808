package api

import (
	"errors"
	"path"
	"strings"
	"unicode/utf8"

	"schemawatch/internal/config"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/spec"
)

// File is a file as a person saved it.
type File struct {
	Name    string            `json:"name,omitempty" maxLength:"4096" doc:"Names the file in messages. Keep it the same, so that a dataset that is renamed in it is noticed."`
	Content string            `json:"content,omitempty"`
	Base64  []byte            `json:"content_base64,omitempty" doc:"In place of content, for a file that is not UTF-8."`
	Secrets map[string]string `json:"secrets,omitempty" writeOnly:"true" doc:"The value of each reference in the file, under a key such as ${env:NAME}. The server looks none up."`
	// Origin is config.RuleFile's, and Folder is what the file's relative paths start from. They mean nothing on another
	// machine, so they are never sent.
	Origin string `json:"-"`
	Folder string `json:"-"`
}

// StandardInput is the Name of a file that was piped in.
const StandardInput = "<stdin>"

// sentAs spells the file's name the same way, however it was typed. A pipe's name tells nothing.
func (f File) sentAs() string {
	if f.Name == "" || f.Name == StandardInput || strings.HasPrefix(f.Name, "/dev/") || len(spec.CheckText("name", "", f.Name)) > 0 {
		return ""
	}
	return path.Clean(strings.ReplaceAll(f.Name, `\`, "/"))
}

// Parse reads the file as a rule file.
func (f File) Parse() (rulefile.File, error) {
	content, err := rulefile.Parse(f.bytes())
	if err == nil {
		err = checkConnections(content)
	}
	return content, f.wrap(err)
}

// FileOf keeps every byte, which a JSON string alone would not.
func FileOf(name string, data []byte) File {
	if utf8.Valid(data) {
		return File{Name: name, Content: string(data)}
	}
	return File{Name: name, Base64: data}
}

func (f File) bytes() []byte {
	if len(f.Base64) > 0 {
		return f.Base64
	}
	return []byte(f.Content)
}

// wrap says which file some errors are in. Other errors pass through.
func (f File) wrap(err error) error {
	if errs, ok := errors.AsType[rulefile.Errors](err); ok {
		for i := range errs {
			if errs[i].NeedsImport {
				errs[i].Message += " On the command line, use schemawatch import."
			}
		}
		return config.FileErrors{Label: f.Name, Errors: errs}
	}
	return err
}

// parseFiles reports the errors of all files at once.
func parseFiles(files []File, datasetName string) ([]config.RuleFile, error) {
	if len(files) == 0 {
		return nil, problem.InField("files", "Give at least one rule file.")
	}
	var parsed []config.RuleFile
	var errs error
	for _, file := range files {
		content, err := file.Parse()
		errs = errors.Join(errs, err)
		parsed = append(parsed, config.RuleFile{File: content, Label: file.Name, Origin: file.Origin, SentAs: file.sentAs(), Name: datasetName})
	}
	return parsed, errs
}
