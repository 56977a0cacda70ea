package pseudonym

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"sync"

	"sqltoai/engine/fault"
	"sqltoai/engine/filelock"
	"sqltoai/engine/textfile"
)

// The store is one file: a header, a journal to which sightings are appended, and from the first time that the journal
// was full, a table of buckets into which it is folded. The header is written last and folding twice does no harm, so
// a process may die at any point.
const (
	storeName      = "pseudonyms.seen"
	storeMagic     = "sqltoai-seen-v1\n"
	headerBytes    = len(storeMagic) + 12
	sightingBytes  = 12
	journalOffset  = 4096
	journalEntries = 16 << 10
	tableOffset    = journalOffset + journalEntries*sightingBytes
	// The table is folded a piece at a time, small enough for the processor's cache.
	pieceBytes = 256 << 10
	pieces     = tableBytes / pieceBytes
)

var errDamaged = errors.New("it is damaged or from a newer release")

type header struct {
	epoch   uint32 // changes before and after each fold; 0 while there is no table
	entries uint32 // in the journal
}

func (h header) empty() bool { return h == header{} }

func (h header) encode() []byte {
	out := append(make([]byte, 0, headerBytes), storeMagic...)
	out = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(out, h.epoch), h.entries)
	return binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out))
}

// store remembers which pseudonyms all the processes of a state folder have shown.
type store struct {
	path string

	mu      sync.Mutex
	file    *os.File
	header  header               // as last read under the file lock
	journal map[fingerprint]mark // the first loaded entries of the journal
	loaded  uint32
}

// locked runs work under the file lock, with the file open and the header current.
func (s *store) locked(work func() error) error {
	return filelock.Do(s.path, func() error {
		err := s.refresh()
		if err == nil {
			err = work()
		}
		if _, coded := errors.AsType[*fault.Error](err); err == nil || coded {
			return err
		}
		if errors.Is(err, errDamaged) || errors.Is(err, io.EOF) {
			return fault.Wrap(err, fault.BadArgument, "Cannot use %s, the record of the pseudonyms shown: %v. "+
				"Restore it; or delete it, and use no pseudonym from before.", s.path, errDamaged)
		}
		return fault.Wrap(err, fault.BadArgument,
			"Cannot use the record of the pseudonyms shown: %v. Check the folder's permissions and free space.", err)
	})
}

func (s *store) refresh() error {
	size, err := s.open()
	if err != nil {
		return err
	}
	current, err := s.readHeader()
	if err != nil {
		return err
	}
	if current.epoch > 0 && size < tableOffset+tableBytes || current.entries > 0 && size < journalEnd(current.entries) {
		return errDamaged
	}
	s.adopt(current)
	return nil
}

func (s *store) adopt(current header) {
	if current.epoch != s.header.epoch || current.entries < s.loaded {
		s.journal, s.loaded = nil, 0
	}
	s.header = current
}

// open makes s.file the file that is now at s.path, and returns its size.
func (s *store) open() (int64, error) {
	info, err := os.Stat(s.path)
	if errors.Is(err, os.ErrNotExist) {
		if err = textfile.Write(s.path, header{}.encode()); err == nil {
			info, err = os.Stat(s.path)
		}
	}
	if err != nil {
		return 0, err
	}
	if s.file != nil {
		if held, err := s.file.Stat(); err == nil && os.SameFile(held, info) {
			return info.Size(), nil
		}
		_ = s.file.Close()
	}
	s.journal, s.loaded = nil, 0
	s.file, err = os.OpenFile(s.path, os.O_RDWR, 0)
	return info.Size(), err
}

func (s *store) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	file := s.file
	if s.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

func (s *store) readHeader() (header, error) {
	var raw [headerBytes]byte
	if _, err := s.file.ReadAt(raw[:], 0); err != nil {
		return header{}, err
	}
	fields := raw[len(storeMagic):]
	h := header{binary.LittleEndian.Uint32(fields), binary.LittleEndian.Uint32(fields[4:])}
	if !bytes.Equal(h.encode(), raw[:]) || h.entries > journalEntries {
		return header{}, errDamaged
	}
	return h, nil
}

