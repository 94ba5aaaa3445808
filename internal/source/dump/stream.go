package dump

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
)

const howToMake = "Make one with schemawatch dump."

var (
	errEmpty   = refuse("The file is empty, so the step that should have written the dump may have failed. " + howToMake)
	errCutOff  = refuse("The dump ends early, so it was cut off or was still being written. Write or copy it again.")
	errDamaged = refuse("The gzip file is damaged. Pack the dump again.")
	errNotJSON = refuse("This is not a Schemawatch dump, which is a JSON object, and not SQL or a database's own backup. " + howToMake)
	errForeign = refuse("This JSON is not a Schemawatch dump, as it lacks the key %q. %s", versionKey, howToMake)
	errNotUTF8 = refuse("The file is not UTF-8 text. Save the dump as UTF-8.")
	errNUL     = refuse(`The dump holds a NUL character, written \u0000. Remove it.`)
	errTooWide = refuse("One table of the dump is larger than the limit of %d MB. Leave it out, with --tables.", maxTableBytes>>20)
)

// stream decodes JSON one value at a time, within the limits.
type stream struct {
	*json.Decoder
	text io.Reader
	// read counts the bytes so far, and valueStart those before the current value.
	read, valueStart int
	newlines         int
	// nulMatched is how much of an escaped NUL the text so far ends with.
	nulMatched int
	refused    error
}

func newStream(packed []byte) (*stream, error) {
	text, err := gzip.NewReader(bytes.NewReader(packed))
	s := &stream{text: transform.NewReader(text, transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator))}
	s.Decoder = json.NewDecoder(s)
	s.DisallowUnknownFields()
	return s, s.explain(err)
}

// Read feeds the decoder. A refusal stays, as the decoder's More drops errors.
func (s *stream) Read(p []byte) (int, error) {
	if s.refused != nil {
		return 0, s.refused
	}
	n, err := s.text.Read(p)
	switch s.read += n; {
	case s.read > MaxBytes:
		s.refused = ErrTooLarge
	case s.read-s.valueStart > maxTableBytes:
		s.refused = errTooWide
	case s.holdsNUL(p[:n]):
		s.refused = errNUL
	default:
		s.newlines += bytes.Count(p[:n], []byte("\n"))
		return n, err
	}
	return 0, s.refused
}

// holdsNUL finds the one character that a PostgreSQL store cannot hold.
func (s *stream) holdsNUL(text []byte) bool {
	const nul = `\u0000`
	if s.nulMatched == 0 && bytes.IndexByte(text, '\\') < 0 {
		return false
	}
	for _, b := range text {
		if b != nul[s.nulMatched] {
			s.nulMatched = 0
		} else if s.nulMatched++; s.nulMatched == len(nul) {
			return true
		}
	}
	return false
}

// decode reads the next value.
func (s *stream) decode(value any) error {
	s.valueStart = s.read
	return s.Decode(value)
}

// brokenLine is the line of a syntax error, whose own offset counts only some of what was decoded.
func (s *stream) brokenLine(broken *json.SyntaxError) int {
	rest, _ := io.ReadAll(s.Buffered())
	rest = bytes.TrimLeft(rest, " \t\r\n")
	if again, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(rest, new(json.RawMessage))); ok && again.Error() == broken.Error() {
		rest = rest[max(again.Offset-1, 0):]
	}
	return s.newlines - bytes.Count(rest, []byte("\n")) + 1
}

// explain words the errors of the text itself, and leaves any other as it is.
func (s *stream) explain(err error) error {
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		return refuse("The dump is not valid JSON at line %s: %v. Correct it, or write the dump again.", plain.Number(s.brokenLine(broken)), err)
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errCutOff
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return errNotUTF8
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader), problem.HasCause[flate.CorruptInputError](err):
		return errDamaged
	}
	return err
}

// mistake words an error in one part of a dump, such as a table.
func (s *stream) mistake(part string, err error) error {
	if explained := s.explain(err); err == nil || problem.All(explained) != nil {
		return explained
	}
	cause := plain.Cut(err.Error(), 600)
	if key, ok := strings.CutPrefix(cause, "json: unknown field "); ok {
		cause = "the key " + key + " is not one that dumps have. Check its spelling"
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		cause = "a JSON " + wrong.Value + " stands where " + jsonKind(wrong.Type) + " belongs"
		if wrong.Field != "" {
			cause += `, at "` + wrong.Field + `"`
		}
	}
	return refuse("In %s, %s.", part, cause)
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}
