package mssql

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	mssqldb "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"

	"sqltoai/engine/config"
	"sqltoai/engine/fault"
	"sqltoai/engine/tsql"
)

// packetBytes is SqlClient's default. The driver's is half of it, and slower for large results.
const packetBytes = 8000

// connector opens sessions in one database.
type connector struct {
	server  *config.Connection
	options string
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
	// secure, unless nil, changes the TLS settings of a login.
	secure func(*tls.Config)
}

func newConnector(server *config.Connection, settings config.Query) *connector {
	// Keep-alives stop firewalls from forgetting an idle session, and find out when one has.
	dialer := &net.Dialer{KeepAlive: 30 * time.Second}
	return &connector{server: server, options: sessionOptions(server.Language, settings), dial: dialer.DialContext}
}

// sessionOptions override the server's and the database's defaults. The guard and the privacy check rely on the first three.
func sessionOptions(language string, settings config.Query) string {
	isolation := "READ COMMITTED"
	switch settings.Isolation {
	case config.Snapshot:
		isolation = "SNAPSHOT"
	case config.ReadUncommitted:
		isolation = "READ UNCOMMITTED"
	}
	options := fmt.Sprintf("SET QUOTED_IDENTIFIER ON;SET ANSI_WARNINGS ON;SET CONCAT_NULL_YIELDS_NULL ON;"+
		"SET ANSI_NULLS ON;SET ANSI_PADDING ON;SET IMPLICIT_TRANSACTIONS OFF;SET NOCOUNT OFF;SET XACT_ABORT OFF;SET NUMERIC_ROUNDABORT OFF;"+
		"SET LOCK_TIMEOUT %d;SET DEADLOCK_PRIORITY LOW;SET TRANSACTION ISOLATION LEVEL %s;",
		settings.LockTimeout.Milliseconds(), isolation)
	if language != "" {
		options += "SET LANGUAGE " + tsql.QuoteString(language) + ";"
	}
	return options
}

// connect logs in and sets the session's options.
func (k *connector) connect(ctx context.Context) (*conn, error) {
	attempt := &attempt{dial: k.dial}
	loginCtx := ctx
	if k.server.ConnectTimeout > 0 && !needsPerson(k.server) {
		var cancel context.CancelFunc
		loginCtx, cancel = context.WithTimeout(ctx, k.server.ConnectTimeout)
		defer cancel()
	}
	session, err := k.login(loginCtx, attempt)
	if err != nil {
		attempt.abandon()
		return nil, explainLogin(loginCtx, k.server, attempt, err)
	}
	c := &conn{driver: session, socket: attempt.used.Load(), options: k.options}
	if err := c.send(ctx, request{sql: k.options}, listener{}); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// login returns when the context ends, which the driver's look-ups and handshakes do not.
func (k *connector) login(ctx context.Context, attempt *attempt) (*mssqldb.Conn, error) {
	settings, err := driverSettings(k.server)
	if err != nil {
		return nil, err
	}
	if k.secure != nil && settings.TLSConfig != nil {
		k.secure(settings.TLSConfig)
	}
	opener, err := withLogin(settings, k.server)
	if err != nil {
		return nil, err
	}
	opener.Dialer = attempt
	var session *mssqldb.Conn
	done := make(chan error, 1)
	go func() {
		defer func() {
			if problem := recover(); problem != nil {
				done <- fmt.Errorf("the driver could not follow the server's answer: %v", problem)
			}
		}()
		opened, err := opener.Connect(ctx)
		session, _ = opened.(*mssqldb.Conn)
		done <- err
	}()
	select {
	case err := <-done:
		return session, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// driverSettings leaves the driver's ConnTimeout at zero: it would limit every read for the connection's life.
func driverSettings(server *config.Connection) (msdsn.Config, error) {
	machine, _ := os.Hostname() // for HOST_NAME() and NTLM, which do without
	settings := msdsn.Config{
		Host:                      server.Host,
		Port:                      uint64(server.Port),
		Instance:                  server.Instance,
		Database:                  server.Database,
		ServerSPN:                 server.ServerSPN,
		FailOverPartner:           server.FailoverPartner,
		MultiSubnetFailover:       server.MultiSubnetFailover,
		ReadOnlyIntent:            server.ReadOnlyIntent,
		AppName:                   cmp.Or(server.ApplicationName, "sqltoai"),
		Workstation:               cmp.Or(server.WorkstationID, machine),
		EpaEnabled:                server.ExtendedProtection,
		PacketSize:                uint16(cmp.Or(server.PacketSize, packetBytes)),
		HostInCertificateProvided: server.HostNameInCertificate != "",
		Protocols:                 []string{"tcp"},
		DialTimeout:               -1,
		DisableRetry:              true,
	}
	if server.FailoverPartner != "" { // leave the partner half of the time
		settings.DialTimeout = server.ConnectTimeout / 2
	}
	trust := server.TrustServerCertificate
	switch server.Encrypt {
	case config.EncryptMandatory:
		settings.Encryption = msdsn.EncryptionRequired
	case config.EncryptOptional:
		settings.Encryption, trust = msdsn.EncryptionOff, true
		if server.Login == config.LoginEntra { // its token follows the login, which alone would be encrypted
			settings.Encryption = msdsn.EncryptionRequired
		}
	case config.EncryptStrict:
		settings.Encryption, trust = msdsn.EncryptionStrict, false
	case config.EncryptDisabled:
		settings.Encryption = msdsn.EncryptionDisabled
		return settings, nil
	}
	secure, err := msdsn.SetupTLS(server.CAFile, server.ServerCertificate, trust, cmp.Or(server.HostNameInCertificate, server.Host), server.TLSMin)
	if err != nil {
		return settings, fault.Wrap(err, fault.CannotConnect, "The certificate file of the connection is unusable: %v. It must be a .pem or .der file.", err)
	}
	if secure.MinVersion == tls.VersionTLS10 || secure.MinVersion == tls.VersionTLS11 {
		// Servers of that age often know only the suites that Go leaves out unless asked.
		for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
			if strings.Contains(suite.Name, "AES") {
				secure.CipherSuites = append(secure.CipherSuites, suite.ID)
			}
		}
	}
	settings.TLSConfig = secure
	return settings, nil
}
