// Package tsql is a strict parser for the SELECT language of SQL Server.
// Every token enters the tree or is an error with a line and column: there is no recovery and no skipping.
package tsql
