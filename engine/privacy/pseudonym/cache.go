package pseudonym

import (
	"github.com/cespare/xxhash/v2"

	"sqltoai/engine/value"
)

// The cache starts small once a result is longer than a page, and grows for a long one.
const (
	smallCacheAfter, smallCacheSlots = 512, 1 << 10
	largeCacheAfter, largeCacheSlots = 64 << 10, 64 << 10
	maxCachedText                    = 64
)

// cache holds the pseudonyms of the short values that a result repeats. A value gets a slot the second time that it
// comes, so that a column of unique values neither pushes others out nor pays for being cached.
type cache struct {
	lookups int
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
}

// find returns the slot that holds s, or else one for the caller to fill, or nil.
func (c *cache) find(s showing) (slot *cached, hit bool) {
	switch c.lookups++; c.lookups {
	case smallCacheAfter:
		c.tags, c.slots = make([]tags, smallCacheSlots), make([]cached, smallCacheSlots)
	case largeCacheAfter:
		c.tags, c.slots = make([]tags, largeCacheSlots), make([]cached, largeCacheSlots)
	}
	text := textOf(s.original)
	if c.tags == nil || s.original.IsNull() || len(text) > maxCachedText {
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
