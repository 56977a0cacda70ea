package contract

import (
	"database/sql"
	"fmt"
	"net"
	"net/url"
	"strconv"

	_ "github.com/microsoft/go-mssqldb" // the driver

	"sqltoai/engine/config"
)

// Execute prepares a test server through the bare driver, with a SQL login.
func Execute(server *config.Connection, database string, batches ...string) error {
	address := url.URL{Scheme: "sqlserver", User: url.UserPassword(server.User, server.Password.Reveal()),
		Host: server.Host, Path: server.Instance, RawQuery: "database=" + database}
	if server.Port != 0 {
		address.Host = net.JoinHostPort(server.Host, strconv.Itoa(server.Port))
	}
	db, err := sql.Open("sqlserver", address.String())
	if err != nil {
		return err
	}
	defer db.Close()
	for _, batch := range batches {
		if _, err := db.Exec(batch); err != nil {
			return fmt.Errorf("%.60s: %w", batch, err)
		}
	}
	return nil
}
