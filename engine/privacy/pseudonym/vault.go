package pseudonym

import (
	"encoding/binary"
	"math"

	"sqltoai/engine/value"
)

// A generation ends at either limit. Its index then has 8 MB, so two of them take 36 MB.
const (
	generationValues = 3 << 17
	generationBytes  = 10 << 20
	firstIndexSlots  = 1 << 10
	// maxVaultValue is the longest value kept, in bytes.
	maxVaultValue = 4 << 20
)

// vault holds the real values behind the latest pseudonyms. It has no pointers for the collector to follow, and
// forgets the older half at once.
type vault struct {
	current, previous generation
	warmth            mark // only keeps the reads of warm from being optimised away
}

type generation struct {
	index   []place // open addressing; at most three quarters full
	count   int
	records []byte
}

// A place is free while its mark is zero.
type place struct {
	print  fingerprint
	offset uint32
	mark   mark
}

type shownValue struct {
	sighting
	original value.Value
	t        value.Type
}

// A record is a value's form and type, then its number or the length of its text, then that text.
const (
	recordHeadBytes = 16
	noRecord        = math.MaxUint32
)

// textOf returns the text that a value holds, which is none for a number.
func textOf(v value.Value) string {
	if form := v.Form(); form == value.TextForm || form == value.SpelledForm {
		return v.String()
	}
	return ""
}

// find returns the place of print, or the free one where it belongs.
func (g *generation) find(print fingerprint) *place {
	if g.index == nil {
		return &place{}
	}
	for at := int(print); ; at++ {
		if p := &g.index[at&(len(g.index)-1)]; p.mark == 0 || p.print == print {
			return p
		}
	}
}

// warm reads the places of several values at once, so that the processor waits for memory once and not for each.
func (v *vault) warm(values []shownValue) {
	if index := v.current.index; index != nil {
		for i := range values {
			v.warmth |= index[int(values[i].print)&(len(index)-1)].mark
		}
	}
}

// put keeps a whole value, or only the mark of a part, and reports whether the sighting says anything new.
func (v *vault) put(shown *shownValue) bool {
	text := textOf(shown.original)
	g := v.room(recordHeadBytes + min(len(text), maxVaultValue))
	at := g.find(shown.print)
	if at.mark == 0 {
		*at = place{print: shown.print, offset: noRecord}
		g.count++
	}
	before := at.mark
	at.mark = before.merge(shown.mark)
	if at.mark&^before&wholeFlag != 0 && len(text) <= maxVaultValue {
		at.offset = uint32(len(g.records))
		g.records = append(g.records, byte(shown.original.Form()), byte(shown.t.Base), shown.t.Precision, shown.t.Scale)
		g.records = binary.LittleEndian.AppendUint32(g.records, uint32(shown.t.Length))
		g.records = binary.LittleEndian.AppendUint64(g.records, uint64(shown.original.Int())|uint64(len(text)))
		g.records = append(g.records, text...)
	}
	return at.mark != before
}

// room returns the current generation, with space for one more place and a record of that size.
func (v *vault) room(size int) *generation {
	g := &v.current
	if g.count >= generationValues || len(g.records)+size > generationBytes {
		v.current, v.previous = v.previous, v.current
		clear(g.index)
		g.count, g.records = 0, g.records[:0]
	}
	if old := g.index; 4*g.count >= 3*len(old) {
		g.index = make([]place, max(firstIndexSlots, 2*len(old), len(v.previous.index)))
		for _, p := range old {
			if p.mark != 0 {
				*g.find(p.print) = p
			}
		}
	}
	if need := len(g.records) + size; need > cap(g.records) {
		g.records = append(make([]byte, 0, min(2*need, generationBytes)), g.records...)
	}
	return g
}

// get returns a mark of zero for an unknown pseudonym, and NULL for a value that was not kept.
func (v *vault) get(print fingerprint) (value.Value, value.Type, mark) {
	g, at, older := &v.current, v.current.find(print), v.previous.find(print)
	both := at.mark.merge(older.mark)
	if at.mark&wholeFlag == 0 {
		g, at = &v.previous, older
	}
	if at.mark == 0 || at.offset == noRecord {
		return value.Value{}, value.Type{}, both
	}
	record := g.records[at.offset:]
	t := value.Type{Base: value.Base(record[1]), Precision: record[2], Scale: record[3], Length: int32(binary.LittleEndian.Uint32(record[4:]))}
	number := binary.LittleEndian.Uint64(record[8:])
	switch value.Form(record[0]) {
	case value.BoolForm:
		return value.OfBool(number != 0), t, both
	case value.IntForm:
		return value.OfInt(int64(number)), t, both
	case value.FloatForm:
		return value.OfFloat(math.Float64frombits(number)), t, both
	case value.SpelledForm:
		return value.OfSpelling(string(record[recordHeadBytes:][:number])), t, both
	}
	return value.OfText(string(record[recordHeadBytes:][:number])), t, both
}
