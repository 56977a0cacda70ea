package sqlite

import (
	"errors"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/backend/sqlite/eval"
	"sqltoai/engine/backend/sqlite/translate"
	"sqltoai/engine/value"
)

// stream gives a statement's rows to sink. A query that fails before its first row never begins.
func stream(stmt *sqlite3.Stmt, program *translate.Program, sink value.Sink) error {
	more := stmt.Step()
	if err := stmt.Err(); err != nil {
		return err
	}
	err := sink.Begin(slices.Clone(program.Columns))
	for row := make([]value.Value, len(program.Columns)); more && err == nil; {
		for i := range row {
			row[i] = program.Cell(i, column(stmt, i))
		}
		if err = sink.Row(row); err == nil {
			more = stmt.Step()
		}
	}
	switch {
	case errors.Is(err, value.ErrEnough):
		return nil
	case err != nil:
		return sinkError{err}
	}
	return stmt.Err()
}

func column(stmt *sqlite3.Stmt, i int) eval.Datum {
	switch stmt.ColumnType(i) {
	case sqlite3.INTEGER:
		return eval.Int(stmt.ColumnInt64(i))
	case sqlite3.FLOAT:
		return eval.Real(stmt.ColumnFloat(i))
	case sqlite3.TEXT:
		return eval.Text(stmt.ColumnText(i))
	case sqlite3.BLOB:
		return eval.Blob(string(stmt.ColumnRawBlob(i)))
	}
	return eval.Datum{}
}

func argument(v sqlite3.Value) eval.Datum {
	switch v.Type() {
	case sqlite3.INTEGER:
		return eval.Int(v.Int64())
	case sqlite3.FLOAT:
		return eval.Real(v.Float())
	case sqlite3.TEXT:
		return eval.Text(v.Text())
	case sqlite3.BLOB:
		return eval.Blob(string(v.RawBlob()))
	}
	return eval.Datum{}
}

func bindDatum(stmt *sqlite3.Stmt, place int, d eval.Datum) error {
	switch d.Kind {
	case eval.IntKind:
		return stmt.BindInt64(place, d.N)
	case eval.RealKind:
		return stmt.BindFloat(place, d.F)
	case eval.TextKind:
		return stmt.BindText(place, d.S)
	case eval.BlobKind:
		return stmt.BindBlob(place, []byte(d.S))
	}
	return stmt.BindNull(place)
}

func setResult(ctx sqlite3.Context, d eval.Datum) {
	switch d.Kind {
	case eval.IntKind:
		ctx.ResultInt64(d.N)
	case eval.RealKind:
		ctx.ResultFloat(d.F)
	case eval.TextKind:
		ctx.ResultText(d.S)
	case eval.BlobKind:
		ctx.ResultBlob([]byte(d.S))
	default:
		ctx.ResultNull()
	}
}
