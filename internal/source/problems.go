package source

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"schemawatch/internal/lib/problem"
)

// Unavailable returns an error for the user. The message is whole sentences that name the cause and the fix.
func Unavailable(format string, args ...any) *problem.Error {
	return problem.New(problem.Unavailable, format, args...)
}

// varyingWord finds the ids, times and counts in a server's message.
var varyingWord = regexp.MustCompile(`[\w:.-]*\d[\w:.-]*`)

// ServerError quotes a server's error that the engine has no message for. It
// masks each word with a digit, since query ids and timings differ on every scan.
func ServerError(number int, text string) *problem.Error {
	return QuoteError(fmt.Sprintf("The source answered with error %d", number), varyingWord.ReplaceAllString(text, "#"), "Check the server's log.")
}

// Explain turns any error from a source into a problem. A problem stays as it is.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	if problems := problem.All(err); len(problems) > 0 {
		return problems
	}
	if kind, ok := ClassifyError(err); ok {
		return kind.Problem()
	}
	return QuoteError("The source could not be read", err.Error(), "Check the server's log.")
}

// QuoteError is the only way to put a server's or driver's message in a problem,
// because package engines masks secrets only in the quoted part.
func QuoteError(cause, words, fix string) *problem.Error {
	quote := NormalizeMessage(words)
	return &problem.Error{Kind: problem.Unavailable, Message: cause + ": " + quote + ". " + fix, Quote: quote}
}

var socketAddress = regexp.MustCompile(`(\d{1,3}(\.\d{1,3}){3}|\[[0-9a-fA-F:.]+\]):\d+`)

// NormalizeMessage puts a server's or driver's message on one line, and masks
// socket addresses, which differ from scan to scan. It does not shorten the
// message: package engines does that after masking secrets.
func NormalizeMessage(text string) string {
	text = socketAddress.ReplaceAllString(strings.ToValidUTF8(text, "?"), "(address)")
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text), ". ")
}

// MissingSchema is the problem of a schema that does not exist. The noun
// is the engine's word for one, such as "database".
func MissingSchema(noun, name string) *problem.Error {
	return Unavailable("The %s %q does not exist. Check its name, restore it, or take its tables out of the dataset.", noun, name)
}

// Unsupported refuses a product that speaks an engine's protocol but cannot be read like it. The reason is a whole sentence.
func Unsupported(product, reason string) *problem.Error {
	return Unavailable("The server is %s, which is not supported. %s", product, reason)
}
