package pseudonym

import (
	"encoding/binary"
	"math/bits"
)

// A bucket holds the latest sightings of the fingerprints that start with its number, newest first, each as the
// fingerprint's low 32 bits and its mark. Those pushed out go into its Bloom filter, which never loses one.
type bucket [bucketBytes]byte

const (
	bucketBytes = 128
	slotBytes   = 8
	filterStart = 64
	filterBits  = (bucketBytes - filterStart) * 8
	filterProbe = 6
	// With more bits set than this, a filter mistakes over one text in ten thousand for a pseudonym.
	crowdedBits = 110

	bucketBits = 18
	tableBytes = bucketBytes << bucketBits
)

func (f fingerprint) bucketOffset() int64 { return int64(f>>(64-bucketBits)) * bucketBytes }

// A memory is what the store knows about a fingerprint.
type memory struct {
	mark mark
	// faint says that it has no mark any more but may have been shown, and doubtful that this could well be chance.
	faint, doubtful bool
}

func (b *bucket) slot(at int) (tag uint32, m mark) {
	both := binary.LittleEndian.Uint64(b[at:])
	return uint32(both), mark(both >> 32)
}

func (b *bucket) add(seen sighting) {
	at := 0
	tag, old := b.slot(at)
	for tag != uint32(seen.print) && at < filterStart-slotBytes {
		at += slotBytes
		tag, old = b.slot(at)
	}
	if tag == uint32(seen.print) {
		seen.mark = old.merge(seen.mark)
	} else if old != 0 {
		for _, bit := range probes(tag) {
			b[filterStart+bit/8] |= 1 << (bit % 8)
		}
	}
	copy(b[slotBytes:], b[:at])
	binary.LittleEndian.PutUint64(b[:], uint64(uint32(seen.print))|uint64(seen.mark)<<32)
}

func (b *bucket) recall(print fingerprint) memory {
	for at := 0; at < filterStart; at += slotBytes {
		if tag, m := b.slot(at); tag == uint32(print) && m != 0 {
			return memory{mark: m}
		}
	}
	for _, bit := range probes(uint32(print)) {
		if b[filterStart+bit/8]&(1<<(bit%8)) == 0 {
			return memory{}
		}
	}
	set := 0
	for _, c := range b[filterStart:] {
		set += bits.OnesCount8(c)
	}
	return memory{faint: true, doubtful: set > crowdedBits}
}

// golden is 2^64 divided by the golden ratio, the usual multiplier for mixing bits.
const golden = 0x9E3779B97F4A7C15

func probes(tag uint32) (positions [filterProbe]uint16) {
	mixed := (uint64(tag) + 1) * golden
	mixed = (mixed ^ mixed>>32) * golden
	for i := range positions {
		positions[i] = uint16(mixed >> (10 + 9*i) % filterBits)
	}
	return positions
}
