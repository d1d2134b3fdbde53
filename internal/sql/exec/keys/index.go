package keys

import (
	"slices"

	"github.com/howdah-mr/howdah/internal/memory"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// Index finds the rows of a join's hashed side that have a key. It never
// changes, so any number of goroutines may use it.
type Index struct {
	// A lone integer key of modest range needs no hashing: direct[key-low] is its id plus one.
	direct []int32
	low    int64
	table  *Table

	// The rows with id i are rows[starts[i]:starts[i+1]]. If no key repeats, both are nil and id i is row i.
	starts, rows []int32
}

// NewIndex indexes the n rows of columns. It keeps no reference to them.
func NewIndex(columns []*vector.Vector, n int) *Index {
	x := &Index{}
	var ids []int32
	var distinct int
	if low, span, ok := intRange(columns); ok && span <= max(8*uint64(n), smallRange(n)) {
		x.direct, x.low = memory.Mapped[int32](int(span)+2), low // the last entry stays free, for keys out of range
		ids, distinct = x.numberDirectly(columns[0].Ints)
	} else {
		ids, distinct = x.numberByHash(columns, n)
	}
	if distinct < n {
		x.group(ids, distinct)
	}
	return x
}

// smallRange is a range that is cheap to allocate for n keys, however sparse they are in it.
func smallRange(n int) uint64 { return min(256*uint64(n), 1<<20) }

// intRange returns the least key and the distance to the greatest, if columns are one of integers without NULLs.
func intRange(columns []*vector.Vector) (low int64, span uint64, ok bool) {
	if len(columns) != 1 || columns[0].Type.Layout() != types.LayoutInt || slices.Contains(columns[0].Nulls, true) {
		return 0, 0, false
	}
	low, high := Bounds(columns[0])
	return low, uint64(high - low), low <= high
}

func (x *Index) numberDirectly(keys []int64) (ids []int32, distinct int) {
	var count int32
	for _, key := range keys {
		if entry := &x.direct[key-x.low]; *entry == 0 {
			count++
			*entry = count
		}
	}
	if int(count) < len(keys) {
		ids = x.lookupDirectly(nil, keys)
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
	p.ids = x.lookupDirectly(p.ids, columns[0].Ints)
	DropNulls(p.ids, columns[0])
	return p.ids
}

func (x *Index) lookupDirectly(ids []int32, keys []int64) []int32 {
	ids = vector.Resize(ids, len(keys))
	direct, low, outside := x.direct, x.low, uint64(len(x.direct)-1)
	for i, key := range keys {
		ids[i] = direct[clamp(uint64(key-low), outside)] - 1
	}
	return ids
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
	size := 4 * int64(len(x.direct)+len(x.starts)+len(x.rows))
	if x.table != nil {
		size += x.table.Size()
	}
	return size
}
