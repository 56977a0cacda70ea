package contract

import (
	"database/sql"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"time"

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

// DropDatabase waits for the sessions that were just closed to end on the server.
func DropDatabase(server *config.Connection, name string) (err error) {
	for range 100 {
		if err = Execute(server, "master", "DROP DATABASE "+name); err == nil {
			break
		}
		time.Sleep(200 * time.Millisecond)
	}
	return err
}
