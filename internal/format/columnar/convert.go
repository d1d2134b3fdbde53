package columnar

import (
	"fmt"
	"math"
	"time"

	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// Converter turns primitive values of a file's type into a table's, as after ALTER TABLE CHANGE COLUMN.
// A value that the table's type cannot hold becomes NULL, and is reported.
type Converter struct {
	from, to *types.Type
	req      *format.Request
	column   string
	zone     *time.Location

	out     *vector.Vector
	view    vector.Vector
	scratch []byte
}

// NewConverter returns a converter for the named column.
func NewConverter(from, to *types.Type, req *format.Request, column string) (*Converter, error) {
	if to.IsComplex() {
		return nil, Mismatch(from.String(), to)
	}
	c := &Converter{from: from, to: to, req: req, column: column}
	if !c.IsExact() {
		c.out, c.zone = vector.New(to), types.Zone(req.Conf)
	}
	return c, nil
}

// IsExact reports whether every value is held in the same way by both types, so that statistics apply as they are.
func (c *Converter) IsExact() bool {
	from, to := c.from, c.to
	switch {
	case from.Layout() != to.Layout():
		return false
	case from.IsInteger() && to.IsInteger(), from.Layout() == types.LayoutFloat:
		return from.Kind <= to.Kind
	case from.Layout() == types.LayoutBytes:
		return to.Length == 0
	}
	return from.Kind == to.Kind && from.Scale == to.Scale && from.Precision <= to.Precision
}

// Convert returns src in the table's type, valid until the next call and as long as src is.
func (c *Converter) Convert(src *vector.Vector) *vector.Vector {
	if c.out == nil {
		c.view = *src
		c.view.Type = c.to
		return &c.view
	}
	out := c.out
	out.Reset(src.Len())
	out.AddNulls(src)
	if c.from.Layout() == types.LayoutBytes && c.to.Layout() == types.LayoutBytes {
		out.Borrow(src.Bytes)
		for i, s := range src.Spans {
			out.Spans[i] = vector.Span{Start: s.Start, Len: uint32(len(c.to.FitText(src.At(i))))}
		}
		return out
	}
	for i := range src.Len() {
		if !src.IsNull(i) && !c.convert(src, i) {
			out.SetNull(i)
			c.req.Problems.Add(1, func() format.Problem {
				return format.Problem{Path: c.req.Path, Offset: c.req.Start, Line: -1,
					What:  fmt.Sprintf("%q is not a valid %s (column %s), so it was read as NULL", src.AppendText(nil, i, c.zone), c.to, c.column),
					Cause: fmt.Sprintf("The file holds the column as %s", c.from)}
			})
		}
	}
	return out
}

func isExactNumber(t *types.Type) bool { return t.IsInteger() || t.Kind == types.KindDecimal }

func isTime(t *types.Type) bool {
	return t.Kind == types.KindDate || t.Kind == types.KindTimestamp || t.Kind == types.KindTimestampLocalTZ
}

func (c *Converter) convert(src *vector.Vector, i int) bool {
	from, to := c.from, c.to
	switch {
	case from.Layout() == types.LayoutBytes:
		if day, ok := types.ParseDate(src.At(i)); ok && to.Kind == types.KindTimestamp && len(src.At(i)) <= len("yyyy-mm-dd") {
			return c.setTime(i, types.Int128{Hi: day * types.SecondsPerDay})
		}
		return c.out.SetParsed(i, src.At(i), c.zone)
	case to.Layout() == types.LayoutBytes && from.Kind == types.KindBoolean:
		return c.out.SetParsed(i, []byte([]string{"FALSE", "TRUE"}[vector.Bit(src.Bools[i])]), c.zone)
	case to.Layout() == types.LayoutBytes && from.Kind == types.KindDecimal:
		unscaled, scale := src.Decimal(i).Normalize(from.Scale)
		c.scratch = types.AppendDecimal(c.scratch[:0], unscaled, scale)
		return c.out.SetParsed(i, c.scratch, c.zone)
	case to.Layout() == types.LayoutBytes, from.Layout() == types.LayoutFloat && to.Kind == types.KindDecimal:
		c.scratch = src.AppendText(c.scratch[:0], i, c.zone)
		return c.out.SetParsed(i, c.scratch, c.zone)
	case from.Kind == types.KindBoolean:
		return c.setExact(i, types.Widen(int64(vector.Bit(src.Bools[i]))), 0)
	case from.IsInteger() && to.Kind == types.KindTimestamp:
		seconds, millis := types.FloorDiv(src.Ints[i], 1000)
		return c.setTime(i, types.Instant(seconds, millis*1e6))
	case isExactNumber(from):
		return c.setExact(i, src.Decimal(i), from.Scale)
	case from.Layout() == types.LayoutFloat:
		return c.setFloat(i, src.Floats[i])
	case isTime(from):
		return c.setTime(i, c.wallClock(src, i))
	}
	return false
}

func (c *Converter) setExact(i int, unscaled types.Int128, scale int) bool {
	switch to := c.to; {
	case to.Kind == types.KindDecimal:
		value, ok := unscaled.Rescale(scale, to.Scale)
		c.out.SetDecimal(i, value)
		return ok && value.Fits(to.Precision)
	case to.IsInteger():
		if scale > 0 {
			unscaled, _ = unscaled.QuoRem(types.Pow10(scale))
		}
		least, greatest := types.IntRange(to.Kind)
		c.out.Ints[i] = unscaled.Int64()
		return unscaled.IsInt64() && least <= c.out.Ints[i] && c.out.Ints[i] <= greatest
	}
	return c.setFloat(i, unscaled.Float64(scale))
}

func (c *Converter) setFloat(i int, f float64) bool {
	switch to := c.to; {
	case to.Kind == types.KindBoolean:
		c.out.Bools[i] = f != 0
	case to.Kind == types.KindFloat:
		c.out.Floats[i] = float64(float32(f))
	case to.Kind == types.KindDouble:
		c.out.Floats[i] = f
	case to.IsInteger():
		return math.Abs(f) < 1<<63 && c.setExact(i, types.Widen(int64(f)), 0)
	case to.Kind == types.KindTimestamp:
		seconds, fraction := math.Modf(f)
		return math.Abs(f) < 1<<50 && c.setTime(i, types.Instant(int64(seconds), int64(math.Round(fraction*1e9))))
	default:
		return false
	}
	return true
}

func (c *Converter) wallClock(src *vector.Vector, i int) types.Int128 {
	if c.from.Kind == types.KindDate {
		return types.Int128{Hi: src.Ints[i] * types.SecondsPerDay}
	}
	t := src.Wides[i]
	if c.from.Kind == types.KindTimestampLocalTZ {
		t.Hi = types.ToWallClock(t.Hi, c.zone)
	}
	return t
}

func (c *Converter) setTime(i int, wall types.Int128) bool {
	switch c.to.Kind {
	case types.KindDate:
		c.out.Ints[i], _ = types.FloorDiv(wall.Hi, types.SecondsPerDay)
	case types.KindTimestampLocalTZ:
		wall.Hi = types.FromWallClock(wall.Hi, c.zone)
		fallthrough
	case types.KindTimestamp:
		c.out.Wides[i] = wall
	default:
		if c.to.IsInteger() {
			wall.Lo = 0
		}
		return c.from.Kind != types.KindDate && c.setExact(i, types.Mul64(wall.Hi, 1e9).Add(types.Widen(int64(wall.Lo))), 9)
	}
	return true
}

// GregorianDates converts day numbers of Java's hybrid calendar in place.
func GregorianDates(days []int64) {
	for i, day := range days {
		if day < 0 {
			days[i] = types.JulianToGregorian(day)
		}
	}
}
