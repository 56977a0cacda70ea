package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	_ "github.com/microsoft/go-mssqldb"
	_ "github.com/ncruces/go-sqlite3/driver"

	"sqltoai/engine/catalog"
	"sqltoai/engine/config"
)

const (
	orderCount = 50_000
	mostRows   = 1000
	tableCount = 5000
)

// order is a row of the table that the heats read. Three of its six columns are masked.
type order struct {
	ID                    json.Number
	Customer, Email, City string
	Total                 json.Number
	Placed                string
}

func (o *order) fields() []any {
	return []any{&o.ID, &o.Customer, &o.Email, &o.City, &o.Total, &o.Placed}
}

var (
	givenNames  = strings.Fields("Anna Bernd Carla Dmitri Elif Frank Greta Hassan Ines Jürgen Kim Lena Marco Nadia Olaf Priya Rosa")
	familyNames = strings.Fields("Meyer Okafor Silva Novak Larsen Tanaka Müller Rossi Dubois Kowalski Nguyen Schneider Brown")
	cities      = strings.Fields("Hamburg Lyon Porto Gdansk Aarhus Turin Graz Utrecht Malmö Leeds Basel")
)

// orderAt returns the row with this id. No two have the same Email.
func orderAt(id int) order {
	given, family := givenNames[id%len(givenNames)], familyNames[id%len(familyNames)]
	return order{
		ID: json.Number(strconv.Itoa(id)), Customer: given + " " + family, City: cities[id%len(cities)],
		Email:  strings.ToLower(fmt.Sprintf("%s.%s%d@example.com", given, family, id)),
		Total:  json.Number(fmt.Sprintf("%d.%d%d", id*37%5000, id%10, 1+id%9)),
		Placed: time.Date(2020, 1, 1+id%2000, 0, 0, 0, 0, time.UTC).Format(time.DateOnly),
	}
}

// span is a run of orders.
type span struct{ first, count int }

// query is T-SQL that SQLite also takes.
func (s span) query() string {
	return fmt.Sprintf("SELECT Id, Customer, Email, City, Total, Placed FROM Orders WHERE Id BETWEEN %d AND %d ORDER BY Id",
		s.first, s.first+s.count-1)
}

// check fails unless got holds exactly the span's rows, with all their text masked or none of it.
func (s span) check(got []order, masked bool) error {
	if len(got) != s.count {
		return fmt.Errorf("%d rows came instead of %d", len(got), s.count)
	}
	for i, row := range got {
		want := orderAt(s.first + i)
		right := row.ID == want.ID && row.Total == want.Total && strings.HasPrefix(row.Placed, want.Placed)
		for _, text := range [][2]string{{row.Customer, want.Customer}, {row.Email, want.Email}, {row.City, want.City}} {
			right = right && text[0] != "" && (text[0] != text[1]) == masked
		}
		if !right {
			return fmt.Errorf("the row %v came for %v (masked: %t)", row, want, masked)
		}
	}
	return nil
}

// ordersScript makes the table. national is what the dialect puts before a Unicode string.
func ordersScript(national string) []string {
	script := []string{`CREATE TABLE Orders (Id INTEGER PRIMARY KEY, Customer NVARCHAR(60), Email NVARCHAR(80),
		City NVARCHAR(40), Total DECIMAL(10,2), Placed DATE)`}
	var rows []string
	for id := 1; id <= orderCount; id++ {
		o := orderAt(id)
		rows = append(rows, fmt.Sprintf("(%s,%[2]s'%[3]s',%[2]s'%[4]s',%[2]s'%[5]s',%[6]s,'%[7]s')",
			o.ID, national, o.Customer, o.Email, o.City, o.Total, o.Placed))
		if len(rows) == 250 {
			script, rows = append(script, "INSERT INTO Orders VALUES "+strings.Join(rows, ",")), nil
		}
	}
	return script
}

