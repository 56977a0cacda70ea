package pseudonym

import (
	"bytes"

	"github.com/cespare/xxhash/v2"
)

// A fingerprint identifies a pseudonym, whatever its case and trailing spaces. It has no key: a pseudonym is no
// secret, and one made with an earlier key must still be recognised.
type fingerprint uint64

// fingerprintOf lowers the case of pseudonym in place.
func fingerprintOf(pseudonym []byte) fingerprint {
	for i, c := range pseudonym {
		if c-'A' < 26 {
			pseudonym[i] = c + ('a' - 'A')
		}
	}
	return fingerprint(xxhash.Sum64(bytes.TrimRight(pseudonym, " ")))
}

// A mark is what is remembered about a shown pseudonym: a keyed check of its value, and flags. Zero is none.
type mark uint32

const (
	sharedFlag     mark = 1 << iota // different values have this pseudonym
	searchableFlag                  // it was shown from a filterable column
	wholeFlag                       // it was shown for a whole value, not only for a part
	flags          = sharedFlag | searchableFlag | wholeFlag
)

func markOf(check uint32) mark { return max(mark(check)&^flags, flags+1) }

func (m mark) sameValue(other mark) bool { return m&^flags == other&^flags }

// merge returns what two sightings of one pseudonym say together.
func (m mark) merge(other mark) mark {
	if m == 0 || other == 0 || m.sameValue(other) {
		return m | other
	}
	return m | other&flags | sharedFlag
}

// A sighting says that a pseudonym was shown.
type sighting struct {
	print fingerprint
	mark  mark
}
