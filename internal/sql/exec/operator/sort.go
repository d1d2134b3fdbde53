package operator

import (
	"bytes"

	"github.com/howdah-mr/howdah/internal/shuffle"
	"github.com/howdah-mr/howdah/internal/sql/exec/eval"
	"github.com/howdah-mr/howdah/internal/sql/exec/rowcodec"
	"github.com/howdah-mr/howdah/internal/sql/plan"
	"github.com/howdah-mr/howdah/internal/vector"
)

const (
	// Top-N holds twice its limit and this many rows more before it drops the worse ones.
	topSlack = 1024
	// A batch of long rows ends early at this size.
	maxBatchBytes = 4 << 20
)

// sort feeds rows to the external sorter as records.
type sort struct {
	env    *Env
	keys   *eval.Program
	orders []rowcodec.Order
	limit  int64
	next   Push

	sorter   *shuffle.Sorter
	held     int64
	cutoff   []byte // top-N: the key of the last row that is still in
	key, row []byte
	out      *vector.Batch
}

func newSort(env *Env, n *plan.Sort, wanted []plan.Column, next Push) (Operator, []plan.Column, error) {
	exprs := plan.SortExprs(n.Keys)
	input := Needs(wanted, exprs...)
	s := &sort{env: env, limit: n.Limit, next: next, out: vector.NewBatch(plan.Types(wanted))}
	for _, key := range n.Keys {
		s.orders = append(s.orders, rowcodec.Order{Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	var err error
	s.keys, err = env.Compile(eval.PositionsOf(input), exprs...)
	return s, input, err
}

func (s *sort) Push(b *vector.Batch) error {
	keys, err := s.keys.Run(b)
	if err != nil {
		return err
	}
	if s.sorter == nil {
		s.sorter = shuffle.NewSorter(s.env.Resources)
	}
	columns := b.Columns[:len(s.out.Columns)]
	for i := range b.Rows {
		s.key = rowcodec.AppendKey(s.key[:0], keys, s.orders, i)
		if s.cutoff != nil && bytes.Compare(s.key, s.cutoff) >= 0 {
			continue
		}
		s.row = rowcodec.AppendRow(s.row[:0], columns, i)
		if err := s.sorter.Add(s.key, s.row); err != nil {
			return err
		}
		s.held++
	}
	if s.limit > 0 && (s.held-topSlack)/2 > s.limit {
		return s.keepBest()
	}
	return nil
}

// keepBest drops the rows that can no longer be among the first s.limit.
func (s *sort) keepBest() error {
	best := shuffle.NewSorter(s.env.Resources)
	err := s.drain(func(key, row []byte) error {
		s.key = append(s.key[:0], key...)
		return best.Add(key, row)
	})
	s.sorter, s.held, s.cutoff = best, s.limit, bytes.Clone(s.key)
	return err
}

// drain visits the records in order, up to the limit, and drops the sorter.
func (s *sort) drain(visit func(key, row []byte) error) error {
	if s.sorter == nil {
		return nil
	}
	defer s.Close()
	records, err := s.sorter.Sort(s.env.Running)
	if err != nil {
		return err
	}
	defer records.Close()
	for n := int64(0); (s.limit == 0 || n < s.limit) && records.Next(); n++ {
		if err := visit(records.Key(), records.Value()); err != nil {
			return err
		}
	}
	return records.Err()
}

func (s *sort) Flush() error {
	batchRows := int(min(s.held, int64(s.env.BatchSize)))
	rows, size := 0, 0
	emit := func() error {
		s.out.Truncate(rows)
		rows, size = 0, 0
		return s.next(s.out)
	}
	err := s.drain(func(_, row []byte) error {
		if rows == 0 {
			s.out.Reset(batchRows)
		}
		rowcodec.ReadRow(row, s.out.Columns, rows)
		if rows, size = rows+1, size+len(row); rows == batchRows || size > maxBatchBytes {
			return emit()
		}
		return nil
	})
	if err != nil || rows == 0 {
		return err
	}
	return emit()
}

func (s *sort) Close() {
	if s.sorter != nil {
		_ = s.sorter.Close() // its records are no longer wanted
	}
	s.sorter, s.held, s.cutoff = nil, 0, nil
}
