package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"schemawatch/internal/api"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
)

const standardStream = "-"

// readRuleFiles takes files and folders. It reports every one that cannot be read, and every error in the others.
func readRuleFiles(cmd *cobra.Command, paths []string, dataDir string, prunes bool) ([]api.File, api.ValidateOutcome, error) {
	paths, unlisted := filesAmong(paths, dataDir, prunes)
	files, unreadable := readFiles(cmd, paths, dataDir)
	if len(files) == 0 {
		return nil, api.ValidateOutcome{}, errors.Join(unlisted, unreadable)
	}
	outcome, invalid := api.Validate(api.ValidateRequest{Files: files})
	return files, outcome, errors.Join(unlisted, unreadable, invalid)
}

// readFiles names every file that cannot be read. One that is given twice, as by overlapping globs, counts once.
func readFiles(cmd *cobra.Command, paths []string, dataDir string) ([]api.File, error) {
	var files []api.File
	var errs error
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			continue
		}
		file, err := unlessInterrupted(cmd.Context(), func() (api.File, error) { return readFile(cmd.InOrStdin(), path, dataDir) })
		if problem.All(err) != nil {
			errs = errors.Join(errs, problem.New(problem.BadInput, "%s: %s", path, err))
		} else if err != nil {
			errs = errors.Join(errs, problem.New(problem.BadInput, "%s cannot be read: %v. Check the path.", path, problem.WithoutPath(err)))
		} else if file.Origin == "" || !slices.ContainsFunc(files, func(f api.File) bool { return f.Origin == file.Origin }) {
			files = append(files, file)
		}
	}
	return files, errs
}

func readFile(stdin io.Reader, path, dataDir string) (api.File, error) {
	read := func(name string, r io.Reader) (api.File, error) {
		data, err := rulefile.ReadFile(r)
		file := api.FileOf(name, data)
		file.Folder = realPath(".")
		return file, err
	}
	if path == standardStream {
		return read(api.StandardInput, stdin)
	}
	opened, err := os.Open(path)
	if err != nil {
		return api.File{}, err
	}
	defer opened.Close()
	file, err := read(path, opened)
	// A pipe has another path each time.
	if info, statErr := opened.Stat(); statErr == nil && info.Mode().IsRegular() {
		file.Origin, file.Folder = originOf(path, dataDir), realPath(filepath.Dir(path))
	}
	return file, err
}

// originOf is a file's real path from the data folder. It is the same from any
// working directory, and after a checkout has moved along with its store.
func originOf(path, dataDir string) string {
	path = realPath(path)
	if relative, err := filepath.Rel(realPath(dataDir), path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// originExists is false only if there is surely no file where originOf found one.
func originExists(origin, dataDir string) bool {
	path := filepath.FromSlash(origin)
	if !filepath.IsAbs(path) {
		path = filepath.Join(realPath(dataDir), path)
	}
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}

// realPath resolves links in as much of a path as exists.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
