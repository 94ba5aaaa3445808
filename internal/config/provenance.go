package config

import (
	"crypto/sha256"
	"fmt"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/models"
)

// resolveConflict decides whether a file may overwrite edits made in the browser. If it may, the provenance is
// updated. If the file is the same as when it was last applied, the edits stay and a note says so. Otherwise it is
// an error.
func (r ApplyRequest) resolveConflict(p *models.Provenance, digest string, changed bool, noun, name string) (note string, err error) {
	switch {
	case r.ByHand:
		p.Edited = p.Edited || changed
	case !p.Edited || !changed || r.Force:
		*p = models.Provenance{AppliedDigest: digest}
	case p.AppliedDigest == digest:
		note = fmt.Sprintf("The %s %q was edited in the browser, and those edits stand. Use --force to go back to the file.", noun, name)
	default:
		err = problem.New(problem.Stale,
			"The %s %q was edited in the browser, and this file would overwrite that. Export it and merge the two, or use --force.", noun, name)
	}
	return note, err
}

// digestOf identifies what a file says of one thing.
func digestOf(written rulefile.File) string {
	return fmt.Sprintf("%x", sha256.Sum256(rulefile.Marshal(written)))
}
