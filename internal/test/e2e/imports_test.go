package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/test/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func within(path string, parents ...string) bool {
	return slices.ContainsFunc(parents, func(parent string) bool { return path == parent || strings.HasPrefix(path, parent+"/") })
}

// layers are the table in docs/architecture.md, lowest first. A folder takes in those below it, unless they are listed.
var layers = [][]string{
	{"checks", "internal/lib"},
	{"internal/lineage", "internal/sibling"},
	{"internal/spec", "internal/wording", "internal/alike"},
	{"internal/routine"},
	{"models", "internal/source", "internal/rulefile", "internal/alert/channel"},
	{"internal/txn", "internal/connector", "internal/auth"},
	{"internal/alert"},
	{"internal/incident"},
	{"internal/scan/catalog"},
	{"internal/plan"},
	{"internal/scan"},
	{"internal/config", "internal/query", "internal/live"},
	{"internal/jobs"},
	{"internal/monitor"},
	{"internal/api", "internal/ui", "internal/ops", "internal/demo", "static"},
	{"web", "internal/cli"},
	{"handlers"},
	{"cmd"},
}

// layerOf finds the longest listed folder that holds a package. The layer is -1 if there is none.
func layerOf(pkg string) (layer int, folder string) {
	layer = -1
	for i, folders := range layers {
		for _, candidate := range folders {
			if within(pkg, "schemawatch/"+candidate) && len(candidate) > len(folder) {
				layer, folder = i, candidate
			}
		}
	}
	return layer, folder
}

// TestImportsFlowOneWay lets a package import only its own folder and lower layers.
func TestImportsFlowOneWay(t *testing.T) {
	const monitor = "schemawatch/internal/monitor"
	forbidden := map[string][]string{
		"schemawatch/checks":      {"schemawatch", "os", "io", "net", "database", "log"},
		"schemawatch/web":         {monitor, "schemawatch/internal/api", "database"},
		"schemawatch/internal/ui": {monitor, "github.com/a-h/templ", "database"},
		"schemawatch/static":      {"schemawatch"},
	}
	reserved := map[string][]string{
		"gorm.io":                     {"schemawatch/models", "schemawatch/internal/source"},
		"github.com/labstack":         {"schemawatch/handlers"},
		"github.com/stretchr/testify": nil,
	}

	met := map[string]bool{}
	for _, line := range goList(t, "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "schemawatch/cmd/schemawatch") {
		words := strings.Fields(line)
		importer := words[0]
		if !within(importer, "schemawatch") {
			continue
		}
		layer, folder := layerOf(importer)
		assert.NotEmpty(t, folder, "%s has no layer", importer)
		met[folder] = true
		for _, imported := range words[1:] {
			importedLayer, importedFolder := layerOf(imported)
			assert.True(t, importedLayer < layer || importedFolder == folder, "%s imports %s, which is not below it", importer, imported)
			for parent, paths := range forbidden {
				assert.False(t, within(importer, parent) && within(imported, paths...), "%s imports %s", importer, imported)
			}
			for library, users := range reserved {
				assert.False(t, within(imported, library) && !within(importer, users...), "%s imports %s", importer, imported)
			}
		}
	}
	for _, folder := range slices.Concat(layers...) {
		assert.True(t, met[folder], "%s is no longer in the program", folder)
	}
}

func TestPagesUseTheModelsButNeverTheStore(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(e2e.Root(), "web", "*.go"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	views, err := filepath.Glob(filepath.Join(e2e.Root(), "internal", "ui", "view", "*.go"))
	require.NoError(t, err)
	require.NotEmpty(t, views)
	for _, file := range append(files, views...) {
		code, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Empty(t, regexp.MustCompile(`models\.(Store|Queries|Tx|Open)\b`).FindString(string(code)), file)
	}
}
