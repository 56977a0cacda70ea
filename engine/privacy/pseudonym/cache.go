package pseudonym

import (
	"github.com/cespare/xxhash/v2"

	"sqltoai/engine/value"
)

// The cache starts small, and grows for a long result.
const (
	smallCacheSlots                  = 4 << 10
	largeCacheAfter, largeCacheSlots = 64 << 10, 64 << 10
	maxCachedText                    = 64
)

// cache holds the pseudonyms of the short values that results repeat. A value gets a slot the second time that it
// comes, so that a column of unique values neither pushes others out nor pays for being cached.
// One batch has it at a time.
type cache struct {
	batch   uint64 // counts those that have had it
	lookups int    // of the present one
	tags    []tags
	slots   []cached
}

// tags are parts of two hashes: of the value in a slot, and of the last one that was turned away from it.
type tags struct{ held, waiting uint16 }

// A showing is a value, and all else that its pseudonym and its sighting depend on.
type showing struct {
	original value.Value
	base     value.Base
	as       mark
}

type cached struct {
	showing
	pseudonym string
	sighting  sighting
	// batch is the last one that recorded the sighting. Each does so anew, since the vault forgets.
	batch uint64
}

// takeCache returns an earlier batch's cache, if there is one.
func (m *Masker) takeCache() *cache {
	c := m.spareCache.Swap(nil)
	if c == nil {
		c = &cache{tags: make([]tags, smallCacheSlots), slots: make([]cached, smallCacheSlots)}
	}
	c.batch, c.lookups = c.batch+1, 0
	return c
}

// find returns the slot that holds s, or else one for the caller to fill, or nil.
func (c *cache) find(s showing) (slot *cached, hit bool) {
	if c.lookups++; c.lookups == largeCacheAfter {
		c.tags, c.slots = make([]tags, largeCacheSlots), make([]cached, largeCacheSlots)
	}
	text := textOf(s.original)
	if s.original.IsNull() || len(text) > maxCachedText {
		return nil, false
	}
	hash := xxhash.Sum64String(text) ^ uint64(s.original.Int())*golden
	at, tag := int(hash>>48)&(len(c.tags)-1), uint16(hash>>32)
	switch known := &c.tags[at]; tag {
	case known.held:
		return &c.slots[at], c.slots[at].showing == s
	case known.waiting:
		known.held, known.waiting = tag, 0
		return &c.slots[at], false
	default:
		known.waiting = tag
		return nil, false
	}
}
