package result

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"

	"sqltoai/engine/fault"
	"sqltoai/engine/textfile"
	"sqltoai/engine/value"
)

// A stored result is three lines of JSON: the result in the format JSON, its record, and a seal that leads to the record.

// fileVersion is the newest layout that this release reads. A new field needs no new version.
const fileVersion = 1

// blockBytes is how much of the first line one checksum covers, and about how far apart its marks are.
const blockBytes = 64 << 10

// Info describes a stored result.
type Info struct {
	ID        string `json:"result_id"`
	CreatedAt int64  `json:"created_at"` // Unix time
	ExpiresAt int64  `json:"expires_at"`
	RowCount  int    `json:"row_count"`
	// ByteCount and SHA256 are those of the result in the format JSON.
	ByteCount int64  `json:"byte_count"`
	SHA256    string `json:"sha256"`
	// Truncated says that the query had more rows, and Full that the size limit was what stopped them.
	Truncated bool   `json:"truncated"`
	Full      bool   `json:"full"`
	Origin    Origin `json:"origin"`
}

// Origin says where a result's rows came from, so that whoever opens it can decide whether they may still be seen.
type Origin struct {
	Database      string    `json:"database"`
	Reached       []Reached `json:"reached"`
	ClearColumns  []string  `json:"clear_columns"`
	MaskedColumns []string  `json:"masked_columns"`
	Notices       []string  `json:"notices"`
}

// Reached is a database that a query reached, as it was configured then.
type Reached struct {
	Database string `json:"database"`
	// Place is a digest of its server or file, since two configurations may use one name for different databases.
	Place string `json:"place"`
	// Rules is a digest of the masking rules that held for it. It is empty when nothing of it was masked.
	Rules string `json:"rules"`
}

type record struct {
	Info
	Columns   []recordColumn `json:"columns"`
	Marks     []byte         `json:"marks"`     // see mark
	Checksums []byte         `json:"checksums"` // a big-endian CRC-32 for each block
}

type recordColumn struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Masked bool   `json:"masked"`
}

type seal struct {
	Version     int    `json:"sqltoai_result"`
	RecordBytes int64  `json:"record_bytes"`
	RecordCRC   uint32 `json:"record_crc32"`
}

// mark says at which byte a row starts, counting the comma before it. The last mark is the end of the rows.
// In a record it is two big-endian 64-bit numbers.
type mark struct {
	row int
	at  int64
}

const markBytes = 16

func (r *record) addMark(m mark) {
	r.Marks = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(r.Marks, uint64(m.row)), uint64(m.at))
}

func (r *record) markCount() int { return len(r.Marks) / markBytes }

func (r *record) mark(i int) mark {
	entry := r.Marks[i*markBytes:]
	return mark{row: int(binary.BigEndian.Uint64(entry)), at: int64(binary.BigEndian.Uint64(entry[8:]))}
}

func (r *record) setColumns(columns []value.Column) {
	for _, column := range columns {
		r.Columns = append(r.Columns, recordColumn{Name: column.Name, Type: column.Type.String(), Masked: column.Masked})
	}
}

func (r *record) columns() []value.Column {
	columns := make([]value.Column, len(r.Columns))
	for i, column := range r.Columns {
		t, _ := value.ParseType(column.Type, 0) // what T-SQL cannot declare is Unknown
		if column.Type == value.CLR.String() {
			t.Base = value.CLR
		}
		columns[i] = value.Column{Name: column.Name, Type: t, Masked: column.Masked}
	}
	return columns
}

// write adds the record and its seal to a file that holds the first line.
func (r *record) write(file io.Writer) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	if err := encoder.Encode(r); err != nil {
		return err
	}
	if err := encoder.Encode(seal{fileVersion, int64(lines.Len()), crc32.ChecksumIEEE(lines.Bytes())}); err != nil {
		return err
	}
	_, err := lines.WriteTo(file)
	return err
}

func readRecord(file io.ReaderAt, size int64, path string) (*record, error) {
	const maxSealBytes = 1024
	tail := make([]byte, min(size, maxSealBytes))
	if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil {
		return nil, textfile.ReadFailure(err, path)
	}
	var s seal
	tail = tail[bytes.LastIndexByte(bytes.TrimSuffix(tail, []byte("\n")), '\n')+1:]
	end := size - int64(len(tail))
	if json.Unmarshal(tail, &s) != nil || s.Version < 1 || s.RecordBytes <= 0 || s.RecordBytes > end {
		return nil, damaged(path)
	}
	if s.Version > fileVersion {
		return nil, fault.New(fault.BadArgument, "%s was stored by a newer release of sqltoai. Upgrade, or run the query again.", path)
	}
	line := make([]byte, s.RecordBytes)
	if _, err := file.ReadAt(line, end-s.RecordBytes); err != nil {
		return nil, textfile.ReadFailure(err, path)
	}
	var r record
	if crc32.ChecksumIEEE(line) != s.RecordCRC || json.Unmarshal(line, &r) != nil || r.ByteCount != end-s.RecordBytes || !r.isSound() {
		return nil, damaged(path)
	}
	return &r, nil
}

// isSound reports whether the marks and checksums stay inside the first line, and cover it.
func (r *record) isSound() bool {
	var last mark
	for i := range r.markCount() {
		m := r.mark(i)
		if m.at < last.at || m.at > r.ByteCount || i == 0 && m.row != 0 || i > 0 && m.row <= last.row {
			return false
		}
		last = m
	}
	blocks := (r.ByteCount + blockBytes - 1) / blockBytes
	return isID(r.ID) && r.markCount() > 0 && last.row == r.RowCount && int64(len(r.Checksums)) == blocks*crc32.Size
}
