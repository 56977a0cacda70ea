package mssql

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"sqltoai/engine/value"
)

// Databases returns the user databases that the login can open, as far as the server tells.
func (b *Backend) Databases(ctx context.Context) ([]string, error) {
	// Azure SQL Database answers NULL for every database but the current one.
	rows, err := b.ask(ctx, 1, `SELECT d.name FROM sys.databases d WHERE d.state = 0 AND COALESCE(HAS_DBACCESS(d.name), 1) = 1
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

// ask is viewRows that returns no rows, and no error, if the server refuses the query.
func (b *Backend) ask(ctx context.Context, width int, sql string) ([][]value.Value, error) {
	rows, err := b.viewRows(ctx, width, sql)
	if len(errorNumbers(err)) > 0 || errors.Is(err, errAbsent) {
		return nil, nil
	}
	return rows, err
}

func (b *Backend) askRow(ctx context.Context, width int, sql string) ([]value.Value, error) {
	rows, err := b.ask(ctx, width, sql)
	if err != nil || len(rows) != 1 {
		return nil, err
	}
	return rows[0], nil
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
