package trail

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"sqltoai/engine/plain"
	"sqltoai/engine/textfile"
)

// save returns the file that holds the entry, or "" if none does.
func (t *Trail) save(entry Entry) (path string, err error) {
	err = t.withLine(entry, func(entry *Entry, line []byte) error {
		if path = entry.announced; path != "" {
			return textfile.Replace(path, line)
		}
		file, err := entry.early.take(), error(nil)
		if file != nil {
			err = file.write(line)
		} else {
			file, err = t.create(entry, line)
		}
		if err != nil {
			return err
		}
		path = file.Name()
		return file.removeOn(file.Close())
	})
	if err != nil {
		return "", err
	}
	return path, nil
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// withLine completes an entry and lends it to write, with its text, unless the trail is off.
func (t *Trail) withLine(entry Entry, write func(entry *Entry, line []byte) error) error {
	if !t.settings.Enabled {
		return nil
	}
	entry.Time = cmp.Or(entry.Time, time.Now())
	entry.DurationMS = cmp.Or(entry.DurationMS, time.Since(entry.Time).Milliseconds())
	entry.Time, entry.User = entry.Time.UTC(), cmp.Or(entry.User, account())
	if entry.ID == "" {
		entry.ID = randomID()
	}
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	if err := entry.encode(buffer); err != nil {
		return err
	}
	defer t.pruneDaily(entry.Time.Format(time.DateOnly)) // also after a failure, since that may make room
	return write(&entry, buffer.Bytes())
}

// encode makes buffer the entry's line. The response, which is most of it, comes last and by the faster way.
func (e Entry) encode(buffer *bytes.Buffer) error {
	response := e.Response
	e.Response = ""
	buffer.Reset()
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(&e); err != nil || response == "" {
		return err
	}
	buffer.Truncate(buffer.Len() - len("}\n"))
	buffer.WriteString(`,"response":`)
	buffer.Write(append(plain.AppendJSON(buffer.AvailableBuffer(), response), "}\n"...))
	return nil
}

// create returns a new file for the entry, which holds line.
func (t *Trail) create(entry *Entry, line []byte) (*recordFile, error) {
	stem := filepath.Join(t.folder, entry.Time.Format(time.DateOnly), entry.Time.Format("15-04-05-")+fileSafe(entry.ID))
	created, err := textfile.Create(stem+FileSuffix, os.O_EXCL)
	if errors.Is(err, fs.ErrExist) { // every client counts its requests from the same number
		created, err = textfile.Create(stem+"_"+randomID()+FileSuffix, os.O_EXCL)
	}
	if err != nil {
		return nil, err
	}
	file := &recordFile{File: created}
	if err := file.write(line); err != nil {
		return nil, err
	}
	return file, nil
}

// recordFile is an open file of one record. A failure closes and removes it, or a full disk would gather empty records.
type recordFile struct {
	*os.File
	size int
}

// write replaces the record.
func (f *recordFile) write(line []byte) error {
	_, err := f.WriteAt(line, 0)
	if err == nil && len(line) < f.size {
		err = f.Truncate(int64(len(line)))
	}
	f.size = len(line)
	return f.removeOn(err)
}

func (f *recordFile) removeOn(err error) error {
	if err == nil {
		return nil
	}
	_, _ = f.Close(), os.Remove(f.Name())
	return textfile.WriteFailure(err, f.Name())
}

// earlyFile is a record's file that is made while its call runs.
type earlyFile struct {
	once sync.Once
	file *recordFile
}

// take returns the file once, if it was made. After that none is.
func (e *earlyFile) take() (file *recordFile) {
	if e != nil {
		e.once.Do(func() {})
		file, e.file = e.file, nil
	}
	return file
}

// fileSafe keeps an id, which the client chose, from steering the path.
func fileSafe(id string) string {
	const longest = 40
	return strings.Map(func(c rune) rune {
		if c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' {
			return c
		}
		return '_'
	}, id[:min(len(id), longest)])
}

func randomID() string { return strings.ToLower(rand.Text()[:12]) }

var account = sync.OnceValue(func() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"))
})
