// Package keys hashes and looks up the keys of joins and groups, a batch at a time.
//
// Keys are equal as in GROUP BY: NULL equals NULL, NaN equals NaN and -0 equals 0.
// A join that wants NULL to match nothing leaves those rows out.
package keys

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

const (
	golden   = 0x9e3779b97f4a7c15
	nullWord = 0x8f1bbcdcca62c1d6
)

// Hash returns a hash of each of the n rows of columns, in buf's array if it is
// large enough. It is the same in every process.
func Hash(buf []uint64, columns []*vector.Vector, n int) []uint64 {
	hashes := vector.Zeroed(buf, n)
	for _, c := range columns {
		switch layout := c.Type.Layout(); {
		case layout == types.LayoutInt && !c.HasNulls():
			for i, x := range c.Ints[:n] {
				hashes[i] = mix(hashes[i], uint64(x))
			}
		case layout == types.LayoutBytes && !c.HasNulls():
			for i, s := range c.Spans[:n] {
				if s.Len < 8 {
					hashes[i] = mix(hashes[i], shortWord(c.Bytes, s))
				} else {
					hashes[i] = mix(hashes[i], xxh3.Hash(c.Bytes[s.Start:s.End()]))
				}
			}
		default:
			for i := range hashes {
				hashes[i] = mix(hashes[i], valueWord(c, i))
			}
		}
	}
	return hashes
}

func mix(h, x uint64) uint64 {
	hi, lo := bits.Mul64((h+golden)^x, 0xd6e8feb86659fd93)
	return (hi ^ lo) * golden
}

// valueWord reduces row i of v to a word.
func valueWord(v *vector.Vector, i int) uint64 {
	if v.IsNull(i) {
		return nullWord
	}
	switch v.Type.Layout() {
	case types.LayoutBool:
		return uint64(vector.Bit(v.Bools[i]))
	case types.LayoutInt:
		return uint64(v.Ints[i])
	case types.LayoutFloat:
		if f := v.Floats[i]; f != 0 && f == f {
			return math.Float64bits(f)
		}
		return 0
	case types.LayoutWide:
		return mix(mix(0, uint64(v.Wides[i].Hi)), v.Wides[i].Lo)
	case types.LayoutBytes:
		if s := v.Spans[i]; s.Len < 8 {
			return shortWord(v.Bytes, s)
		}
		return xxh3.Hash(v.At(i))
	case types.LayoutList:
		var h uint64
		for row := v.Spans[i].Start; row < v.Spans[i].End(); row++ {
			h = mixFields(h, v, int(row))
		}
		return h
	}
	return mixFields(0, v, i)
}

func mixFields(h uint64, v *vector.Vector, i int) uint64 {
	for _, c := range v.Children {
		h = mix(h, valueWord(c, i))
	}
	return h
}

// shortWord packs a string of under eight bytes, with a one bit above it that marks its length.
func shortWord(data []byte, s vector.Span) uint64 {
	mark := uint64(1) << (8 * s.Len & 63)
	if tail := data[s.Start:]; len(tail) >= 8 {
		return binary.LittleEndian.Uint64(tail)&(mark-1) | mark
	}
	var last [8]byte
	copy(last[:], data[s.Start:s.End()])
	return binary.LittleEndian.Uint64(last[:]) | mark
}
