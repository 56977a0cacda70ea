package mssql

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"slices"
	"strconv"
	"strings"

	mssqldb "github.com/microsoft/go-mssqldb"

	"sqltoai/engine/config"
	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

// azureDatabase is the EngineEdition of Azure SQL Database.
const azureDatabase = 5

// Identity says who is logged in, and where. What the server does not say is empty.
type Identity struct {
	// Method names the way of logging in.
	Method           string
	Login, User      string
	Version, Edition string
	// AzureDatabase is set for Azure SQL Database, where a login has no rights on the server itself.
	AzureDatabase bool
}

func (i Identity) principal() principal {
	first, _, _ := strings.Cut(i.Version, ".")
	major, _ := strconv.ParseInt(first, 10, 64) // unknown counts as old
	return principal{user: i.User, login: cmp.Or(i.Login, "the login"), major: major}
}

// StatePermission names the least permission that shows the performance counters of the SERVER or the DATABASE.
func (i Identity) StatePermission(scope string) string { return i.principal().state(scope) }

// GrantServerState returns the T-SQL that grants StatePermission on a server other than Azure SQL Database.
func (i Identity) GrantServerState() string { return i.principal().grantServerState() }

// Identify logs in. It fails only if that does.
func (b *Backend) Identify(ctx context.Context) (Identity, error) {
	identity := Identity{Method: loginName(b.pool.connector.server)}
	row, err := b.askRow(ctx, 2, "SELECT SUSER_SNAME(), USER_NAME()")
	if row != nil {
		identity.Login, identity.User = row[0].String(), row[1].String()
	}
	if err != nil {
		return identity, err
	}
	row, err = b.askRow(ctx, 3, "SELECT CAST(SERVERPROPERTY('ProductVersion') AS nvarchar(128)), "+
		"CAST(SERVERPROPERTY('Edition') AS nvarchar(128)), CAST(SERVERPROPERTY('EngineEdition') AS int)")
	if row != nil {
		identity.Version, identity.Edition, identity.AzureDatabase = row[0].String(), row[1].String(), row[2].Int() == azureDatabase
	}
	return identity, err
}

// Databases returns the user databases that the login can open, as far as the server tells.
func (b *Backend) Databases(ctx context.Context) ([]string, error) {
	// Azure SQL Database answers NULL for every database but the current one.
	rows, err := b.ask(ctx, `SELECT d.name FROM sys.databases d WHERE d.state = 0 AND COALESCE(HAS_DBACCESS(d.name), 1) = 1
		AND d.name NOT IN ('master', 'model', 'msdb', 'tempdb') ORDER BY d.name`)
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row[0].String()
	}
	return names, err
}

// Question asks the server for one number about the login: 1 or 0 for yes or no, or a count.
type Question struct{ sql string }

// HoldsInDatabase asks for a permission on the whole database. Its dbo is never asked for one.
func HoldsInDatabase(permission string) Question {
	return Question{"SELECT CASE WHEN USER_NAME() = 'dbo' THEN 1 " +
		"ELSE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', '" + permission + "') END"}
}

// HoldsOnServer asks for a permission on the server.
func HoldsOnServer(permission string) Question {
	return Question{"SELECT HAS_PERMS_BY_NAME(NULL, NULL, '" + permission + "')"}
}

// TablesWith counts the tables on which the login holds any of the permissions, and with none, those that it can see.
func TablesWith(permissions ...string) Question {
	var tests []string
	for _, permission := range permissions {
		tests = append(tests, "HAS_PERMS_BY_NAME(x.title, 'OBJECT', '"+permission+"') = 1")
	}
	return Question{`SELECT COUNT(*) FROM (SELECT QUOTENAME(SCHEMA_NAME(t.schema_id)) + '.' + QUOTENAME(t.name) AS title
		FROM sys.tables t WHERE t.is_ms_shipped = 0) x WHERE ` + cmp.Or(strings.Join(tests, " OR "), "1 = 1")}
}

// The questions that take no permission's name.
var (
	IsSysadmin        = Question{"SELECT IS_SRVROLEMEMBER('sysadmin')"}
	ReadsDependencies = Question{"SELECT HAS_PERMS_BY_NAME('sys.sql_expression_dependencies', 'OBJECT', 'SELECT')"}
	HasLabels         = Question{"SELECT CASE WHEN OBJECT_ID(N'sys.sensitivity_classifications') IS NULL THEN 0 ELSE 1 END"}
	AllowsSnapshots   = Question{"SELECT CASE WHEN d.snapshot_isolation_state = 1 THEN 1 ELSE 0 END FROM sys.databases d WHERE d.name = DB_NAME()"}
)

// Unknown is the answer of a server that lacks the function, the view or the permission that was asked about.
const Unknown = -1

// Answer asks a question by itself, so that a server which cannot compile one still answers the others.
func (b *Backend) Answer(ctx context.Context, question Question) (int64, error) {
	row, err := b.askRow(ctx, 1, question.sql)
	if row == nil || row[0].IsNull() {
		return Unknown, err
	}
	return row[0].Int(), nil
}

// ask returns no rows, and no error, if the server refuses the query.
func (b *Backend) ask(ctx context.Context, sql string) ([][]value.Value, error) {
	var table value.Table
	err := b.read(ctx, request{sql: sql}, &table)
	if len(errorNumbers(err)) > 0 {
		return nil, nil
	}
	return table.Rows, err
}

func (b *Backend) askRow(ctx context.Context, columns int, sql string) ([]value.Value, error) {
	rows, err := b.ask(ctx, sql)
	if err != nil || len(rows) != 1 || len(rows[0]) != columns {
		return nil, err
	}
	return rows[0], nil
}

// IsUntrusted reports whether a login failed because the server's certificate did not pass the check.
func IsUntrusted(err error) bool {
	coded, ok := errors.AsType[*fault.Error](err)
	return ok && coded.Code == fault.CannotConnect && coded.Cause != nil && strings.Contains(coded.Cause.Error(), "failed to verify certificate")
}

// IsDatabaseClosed reports whether the server refused a login for another reason than the login itself.
// Trying another database then costs no failed password.
func IsDatabaseClosed(err error) bool {
	refusal, ok := errors.AsType[mssqldb.Error](err)
	return ok && slices.ContainsFunc(refusal.All, func(e mssqldb.Error) bool { return e.Number != errLoginFailed })
}

// Certificate returns the one that the server shows, unchecked, or nil if it shows none.
// It breaks off the handshake there, so that no login is sent.
func (b *Backend) Certificate(ctx context.Context) *x509.Certificate {
	shown := make(chan *x509.Certificate, 1)
	looker := *b.pool.connector
	server := *looker.server
	if server.Encrypt != config.EncryptStrict { // without a handshake, the login would follow
		server.Encrypt = config.EncryptMandatory
	}
	looker.server = &server
	looker.secure = func(settings *tls.Config) {
		settings.InsecureSkipVerify, settings.VerifyPeerCertificate = true, nil
		settings.VerifyConnection = func(state tls.ConnectionState) error {
			select {
			case shown <- state.PeerCertificates[0]:
			default: // a failover partner's
			}
			return errors.New("the certificate was all that was wanted")
		}
	}
	if c, err := looker.connect(ctx); err == nil {
		c.close()
	}
	select {
	case certificate := <-shown:
		return certificate
	default:
		return nil
	}
}