func tablesScript(schema *catalog.Schema) (script []string) {
	for _, table := range schema.Objects {
		var columns []string
		for _, column := range table.Columns {
			columns = append(columns, column.Name+" "+column.Type.String())
		}
		script = append(script, fmt.Sprintf("CREATE TABLE %s (%s, PRIMARY KEY (%s))", table.Name, strings.Join(columns, ", "), table.Columns[0].Name))
	}
	return script
}

// database is one that the race has made.
type database struct {
	name       string
	ourSource  string // its part of our configuration
	url        string // for the peer
	peerSchema string
	bare       *sql.DB
	drop       func() error
}

func (db *database) fill(ctx context.Context, script []string) error {
	tx, err := db.bare.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	for _, statement := range script {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return errors.Join(err, tx.Rollback())
		}
	}
	return tx.Commit()
}

// close removes the database, or says what is left to remove.
func (db *database) close() {
	if err := errors.Join(db.bare.Close(), db.drop()); err != nil {
		fmt.Fprintf(os.Stderr, "race: drop the database %s by hand: %v\n", db.name, err)
	}
}

func (r *race) newFile(ctx context.Context, name string, script []string) (db *database, err error) {
	path := filepath.ToSlash(filepath.Join(r.folder, name+".sqlite"))
	db = &database{name: name, ourSource: fmt.Sprintf("[sqlite]\n%s = %q\n", name, path), url: "sqlite:///" + strings.TrimPrefix(path, "/"),
		peerSchema: "main", drop: func() error { return os.Remove(path) }}
	if db.bare, err = sql.Open("sqlite3", path); err != nil {
		return nil, err
	}
	return db, db.fill(ctx, script)
}

// newServerDatabase makes an empty database. Every contestant encrypts, or none does.
func (r *race) newServerDatabase(ctx context.Context) (*database, error) {
	server, err := config.ParseConnectionString(r.server)
	if err != nil {
		return nil, err
	}
	name := "sqltoai_race_" + strings.ToLower(rand.Text()[:8])
	address := url.URL{Scheme: "sqlserver", User: url.UserPassword(server.User, server.Password.Reveal()),
		Host: net.JoinHostPort(server.Host, strconv.Itoa(cmp.Or(server.Port, 1433)))}
	sslmode, encrypt := "verify-full", "true"
	if server.Encrypt == config.EncryptOptional || server.Encrypt == config.EncryptDisabled {
		sslmode, encrypt = "disable", "disable"
	} else if server.TrustServerCertificate {
		sslmode = "require"
	}
	bareURL := fmt.Sprintf("%s?encrypt=%s&TrustServerCertificate=%t", &address, encrypt, sslmode != "verify-full")
	administer := func(ctx context.Context, statement string) error {
		master, err := sql.Open("sqlserver", bareURL)
		if err == nil {
			defer master.Close()
			_, err = master.ExecContext(ctx, statement+" DATABASE "+name)
		}
		return err
	}
	db := &database{name: name, ourSource: fmt.Sprintf("[server]\nconnection_string = %q\n", r.server),
		url: fmt.Sprintf("%s/%s?sslmode=%s", &address, name, sslmode), peerSchema: "dbo"}
	db.drop = func() error {
		time.Sleep(time.Second) // the server refuses until it has seen the sessions end
		return administer(context.WithoutCancel(ctx), "DROP")
	}
	if db.bare, err = sql.Open("sqlserver", bareURL+"&database="+name); err != nil {
		return nil, err
	}
	return db, administer(ctx, "CREATE")
}

// read is the bare call: it scans the rows, and has no transaction, no mask and no reply to write.
func (db *database) read(ctx context.Context, s span) ([]order, time.Duration, error) {
	orders, query := make([]order, 0, s.count), s.query()
	var o order
	fields := o.fields()
	fields[0], fields[4] = (*string)(&o.ID), (*string)(&o.Total) // which Scan fills without reflection
	began := time.Now()
	rows, err := db.bare.QueryContext(ctx, query)
	if err != nil {
		return nil, 0, err
	}
	for err == nil && rows.Next() {
		err = rows.Scan(fields...)
		orders = append(orders, o)
	}
	return orders, time.Since(began), errors.Join(err, rows.Err(), rows.Close())
}
