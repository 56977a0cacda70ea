package mssql

import (
	"cmp"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"

	mssqldb "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/integratedauth"
	_ "github.com/microsoft/go-mssqldb/integratedauth/krb5" // registers "krb5"
	_ "github.com/microsoft/go-mssqldb/integratedauth/ntlm" // registers "ntlm", on Windows too
	"github.com/microsoft/go-mssqldb/msdsn"

	"sqltoai/engine/config"
)

// noAuthenticator registers, and names, an authenticator that stays out of the login. Unless the driver is given a
// name, it picks one by the look of the user's name, and falls back to a SQL login without a word.
var noAuthenticator = sync.OnceValue(func() string {
	const name = "sqltoai-none"
	_ = integratedauth.SetIntegratedAuthenticationProvider(name, integratedauth.ProviderFunc(
		func(msdsn.Config) (integratedauth.IntegratedAuthenticator, error) { return nil, nil }))
	return name
})

// withLogin returns a driver connector that logs in the configured way, and no other.
func withLogin(settings msdsn.Config, server *config.Connection) (*mssqldb.Connector, error) {
	settings.Parameters = map[string]string{"authenticator": noAuthenticator()}
	if server.Login == config.LoginEntra {
		return entraConnector(settings, server)
	}
	if server.Login != config.LoginIntegrated {
		settings.User, settings.Password = server.User, server.Password.Reveal()
	}
	switch {
	case server.Login == config.LoginNTLM:
		settings.Parameters["authenticator"] = "ntlm"
	case usesKerberos(server):
		settings.Parameters = kerberosParameters(server.Kerberos)
	case server.Login == config.LoginIntegrated:
		settings.Parameters["authenticator"] = "winsspi"
	}
	return mssqldb.NewConnectorConfig(settings), nil
}

func usesKerberos(server *config.Connection) bool {
	return server.Login == config.LoginKerberos || server.Login == config.LoginIntegrated && runtime.GOOS != "windows"
}

func kerberosParameters(k config.Kerberos) map[string]string {
	// The driver knows neither the FILE: prefix nor where kinit puts tickets by default.
	cache := cmp.Or(k.CacheFile, strings.TrimPrefix(os.Getenv("KRB5CCNAME"), "FILE:"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid()))
	return map[string]string{
		"authenticator":      "krb5",
		"krb5-configfile":    k.ConfigFile,
		"krb5-keytabfile":    k.KeytabFile,
		"krb5-credcachefile": cache,
		"krb5-realm":         k.Realm,
	}
}

func loginName(server *config.Connection) string {
	switch {
	case usesKerberos(server):
		return "Kerberos"
	case server.Login == config.LoginIntegrated:
		return "Windows (SSPI)"
	case server.Login == config.LoginNTLM:
		return "NTLM"
	case server.Login == config.LoginEntra:
		return "Entra ID (" + server.Entra.Method + ")"
	}
	return "SQL"
}

func loginAdvice(server *config.Connection) string {
	switch {
	case usesKerberos(server):
		return `Get a ticket with kinit, into a file (KRB5CCNAME=FILE:path), and check krb5.conf and ServerSPN; or log in with User Id=DOMAIN\name and a Password.`
	case server.Login == config.LoginIntegrated:
		return "Check that your Windows account has a login on the server, and ServerSPN. A server with Extended Protection needs EPA Enabled=true."
	case server.Login == config.LoginEntra:
		return "Check Authentication, and that the identity has a user in the database."
	}
	return "Check User Id and Password."
}
