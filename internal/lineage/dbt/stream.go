package dbt

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
)

// The limits of a manifest. Together they bound the memory that reading one takes.
const (
	// MaxBytes is its size, unpacked.
	MaxBytes = 1 << 30
	// maxEntryBytes is that of one node or macro, which is all that is held at once.
	maxEntryBytes = 32 << 20
	// maxKeptBytes is that of the names and links which are kept.
	maxKeptBytes = 200 << 20
)

// ErrTooLarge refuses a manifest of more than MaxBytes.
var ErrTooLarge = refuse("The manifest is larger than the limit of %d GB. Split the dbt project, or disable packages that it does not use.", MaxBytes>>30)

var (
	errEntryTooLarge = refuse("One entry of the manifest is larger than the limit of %d MB. Check that this is the manifest.json that dbt wrote.", maxEntryBytes>>20)
	errTooMuchKept   = refuse("The manifest's names and links take more than the limit of %d MB. Split the dbt project.", maxKeptBytes>>20)
	errEmpty         = refuse("The file is empty. " + whereToFind)
	errCutOff        = refuse("The manifest ends early, so it was cut off or dbt was still writing it. Copy it again.")
	errNotObject     = refuse("This is not a dbt manifest, which is a JSON object. " + whereToFind)
)

const whereToFind = "Give the target/manifest.json that dbt compile writes."

func refuse(format string, args ...any) *problem.Error {
	return problem.New(problem.BadInput, format, args...)
}

// stream walks a JSON document one entry at a time.
type stream struct {
	*json.Decoder
	text io.Reader
	// read counts the bytes so far, and entryStart those before the current entry.
	read, entryStart int64
}

func newStream(file io.Reader) (*stream, error) {
	buffered := bufio.NewReaderSize(file, 64<<10)
	file = buffered
	if start, _ := buffered.Peek(2); bytes.Equal(start, []byte{0x1f, 0x8b}) {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, errCutOff
		}
		file = unpacked
	}
	s := &stream{text: transform.NewReader(file, unicode.BOMOverride(transform.Nop))}
	s.Decoder = json.NewDecoder(s)
	return s, nil
}

// Read feeds the decoder, within the limits.
func (s *stream) Read(p []byte) (int, error) {
	n, err := s.text.Read(p)
	switch s.read += int64(n); {
	case s.read > MaxBytes:
		return 0, ErrTooLarge
	case s.read-s.entryStart > maxEntryBytes:
		return 0, errEntryTooLarge
	}
	return n, err
}

// document calls read at each key of the file's one object.
func (s *stream) document(read func(key string) error) error {
	switch first, err := s.Token(); {
	case errors.Is(err, io.EOF):
		return errEmpty
	case problem.HasCause[*json.SyntaxError](err), err == nil && first != json.Delim('{'):
		return errNotObject
	case err != nil:
		return s.explain(err)
	}
	if err := s.rest(true, read); err != nil {
		return s.explain(err)
	}
	switch _, err := s.Token(); {
	case errors.Is(err, io.EOF):
		return nil
	case err == nil:
		return refuse("More text follows the end of the manifest. Give one manifest at a time.")
	default:
		return s.explain(err)
	}
}

// entries calls read at each entry of the next value, if that is an object or a list. Read must decode one value.
func (s *stream) entries(read func(key string) error) error {
	token, err := s.Token()
	if _, opens := token.(json.Delim); err != nil || !opens {
		return err
	}
	return s.rest(token == json.Delim('{'), read)
}

func (s *stream) rest(hasKeys bool, read func(key string) error) error {
	for s.More() {
		s.entryStart = s.read
		var key string
		if hasKeys {
			token, err := s.Token()
			if err != nil {
				return err
			}
			key, _ = token.(string)
		}
		if err := read(key); err != nil {
			return err
		}
	}
	_, err := s.Token()
	return err
}

func (s *stream) skip() error {
	return s.entries(func(string) error { return s.Decode(new(ignored)) })
}

type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// explain leaves an error of the file's own reader as it is.
func (s *stream) explain(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errCutOff
	case problem.HasCause[*json.SyntaxError](err):
		return refuse("The manifest is not valid JSON after byte %s: %v. %s", plain.Number(int(s.InputOffset())), err, whereToFind)
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader), problem.HasCause[flate.CorruptInputError](err):
		return refuse("The gzip file is damaged. Pack the manifest again.")
	}
	return err
}
