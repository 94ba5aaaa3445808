package dump

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"

	"schemawatch/internal/lib/problem"
)

// The limits on a dump.
const (
	MaxBytes = 512 << 20
	// MaxPackedBytes is its size when packed with gzip, as it is sent and stored.
	MaxPackedBytes = 32 << 20
	MaxTables      = 500_000
	// maxTableBytes is the size of one table, which is all of the text that is held at once.
	maxTableBytes = 16 << 20
)

const dumpFewer = "Dump fewer tables at a time, with --tables."

// ErrTooLarge refuses a dump of more than MaxBytes or MaxPackedBytes.
var ErrTooLarge = refuse("The dump is larger than the limit of %d MB, or %d MB when packed with gzip. %s", MaxBytes>>20, MaxPackedBytes>>20, dumpFewer)

func refuse(format string, args ...any) *problem.Error {
	return problem.New(problem.BadInput, format, args...)
}

// limitedWriter refuses to pass on more than is left.
type limitedWriter struct {
	to   io.Writer
	left int
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	if w.left -= len(p); w.left < 0 {
		return 0, ErrTooLarge
	}
	return w.to.Write(p)
}

// Pack packs what a function writes, within the limits.
func Pack(write func(io.Writer) error) ([]byte, error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&limitedWriter{&packed, MaxPackedBytes})
	if err := write(&limitedWriter{packer, MaxBytes}); err != nil {
		return nil, err
	}
	err := packer.Close()
	return packed.Bytes(), err
}

// Unpack writes the text of a packed dump.
func Unpack(to io.Writer, packed []byte) error {
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		_, err = io.Copy(&limitedWriter{to, MaxBytes}, text)
	}
	return err
}

// Read reads a dump, as it is or packed with gzip. An error of the file's own reader is returned as it is.
func Read(file io.Reader) (*Dump, error) {
	buffered := bufio.NewReader(file)
	copyTo := func(to io.Writer) error {
		_, err := io.Copy(to, buffered)
		return err
	}
	start, err := buffered.Peek(2)
	if err != nil && err != io.EOF { //nolint:errorlint // A reader's end is never wrapped.
		return nil, err
	}
	var packed []byte
	if bytes.Equal(start, []byte{0x1f, 0x8b}) {
		var whole bytes.Buffer
		err = copyTo(&limitedWriter{&whole, MaxPackedBytes})
		packed = whole.Bytes()
	} else {
		packed, err = Pack(copyTo)
	}
	if err != nil {
		return nil, err
	}
	return parse(packed)
}
