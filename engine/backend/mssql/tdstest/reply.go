package tdstest

import (
	"fmt"
	"math"
	"time"
)

// Tokens of a reply.
const (
	tokenColumns     = 0x81
	tokenError       = 0xAA
	tokenInfo        = 0xAB
	tokenLoginAck    = 0xAD
	tokenRow         = 0xD1
	tokenFedAuthInfo = 0xEE
	tokenDone        = 0xFD
	tokenDoneProc    = 0xFE
	tokenDoneInProc  = 0xFF
)

// Bits in the status of a DONE token.
const (
	doneMore      = 0x01
	doneError     = 0x02
	doneCount     = 0x10
	doneAttention = 0x20
)

// Part is a piece of a reply. It is encoded when it is made, and can be sent any number of times.
type Part struct {
	tokens []byte
	status uint16 // of the DONE token that follows; 0 where the statement goes on
	count  int
	pause  time.Duration
	deaf   bool
	drop   bool
}

// Rows is a result set. A cell is nil for NULL, or what its column's constructor says.
func Rows(columns Columns, rows ...[]any) Part {
	b := le.AppendUint16([]byte{tokenColumns}, uint16(len(columns)))
	for _, column := range columns {
		b = append(b, 0, 0, 0, 0, 1, 0) // no user type; nullable
		b = appendShortText(append(b, column.typeInfo...), column.name)
	}
	for _, row := range rows {
		if len(row) != len(columns) {
			panic(fmt.Sprintf("tdstest: a row of %d cells for %d columns", len(row), len(columns)))
		}
		b = append(b, tokenRow)
		for i, cell := range row {
			b = columns[i].appendCell(b, cell)
		}
	}
	return Part{tokens: b, status: doneMore | doneCount, count: len(rows)}
}

// Unfinished leaves out the end of the part's statement, so that the next part arrives within it:
// an Error after some rows, or messages before the row count.
func (p Part) Unfinished() Part {
	p.status = 0
	return p
}

// Showplan is the result set in which SQL Server sends a plan.
func Showplan(xml string) Part {
	return Rows(Columns{Text("Microsoft SQL Server 2005 XML Showplan")}, []any{xml})
}

// Affected ends a statement that changed rows.
func Affected(rows int) Part { return Part{status: doneMore | doneCount, count: rows} }

// Info is a message that is no error, such as PRINT (0) or STATISTICS IO (3615) send.
func Info(number int, text string) Part { return Part{tokens: notice(tokenInfo, number, 0, 1, text)} }

// Error fails a statement on line 1.
func Error(number int, text string) Part { return ErrorAt(1, number, text) }

// ErrorAt fails a statement on a line.
func ErrorAt(line, number int, text string) Part {
	return Part{tokens: notice(tokenError, number, 16, line, text), status: doneMore | doneError}
}

// Pause sends what came before it and stays silent for a while. A cancel ends it, and the reply.
func Pause(d time.Duration) Part { return Part{pause: d} }

// UntilCancelled is a Pause without end: a slow query.
func UntilCancelled() Part { return Pause(math.MaxInt64) }

// Hang sends what came before it and never answers again, not even a cancel.
func Hang() Part { return Part{pause: math.MaxInt64, deaf: true} }

// Drop sends what came before it and closes the connection.
func Drop() Part { return Part{drop: true} }

func notice(token byte, number int, class byte, line int, text string) []byte {
	b := append(le.AppendUint32(nil, uint32(number)), 1, class)
	encoded := utf16Bytes(text)
	b = append(le.AppendUint16(b, uint16(len(encoded)/2)), encoded...)
	b = appendShortText(appendShortText(b, "tdstest"), "")
	b = le.AppendUint32(b, uint32(line))
	return append(le.AppendUint16([]byte{token}, uint16(len(b))), b...)
}

func appendDone(b []byte, token byte, status uint16, count int) []byte {
	b = le.AppendUint16(le.AppendUint16(append(b, token), status), 0)
	return le.AppendUint64(b, uint64(count))
}
