package keys

import (
	"math"
	"math/bits"
	"slices"

	"github.com/howdah-mr/howdah/internal/memory"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// Index finds the rows of a join's hashed side that have a key. It never
// changes, so any number of goroutines may use it.
type Index struct {
	// A lone integer key of modest range needs no hashing: direct[key-low] is its id plus one.
	// If the keys are sparse in their range, ranks closes the gaps first.
	direct []int32
	low    int64
	ranks  []rank
	table  *Table

	// The rows with id i are rows[starts[i]:starts[i+1]]. If no key repeats, both are nil and id i is row i.
	starts, rows []int32
}

// A rank tells which of rankedKeys consecutive keys there are, and how many come before them.
type rank struct{ present, before uint32 }

const (
	rankedKeys = 32
	// The most range for each key at which it is looked up directly, or by its rank. A hash table would be larger.
	denseSpan, sparseSpan = 8, 256
	smallSpan             = 1 << 14
)

// NewIndex indexes the n rows of columns. It keeps no reference to them.
func NewIndex(columns []*vector.Vector, n int) *Index {
	x := &Index{}
	var ids []int32
	var distinct int
	switch low, span, ok := intRange(columns); {
	case ok && span <= max(denseSpan*uint64(n), smallSpan):
		x.direct, x.low = memory.Mapped[int32](int(span)+2), low // the last entry stays free, for keys out of range
		ids, distinct = x.numberDirectly(columns[0].Ints)
	case ok && span <= min(max(sparseSpan*uint64(n), rankedKeys*smallSpan), math.MaxInt32):
		x.low = low
		x.direct = memory.Mapped[int32](x.rankKeys(columns[0].Ints, span) + 1)
		ids, distinct = x.numberDirectly(columns[0].Ints)
	default:
		ids, distinct = x.numberByHash(columns, n)
	}
	if distinct < n {
		x.group(ids, distinct)
	}
	return x
}

// intRange returns the least key and the distance to the greatest, if columns are one of integers without NULLs.
func intRange(columns []*vector.Vector) (low int64, span uint64, ok bool) {
	if len(columns) != 1 || columns[0].Type.Layout() != types.LayoutInt || slices.Contains(columns[0].Nulls, true) {
		return 0, 0, false
	}
	low, high := Bounds(columns[0])
	return low, uint64(high - low), low <= high
}

// rankKeys fills x.ranks, whose last entry stays empty, and returns the number of distinct keys.
func (x *Index) rankKeys(keys []int64, span uint64) (distinct int) {
	x.ranks = memory.Mapped[rank](int(span/rankedKeys) + 2)
	for _, key := range keys {
		at := uint64(key - x.low)
		x.ranks[at/rankedKeys].present |= 1 << (at % rankedKeys)
	}
	for i := range x.ranks {
		x.ranks[i].before = uint32(distinct)
		distinct += bits.OnesCount32(x.ranks[i].present)
	}
	return distinct
}

// locate returns the position in x.direct of each key.
func (x *Index) locate(buf []int32, keys []int64) []int32 {
	at, low, outside := vector.Resize(buf, len(keys)), x.low, uint64(len(x.direct)-1)
	if x.ranks == nil {
		for i, key := range keys {
			at[i] = int32(min(uint64(key-low), outside))
		}
		return at
	}
	ranks := x.ranks
	for i, key := range keys {
		r, bit := ranks[clamp(uint64(key-low)/rankedKeys, uint64(len(ranks)-1))], uint32(1)<<(uint64(key-low)%rankedKeys)
		place := uint64(r.before) + uint64(bits.OnesCount32(r.present&(bit-1)))
		at[i] = int32(min(place|-uint64(vector.Bit(r.present&bit == 0)), outside))
	}
	return at
}

func (x *Index) numberDirectly(keys []int64) (ids []int32, distinct int) {
	var count int32
	ids = x.locate(nil, keys)
	for i, at := range ids {
		fresh := int32(vector.Bit(x.direct[at] == 0))
		count += fresh
		x.direct[at] += count & -fresh
		ids[i] = x.direct[at] - 1
	}
	return ids, int(count)
}

func (x *Index) numberByHash(columns []*vector.Vector, n int) (ids []int32, distinct int) {
	x.table = NewTable(vector.Types(columns))
	x.table.Reserve(n)
	ids = x.table.InsertAll(nil, columns, n)
	return ids, x.table.Len()
}

// group sorts the rows by id, keeping their order within each.
func (x *Index) group(ids []int32, distinct int) {
	next := memory.Mapped[int32](distinct + 2)
	for _, id := range ids {
		next[id+2]++
	}
	for i := 2; i < len(next); i++ {
		next[i] += next[i-1]
	}
	x.rows = memory.Mapped[int32](len(ids))
	for row, id := range ids {
		x.rows[next[id+1]] = int32(row)
		next[id+1]++
	}
	x.starts = next[:distinct+1]
}

// Lookup returns the id of each of the n rows of columns, or [Missing]. The result belongs to p.
func (x *Index) Lookup(p *Probe, columns []*vector.Vector, n int) []int32 {
	if x.table != nil {
		return x.table.Lookup(p, columns, n)
	}
	p.ids = x.locate(p.ids, columns[0].Ints)
	pickIDs(p.ids, x.direct, p.ids)
	DropNulls(p.ids, columns[0])
	return p.ids
}

// DropNulls sets to [Missing] the ids of the rows where column is NULL.
func DropNulls(ids []int32, column *vector.Vector) {
	for i, null := range column.Nulls {
		ids[i] |= -int32(vector.Bit(null))
	}
}

// Unique reports whether no key repeats. An id is then the row itself.
func (x *Index) Unique() bool { return x.rows == nil }

// Rows returns the rows that have the key with this id, in order. The index must not be unique.
func (x *Index) Rows(id int32) []int32 { return x.rows[x.starts[id]:x.starts[id+1]] }

// Size returns the bytes of memory that x holds.
func (x *Index) Size() int64 {
	size := 4 * int64(len(x.direct)+2*len(x.ranks)+len(x.starts)+len(x.rows))
	if x.table != nil {
		size += x.table.Size()
	}
	return size
}
