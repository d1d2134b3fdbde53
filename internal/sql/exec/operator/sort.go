package operator

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/howdah-mr/howdah/internal/memory"
	"github.com/howdah-mr/howdah/internal/shuffle"
	"github.com/howdah-mr/howdah/internal/sql/exec/rowcodec"
	"github.com/howdah-mr/howdah/internal/sql/plan"
	"github.com/howdah-mr/howdah/internal/vector"
)

const (
	// Top-N holds twice its limit and this many rows more before it drops the worse ones.
	topSlack = 1024
	// Past this size, picking rows out of columns misses the cache more than whole records cost.
	maxColumnarBytes = 32 << 20
)

// sort keeps rows in columns while they are few enough, and has the external sorter order only
// their positions. After that it gives the sorter whole rows, which it can spill.
type sort struct {
	env   *Env
	keys  *KeyEncoder
	limit int64
	next  Push

	held, spare *vector.Batch // of the input's columns
	memory      *memory.Reservation
	cutoff      []byte          // top-N: the key of the last row that is still in
	external    *shuffle.Sorter // nil until rows no longer fit in held

	rows  vector.Selection
	row   []byte
	views vector.Views
	out   *vector.Batch
}

func newSort(env *Env, n *plan.Sort, wanted []plan.Column, next Push) (Operator, []plan.Column, error) {
	input := Needs(wanted, plan.SortExprs(n.Keys)...)
	keys, err := NewKeyEncoder(env, input, n.Keys)
	return &sort{
		env: env, keys: keys, limit: n.Limit, next: next, memory: env.Budget.Reserve(),
		held: vector.NewBatch(plan.Types(input)), spare: vector.NewBatch(plan.Types(input)), out: vector.NewBatch(plan.Types(wanted)),
	}, input, err
}

func (s *sort) Push(b *vector.Batch) error {
	if s.external != nil {
		return s.addRecords(b)
	}
	if err := s.hold(b); err != nil {
		return err
	}
	if s.limit > 0 && int64(s.held.Rows-topSlack)/2 > s.limit {
		return s.keepBest()
	}
	if size := int64(s.held.PageSize()); size < maxColumnarBytes && s.memory.TryHold(2*size) {
		return nil
	}
	s.external = shuffle.NewSorter(s.env.Resources)
	err := s.eachHeld(func(_ int, b *vector.Batch) error { return s.addRecords(b) })
	s.held = vector.NewBatch(vector.Types(s.held.Columns))
	s.memory.Release()
	return err
}

// hold keeps the rows of b that come before the cutoff.
func (s *sort) hold(b *vector.Batch) error {
	if s.cutoff == nil {
		s.held.Append(b, nil)
		return nil
	}
	s.rows = s.rows[:0]
	err := s.keys.Each(b, func(row int, key []byte) error {
		if bytes.Compare(key, s.cutoff) < 0 {
			s.rows = append(s.rows, int32(row))
		}
		return nil
	})
	s.held.Append(b, s.rows)
	return err
}

func (s *sort) addRecords(b *vector.Batch) error {
	return s.keys.Each(b, func(row int, key []byte) error {
		s.row = rowcodec.AppendRow(s.row[:0], b.Columns[:len(s.out.Columns)], row)
		return s.external.Add(key, s.row)
	})
}

func (s *sort) eachHeld(visit func(start int, b *vector.Batch) error) (err error) {
	for start := 0; start < s.held.Rows && err == nil; start += s.env.BatchSize {
		err = visit(start, s.views.Of(s.held.Columns, start, min(start+s.env.BatchSize, s.held.Rows)))
	}
	return err
}

// orderHeld sets s.rows to the held rows in order, up to the limit, and s.cutoff to the key at the limit.
func (s *sort) orderHeld() error {
	sorter := shuffle.NewSorter(s.env.Resources)
	defer sorter.Close()
	err := s.eachHeld(func(start int, b *vector.Batch) error {
		return s.keys.Each(b, func(row int, key []byte) error {
			s.row = binary.LittleEndian.AppendUint32(s.row[:0], uint32(start+row))
			return sorter.Add(key, s.row)
		})
	})
	if err != nil {
		return err
	}
	records, err := sorter.Sort(s.env.Running)
	if err != nil {
		return err
	}
	defer records.Close()
	for s.rows = s.rows[:0]; records.Next(); {
		if s.rows = append(s.rows, int32(binary.LittleEndian.Uint32(records.Value()))); int64(len(s.rows)) == s.limit {
			s.cutoff = bytes.Clone(records.Key())
			break
		}
	}
	return records.Err()
}

// keepBest drops the rows that can no longer be among the first s.limit.
func (s *sort) keepBest() error {
	if err := s.orderHeld(); err != nil {
		return err
	}
	s.spare.Reset(0)
	s.spare.Append(s.held, s.rows)
	s.held, s.spare = s.spare, s.held
	return nil
}

func (s *sort) Flush() error {
	defer s.restart()
	if s.external != nil {
		return s.flushRecords()
	}
	if s.held.Rows == 0 {
		return nil
	}
	if err := s.orderHeld(); err != nil {
		return err
	}
	for rows := range slices.Chunk(s.rows, s.env.BatchSize) {
		s.out.Gather(s.held, rows)
		if err := s.next(s.out); err != nil {
			return err
		}
	}
	return nil
}

func (s *sort) flushRecords() error {
	records, err := s.external.Sort(s.env.Running)
	if err != nil {
		return err
	}
	defer records.Close()
	next := s.next
	if s.limit > 0 {
		next = (&limit{left: s.limit, next: next}).Push
	}
	return PushRecords(records, s.out, s.env.BatchSize, next)
}

func (s *sort) restart() {
	if s.external != nil {
		_ = s.external.Close() // its records are no longer wanted
	}
	s.held.Reset(0)
	s.external, s.cutoff = nil, nil
}

func (s *sort) Close() {
	s.restart()
	s.memory.Release()
}
