package keys

import (
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// maxPackedColumns leaves each column the nine bits that a one-byte string needs.
const maxPackedColumns = 6

// packable reports whether keys of these types may fit in a word.
func packable(columns []*types.Type) bool {
	for _, t := range columns {
		if l := t.Layout(); l != types.LayoutInt && l != types.LayoutBytes && l != types.LayoutBool {
			return false
		}
	}
	return len(columns) <= maxPackedColumns
}

// pack gives each column an equal share of one word per row, so that rows are equal
// exactly if their words are. A share of zero is NULL. A share of all ones is a value
// that does not fit, and pack reports whether there was none.
func pack(buf []uint64, columns []*vector.Vector, n int) (words []uint64, fits bool) {
	words = vector.Zeroed(buf, n)
	width := uint(64 / max(len(columns), 1))
	fits = true
	for _, c := range columns {
		fits = packColumn(words, c, width) && fits
	}
	return words, fits
}

func packColumn(words []uint64, c *vector.Vector, width uint) bool {
	misfit := ^uint64(0) >> (64 - width)
	shift := width & 63 // a lone column shifts a zero word
	var highest uint64
	switch c.Type.Layout() {
	case types.LayoutBool:
		for i, b := range c.Bools[:len(words)] {
			words[i] = words[i]<<shift | uint64(1+vector.Bit(b))
		}
	case types.LayoutInt:
		bias := misfit >> 1
		for i, x := range c.Ints[:len(words)] {
			code := min(uint64(x)+bias, misfit-1) + 1
			highest = max(highest, code)
			words[i] = words[i]<<shift | code
		}
	default:
		longest := uint32(width-2) / 8
		for i, s := range c.Spans[:len(words)] {
			code := misfit
			if s.Len <= longest {
				code = shortWord(c.Bytes, s)
			}
			highest = max(highest, code)
			words[i] = words[i]<<shift | code
		}
	}
	if !c.HasNulls() {
		return highest != misfit
	}
	fits := true
	for i, null := range c.Nulls[:len(words)] {
		if null {
			words[i] &^= misfit
		}
		fits = fits && words[i]&misfit != misfit
	}
	return fits
}
