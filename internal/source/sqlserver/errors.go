package sqlserver

import (
	"errors"
	"slices"
	"strings"

	mssql "github.com/microsoft/go-mssqldb"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source"
)

// The error numbers that a read acts on.
const (
	invalidColumn    = 207
	invalidObject    = 208
	selectDenied     = 229
	columnDenied     = 230
	deadlockVictim   = 1205
	lockTimedOut     = 1222
	viewDoesNotBind  = 4413
	databaseUnopened = 4060
)

// hasNumber looks at every error of an answer. The driver's own Number is the
// last one's, which for a database that cannot be opened is "login failed".
func hasNumber(err error, numbers ...int32) bool {
	serverErr, ok := errors.AsType[mssql.Error](err)
	return ok && slices.ContainsFunc(append(serverErr.All, serverErr), func(e mssql.Error) bool { return slices.Contains(numbers, e.Number) })
}

func isBlocked(err error) bool { return hasNumber(err, lockTimedOut, deadlockVictim) }

func lockedTable() error {
	return source.Unavailable("An open transaction is changing this table's definition and has it locked. Commit it or roll it back.")
}

// explain uses fixed messages, because the server's hold process and tracing ids that differ on each scan.
func explain(err error) error {
	serverErr, fromServer := errors.AsType[mssql.Error](err)
	switch {
	case err == nil:
		return nil
	case !fromServer:
		return explainDriver(err)
	case hasNumber(err, databaseUnopened, 911, 916):
		return source.Unavailable("The database cannot be opened. Check its name, that it is online, and that the login has a user in it.")
	case hasNumber(err, 18486, 18487, 18488):
		return source.Unavailable("The login is locked out, or its password has expired. Unlock it, or set a new password.")
	case hasNumber(err, 18456, 18452, 18470):
		return source.LoginRefused.Problem()
	case hasNumber(err, 40615):
		return source.Unavailable("Azure's firewall does not allow this machine's address. Add a firewall rule for it.")
	case hasNumber(err, 10928, 10929, 17809):
		return source.Busy.Problem()
	case hasNumber(err, 615, 926, 4221, 40197, 40501, 40613, 49918, 49919, 49920):
		return source.Unavailable("The database is unavailable for now: it is resuming, failing over or overloaded. Scan again later.")
	case isBlocked(err):
		return source.Unavailable("An open transaction has the catalog locked. Commit it or roll it back.")
	}
	return source.ServerError(int(serverErr.Number), serverErr.Message)
}

// explainDriver goes by the driver's words, as it flattens most errors.
func explainDriver(err error) error {
	kind, known := source.ClassifyError(err)
	_, brokenStream := errors.AsType[mssql.StreamError](err)
	switch text := err.Error(); {
	case len(problem.All(err)) > 0:
		return err
	case offersNoTLS(err):
		return source.NoTLS.Problem()
	case strings.Contains(text, "no instance matching"), strings.Contains(text, "Sql Server Browser"):
		return source.Unavailable("SQL Server Browser did not name a port for the instance. Check the instance's name and that UDP port 1434 is open, " +
			"or give the instance's port.")
	case known:
		return kind.Problem()
	case brokenStream && strings.Contains(text, "EOF"):
		return source.ConnectionLost.Problem()
	}
	return source.WrongProtocol.Problem()
}
