package result

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"sqltoai/engine/fault"
)

// Store is a folder of results. It takes no lock, and any number of processes may share one: a result is written
// under a draft's name, gets its own name when it is whole, and never changes after that.
type Store struct {
	Folder   string
	Lifetime time.Duration
	// MaxResultBytes bounds the rows of one result, and QuotaBytes the files of all finished ones.
	MaxResultBytes, QuotaBytes int64
	// WriteTime is the longest that filling a draft can take. One that is left after that has lost its process.
	WriteTime time.Duration
}

const (
	idLength     = 32
	resultSuffix = ".jsonl" // after the id
	draftSuffix  = ".draft" // after the id, a dot and the Unix time at which it is given up
)

func isID(text string) bool {
	return len(text) == idLength && strings.Trim(text, "0123456789abcdef") == ""
}

func (s Store) path(id string) string { return filepath.Join(s.Folder, id+resultSuffix) }

// Open opens the result with that id. The caller closes it.
func (s Store) Open(id string) (*Stored, error) {
	if id = strings.ToLower(strings.TrimSpace(id)); !isID(id) {
		return nil, fault.New(fault.BadArgument, "result_id must be the 32 hexadecimal digits that the query's reply gave.")
	}
	if err := refuseLink(s.Folder); err != nil {
		return nil, err
	}
	stored, err := s.OpenFile(s.path(id))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.New(fault.NotFound, "There is no stored result %s: it has expired, or made room for newer ones. Run the query again.", id)
	case err == nil && stored.ID != id:
		stored.Close()
		return nil, damaged(stored.Path)
	}
	return stored, err
}

// OpenFile opens a result by its path, which need not be in the folder. The caller closes it.
func (s Store) OpenFile(path string) (*Stored, error) {
	stored, err := openStored(path)
	if err != nil {
		return nil, err
	}
	// A lifetime that was shortened since holds for older results too.
	stored.ExpiresAt = min(stored.ExpiresAt, time.Unix(stored.CreatedAt, 0).Add(s.Lifetime).Unix())
	if time.Now().Unix() >= stored.ExpiresAt {
		stored.Close()
		s.Sweep()
		return nil, fault.New(fault.NotFound, "The stored result %s has expired. Run the query again.", stored.ID)
	}
	return stored, nil
}

// Sweep removes expired results, the drafts of dead processes, and then the oldest results until the rest are within
// the quota. It touches only files with names of ours. What cannot be removed now is tried again by the next sweep.
func (s Store) Sweep() {
	if refuseLink(s.Folder) != nil {
		return
	}
	entries, _ := os.ReadDir(s.Folder)
	var results []fs.FileInfo
	for _, entry := range entries {
		name := entry.Name()
		if len(name) <= idLength || !isID(name[:idLength]) || !entry.Type().IsRegular() {
			continue
		}
		if isDeadDraft(name[idLength:]) {
			os.Remove(filepath.Join(s.Folder, name))
		} else if info, err := entry.Info(); err == nil && name[idLength:] == resultSuffix {
			results = append(results, info)
		}
	}
	// Every process sorts alike, so two that sweep at once remove the same files.
	slices.SortFunc(results, func(a, b fs.FileInfo) int {
		return cmp.Or(b.ModTime().Compare(a.ModTime()), cmp.Compare(a.Name(), b.Name()))
	})
	var newer int64
	for i, info := range results {
		newer += info.Size()
		if time.Since(info.ModTime()) > s.Lifetime || newer > s.QuotaBytes && i > 0 {
			os.Remove(filepath.Join(s.Folder, info.Name()))
		}
	}
}

// nextSweeps holds the time.Time at which each folder is next due.
var nextSweeps sync.Map

// SweepIfDue is Sweep at most once a minute in this process. It is cheap enough for every query, so that expired
// rows leave the disk even when nothing more is stored.
func (s Store) SweepIfDue() {
	if next, known := nextSweeps.Load(s.Folder); !known || time.Now().After(next.(time.Time)) {
		nextSweeps.Store(s.Folder, time.Now().Add(time.Minute))
		s.Sweep()
	}
}

func isDeadDraft(suffix string) bool {
	digits, isDraft := strings.CutSuffix(suffix[1:], draftSuffix)
	deadline, err := strconv.ParseInt(digits, 10, 64)
	return isDraft && err == nil && time.Now().Unix() > deadline
}

func refuseLink(path string) error {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return fault.New(fault.BadArgument, "%s is a symbolic link, and stored results are never reached through one. Use the real path.", path)
	}
	return nil
}

func damaged(path string) error {
	return fault.New(fault.BadArgument, "%s is damaged, was saved again by another program, or is not the file of a stored result. "+
		"Run the query again.", path)
}
