package optimize

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/howdah-mr/howdah/internal/codec"
	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/cores"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/format/registry"
	"github.com/howdah-mr/howdah/internal/sql/plan"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

var estimatesSeedKey = conf.Int("howdah.test.estimates.seed", 0,
	"If not 0, tables are given random sizes from this seed, so that small tests meet the plans of large tables.")

const (
	// Below this many bytes of input, any plan is done before a sample would be.
	minSampledBytes = 1 << 20
	// A sample of files without footers is this many pieces, spread over them.
	samplePieces     = 8
	samplePieceBytes = 24 << 10
	// The head of a sorted table says little about a filter on it. Up to this many rows, as
	// in a calendar, such a filter's columns are read whole.
	maxCensusRows = 100_000
)

// A sample is a few rows of the files that some scans read, with the columns that matter to the plan.
type sample struct {
	parts   []plan.Part
	columns []plan.ScanColumn
	tested  []plan.ScanColumn // those of columns that a scan's condition reads
	bytes   int64             // of all the files

	rows    float64 // in all the files; 0 if nothing could be read
	pieces  int
	batch   *vector.Batch // has the columns
	census  *vector.Batch // has the tested columns of every row; usually nil
	counted map[int]float64
}

// A sampleKey stands for a list of parts. Lists that differ only in their middles may share a sample.
type sampleKey struct {
	first, last *plan.File
	parts       int
}

// sampleOf returns the sample of scan's files, which may hold no rows.
func (o *optimizer) sampleOf(scan *plan.Scan) *sample {
	var key sampleKey
	if n := len(scan.Parts); n > 0 {
		key = sampleKey{&scan.Parts[0].Files[0], &scan.Parts[n-1].Files[0], n}
	}
	if o.samples[key] == nil {
		o.samples[key] = &sample{parts: scan.Parts, bytes: scan.Bytes(), counted: map[int]float64{}}
	}
	return o.samples[key]
}

// needsEstimates reports whether the best way to run n depends on the size of its input.
func needsEstimates(n plan.Node) bool { return is[*plan.Join](n) || is[*plan.Expand](n) }

// sampleTables reads the samples that the estimates need. Those are only advice, so
// a file that cannot be read is passed over, and reported when the query runs.
func (o *optimizer) sampleTables() {
	var samples []*sample
	var total, largest int64
	o.walkEstimated(func(scan *plan.Scan, matter columnSet) {
		s := o.sampleOf(scan)
		if s.want(scan, matter); !slices.Contains(samples, s) {
			samples, total, largest = append(samples, s), total+s.bytes, max(largest, s.bytes)
		}
	})
	if seed := estimatesSeedKey.Get(o.Conf); seed != 0 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		for _, s := range samples {
			s.invent(random)
		}
		return
	}
	if total < minSampledBytes {
		return
	}
	slices.SortStableFunc(samples, func(a, b *sample) int { return cmp.Compare(b.bytes, a.bytes) })
	pool := cores.NewPool(runtime.GOMAXPROCS(0))
	pool.Occupy()
	_ = pool.Do(len(samples), func(_, i int) error {
		_ = o.take(samples[i], samples[i].bytes < largest/4) // see above
		return nil
	})
}

// invent makes s claim any size and any numbers of values.
func (s *sample) invent(random *rand.Rand) {
	s.rows = math.Pow(10, 8*random.Float64())
	for i := range s.columns {
		s.counted[i] = math.Pow(s.rows, random.Float64())
	}
}

// walkEstimated visits the scans that need estimates, telling which columns are joined on or grouped by.
func (o *optimizer) walkEstimated(visit func(*plan.Scan, columnSet)) {
	matter, estimatedSources := columnSet{}, map[*plan.Node]bool{}
	var walk func(n plan.Node, estimated bool)
	walk = func(n plan.Node, estimated bool) {
		estimated = estimated || needsEstimates(n)
		switch n := n.(type) {
		case *plan.Scan:
			if estimated {
				visit(n, matter)
			}
		case *plan.Join:
			for _, c := range joinConjuncts(n) {
				if callOf(c, "=", "<=>") != nil {
					matter.addRefs(c)
				}
			}
		case *plan.Aggregate:
			matter.addRefs(plan.Expressions(n.Keys)...)
		case *plan.Project:
			matter.addRefs(plan.Expressions(keep(n.Outputs, func(a plan.Assignment) bool { return matter.has(a.Column) }))...)
		case *plan.Union:
			matter.addRefs(plan.Reads(slices.Concat(pickedBy(matter, n.Out, n.Sources...)...))...)
		case *plan.Expand:
			matter.addRefs(slices.Concat(pickedBy(matter, n.Out, n.Projections...)...)...)
		case *plan.Shared:
			estimatedSources[&n.Source.Root] = estimatedSources[&n.Source.Root] || estimated
			for _, id := range pickedBy(matter, n.Out, n.Picks)[0] {
				matter[id] = true
			}
		}
		for _, input := range plan.Inputs(n) {
			walk(input, estimated)
		}
	}
	for _, tree := range o.trees() {
		walk(*tree, estimatedSources[tree])
	}
}

func sameParts(a, b []plan.Part) bool {
	return slices.EqualFunc(a, b, func(x, y plan.Part) bool { return &x.Files[0] == &y.Files[0] })
}

