package hive

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"strings"
	"time"

	"schemawatch/internal/source"
	"schemawatch/internal/spec/settings"
)

// handshakeTimeout ends the wait for a server that expects another handshake and stays silent.
const handshakeTimeout = 25 * time.Second

// login returns the SASL mechanism for a host, or nil where there is no SASL.
type login func(ctx context.Context, host string) (mechanism, error)

func newLogin(values settings.Values, policy source.Policy) (login, error) {
	switch authOf(values) {
	case kerberosAuth:
		account, err := newKerberosAccount(values, policy)
		if err != nil {
			return nil, err
		}
		return account.mechanism, nil
	case plainAuth:
		return func(context.Context, string) (mechanism, error) {
			return plain{user: values.Get(source.User), password: values.Secrets[source.Password]}, nil
		}, nil
	}
	return func(context.Context, string) (mechanism, error) { return nil, nil }, nil
}

func openServer(ctx context.Context, values settings.Values, endpoint string, login login) (*reader, error) {
	host, _, _ := net.SplitHostPort(endpoint)
	mechanism, err := login(ctx, host)
	if err != nil {
		return nil, err
	}
	socket, err := source.Dial(ctx, "tcp", endpoint)
	if err != nil {
		return nil, err
	}
	r := &reader{database: strings.ToLower(values.Get(source.Database))}
	conn, err := handshake(ctx, socket, values, host, mechanism)
	if err == nil {
		err = r.start(ctx, conn, values)
	}
	if err != nil {
		_ = socket.Close()
		return nil, explainStart(err)
	}
	return r, nil
}

func handshake(ctx context.Context, socket net.Conn, values settings.Values, host string, mechanism mechanism) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	config, err := source.TLSConfig(values, host)
	if err != nil {
		return nil, err
	}
	wire := socket
	if config != nil {
		encrypted := tls.Client(socket, config)
		if err := encrypted.HandshakeContext(ctx); err != nil {
			return nil, err
		}
		wire = encrypted
	}
	stream := newStream(wire)
	if mechanism != nil {
		err = stream.authenticate(mechanism)
	}
	return newConnection(socket, stream), cmp.Or(ctx.Err(), err)
}

func (r *reader) start(ctx context.Context, conn *connection, values settings.Values) (err error) {
	if usesMetastore(values) {
		r.catalog, err = startMetastore(ctx, conn, values, &r.Creations)
	} else {
		r.catalog, err = startSession(ctx, conn, values)
	}
	// The default database may be closed to an account that watches others.
	if err == nil && r.database != defaultDatabase {
		err = r.catalog.use(ctx, r.database)
		if err != nil {
			_ = r.Close()
		}
	}
	return explain(err, r.database)
}
