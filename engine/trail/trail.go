// Package trail records everything that an assistant asked and was shown: a file for each message.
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

	"sqltoai/engine/config"
	"sqltoai/engine/fault"
	"sqltoai/engine/logs"
	"sqltoai/engine/plain"
	"sqltoai/engine/textfile"
)

// FileSuffix ends the name of every record: mcp/<UTC date>/<HH-mm-ss>-<id>-call.jsonl.
const FileSuffix = "-call.jsonl"

// CommandLine is the Client of what the command line records.
const CommandLine = "command line"

// Entry is one record. Fields may be added in later releases, but none changes its name or meaning.
type Entry struct {
	// Time is when the message arrived.
	Time time.Time `json:"ts"`
	// ID is the request's own. Record makes one up for a message that has none.
	ID     string `json:"id"`
	Method string `json:"method"`
	Tool   string `json:"tool,omitempty"`
	// Args holds the params as they were sent, or the whole line if it could not be read.
	Args string `json:"args,omitempty"`
	// Response is the reply, byte for byte.
	Response   string `json:"response,omitempty"`
	DurationMS int64  `json:"duration_ms"`
	// Success is false for a tool's error too.
	Success bool `json:"success"`

	Client string `json:"client,omitempty"`
	// User is the account that runs sqltoai. Record fills it in.
	User     string `json:"user,omitempty"`
	Database string `json:"database,omitempty"`
	Level    string `json:"level,omitempty"`
	// ClearColumns and MaskedColumns are the source columns whose values the reply holds.
	ClearColumns  []string `json:"clear_columns,omitempty"`
	MaskedColumns []string `json:"masked_columns,omitempty"`
	// Unfinished marks an announced call that is still running, or whose outcome could not be recorded.
	Unfinished bool `json:"unfinished,omitempty"`

	announced string // the file that Announce made
}

// Trail writes records. It is safe for concurrent use, and for several processes on one folder.
type Trail struct {
	folder   string
	settings config.Log

	mutex     sync.Mutex
	prunedDay string
	pruning   sync.WaitGroup
}

// Folder returns the folder that holds the trail's days.
func Folder(settings config.Logging) string { return filepath.Join(settings.Folder, "mcp") }

// Open touches no file until there is something to record.
func Open(settings config.Logging) *Trail {
	return &Trail{folder: Folder(settings), settings: settings.Trail}
}

// Record writes an entry, with its duration counted from its Time unless it has one. When Record fails, the caller
// must withhold the reply and show the error.
func (t *Trail) Record(entry Entry) error {
	_, err := t.save(entry)
	switch {
	case err == nil:
		return nil
	case entry.announced == "" || entry.Method != "tools/call":
		return unwritable(err, "Nothing was changed, and the reply is withheld")
	case entry.Success:
		return unwritable(err, "The write was committed, so do not repeat it. Its reply is withheld")
	}
	return unwritable(err, "The write ended in an error: look at the data before you repeat it. Its reply is withheld")
}

// Announce records what cannot be undone, such as a write, before it starts: the process may die or the disk fill up.
// When Announce fails, that must not start. Record later puts the finished entry in the same file.
func (t *Trail) Announce(entry *Entry) (err error) {
	begun := *entry
	begun.Success, begun.Unfinished = false, true
	if entry.announced, err = t.save(begun); err != nil {
		return unwritable(err, "Nothing was changed or sent")
	}
	return nil
}

func unwritable(err error, consequence string) error {
	return fault.Wrap(err, fault.BadArgument, "%s, because the trail cannot be written. %s", consequence, fault.From(err).Message)
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// save returns the file that holds the entry, or "" if none does.
func (t *Trail) save(entry Entry) (string, error) {
	if !t.settings.Enabled {
		return "", nil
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
		return "", err
	}
	defer t.pruneDaily(entry.Time.Format(time.DateOnly)) // also after a failure, since that may make room
	if entry.announced != "" {
		return entry.announced, textfile.Replace(entry.announced, buffer.Bytes())
	}
	return t.write(entry.Time, entry.ID, buffer.Bytes())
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

func (t *Trail) write(arrival time.Time, id string, record []byte) (string, error) {
	stem := filepath.Join(t.folder, arrival.Format(time.DateOnly), arrival.Format("15-04-05-")+fileSafe(id))
	err := create(stem+FileSuffix, record)
	if errors.Is(err, fs.ErrExist) { // every client counts its requests from the same number
		stem += "_" + randomID()
		err = create(stem+FileSuffix, record)
	}
	if err != nil {
		return "", err
	}
	return stem + FileSuffix, nil
}

func create(path string, content []byte) error {
	file, err := textfile.Create(path, os.O_EXCL)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // a full disk would otherwise gather empty records
		return textfile.WriteFailure(err, path)
	}
	return nil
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

// pruneDaily removes expired days in the background, after the first record of each day.
func (t *Trail) pruneDaily(day string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if day > t.prunedDay {
		t.prunedDay = day
		t.pruning.Go(t.prune)
	}
}

// prune removes only records, and leaves what it cannot remove for the next time.
func (t *Trail) prune() {
	days, _ := os.ReadDir(t.folder)
	for _, day := range days {
		if !day.IsDir() || !logs.Expired(day.Name(), t.settings.RetentionDays) {
			continue
		}
		folder := filepath.Join(t.folder, day.Name())
		records, _ := os.ReadDir(folder)
		for _, record := range records {
			if strings.HasSuffix(record.Name(), FileSuffix) || textfile.IsDraft(record.Name()) {
				_ = os.Remove(filepath.Join(folder, record.Name()))
			}
		}
		_ = os.Remove(folder)
	}
}

// Close waits until expired days have been removed.
func (t *Trail) Close() { t.pruning.Wait() }
