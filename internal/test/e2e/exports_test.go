package e2e_test

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"schemawatch/internal/test/e2e"
	"schemawatch/internal/test/golden"
)

// TestExportedNamesOnlyGrow holds the promise about Go names outside internal. Unexport a new one if you can.
func TestExportedNamesOnlyGrow(t *testing.T) {
	golden.Lines(t, "testdata/exports.txt", exportedNames(t))
}

// exportedNames has a line for each name, field and method, as the compiler recorded them.
func exportedNames(t *testing.T) (lines []string) {
	public := slices.DeleteFunc(goList(t, "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./..."), func(path string) bool {
		return within(path, "schemawatch/internal")
	})
	for _, line := range goList(t, append([]string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}, public...)...) {
		path, compiled, _ := strings.Cut(line, " ")
		open := func(string) (io.ReadCloser, error) { return os.Open(compiled) }
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(path)
		require.NoError(t, err)
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describe(pkg.Name()+"."+name, object)...)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func goList(t *testing.T, args ...string) []string {
	list := exec.Command("go", append([]string{"list"}, args...)...)
	list.Dir = e2e.Root()
	out, err := list.Output()
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func describe(name string, object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s %s = %s", name, spell(object.Type()), object.Val().ExactString())}
	case *types.TypeName:
		return describeType(name, object.Type())
	default:
		return []string{name + " " + spell(object.Type())}
	}
}

func describeType(name string, declared types.Type) []string {
	lines := []string{name + " " + spell(declared.Underlying())}
	if record, ok := declared.Underlying().(*types.Struct); ok {
		lines[0] = name + " struct"
		if types.Comparable(declared) {
			lines = append(lines, name+" comparable")
		}
		for field := range record.Fields() {
			if field.Exported() {
				lines = append(lines, name+"."+field.Name()+" "+spell(field.Type()))
			}
		}
	}
	if named, ok := declared.(*types.Named); ok {
		for method := range named.Methods() {
			if method.Exported() {
				lines = append(lines, name+"."+method.Name()+" "+spell(method.Type()))
			}
		}
	}
	return lines
}

// movedTypes spells internal types as the release did. No outside program can name them, so they may move.
var movedTypes = strings.NewReplacer(
	"spec.Alert", "notify.Message",
	"spec.ChannelKind", "notify.KindID",
	"spec.Dataset", "rulefile.Dataset",
	"spec.EngineID", "source.EngineID",
	"spec.Environment", "rulefile.Environment",
	"spec.SourceRef", "rulefile.SourceRef",
)

// spell leaves out the names of parameters, which are no promise.
func spell(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return movedTypes.Replace(types.TypeString(t, (*types.Package).Name))
	}
	tuple := func(variables *types.Tuple) (spelled []string) {
		for variable := range variables.Variables() {
			spelled = append(spelled, spell(variable.Type()))
		}
		return spelled
	}
	parameters := tuple(signature.Params())
	if last := len(parameters) - 1; signature.Variadic() {
		parameters[last] = "..." + strings.TrimPrefix(parameters[last], "[]")
	}
	return strings.TrimSpace(fmt.Sprintf("func(%s) %s", strings.Join(parameters, ", "), strings.Join(tuple(signature.Results()), ", ")))
}
