package handlers

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
)

const (
	maxBodyBytes = 16 << 20
	// Those who have not signed in have only short forms to send.
	maxAnonymousBodyBytes = 64 << 10

	requestsPerSecond = 200
	requestBurst      = 2000
)

func limitRate() echo.HandlerFunc {
	clients := middleware.NewRateLimiterMemoryStoreWithConfig(middleware.RateLimiterMemoryStoreConfig{Rate: requestsPerSecond, Burst: requestBurst})
	return func(c echo.Context) error {
		if isProbe(c.Request().URL.Path) {
			return nil
		}
		if allowed, err := clients.Allow(c.RealIP()); allowed || err != nil {
			return err
		}
		c.Response().Header().Set(echo.HeaderRetryAfter, "1")
		return newHTTPError(http.StatusTooManyRequests, "Your address went past the limit of %d requests a second. Wait a moment and try again.", requestsPerSecond)
	}
}

func limitBody(c echo.Context) error {
	r := c.Request()
	limit := bodyLimit(r)
	if r.ContentLength > limit {
		return &http.MaxBytesError{Limit: limit}
	}
	r.Body = http.MaxBytesReader(c.Response().Writer, r.Body, limit)
	return nil
}

// readForm parses a page's form once, so that a cut-off form is refused and
// never taken for one with empty fields. It also refuses what no browser
// sends and PostgreSQL cannot hold.
func readForm(c echo.Context) error {
	r := c.Request()
	if r.Method == http.MethodPost && !forPrograms(r.URL.Path) {
		if callerOf(r.Context()).Email == "" {
			r.Body = http.MaxBytesReader(c.Response().Writer, r.Body, maxAnonymousBodyBytes)
		}
		err := parseForm(c)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return err
		}
		if err != nil {
			return newHTTPError(http.StatusBadRequest, "The form could not be read (%v). Go back and send it again.", err)
		}
	}
	if notText(r.URL.Path) || anyNotText(c.QueryParams()) || anyNotText(r.PostForm) {
		return newHTTPError(http.StatusBadRequest, "The request holds a NUL character or text that is not UTF-8. Remove it and try again.")
	}
	return nil
}

func notText(value string) bool { return !utf8.ValidString(value) || strings.ContainsRune(value, 0) }

func anyNotText(form url.Values) bool {
	for _, values := range form {
		if slices.ContainsFunc(values, notText) {
			return true
		}
	}
	return false
}
