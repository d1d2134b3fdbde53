package function

import (
	"encoding/binary"
	"slices"

	"github.com/howdah-mr/howdah/internal/jsontext"
)

// jsonObject checks JSON objects and finds some of their members. The objects of a column nearly
// always have the same keys in the same order, so it remembers how the last one spelled what lay
// between its values, and then only compares that.
type jsonObject struct {
	keys   []string
	values []jsonSpan  // of each key; the last of a repeated key counts
	next   *jsonObject // if not nil, what cuts the first key's value when that is an object

	gaps  []jsonGap
	depth int
}

// jsonSpan is where a value lies. The zero span stands for none.
type jsonSpan struct{ start, end int }

// jsonGap is the text before a value, from the brace or comma to the colon, or else the text that closes the object.
type jsonGap struct {
	head, mask [2]uint64 // the first bytes of text
	text       []byte
	closes     bool
	key        int         // which of the wanted keys it holds, or -1
	inner      *jsonObject // what cuts the value when that is an object
}

// Limits of what is remembered.
const (
	maxGaps     = 256
	maxGapDepth = 8
)

func newJSONObject(keys ...string) *jsonObject {
	return &jsonObject{keys: keys, values: make([]jsonSpan, len(keys))}
}

// cut passes the object at a position, and returns its end, or -1 if there is no valid one.
func (o *jsonObject) cut(data []byte, at int) int {
	for i := range o.values {
		o.values[i] = jsonSpan{}
	}
	for n := 0; at >= 0; n = min(n+1, maxGaps) {
		if n >= len(o.gaps) || !o.gaps[n].startsAt(data, at) {
			if !o.learn(data, at, n) {
				return -1
			}
		}
		gap := &o.gaps[n]
		start := at + len(gap.text)
		switch {
		case gap.closes:
			return start
		case start < len(data) && data[start] == '"':
			at = jsontext.SkipString(data, start)
		default:
			start = jsontext.SkipSpace(data, start)
			at = o.skipValue(gap, data, start)
		}
		if gap.key >= 0 {
			o.values[gap.key] = jsonSpan{start, at}
		}
	}
	return -1
}

func (g *jsonGap) startsAt(data []byte, at int) bool {
	end := at + len(g.text)
	if len(g.text) > 16 || at+16 > cap(data) {
		return end <= len(data) && string(data[at:end]) == string(g.text)
	}
	head := data[at : at+16]
	return (binary.LittleEndian.Uint64(head)^g.head[0])&g.mask[0]|(binary.LittleEndian.Uint64(head[8:])^g.head[1])&g.mask[1] == 0 && end <= len(data)
}

func (o *jsonObject) skipValue(gap *jsonGap, data []byte, at int) int {
	switch {
	case at == len(data) || data[at] != '{':
	case gap.key == 0 && o.next != nil:
		return o.next.cut(data, at)
	case o.depth < maxGapDepth:
		if gap.inner == nil {
			gap.inner = &jsonObject{depth: o.depth + 1}
		}
		return gap.inner.cut(data, at)
	}
	return jsontext.SkipValid(data, at)
}

// learn reads the nth gap, and reports whether it is valid.
func (o *jsonObject) learn(data []byte, at, n int) bool {
	keyStart, more := jsontext.AfterItem(data, at, '}')
	if n == 0 {
		keyStart, more = jsontext.Enter(data, at, "{}")
	}
	keyEnd, end := 0, keyStart
	if more {
		keyEnd, end = jsontext.SkipKey(data, keyStart)
	}
	if end < 0 {
		return false
	}
	if n == len(o.gaps) {
		o.gaps = append(o.gaps, jsonGap{})
	}
	gap := &o.gaps[n]
	if gap.closes, gap.key = !more, -1; more && len(o.keys) > 0 {
		gap.text = jsontext.AppendUnescaped(gap.text[:0], data[keyStart+1:keyEnd-1])
		gap.key = slices.Index(o.keys, asString(gap.text))
	}
	gap.text = append(gap.text[:0], data[at:end]...)
	for i := range gap.head {
		var word [8]byte
		size := copy(word[:], gap.text[min(8*i, len(gap.text)):])
		gap.head[i], gap.mask[i] = binary.LittleEndian.Uint64(word[:]), ^uint64(0)>>(64-8*size)
	}
	return true
}

// value returns the value of the ith key in the data that was last cut, or nil.
func (o *jsonObject) value(data []byte, i int) []byte {
	if span := o.values[i]; span.end > 0 {
		return data[span.start:span.end]
	}
	return nil
}
