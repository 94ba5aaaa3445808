package rulefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"schemawatch/internal/spec"

	"go.yaml.in/yaml/v4"
)

var (
	// jsonOnly matches each escaped backslash too, so that what follows one is not taken for an escape.
	jsonOnly    = regexp.MustCompile(`(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|[\x{7f}-\x{9f}\x{2028}\x{2029}\x{fffe}\x{ffff}]`)
	yamlVersion = regexp.MustCompile(`(?m)^%YAML 1\.2`)
)

// forYAMLLibrary respells what is valid but what the YAML library refuses or
// misreads: a version 1.2 directive, and JSON's surrogate pairs and raw line separators.
func forYAMLLibrary(text string) string {
	if strings.Contains(text, "%YAML") {
		text = yamlVersion.ReplaceAllString(text, "%YAML 1.1")
	}
	if !json.Valid([]byte(text)) {
		return text
	}
	return jsonOnly.ReplaceAllStringFunc(text, func(match string) string {
		var decoded string
		if match == `\\` || json.Unmarshal([]byte(`"`+match+`"`), &decoded) != nil {
			return match
		}
		return fmt.Sprintf(`\U%08x`, []rune(decoded)[0])
	})
}

const (
	outOfLine    = "This does not line up with the lines above it. Check the indentation, and that quotes enclose a whole value."
	patternAlias = `YAML reads a * at the start of a value as an alias, and no anchor above has this name. Put quotes around a pattern, as in "*_old".`
)

// syntaxAdvice rewords the YAML library's errors. The first entry whose text is in an error applies.
var syntaxAdvice = []struct {
	text, advice string
	// atStart puts the error where the unfinished thing starts, not where that was noticed.
	atStart bool
}{
	{"exceeded max depth", fmt.Sprintf(tooDeep, maxNesting), false},
	{"unknown anchor", patternAlias, false},
	{"scanning an alias", patternAlias, true},
	{"unknown escape", `A backslash in double quotes starts an escape. Write it twice, or use single quotes.`, false},
	{"unexpected end of stream", "This quote is never closed. Add the closing quote.", true},
	{"unexpected document indicator", "This quote is never closed. Add the closing quote.", true},
	{"could not find expected ':'", "A key was expected here, such as name: followed by a space. Check the colon and the indentation.", true},
	{"mapping values are not allowed", "A colon cannot stand here. Line the key up with those above it, or put quotes around a value that holds a colon.", false},
	{"sequence entries are not allowed", "A list cannot start here. Move the dash to its own line, or put quotes around a value that starts with a dash.", false},
	{"cannot start any token", "This character cannot start a key or a value without quotes around it.", false},
	{"expected node content", "A value is missing here. Remove the extra comma, or close the bracket before it.", false},
	{"expected key", outOfLine, false},
	{"expected '-'", outOfLine, false},
	{"expected <document start>", "The document has ended before this. Check the indentation and the brackets above, or put --- between documents.", false},
}

// input is a file's text, and a prefix that the YAML library is given before it.
type input struct {
	text, prefix string
}

// newInput puts a document marker before JSON. Without it the library holds
// every token of the file, in case the opening bracket starts a key.
func newInput(text string) input {
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		return input{text: text, prefix: "--- "}
	}
	return input{text: text}
}

func (in input) position(line, column int) spec.Position {
	if line == 1 {
		column -= len(in.prefix)
	}
	return spec.Position{Line: max(line, 1), Column: max(column, 1)}
}

// lineBefore is the text of a line up to a position.
func (in input) lineBefore(at spec.Position) string {
	number := 0
	for line := range strings.Lines(in.text) {
		if number++; number == at.Line {
			return fmt.Sprintf("%.*s", at.Column-1, line)
		}
	}
	return ""
}

// syntaxError words an error of the YAML library with its fix.
func (in input) syntaxError(err error) Errors {
	loadErr, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		loadErr = &yaml.LoadError{Message: err.Error()}
	}
	context := cmp.Or(loadErr.ContextMark, loadErr.Mark)
	at, start := in.position(loadErr.Mark.Line, loadErr.Mark.Column), in.position(context.Line, context.Column)
	message := "This is not valid YAML or JSON: " + strings.Trim(quote(loadErr.Message), `"`) + "."
	if closing, found := strings.CutPrefix(loadErr.Message, "did not find expected ',' or "); found {
		message = fmt.Sprintf("A comma or %s was expected here. Add the comma, or close the bracket of line %d, column %d.", strings.Trim(closing, "'"), start.Line, start.Column)
	}
	if strings.HasSuffix(in.lineBefore(at), "$") {
		message = `Inside brackets a reference needs quotes, as in {password: "${env:NAME}"}.`
	}
	for _, entry := range syntaxAdvice {
		if strings.Contains(loadErr.ContextMsg+" "+loadErr.Message, entry.text) {
			message = entry.advice
			if entry.atStart {
				at = start
			}
			break
		}
	}
	if line, hint := hintNear(in.text, at.Line); line == at.Line {
		message = hint + " If that is not the cause: " + message
	} else if hint != "" {
		message += fmt.Sprintf(" See also line %d: %s", line, hint)
	}
	return errorAt(at, "%s", message)
}

// hintNear looks at a line and the few before it, as the library notices some errors late.
func hintNear(text string, wanted int) (line int, hint string) {
	number := 0
	for content := range strings.Lines(text) {
		number++
		if number > wanted {
			break
		}
		if number < wanted-3 {
			continue
		}
		if found := typingHint(content); found != "" {
			line, hint = number, found
		}
	}
	return line, hint
}
