package mssql

import (
	"context"
	"errors"
	"slices"

	"sqltoai/engine/tsql"
	"sqltoai/engine/value"
)

const whoAmI = `SELECT USER_NAME(), SUSER_SNAME(), CAST(SERVERPROPERTY('ProductMajorVersion') AS int), CAST(SERVERPROPERTY('EngineEdition') AS int)`

// principal is who we are, and on what kind of server: all that it takes to word a GRANT.
type principal struct {
	user, login    string
	major, edition int64
}

// login falls back on placeholders, since it serves only to explain another failure.
func (b *Backend) login(ctx context.Context) principal {
	rows, err := b.viewRows(ctx, 4, whoAmI)
	if err != nil || len(rows) != 1 {
		return principal{user: "the user", login: "the login"}
	}
	return principal{rows[0][0].String(), rows[0][1].String(), rows[0][2].Int(), rows[0][3].Int()}
}

func (p principal) grantInDatabase(permission string) string {
	return "GRANT " + permission + " TO " + tsql.Quote(p.user) + ";"
}

// state names the least permission that shows performance counters. SQL Server 2022 brought a narrower one.
func (p principal) state(scope string) string {
	const sqlServer2022 = 16
	if p.major >= sqlServer2022 {
		return "VIEW " + scope + " PERFORMANCE STATE"
	}
	return "VIEW " + scope + " STATE"
}

func (p principal) grantDatabaseState() string { return p.grantInDatabase(p.state("DATABASE")) }

func (p principal) grantServerState() string {
	if p.edition == azureDatabase {
		return p.grantDatabaseState() + " On Basic, S0, S1 and in an elastic pool, in master: ALTER SERVER ROLE ##MS_ServerStateReader## ADD MEMBER " +
			tsql.Quote(p.login) + ";"
	}
	return "USE master; GRANT " + p.state("SERVER") + " TO " + tsql.Quote(p.login) + ";"
}

// whyUnread says in a sentence why the server refused to show something. Any other failure is returned as it is.
func (b *Backend) whyUnread(ctx context.Context, err error, what string, grant func(principal) string) (string, error) {
	switch {
	case slices.ContainsFunc(errorNumbers(err), isStateDenial):
		return "The login may not read " + what + ". The owner can allow it: " + grant(b.login(ctx)), nil
	case errors.Is(err, errAbsent):
		return "This server does not have " + what + ".", nil
	}
	return "", err
}

// errAbsent says that the server does not have a system view.
var errAbsent = errors.New("no such system view")

// viewRows runs a query of our own with that many columns. Where the server lacks its view, it must give no result set.
func (b *Backend) viewRows(ctx context.Context, width int, sql string, parameters ...value.Parameter) ([][]value.Value, error) {
	var table value.Table
	err := b.pool.send(ctx, request{sql: sql, parameters: parameters, sensitive: true}, listener{sink: &table})
	if err == nil && len(table.Columns) != width {
		return nil, errAbsent
	}
	return table.Rows, err
}

func isStateDenial(number int32) bool {
	const errAzureTier = 371
	return number == errAzureTier || number == errDatabaseDenied || number == errActionDenied || number == errServerDenied || number == errObjectDenied
}