func (s *store) writeHeader(h header) error {
	_, err := s.file.WriteAt(h.encode(), 0)
	if err == nil {
		s.adopt(h)
	}
	return err
}

func journalEnd(entries uint32) int64 { return journalOffset + int64(entries)*sightingBytes }

func (s *store) readJournal(from uint32) ([]sighting, error) {
	raw := make([]byte, (s.header.entries-from)*sightingBytes)
	if _, err := s.file.ReadAt(raw, journalEnd(from)); err != nil {
		return nil, err
	}
	seen := make([]sighting, 0, s.header.entries-from)
	for ; len(raw) > 0; raw = raw[sightingBytes:] {
		seen = append(seen, sighting{fingerprint(binary.LittleEndian.Uint64(raw)), mark(binary.LittleEndian.Uint32(raw[8:]))})
	}
	return seen, nil
}

// recall takes the file lock only when some process has written since it last did.
func (s *store) recall(print fingerprint) (memory, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loaded == s.header.entries {
		known, err := s.lookUp(print)
		if current, headerErr := s.readHeader(); err == nil && headerErr == nil && current == s.header {
			return known, nil
		}
	}
	var known memory
	err := s.locked(func() error {
		fresh, err := s.readJournal(s.loaded)
		if err != nil {
			return err
		}
		if s.journal == nil {
			s.journal = make(map[fingerprint]mark, len(fresh))
		}
		for _, seen := range fresh {
			s.journal[seen.print] = s.journal[seen.print].merge(seen.mark)
		}
		s.loaded = s.header.entries
		known, err = s.lookUp(print)
		return err
	})
	return known, err
}

func (s *store) lookUp(print fingerprint) (memory, error) {
	var b bucket
	if s.header.epoch > 0 {
		if _, err := s.file.ReadAt(b[:], tableOffset+print.bucketOffset()); err != nil {
			return memory{}, err
		}
	}
	known := b.recall(print)
	if recent := s.journal[print]; recent != 0 {
		return memory{mark: known.mark.merge(recent)}, nil
	}
	return known, nil
}

// record hands sightings to the operating system, so that they outlive the process.
func (s *store) record(seen []sighting) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.locked(func() error {
		if int(s.header.entries)+len(seen) > journalEntries {
			return s.fold(seen)
		}
		raw := make([]byte, 0, len(seen)*sightingBytes)
		for _, one := range seen {
			raw = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(raw, uint64(one.print)), uint32(one.mark))
		}
		if _, err := s.file.WriteAt(raw, journalEnd(s.header.entries)); err != nil {
			return err
		}
		return s.writeHeader(header{s.header.epoch, s.header.entries + uint32(len(seen))})
	})
}

// fold moves the journal, and then seen, into the table.
func (s *store) fold(seen []sighting) error {
	journal, err := s.readJournal(0)
	if err != nil {
		return err
	}
	if err := s.file.Truncate(tableOffset + tableBytes); err != nil {
		return err
	}
	if err := s.writeHeader(header{s.header.epoch + 1, s.header.entries}); err != nil {
		return err
	}
	piece := make([]byte, pieceBytes)
	for i, group := range byPiece(journal, seen) {
		offset := tableOffset + int64(i)*pieceBytes
		if _, err := s.file.ReadAt(piece, offset); err != nil {
			return err
		}
		for _, one := range group {
			(*bucket)(piece[one.print.bucketOffset()%pieceBytes:]).add(one)
		}
		if _, err := s.file.WriteAt(piece, offset); err != nil {
			return err
		}
	}
	return s.writeHeader(header{s.header.epoch + 1, 0})
}

func byPiece(lists ...[]sighting) (groups [pieces][]sighting) {
	total := 0
	for _, list := range lists {
		total += len(list)
	}
	for i := range groups {
		groups[i] = make([]sighting, 0, total/pieces*17/16) // fingerprints spread evenly
	}
	for _, list := range lists {
		for _, one := range list {
			group := &groups[one.print.bucketOffset()/pieceBytes]
			*group = append(*group, one)
		}
	}
	return groups
}
