package schema

import (
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// IndexOrder returns the upper-case collation by which a whole index orders a table's column, if that is the column's
// own and the file is in UTF-8. Otherwise it returns "".
func IndexOrder(db *sqlite3.Conn, table, column string) (string, error) {
	r := &reader{db: db}
	_, own, _, _, _, err := db.TableColumnMetadata("main", table, column)
	if err != nil {
		return "", err
	}
	inUTF8, indexed := false, false
	r.each("PRAGMA encoding", func(row *sqlite3.Stmt) { inUTF8 = row.ColumnText(0) == "UTF-8" })
	r.pragma("index_list", table, func(index *sqlite3.Stmt) {
		r.pragma("index_xinfo", index.ColumnText(1), func(key *sqlite3.Stmt) {
			indexed = indexed || !index.ColumnBool(4) && key.ColumnInt(0) == 0 && key.ColumnText(2) == column && strings.EqualFold(key.ColumnText(4), own)
		})
	})
	if !inUTF8 || !indexed {
		return "", r.err
	}
	return strings.ToUpper(own), r.err
}
