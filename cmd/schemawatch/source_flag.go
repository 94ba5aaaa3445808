package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"schemawatch/internal/api"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source/engines"
)

// sourceFlag holds the values of --source unparsed, because pflag's error for a bad one would print its password.
type sourceFlag []string

func (f *sourceFlag) addTo(cmd *cobra.Command, usage string) {
	cmd.Flags().StringArrayVar((*[]string)(f), "source", nil, usage)
}

// connections reads NAME=URL values, and checks them before a store is made or a server is asked.
func (f sourceFlag) connections() ([]api.GivenSource, error) {
	var sources []api.GivenSource
	for _, value := range f.values() {
		name, url, found := strings.Cut(value, "=")
		if !found {
			return nil, problem.New(problem.BadInput, "--source takes NAME=URL, such as shop=postgres://user:password@host/shop or shop=sqlite:shop.db.")
		}
		if _, err := api.ParseSourceRef(name); err == nil && strings.TrimSpace(url) == "" {
			return nil, problem.New(problem.BadInput, "--source has no URL for %q. If the URL comes from a variable, check that it is set.", name)
		}
		given := api.GivenSource{Name: strings.TrimSpace(name), URL: url}
		if path, isDump := engines.DumpPath(url); isDump {
			var err error
			if given, err = readDump(given.Name, path); err != nil {
				return nil, err
			}
		}
		sources = append(sources, given)
	}
	_, err := api.ParseOverrides(sources, false)
	return sources, err
}

// readDump reads the file here, even for --server.
func readDump(name, path string) (given api.GivenSource, err error) {
	if path == "" {
		return given, problem.New(problem.BadInput, "dump: has no path after it. Write --source NAME=dump:schema.json.")
	}
	if api.LooksLikeURL(path) {
		return given, problem.New(problem.BadInput, "dump: takes the path of a file, not a URL. Make the file with schemawatch dump.")
	}
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		given, err = api.GivenDump(name, file)
	}
	switch {
	case err == nil:
		return given, nil
	case problem.All(err) != nil:
		return given, problem.New(problem.BadInput, "%s: %v", path, err)
	default:
		return given, problem.New(problem.BadInput, "%s cannot be read: %v. Check the path.", path, problem.WithoutPath(err))
	}
}

// single is for commands about one source, which take NAME alone for a saved one.
func (f sourceFlag) single() (name string, sources []api.GivenSource, err error) {
	switch values := f.values(); {
	case len(values) == 0:
		return "", nil, nil
	case len(values) > 1:
		return "", nil, problem.New(problem.BadInput, "This command is about one source, and was given %d. Choose one with --source.", len(values))
	case !strings.Contains(values[0], "="):
		_, err = api.ParseSourceRef(values[0])
		return values[0], nil, err
	}
	if sources, err = f.connections(); err != nil {
		return "", nil, err
	}
	return sources[0].Name, sources, nil
}

// values leaves out the blank lines of SCHEMAWATCH_SOURCE.
func (f sourceFlag) values() []string {
	return slices.DeleteFunc(slices.Clone(f), func(value string) bool { return strings.TrimSpace(value) == "" })
}
