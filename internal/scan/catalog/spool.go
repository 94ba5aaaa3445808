package catalog

import (
	"bufio"
	"fmt"
	"os"
	"slices"
)

// spoolInMemory is enough for some 10,000 tables, so that most scans make no file.
const spoolInMemory = 8 << 20

// Spool keeps the encoded schemas that a scan has yet to record. The zero Spool is empty.
type Spool struct {
	inMemory int
	file     *os.File
	out      *bufio.Writer
	size     int64
}

// Body is an encoded schema: its bytes, or else where a Spool's file has them.
type Body struct {
	bytes        []byte
	offset, size int64
}

// IsZero reports whether nothing was put.
func (b Body) IsZero() bool { return b.bytes == nil && b.size == 0 }

// Put copies some data.
func (s *Spool) Put(data []byte) Body {
	if s.file == nil && s.inMemory >= spoolInMemory {
		s.create()
	}
	if s.file == nil {
		s.inMemory += len(data)
		return Body{bytes: slices.Clone(data)}
	}
	// A bufio.Writer returns its first error from Flush, which Get calls.
	_, _ = s.out.Write(data)
	body := Body{offset: s.size, size: int64(len(data))}
	s.size += body.size
	return body
}

// create leaves the data in memory where there is no folder for temporary files, as in a read-only container.
func (s *Spool) create() {
	s.inMemory = 0
	if file, err := os.CreateTemp("", "schemawatch-scan-"); err == nil {
		s.file, s.out = file, bufio.NewWriter(file)
		// Where an open file can be removed, not even a kill leaves it behind.
		_ = os.Remove(file.Name())
	}
}

// Get returns what was put.
func (s *Spool) Get(body Body) ([]byte, error) {
	if body.size == 0 {
		return body.bytes, nil
	}
	data := make([]byte, body.size)
	err := s.out.Flush()
	if err == nil {
		_, err = s.file.ReadAt(data, body.offset)
	}
	if err != nil {
		return nil, fmt.Errorf("keep schemas in a temporary file: %w", err)
	}
	return data, nil
}

// Close removes the file.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
