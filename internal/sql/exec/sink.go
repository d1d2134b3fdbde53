package exec

import (
	"fmt"
	"math"

	"github.com/howdah-mr/howdah/internal/jobspec"
	"github.com/howdah-mr/howdah/internal/shuffle"
	"github.com/howdah-mr/howdah/internal/sql/exec/eval"
	"github.com/howdah-mr/howdah/internal/sql/exec/operator"
	"github.com/howdah-mr/howdah/internal/sql/exec/rowcodec"
	"github.com/howdah-mr/howdah/internal/sql/exec/scratch"
	"github.com/howdah-mr/howdah/internal/sql/function"
	"github.com/howdah-mr/howdah/internal/sql/plan"
	"github.com/howdah-mr/howdah/internal/vector"
)

// openMapSink gives w the sink of a map pipeline, and returns the columns that it takes.
func (w *worker) openMapSink(m plan.Map) ([]plan.Column, error) {
	columns := m.Root.Columns()
	if w.Stage.Reduce == nil {
		return w.openOutput(columns, jobspec.MapOutputRecords)
	}
	reducers, count := w.task.Output.Partitions(), w.count(jobspec.MapOutputRecords)
	if len(w.Stage.Order) > 0 {
		keys, err := operator.NewKeyEncoder(w.ops, columns, w.Stage.Order)
		w.add(&sortedSink{Writer: w.task.NewWriter(nil), keys: keys, count: count}, sinkDepth)
		return columns, err
	}
	sink := &shuffleSink{stage: w.Stage, partitions: reducers * w.Lanes}
	sink.Pager = operator.NewPager(w.ops, plan.Types(columns), sink.partitions, func(partition, rows int, page []byte) error {
		count(rows)
		return w.task.Output.Put(partition/w.Lanes, partition%w.Lanes*sides+m.Side, page)
	})
	w.add(sink, sinkDepth)
	var err error
	sink.keys, err = w.ops.Compile(eval.PositionsOf(columns), m.Keys...)
	return columns, err
}

// openOutput gives w the sink for the stage's result.
func (w *worker) openOutput(columns []plan.Column, counter jobspec.Counter) ([]plan.Column, error) {
	name, count := fmt.Sprintf("%s_%d", w.task.ID, w.number), w.count(counter)
	if w.Stage.Files != nil {
		sink, err := w.newFileSink(columns, name, count)
		if err == nil {
			w.add(sink, sinkDepth)
		}
		return columns, err
	}
	writer, err := w.engine.scratch.NewWriter(w.env, w.Space, w.Dir, name, w.task.AddFile)
	pager := operator.NewPager(w.ops, plan.Types(columns), 1, func(_, rows int, page []byte) error {
		count(rows)
		return writer.Write(rows, page)
	})
	w.add(scratchSink{pager, writer}, sinkDepth)
	return columns, err
}

// shuffleSink pages each row into the lane of the reducer that its keys belong to.
type shuffleSink struct {
	*operator.Pager
	stage      *plan.Stage
	keys       *eval.Program
	partitions int
	spreader   operator.Spreader
	buckets    []int32
}

func (s *shuffleSink) Push(b *vector.Batch) error {
	if s.partitions == 1 {
		return s.Pager.Push(b)
	}
	keys, err := s.keys.Run(b)
	if err != nil {
		return err
	}
	if s.stage.Routing == plan.RouteByHash {
		return s.Scatter(b, s.spreader.Spread(keys, b.Rows, s.partitions))
	}
	s.buckets = bucketsOf(s.buckets, s.stage.BucketVersion, keys, b.Rows, s.partitions)
	return s.Scatter(b, s.buckets)
}

// sortedSink hands rows to the shuffle as records, which it sorts.
type sortedSink struct {
	*shuffle.Writer
	keys  *operator.KeyEncoder
	count func(rows int)
	row   []byte
}

func (s *sortedSink) Push(b *vector.Batch) error {
	s.count(b.Rows)
	return s.keys.Each(b, func(row int, key []byte) error {
		s.row = rowcodec.AppendRow(s.row[:0], b.Columns, row)
		return s.Add(0, key, s.row)
	})
}

func (s *sortedSink) Flush() error { return s.Finish() }

// bucketsOf returns which of count buckets Hive puts each of n rows in.
func bucketsOf(buf []int32, version int, keys []*vector.Vector, n, count int) []int32 {
	buckets := function.BucketHash(buf, version, keys, n)
	for i, hash := range buckets {
		buckets[i] = hash & math.MaxInt32 % int32(count)
	}
	return buckets
}

type scratchSink struct {
	*operator.Pager
	writer *scratch.Writer
}

func (s scratchSink) Flush() error {
	if err := s.Pager.Flush(); err != nil {
		return err
	}
	return s.writer.Flush()
}

func (s scratchSink) Close() {
	s.Pager.Close()
	s.writer.Close()
}
