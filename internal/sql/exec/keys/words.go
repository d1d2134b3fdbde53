package keys

import (
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

const (
	// hashedBit is set in the word of a key that is too large to be the word itself.
	hashedBit = 1 << packedBits
	// The columns of a packed key have equal shares of these bits.
	packedBits = 63
	// That leaves each of so many columns the ten bits that a one-byte string needs.
	maxPackedColumns = 6
)

// Probe holds the buffers of one goroutine's look-ups.
type Probe struct {
	words       []uint64         // for each row
	hashed      vector.Selection // the rows whose word is a hash
	ids         []int32
	rows, fresh vector.Selection
	marks       []bool
	hashes      []uint64
	subset      *vector.Batch
	fetched     int // keeps the compiler from dropping loads that only warm the cache
}

// reduce gives each of the n rows of columns a word: the key itself if that fits, and otherwise its hash.
func (p *Probe) reduce(columns []*vector.Vector, n int) {
	p.words, p.marks = vector.Zeroed(p.words, n), p.marks[:0]
	if !packable(columns) {
		p.hashed = vector.Range(p.hashed, 0, n)
	} else {
		for _, c := range columns {
			p.pack(c, uint(packedBits/len(columns)))
		}
		p.hashed = vector.Where(p.hashed, p.marks)
	}
	if len(p.hashed) == 0 {
		return
	}
	if len(p.hashed) < n {
		if p.subset == nil {
			p.subset = vector.NewBatch(vector.Types(columns))
		}
		p.subset.Gather(&vector.Batch{Columns: columns}, p.hashed)
		columns = p.subset.Columns
	}
	p.hashes = Hash(p.hashes, columns, len(p.hashed))
	for i, row := range p.hashed {
		p.words[row] = p.hashes[i] | hashedBit
	}
}

func packable(columns []*vector.Vector) bool {
	for _, c := range columns {
		if l := c.Type.Layout(); l != types.LayoutInt && l != types.LayoutBytes && l != types.LayoutBool {
			return false
		}
	}
	return len(columns) <= maxPackedColumns
}

// pack shifts a code of width bits into each word: zero for NULL, and all ones for
// a value that does not fit, whose row it also marks.
func (p *Probe) pack(c *vector.Vector, width uint) {
	words, misfit := p.words, uint64(1)<<width-1
	var highest uint64
	switch c.Type.Layout() {
	case types.LayoutBool:
		for i, b := range c.Bools[:len(words)] {
			words[i] = words[i]<<(width&63) | uint64(1+vector.Bit(b))
		}
	case types.LayoutInt:
		highest = packInts(words, c.Ints, width)
	default:
		highest = packTexts(words, c, width)
	}
	for i, null := range c.Nulls[:min(len(words), len(c.Nulls))] {
		words[i] &^= misfit & -uint64(vector.Bit(null))
	}
	if highest == misfit {
		p.marks = vector.Extend(p.marks, len(words)-len(p.marks))
		for i, word := range words {
			p.marks[i] = vector.Bit(p.marks[i])|vector.Bit(word&misfit == misfit) != 0
		}
	}
}

func packInts(words []uint64, values []int64, width uint) (highest uint64) {
	misfit := uint64(1)<<width - 1
	for i, x := range values[:len(words)] {
		code := min(uint64(x)+misfit>>1, misfit-1) + 1
		highest = max(highest, code)
		words[i] = words[i]<<(width&63) | code
	}
	return highest
}

func packTexts(words []uint64, c *vector.Vector, width uint) (highest uint64) {
	misfit, longest, data := uint64(1)<<width-1, uint32(width-2)/8, readable(c.Bytes, new([8]byte))
	for i, s := range c.Spans[:len(words)] {
		// Lengths are unpredictable, so this has no branch on them.
		code := shortWord(data, vector.Span{Start: s.Start, Len: min(s.Len, longest)})
		code |= misfit & -uint64(vector.Bit(s.Len > longest))
		highest = max(highest, code)
		words[i] = words[i]<<(width&63) | code
	}
	return highest
}
