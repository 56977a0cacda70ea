// Package demo makes DemoDB, the invented ERP that opens when nothing is configured.
package demo

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/config"
	"sqltoai/engine/fault"
	"sqltoai/engine/filelock"
)

// version goes up with each change to the schema or the rows, so that older files are made again.
const version = 2

//go:embed schema.sql
var schemaSQL string

// Ensure makes the demo at path unless this version of it is there. Other processes see no file, or a whole one.
func Ensure(path string) error {
	if isCurrent(path) {
		return nil
	}
	if err := replace(path); err != nil {
		return fault.Wrap(err, fault.CannotConnect, "Cannot make the demo database at %s: %v. Free some space, or set SQLTOAI_HOME to a writable folder.",
			path, strings.TrimSuffix(fault.From(err).Message, "."))
	}
	return nil
}

// isCurrent reads SQLite's file header, which holds the version and the size that the file should have.
func isCurrent(path string) bool {
	const pageSizeAt, pageCountAt, userVersionAt = 16, 28, 60
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var header [userVersionAt + 4]byte
	if _, err := io.ReadFull(file, header[:]); err != nil {
		return false
	}
	size, err := file.Seek(0, io.SeekEnd)
	return err == nil && binary.BigEndian.Uint32(header[userVersionAt:]) == version &&
		size == int64(binary.BigEndian.Uint16(header[pageSizeAt:]))*int64(binary.BigEndian.Uint32(header[pageCountAt:]))
}

func replace(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	return filelock.Do(path, func() error { return replaceLocked(path) })
}

func replaceLocked(path string) error {
	if isCurrent(path) { // another process made it meanwhile
		return nil
	}
	draft := path + ".new"
	defer os.Remove(draft)
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	if err := build(draft); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func build(path string) (err error) {
	db, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	const settings = "PRAGMA journal_mode = OFF; PRAGMA foreign_keys = OFF; PRAGMA cache_size = -8000; BEGIN;"
	if err := db.Exec(settings + schemaSQL); err != nil {
		return err
	}
	w := &writer{db: db, inserts: map[string]*sqlite3.Stmt{}}
	newCompany(w).trade()
	if err := w.close(); err != nil {
		return err
	}
	return db.Exec(fmt.Sprintf("ANALYZE; PRAGMA user_version = %d; COMMIT", version))
}

// Rules returns the masking rules that suit the demo: codes, statuses and product data are visible, and document
// numbers can be searched. What is personal stays masked by default.
func Rules() []config.Rule {
	var rules []config.Rule
	add := func(treatment config.Treatment, names string) {
		for name := range strings.FieldsSeq(names) {
			table, column, _ := strings.Cut(name, ".")
			rules = append(rules, config.Rule{Database: config.DemoDatabase, Schema: "*", Table: table, Column: column, Treatment: treatment})
		}
	}
	add(config.Visible, `Countries.* Currencies.* PaymentTerms.* Departments.* Categories.* Items.* Warehouses.* Accounts.*
		*.CountryCode *.PaymentTermsCode *.DepartmentCode *.WarehouseCode *.AccountCode *.ItemNo *.VendorNo *.Status
		Customers.Segment Contacts.Role Vendors.Name Employees.JobTitle ChangeLog.TableName ChangeLog.FieldName Orders.Channel
		Shipments.Carrier SupportTickets.Priority StockMovements.MovementType LedgerEntries.DocumentType Payments.Method`)
	add(config.Filterable, `*.OrderNo *.InvoiceNo *.PurchaseOrderNo *.DocumentNo`)
	return rules
}