// want adds the columns that estimating scan calls for.
func (s *sample) want(scan *plan.Scan, matter columnSet) {
	tested := setOf(plan.Refs(scan.Condition))
	for _, c := range scan.Outputs {
		if c.Source != plan.FromData || c.Type.IsComplex() {
			continue
		}
		if (matter[c.ID] || tested[c.ID]) && positionOf(s.columns, c) < 0 {
			s.columns = append(s.columns, c)
		}
		if tested[c.ID] && positionOf(s.tested, c) < 0 {
			s.tested = append(s.tested, c)
		}
	}
}

// positionOf finds among columns the one that reads the same column of the table as c, or returns -1.
func positionOf(columns []plan.ScanColumn, c plan.ScanColumn) int {
	return slices.IndexFunc(columns, func(d plan.ScanColumn) bool { return d.Source == c.Source && d.Index == c.Index })
}

func batchOf(columns []plan.ScanColumn) *vector.Batch {
	return vector.NewBatch(mapped(columns, func(c plan.ScanColumn) *types.Type { return c.Type }))
}

// take reads the sample. A census is worth its cost only beside a much larger table.
func (o *optimizer) take(s *sample, small bool) error {
	batch := batchOf(s.columns)
	var rows, bytes float64
	for _, p := range s.plan() {
		read, err := o.read(p, s.columns, batch)
		if err != nil {
			return err
		}
		rows, bytes, s.pieces = rows+read.rows, bytes+read.bytes, s.pieces+1
		if read.wholeFile { // even the first rows of such a file cost a page of each column
			break
		}
	}
	if s.batch = batch; bytes > 0 {
		s.rows = rows * float64(s.bytes) / bytes
	}
	if !small || s.rows > maxCensusRows || float64(batch.Rows) >= s.rows ||
		!slices.ContainsFunc(s.tested, func(c plan.ScanColumn) bool { return ascending(batch.Columns[positionOf(s.columns, c)]) }) {
		return nil
	}
	census := batchOf(s.tested)
	for _, part := range s.parts {
		for _, file := range part.Files {
			if _, err := o.read(piece{part.Storage, file, 0, file.Size, true}, s.tested, census); err != nil {
				return err
			}
		}
	}
	s.census, s.rows = census, float64(census.Rows)
	return nil
}

func ascending(v *vector.Vector) bool {
	return v.Type.Layout() == types.LayoutInt && !v.HasNulls() && slices.IsSorted(v.Ints)
}

// A piece is a range of a file.
type piece struct {
	storage       *format.Storage
	file          plan.File
	start, length int64
	all           bool // every row is wanted, whatever the format
}

// plan returns pieces that are evenly spread over the files, from their start to their end.
func (s *sample) plan() []piece {
	var pieces []piece
	step := max((s.bytes-samplePieceBytes)/(samplePieces-1), samplePieceBytes)
	var next int64
	for _, part := range s.parts {
		for _, file := range part.Files {
			for ; next < file.Size && len(pieces) < samplePieces; next += step {
				pieces = append(pieces, piece{storage: part.Storage, file: file, start: next, length: min(samplePieceBytes, file.Size-next)})
			}
			next -= file.Size
		}
	}
	return pieces
}

// A reading tells how many rows some bytes of a file hold.
type reading struct {
	rows, bytes float64
	wholeFile   bool // the file cannot be sampled in small pieces, so its first rows were read
}

// read appends the rows of p to out.
func (o *optimizer) read(p piece, columns []plan.ScanColumn, out *vector.Batch) (reading, error) {
	request := &format.Request{Path: p.file.Path, Start: p.start, Length: p.length, Conf: o.Conf}
	for _, c := range columns {
		if c.Index >= len(p.storage.Columns) || !p.storage.Columns[c.Index].Type.Equal(c.Type) {
			return reading{}, nil
		}
		request.Columns = append(request.Columns, c.Index)
	}
	f, err := registry.Find(p.storage)
	if err != nil {
		return reading{}, err
	}
	path, err := o.Files.Resolve(p.file.Path)
	if err != nil {
		return reading{}, err
	}
	if request.File, err = path.Open(); err != nil {
		return reading{}, err
	}
	defer request.File.Close()
	stated, err := f.CountRows(request.File)
	if err != nil {
		return reading{}, err
	}
	if !p.all && (stated >= 0 || !f.Splittable(p.file.Path) || codec.ForFile(p.file.Path) != nil) {
		request.Start, request.Length = 0, p.file.Size
		_, err := appendRows(f, request, out, 1)
		if stated < 0 {
			return reading{wholeFile: true}, err
		}
		return reading{float64(stated), float64(p.file.Size), true}, err
	}
	rows, err := appendRows(f, request, out, maxCensusRows)
	return reading{rows: float64(rows), bytes: float64(p.length)}, err
}

// appendRows reads batches until it has enough rows or there are no more, and returns how many it read.
func appendRows(f format.Format, request *format.Request, out *vector.Batch, enough int) (int, error) {
	reader, err := f.Open(request)
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	before, b := out.Rows, &vector.Batch{Columns: make([]*vector.Vector, len(out.Columns))}
	for out.Rows-before < enough {
		if more, err := format.ReadBatch(reader, b); !more {
			return out.Rows - before, err
		}
		out.Append(b, nil)
	}
	return out.Rows - before, nil
}
