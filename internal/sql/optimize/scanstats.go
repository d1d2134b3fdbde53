package optimize

import (
	"hash/maphash"
	"math"

	"github.com/howdah-mr/howdah/internal/sql/exec/eval"
	"github.com/howdah-mr/howdah/internal/sql/plan"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// guessedFieldBytes is the assumed size of a value in a file that was not sampled.
const guessedFieldBytes = 4

func (o *optimizer) estimateScan(scan *plan.Scan) *estimate {
	s := o.sampleOf(scan)
	whole := s.describe(scan)
	conjuncts := plan.Conjuncts(scan.Condition)
	shares, together := o.measure(s, scan, conjuncts, whole)
	e := whole.thinned(together)
	for _, c := range conjuncts {
		e.restrict(c, shares[c], whole)
	}
	e.work = e.rows * costOfRow(scan.Columns())
	return e
}

// describe estimates the rows of scan before its condition.
func (s *sample) describe(scan *plan.Scan) *estimate {
	rows := s.rows
	if rows == 0 && len(s.parts) > 0 {
		rows = float64(s.bytes) / float64(guessedFieldBytes*max(len(s.parts[0].Storage.Columns), 1))
	}
	e := newEstimate(rows)
	from := &origin{e.rows}
	for _, c := range scan.Outputs {
		if distinct := s.distinct(c, e.rows); distinct > 0 {
			e.columns[c.ID] = spread{distinct, distinct, from}
		} else {
			e.columns[c.ID] = spread{e.rows, e.rows, from}
		}
	}
	return e
}

// distinct estimates the number of values of c, or returns 0.
func (s *sample) distinct(c plan.ScanColumn, rows float64) float64 {
	if c.Source == plan.FromPartition {
		values := map[uint64]bool{}
		for _, part := range s.parts {
			values[hashValue(part.Values[c.Index])] = true
		}
		return float64(len(values))
	}
	at := positionOf(s.columns, c)
	if at >= 0 && s.counted[at] == 0 && s.batch != nil && s.batch.Rows > 0 {
		v := s.batch.Columns[at]
		s.counted[at] = countDistinct(v, rows)
		// The first rows of a sorted column tell nothing of its range.
		if v.Type.Layout() == types.LayoutInt && (s.pieces > 1 || !nearlyAscending(v)) {
			s.counted[at] = min(s.counted[at], valueRange(v))
		}
	}
	return s.counted[at]
}

// countDistinct estimates the number of values in a column of the given length from a sample.
// Neighbours are often equal, so it counts runs; the number of values that were not seen follows
// from how many were seen in one run and in two (Chao's estimator).
func countDistinct(v *vector.Vector, rows float64) float64 {
	seen := make(map[uint64]int32, v.Len())
	runs, previous := 0.0, uint64(0)
	for i := range v.Len() {
		if v.IsNull(i) {
			continue
		}
		if h := hashRow(v, i); h != previous || runs == 0 {
			seen[h]++
			runs, previous = runs+1, h
		}
	}
	var once, twice float64
	for _, n := range seen {
		once, twice = once+float64(vector.Bit(n == 1)), twice+float64(vector.Bit(n == 2))
	}
	allRuns := runs * rows / float64(v.Len())
	if once == runs {
		return max(allRuns, 1)
	}
	return max(min(float64(len(seen))+once*(once-1)/(2*max(twice, 1)), allRuns), 1)
}

func hashRow(v *vector.Vector, i int) uint64 {
	switch v.Type.Layout() {
	case types.LayoutInt:
		return uint64(v.Ints[i])
	case types.LayoutBytes:
		return maphash.Bytes(exprSeed, v.At(i))
	}
	return hashValue(v.Value(i))
}

// valueRange returns how many integers lie from the least value of v to its greatest.
func valueRange(v *vector.Vector) float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for i, n := range v.Ints {
		if !v.IsNull(i) {
			low, high = min(low, float64(n)), max(high, float64(n))
		}
	}
	return max(high-low+1, 1)
}

// nearlyAscending reports whether v rises much more often than it falls.
func nearlyAscending(v *vector.Vector) bool {
	rises, falls, previous := 0, 0, int64(math.MinInt64)
	for i, n := range v.Ints {
		if !v.IsNull(i) {
			rises, falls, previous = rises+vector.Bit(n > previous), falls+vector.Bit(n < previous), n
		}
	}
	return rises > 20*falls
}

// measure returns the share of the rows that meets each of a scan's conjuncts, and all of them.
func (o *optimizer) measure(s *sample, scan *plan.Scan, conjuncts []plan.Expr, whole *estimate) (map[plan.Expr]float64, float64) {
	rows, columns := s.batch, s.columns
	if s.census != nil {
		rows, columns = s.census, s.tested
	}
	sampled, positions := columnSet{}, eval.Positions{}
	for _, c := range scan.Outputs {
		if at := positionOf(columns, c); at >= 0 && rows != nil && rows.Rows > 0 {
			sampled[c.ID], positions[c.ID] = true, at
		}
	}
	shares := map[plan.Expr]float64{}
	guessed, independent := 1.0, 1.0
	var passed []int32 // for each row, how many conjuncts it meets
	var tried int32
	for _, c := range conjuncts {
		shares[c] = whole.guessShare(c)
		if !sampled.covers(c) || !sampled.touches(c) {
			guessed *= shares[c]
			continue
		}
		if tried++; passed == nil {
			passed = make([]int32, rows.Rows)
		}
		chosen, _ := o.choose(rows, positions, []plan.Expr{c}) // it cannot fail, and counts as rare if it does
		for _, row := range chosen {
			passed[row]++
		}
		shares[c] = max(float64(len(chosen)), 0.5) / float64(rows.Rows)
		independent *= shares[c]
	}
	hits := 0
	for _, n := range passed {
		hits += vector.Bit(n == tried)
	}
	if fewHits := 10; tried == 0 || hits < fewHits && float64(rows.Rows) < s.rows {
		return shares, guessed * min(independent, float64(fewHits)/float64(max(len(passed), 1)))
	}
	return shares, guessed * float64(hits) / float64(rows.Rows)
}
