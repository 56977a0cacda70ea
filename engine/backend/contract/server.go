package contract

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"time"

	mssqldb "github.com/microsoft/go-mssqldb"

	"sqltoai/engine/config"
)

const retries, retryPause = 100, 200 * time.Millisecond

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
		_, err := db.Exec(batch)
		for try := 0; try < retries && isModelBusy(err); try++ {
			time.Sleep(retryPause)
			_, err = db.Exec(batch)
		}
		if err != nil {
			return fmt.Errorf("%.60s: %w", batch, err)
		}
	}
	return nil
}

// isModelBusy reports whether CREATE DATABASE met another one, or a server that is still starting.
func isModelBusy(err error) bool {
	const errModelLocked = 1807
	failure, _ := errors.AsType[mssqldb.Error](err)
	return slices.ContainsFunc(failure.All, func(e mssqldb.Error) bool { return e.Number == errModelLocked })
}

// DropDatabase waits for the sessions that were just closed to end on the server.
func DropDatabase(server *config.Connection, name string) (err error) {
	for range retries {
		if err = Execute(server, "master", "DROP DATABASE "+name); err == nil {
			break
		}
		time.Sleep(retryPause)
	}
	return err
}
