package optimize

import (
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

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

// sampleTables reads a sample for the scans below joins. Estimates are only
// advice, so a file that cannot be read is passed over, and reported when the query runs.
func (o *optimizer) sampleTables() {
	if seed := estimatesSeedKey.Get(o.Conf); seed != 0 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		o.walkEstimated(func(scan *plan.Scan, _ columnSet) { o.samples[scan] = randomSample(scan, random) })
		return
	}
	var samples []*sample
	var total, largest int64
	o.walkEstimated(func(scan *plan.Scan, matter columnSet) {
		i := slices.IndexFunc(samples, func(s *sample) bool { return sameParts(s.parts, scan.Parts) })
		if i < 0 {
			i, samples = len(samples), append(samples, &sample{parts: scan.Parts, bytes: scan.Bytes(), counted: map[int]float64{}})
			total, largest = total+samples[i].bytes, max(largest, samples[i].bytes)
		}
		samples[i].want(scan, matter)
		o.samples[scan] = samples[i]
	})
	if total < minSampledBytes {
		return
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range samples {
		group.Go(func() error {
			return cores.Guard(func() error { return o.take(s, s.bytes < largest/4) })
		})
	}
	_ = group.Wait() // see above
}

// walkEstimated visits the scans below joins, telling which columns are joined on or grouped by.
func (o *optimizer) walkEstimated(visit func(*plan.Scan, columnSet)) {
	matter, joinedSources := columnSet{}, map[*plan.Node]bool{}
	var walk func(n plan.Node, joined bool)
	walk = func(n plan.Node, joined bool) {
		switch n := n.(type) {
		case *plan.Scan:
			if joined {
				visit(n, matter)
			}
		case *plan.Join:
			joined = true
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
			joinedSources[&n.Source.Root] = joinedSources[&n.Source.Root] || joined
			for _, id := range pickedBy(matter, n.Out, n.Picks)[0] {
				matter[id] = true
			}
		}
		for _, input := range plan.Inputs(n) {
			walk(input, joined)
		}
	}
	for _, tree := range o.trees() {
		walk(*tree, joinedSources[tree])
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
	if !p.all && (stated >= 0 || !f.Splittable(p.file.Path)) {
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
