package pseudonym

import (
	"encoding/binary"
	"math"

	"sqltoai/engine/value"
)

// A generation ends at either limit. Two of them take about 40 MB at most.
const (
	generationValues = 400_000
	generationBytes  = 10 << 20
	// maxVaultValue is the longest value kept, in bytes.
	maxVaultValue = 4 << 20
)

// vault holds the real values behind the latest pseudonyms. It has no pointers for the collector to follow, and
// forgets the older half at once.
type vault struct{ current, previous generation }

type generation struct {
	index   map[fingerprint]place
	records []byte
}

type place struct {
	offset uint32
	mark   mark
}

// A record is a value's form and type, then its number or the length of its text, then that text.
const (
	recordHeadBytes = 16
	noRecord        = math.MaxUint32
)

// put keeps a whole value, or only the mark of a part, and reports whether the sighting says anything new.
func (v *vault) put(seen sighting, original value.Value, t value.Type) bool {
	at, known := v.current.index[seen.print]
	merged := at.mark.merge(seen.mark)
	if merged == at.mark {
		return false
	}
	if merged&^at.mark&wholeFlag != 0 {
		at.offset = v.keep(original, t)
	} else if !known {
		v.room(0)
		at.offset = noRecord
	}
	v.current.index[seen.print] = place{at.offset, merged}
	return true
}

// keep appends a record to what is then the current generation, and returns its offset.
func (v *vault) keep(original value.Value, t value.Type) uint32 {
	text, number := "", original.Int()
	if form := original.Form(); form == value.TextForm || form == value.SpelledForm {
		text = original.String()
		number = int64(len(text))
	}
	if len(text) > maxVaultValue {
		v.room(0)
		return noRecord
	}
	g := v.room(recordHeadBytes + len(text))
	offset := uint32(len(g.records))
	records := append(g.records, byte(original.Form()), byte(t.Base), t.Precision, t.Scale)
	records = binary.LittleEndian.AppendUint32(records, uint32(t.Length))
	g.records = append(binary.LittleEndian.AppendUint64(records, uint64(number)), text...)
	return offset
}

// room returns the current generation, with space for one more record of that size.
func (v *vault) room(size int) *generation {
	g := &v.current
	if len(g.index) >= generationValues || len(g.records)+size > generationBytes {
		v.current, v.previous = v.previous, v.current
		clear(g.index)
		g.records = g.records[:0]
	}
	if g.index == nil {
		g.index = make(map[fingerprint]place, len(v.previous.index))
	}
	if need := len(g.records) + size; need > cap(g.records) {
		g.records = append(make([]byte, 0, min(4*need, generationBytes)), g.records...)
	}
	return g
}

// get returns a mark of zero for an unknown pseudonym, and NULL for a value that was not kept.
func (v *vault) get(print fingerprint) (value.Value, value.Type, mark) {
	g, at, older := &v.current, v.current.index[print], v.previous.index[print]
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
