package handlers

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/labstack/echo/v4"

	"schemawatch/internal/api"
	"schemawatch/internal/lineage/dbt"
	"schemawatch/internal/source/dump"
	"schemawatch/internal/ui/field"
	"schemawatch/internal/ui/paths"
)

// streamedPaths take a dbt manifest or a dump, which is too large to hold, and so is read as it arrives.
var streamedPaths = regexp.MustCompile(`^/(api|sources/\d+)/(lineage|push)$`)

func isStreamed(r *http.Request) bool {
	return r.Method == http.MethodPost && streamedPaths.MatchString(r.URL.Path)
}

// maxDiffBytes has room for two packed dumps in base64, and a rule file.
const maxDiffBytes = 3 * dump.MaxPackedBytes

func bodyLimit(r *http.Request) int64 {
	switch path := r.URL.Path; {
	case isStreamed(r) && strings.HasSuffix(path, "/push"):
		return dump.MaxBytes
	case isStreamed(r):
		return dbt.MaxBytes
	case path == api.DiffPath, path == api.PlansPath:
		return maxDiffBytes
	case path == paths.DiffDump:
		// No more than a form's files may take before they go to disk.
		return dump.MaxPackedBytes
	}
	return maxBodyBytes
}

const uploadKey = "upload"

func parseForm(c echo.Context) error {
	if isStreamed(c.Request()) {
		return readUpToFile(c)
	}
	_, err := c.FormParams()
	return err
}

// readUpToFile is ParseForm for a form whose only fields are its CSRF token and then a file, which stays unread.
func readUpToFile(c echo.Context) error {
	r := c.Request()
	parts, err := r.MultipartReader()
	if errors.Is(err, http.ErrNotMultipart) {
		r.Body = http.MaxBytesReader(c.Response().Writer, r.Body, maxAnonymousBodyBytes)
		return r.ParseForm()
	}
	if err != nil {
		return err
	}
	r.PostForm = url.Values{}
	r.Form = r.PostForm
	part, err := parts.NextPart()
	if err == nil && part.FormName() == string(field.CSRFToken) {
		token, _ := io.ReadAll(io.LimitReader(part, 1000))
		r.PostForm.Set(string(field.CSRFToken), string(token))
		part, err = parts.NextPart()
	}
	if err == nil && part.FileName() != "" {
		c.Set(uploadKey, part)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// uploadedFile is the file that readUpToFile stopped at, if one was chosen.
func uploadedFile(c echo.Context) (io.Reader, bool) {
	file, chosen := c.Get(uploadKey).(io.Reader)
	return file, chosen
}
