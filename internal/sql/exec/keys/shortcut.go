package keys

import (
	"slices"

	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
	"github.com/howdah-mr/howdah/internal/vector/simd"
)

const (
	// All the arrays that a shortcut has cleared have at most so many entries for each row that it has seen, and some more.
	entriesPerRow = 16
	freeEntries   = 1 << 18
	maxEntries    = 1 << 20 // of one array
	// After a batch that it cannot number, it lets four times as many pass as the last time, up to this.
	maxPatience = 256
)

// A Shortcut finds most keys of a [Table] without hashing them. It takes a run of one key once. It reads a key as a number whose digits
// are its small integers and its codes, and keeps the id for each number in an array. The table stays
// the authority, so the array may be dropped at any time.
type Shortcut struct {
	runs    runs
	digits  []*digit
	ids     []int32 // by number, plus one; empty if the digits have changed
	crowded bool    // the codes as they come were too many to multiply

	seen, cleared     int // rows, and entries of ids
	waiting, patience int // batches

	numbers, found []int32
	fresh          vector.Selection
	subset         *vector.Batch
}

// A digit stands for one column of integers, or for all the columns that were picked with the same codes.
type digit struct {
	columns []int
	size    int

	low int64 // an integer's digit is its distance from this; that of NULL is the last

	book   *vector.Codebook
	ranks  []int32 // by code, plus one: when crowded, a digit is the id of the row's values in distinct
	values *Table
	picked []int32
	subset *vector.Batch
}

// Forget must be called when the table is emptied or replaced.
func (s *Shortcut) Forget() { s.digits, s.ids = nil, s.ids[:0] }

// Size returns the bytes of memory that s holds.
func (s *Shortcut) Size() int64 {
	size := 4 * int64(cap(s.ids))
	for _, d := range s.digits {
		if size += 4 * int64(cap(d.ranks)); d.values != nil {
			size += d.values.Size()
		}
	}
	return size
}

// InUse reports whether the latest batch took the shortcut, which bounds the number of keys like its own.
func (s *Shortcut) InUse() bool { return len(s.ids) > 0 }

// Insert is [Table.Insert].
func (s *Shortcut) Insert(t *Table, columns []*vector.Vector, n int) []int32 {
	if s.seen += n; s.runs.find(columns, n) {
		return s.runs.spread(s.insert(t, s.runs.heads.Columns, s.runs.heads.Rows))
	}
	return s.insert(t, columns, n)
}

func (s *Shortcut) insert(t *Table, columns []*vector.Vector, n int) []int32 {
	if s.waiting > 0 {
		s.waiting--
		return t.Insert(columns, n)
	}
	if !s.number(columns, n) {
		s.Forget()
		s.waiting, s.patience = s.patience, min(4*s.patience+3, maxPatience)
		return t.Insert(columns, n)
	}
	if !s.lookUp() {
		s.learn(t, columns)
		s.lookUp()
	}
	return s.found
}

// lookUp reports whether every number was known.
func (s *Shortcut) lookUp() bool {
	s.found = vector.Resize(s.found, len(s.numbers))
	return pickIDs(s.found, s.ids, s.numbers)
}

func pickIDs(found, ids, numbers []int32) (complete bool) {
	simd.Prefetch(ids, numbers)
	var all int32
	found = found[:len(numbers)]
	for i, number := range numbers {
		id := ids[number] - 1
		found[i], all = id, all|id
	}
	return all >= 0
}

// learn inserts the first row with each unknown number.
func (s *Shortcut) learn(t *Table, columns []*vector.Vector) {
	s.fresh = firstUnknown(s.fresh, s.ids, s.numbers)
	if s.subset == nil {
		s.subset = vector.NewBatch(vector.Types(columns))
	}
	s.subset.Gather(&vector.Batch{Columns: columns}, s.fresh)
	for i, id := range t.Insert(s.subset.Columns, len(s.fresh)) {
		s.ids[s.numbers[s.fresh[i]]] = id + 1
	}
}

// firstUnknown lists the first row with each number whose entry of ids is zero, and leaves those entries for the caller to set.
func firstUnknown(buf vector.Selection, ids, numbers []int32) vector.Selection {
	rows, n := vector.Resize(buf, len(numbers)), 0
	for row, number := range numbers {
		unknown := vector.Bit(ids[number] == 0)
		rows[n], ids[number] = int32(row), ids[number]-int32(unknown)
		n += unknown
	}
	return rows[:n]
}

// number sets s.numbers, unless the keys are too varied.
func (s *Shortcut) number(columns []*vector.Vector, n int) bool {
	if !s.matches(columns) && !s.arrange(columns) {
		return false
	}
	size := s.fit(columns)
	if size > maxEntries && !s.crowded && slices.ContainsFunc(s.digits, func(d *digit) bool { return d.book != nil }) {
		s.crowded = true
		s.arrange(columns)
		size = s.fit(columns)
	}
	if len(s.ids) == 0 {
		if size > maxEntries || s.cleared+size > entriesPerRow*s.seen+freeEntries {
			return false
		}
		s.ids, s.cleared = vector.Zeroed(s.ids, size), s.cleared+size
	}
	s.numbers = vector.Zeroed(s.numbers, n)
	for _, d := range s.digits {
		d.shiftInto(s.numbers, columns[d.columns[0]])
	}
	return true
}

