// Package api holds the JSON types that the API, --format json and --server share. They are a promise, so they are
// kept apart from the stored types. Service carries out requests, and Client sends them to a server.
package api

import (
	"context"

	"schemawatch/internal/monitor"
	"schemawatch/models"
)

// Service carries out requests on a store, on someone's behalf.
// The command line calls it directly, or through a server with Client.
type Service struct {
	Monitor   *monitor.Monitor
	Store     *models.Store
	Actor     string
	StartedBy models.Starter
	// FromOperator is true on the command line, and never for a server's callers.
	FromOperator bool
	// Admin is true for a server's caller who has that role.
	Admin bool
	// StoreOnly is true for a viewer, who may not have the server connect to any source.
	StoreOnly bool
}

func (s Service) isAdmin() bool { return s.Admin || s.FromOperator }

// AdminOnly refuses a request for what it holds, which the route's role cannot tell.
type AdminOnly struct{ What, Fix string }

func (e AdminOnly) Error() string { return e.What + " needs the admin role. " + e.Fix }

// deliver sends the alerts that are due. Only the command line does this, because no server may be running to send
// them.
func (s Service) deliver(ctx context.Context) (notes []string, err error) {
	if s.StartedBy != models.ByCommandLine {
		return nil, nil
	}
	return s.Monitor.Outbox.DeliverNow(ctx)
}
