package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"schemawatch/internal/lib/problem"
)

var ruleFileExtensions = []string{".yaml", ".yml", ".json"}

// filesAmong puts each folder's rule files in its place.
func filesAmong(paths []string, dataDir string, prunes bool) (files []string, errs error) {
	for _, path := range paths {
		if path == standardStream || !isFolder(path) {
			files = append(files, path)
			continue
		}
		seen := map[string]bool{realPath(dataDir): true, realPath(path): false}
		found, err := ruleFilesIn(path, seen, prunes)
		if err == nil && len(found) == 0 {
			err = problem.New(problem.BadInput, "The folder %s holds no rule file: none ends in .yaml, .yml or .json. Check the path.", path)
		}
		files, errs = append(files, found...), errors.Join(errs, err)
	}
	return files, errs
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isEmptyFolder(path string) bool {
	if !isFolder(path) {
		return false
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// isBrokenLink takes a path that its folder lists.
func isBrokenLink(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

// ruleFilesIn goes by name, and leaves out what is hidden. It follows links, and enters no folder that it has seen.
// Before pruning, it refuses what may stand where rule files should be.
func ruleFilesIn(folder string, seen map[string]bool, prunes bool) (files []string, errs error) {
	if seen[realPath(folder)] {
		return nil, nil
	}
	seen[realPath(folder)] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, problem.New(problem.BadInput, "%s cannot be read: %v. Check the path.", folder, problem.WithoutPath(err))
	}
	for _, entry := range entries {
		// filepath.Join would resolve a .. that follows a link otherwise than the system does.
		path := strings.TrimRightFunc(folder, func(r rune) bool { return r == '/' || r == filepath.Separator }) + string(filepath.Separator) + entry.Name()
		if folder == "." {
			path = entry.Name()
		}
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case prunes && !seen[realPath(path)] && isEmptyFolder(path):
			errs = errors.Join(errs, problem.New(problem.BadInput,
				"The folder %s is empty, as a submodule is until it is checked out, so nothing was pruned. Fill it or remove it.", path))
		case prunes && isBrokenLink(path):
			errs = errors.Join(errs, problem.New(problem.BadInput, "The link %s leads nowhere, so nothing was pruned. Mend it or remove it.", path))
		case isFolder(path):
			found, err := ruleFilesIn(path, seen, prunes)
			files, errs = append(files, found...), errors.Join(errs, err)
		case slices.Contains(ruleFileExtensions, strings.ToLower(filepath.Ext(path))):
			files = append(files, path)
		}
	}
	return files, errs
}
