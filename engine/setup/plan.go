// Package setup holds what the set-up commands do, without their questions: a first configuration, and the entries
// for AI clients.
package setup

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"sqltoai/engine/backend/mssql"
	"sqltoai/engine/config"
	"sqltoai/engine/fault"
	"sqltoai/engine/spell"
)

// PasswordVariable is where a new configuration looks for the password, unless the user names another.
const PasswordVariable = "SQLTOAI_PASSWORD"

// Plan is what a first configuration is made from.
type Plan struct {
	// Server and Login are as host and login under [server], and Authentication is the Entra ID method.
	Server, Login, Authentication, User string
	// Password serves the test alone. The file names PasswordVariable in its place.
	Password         config.Secret
	PasswordVariable string
	Encrypt          string
	TrustCertificate bool
	// CertificateFile holds the one certificate to accept.
	CertificateFile string
	Databases       []config.Database
	TrailDays       int
}

// DefaultLogin is the current user on Windows, and a SQL login elsewhere.
func DefaultLogin() string {
	if runtime.GOOS == "windows" {
		return "windows"
	}
	return "sql"
}

// NeedsPassword reports whether the login takes a password or a secret.
func (p *Plan) NeedsPassword() bool {
	method := strings.ToLower(strings.ReplaceAll(p.Authentication, " ", ""))
	return p.User != "" && method == "" && p.Login != "entra" || strings.Contains(method, "password") || strings.Contains(method, "serviceprincipal")
}

func (p *Plan) file() *config.File {
	file := &config.File{}
	for _, setting := range [][2]string{{"host", p.Server}, {"login", p.Login}, {"authentication", p.Authentication},
		{"user", p.User}, {"encrypt", p.Encrypt}, {"server_certificate", p.CertificateFile}} {
		if setting[1] != "" {
			file.Set("server", setting[0], setting[1])
		}
	}
	if p.NeedsPassword() {
		file.Set("server", "password", "${"+p.PasswordVariable+"}")
	}
	if p.TrustCertificate {
		file.Set("server", "trust_server_certificate", true)
	}
	file.SetDatabases(p.Databases)
	file.Set("logging.trail", "retention_days", p.TrailDays)
	return file
}

// Check finds what is wrong with the plan before anything is tried.
func (p *Plan) Check() error {
	switch {
	case !config.IsVariableName(p.PasswordVariable):
		return fault.New(fault.BadArgument, "--password-env takes the name of an environment variable, not the password.")
	case p.TrailDays < 0 || p.TrailDays > config.MaxRetentionDays:
		return fault.New(fault.BadArgument, "--trail-days takes 0 to %d.", config.MaxRetentionDays)
	case p.User != "" && (p.Login == "windows" || p.Login == "integrated"):
		return fault.New(fault.BadArgument, `The Windows login is that of the current user. For another, use the login ntlm and DOMAIN\name.`)
	case p.Login == "sql" && p.User == "":
		return fault.New(fault.BadArgument, "A SQL login needs a user: give --user, or choose another --login.")
	}
	_, err := p.connection(config.NewSecret("not yet known"))
	return err
}

func (p *Plan) connection(password config.Secret) (*config.Connection, error) {
	return p.file().Connection("server", password, "")
}

// Save writes the configuration. If that replaces one, it returns the path of its backup.
func (p *Plan) Save(path string) (backup string, err error) { return p.file().Save(path) }

// Visit is what a test of the login found.
type Visit struct {
	mssql.Identity
	// Databases are those that the login can open.
	Databases []string
	// Untrusted is the server's certificate, if that is why the login failed. The login was not sent then.
	Untrusted *Certificate
}

// Test logs in to a database, or with no name to the login's default.
func (p *Plan) Test(ctx context.Context, database string) (visit Visit, err error) {
	connection, err := p.connection(p.Password)
	if err != nil {
		return visit, err
	}
	settings := config.Default("").Query
	server := mssql.Open(connection, database, settings)
	defer server.Close()
	if visit.Identity, err = server.Identify(ctx); mssql.IsUntrusted(err) {
		if shown := server.Certificate(ctx); shown != nil {
			visit.Untrusted = &Certificate{shown}
		}
	}
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, settings.Timeout)
		defer cancel()
		visit.Databases, err = server.Databases(ctx)
	}
	return visit, err
}

// levelNames returns the names of the levels, from the strictest.
func levelNames() []string {
	var names []string
	for level := config.SchemaOnly; level <= config.ReadWrite; level++ {
		names = append(names, level.String())
	}
	return names
}

// ParseLevel also takes a hyphen for an underscore, and "anonymized".
func ParseLevel(name string) (config.Level, error) {
	spelled := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
	if spelled == "anonymized" {
		return config.Anonymized, nil
	}
	if i := slices.Index(levelNames(), spelled); i >= 0 {
		return config.SchemaOnly + config.Level(i), nil
	}
	return config.None, fault.New(fault.BadArgument, "%.40q is no level. %s", name, spell.Hint(name, levelNames()))
}

// ParseDatabase reads NAME, which is anonymized, or NAME=LEVEL.
func ParseDatabase(text string) (database config.Database, err error) {
	name, level, hasLevel := strings.Cut(text, "=")
	database = config.Database{Name: strings.TrimSpace(name), Level: config.Anonymized}
	if database.Name == "" || strings.Contains(name, "*") {
		return database, fault.New(fault.BadArgument, "%.40q is not the whole name of a database.", name)
	}
	if hasLevel {
		database.Level, err = ParseLevel(level)
	}
	return database, err
}
