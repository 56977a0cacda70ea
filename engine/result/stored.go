package result

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"sort"
	"sync"
	"unicode/utf8"

	"sqltoai/engine/fault"
	"sqltoai/engine/textfile"
	"sqltoai/engine/value"
)

// Stored is an open result. It is safe for concurrent use, and stays readable until Close even if it is evicted.
// Whatever it returns has passed a checksum.
type Stored struct {
	Info
	Columns []value.Column
	Path    string
	record  *record
	file    *os.File
	verify  func() error
}

func openStored(path string) (*Stored, error) {
	if err := refuseLink(path); err != nil {
		return nil, err
	}
	named, err := os.Lstat(path)
	if err != nil {
		return nil, textfile.ReadFailure(err, path)
	}
	if !named.Mode().IsRegular() {
		return nil, damaged(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, textfile.ReadFailure(err, path)
	}
	r, err := readRecord(file, named.Size(), path)
	if opened, _ := file.Stat(); err == nil && !os.SameFile(named, opened) { // it was swapped for a link meanwhile
		err = damaged(path)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	stored := &Stored{Info: r.Info, Columns: r.columns(), Path: path, record: r, file: file}
	stored.verify = sync.OnceValue(stored.checkDigest)
	return stored, nil
}

// Close releases the file. The result stays in the store.
func (s *Stored) Close() error { return s.file.Close() }

// read returns the bytes from one offset of the first line up to another.
func (s *Stored) read(from, to int64) (string, error) {
	first := from / blockBytes
	start, end := first*blockBytes, min((to+blockBytes-1)/blockBytes*blockBytes, s.ByteCount)
	data := make([]byte, end-start)
	if _, err := s.file.ReadAt(data, start); err != nil {
		return "", textfile.ReadFailure(err, s.Path)
	}
	checksums := s.record.Checksums[first*crc32.Size:]
	for at := 0; at < len(data); at += blockBytes {
		if crc32.ChecksumIEEE(data[at:min(at+blockBytes, len(data))]) != binary.BigEndian.Uint32(checksums[at/blockBytes*crc32.Size:]) {
			return "", damaged(s.Path)
		}
	}
	return string(data[from-start : to-start]), nil
}

// span is where a row lies in the result's JSON.
type span struct {
	Offset int64 `json:"offset_bytes"`
	Length int   `json:"byte_count"`
}

// each visits the rows from offset on, until visit returns an error. value.ErrEnough is not passed on.
func (s *Stored) each(offset int, visit func(row []value.Value, at span) error) error {
	marks := s.record.markCount()
	row := make([]value.Value, len(s.Columns))
	for i := sort.Search(marks, func(i int) bool { return s.record.mark(i).row > max(offset, 0) }); i < marks; i++ {
		from, to := s.record.mark(i-1), s.record.mark(i)
		text, err := s.read(from.at, to.at)
		if err != nil {
			return err
		}
		reader := rowReader{text: text, columns: s.Columns}
		for index := from.row; index < to.row; index++ {
			start, ok := reader.next(row)
			if !ok {
				return damaged(s.Path)
			}
			if index < offset {
				continue
			}
			if err := visit(row, span{from.at + int64(start), reader.at - start}); errors.Is(err, value.ErrEnough) {
				return nil
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

// Send streams the rows from offset on to sink, which may stop it with value.ErrEnough. Reaching the offset takes
// the same time wherever it is.
func (s *Stored) Send(offset int, sink value.Sink) error {
	if err := sink.Begin(s.Columns); err != nil {
		return err
	}
	return s.each(offset, func(row []value.Value, _ span) error { return sink.Row(row) })
}

// Rows returns up to limit rows from offset on, or all of them when limit is 0.
func (s *Stored) Rows(offset, limit int) ([][]value.Value, error) {
	table := value.Table{Limit: limit}
	err := s.Send(offset, &table)
	return table.Rows, err
}

// Chunk returns up to maxBytes of the result in the format JSON, from offset on. It ends at a character boundary.
func (s *Stored) Chunk(offset int64, maxBytes int) (string, error) {
	switch {
	case offset < 0 || offset > s.ByteCount:
		return "", fault.New(fault.BadArgument, "offset_bytes must be between 0 and the result's %d bytes.", s.ByteCount)
	case maxBytes < utf8.UTFMax:
		return "", fault.New(fault.BadArgument, "max_bytes must be at least %d, so that any character fits.", utf8.UTFMax)
	}
	text, err := s.read(offset, offset+min(int64(maxBytes), s.ByteCount-offset-1)+1)
	if text != "" && !utf8.RuneStart(text[0]) {
		return "", fault.New(fault.BadArgument, "offset_bytes %d is inside a character. Go on from the offset that the last chunk gave.", offset)
	}
	return text[:characterStart(text, maxBytes)], err
}

// Verify checks the whole result against its SHA-256. It reads the file only the first time.
func (s *Stored) Verify() error { return s.verify() }

func (s *Stored) checkDigest() error {
	digest := sha256.New()
	if _, err := io.Copy(digest, io.NewSectionReader(s.file, 0, s.ByteCount)); err != nil {
		return textfile.ReadFailure(err, s.Path)
	}
	if hex.EncodeToString(digest.Sum(nil)) != s.SHA256 {
		return damaged(s.Path)
	}
	return nil
}

// Export writes the whole result in a format. It verifies the result first, so a damaged one writes nothing.
func (s *Stored) Export(ctx context.Context, to io.Writer, format Format) error {
	if err := s.Verify(); err != nil {
		return err
	}
	w := contextWriter{ctx, to}
	if format == JSON {
		_, err := io.Copy(w, io.NewSectionReader(s.file, 0, s.ByteCount))
		return err
	}
	encoder := NewEncoder(w, format)
	if err := s.Send(0, encoder); err != nil {
		return err
	}
	return encoder.End(s.Truncated)
}

// contextWriter lets a cancel end a long export.
type contextWriter struct {
	ctx context.Context
	to  io.Writer
}

func (w contextWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, fault.From(err)
	}
	return w.to.Write(data)
}