// matches reports whether columns are coded together as they were before, if perhaps from other books.
func (s *Shortcut) matches(columns []*vector.Vector) bool {
	for _, d := range s.digits {
		book := columns[d.columns[0]].Coding.Book
		if d.book != nil && (book == nil || slices.ContainsFunc(d.columns, func(c int) bool { return columns[c].Coding.Book != book })) {
			return false
		}
	}
	return len(s.digits) > 0
}

// arrange gives the columns their digits, and reports whether all have one.
func (s *Shortcut) arrange(columns []*vector.Vector) bool {
	s.Forget()
	for i, c := range columns {
		book := c.Coding.Book
		shares := func(other *vector.Vector) bool { return other != c && other.Coding.Book == book }
		switch at := slices.IndexFunc(s.digits, func(d *digit) bool { return book != nil && d.book == book }); {
		case at >= 0:
			s.digits[at].columns = append(s.digits[at].columns, i)
		case c.Type.Layout() == types.LayoutInt && (book == nil || !slices.ContainsFunc(columns, shares) && isDense(c, book.Size)):
			s.digits = append(s.digits, &digit{columns: []int{i}})
		case book == nil:
			return false
		default:
			s.digits = append(s.digits, &digit{columns: []int{i}, book: book})
		}
	}
	// Integers come first, as they are the cheapest way to find that the keys are too varied.
	slices.SortStableFunc(s.digits, func(a, b *digit) int { return vector.Bit(a.book != nil) - vector.Bit(b.book != nil) })
	return true
}

func isDense(c *vector.Vector, size int) bool {
	low, high := Bounds(c)
	return uint64(high-low) < uint64(size)
}

// fit makes the digits large enough for columns, and returns the product of their sizes, or else more than maxEntries.
func (s *Shortcut) fit(columns []*vector.Vector) int {
	size := 1
	for _, d := range s.digits {
		var changed bool
		switch c := columns[d.columns[0]]; {
		case d.book == nil:
			changed = d.fitRange(c)
		case s.crowded:
			changed = d.fitRanks(columns)
		default:
			changed = d.book != c.Coding.Book || d.size == 0
			d.book, d.size = c.Coding.Book, c.Coding.Book.Size
		}
		if changed {
			s.ids = s.ids[:0]
		}
		if size *= min(d.size, maxEntries+1); size > maxEntries {
			s.ids = s.ids[:0]
			break
		}
	}
	return size
}

// fitRange leaves a margin when it must grow, so that it seldom does.
func (d *digit) fitRange(c *vector.Vector) (changed bool) {
	low, high := Bounds(c)
	top := d.low + int64(d.size-2)
	switch {
	case low > high && d.size == 0:
		low, high = 0, 0
	case low > high, d.size > 0 && d.low <= low && high <= top:
		return false
	}
	margin := int64(0)
	if d.size > 0 {
		low, high, margin = min(low, d.low), max(high, top), int64(d.size/4)
	}
	if uint64(high-low) > maxEntries || low-margin > low || high+margin < high {
		d.size = maxEntries + 1
		return true
	}
	d.low, d.size = low-margin, int(high-low+2*margin+2)
	return true
}

// fitRanks sets d.picked to the digits of the rows.
func (d *digit) fitRanks(columns []*vector.Vector) (changed bool) {
	coding := columns[d.columns[0]].Coding
	if d.book != coding.Book || d.values == nil {
		d.book, d.ranks = coding.Book, vector.Zeroed(d.ranks, coding.Book.Size)
	}
	if d.picked = vector.Resize(d.picked, len(coding.Codes)); pickIDs(d.picked, d.ranks, coding.Codes) {
		return false
	}
	own := &vector.Batch{}
	for _, at := range d.columns {
		own.Columns = append(own.Columns, columns[at])
	}
	if d.values == nil {
		d.values, d.subset = NewTable(vector.Types(own.Columns)), vector.NewBatch(vector.Types(own.Columns))
	}
	fresh := firstUnknown(d.picked, d.ranks, coding.Codes)
	d.subset.Gather(own, fresh)
	for i, id := range d.values.Insert(d.subset.Columns, len(fresh)) {
		d.ranks[coding.Codes[fresh[i]]] = id + 1
	}
	pickIDs(d.picked, d.ranks, coding.Codes)
	if changed = d.values.Len() > d.size; changed {
		d.size = min(2*d.values.Len(), max(d.values.Len(), d.book.Size))
	}
	return changed
}

// shiftInto appends d to each of numbers. c is its first column.
func (d *digit) shiftInto(numbers []int32, c *vector.Vector) {
	size := int32(d.size)
	switch {
	case d.values != nil:
		shiftCodes(numbers, d.picked, size)
	case d.book != nil:
		shiftCodes(numbers, c.Coding.Codes, size)
	case c.HasNulls():
		nulls := c.Nulls[:len(numbers)]
		for i, x := range c.Ints[:len(numbers)] {
			value := int32(x - d.low)
			numbers[i] = numbers[i]*size + value + (size-1-value)&-int32(vector.Bit(nulls[i]))
		}
	default:
		low := d.low
		for i, x := range c.Ints[:len(numbers)] {
			numbers[i] = numbers[i]*size + int32(x-low)
		}
	}
}

func shiftCodes(numbers, codes []int32, size int32) {
	for i, code := range codes[:len(numbers)] {
		numbers[i] = numbers[i]*size + code
	}
}
