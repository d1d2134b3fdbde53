package vector

import "github.com/howdah-mr/howdah/internal/types"

// Gather makes v the given rows of src, which has the same layout. Strings and
// list elements are borrowed from src, so v is valid only as long as src is.
// If rows ascend, src may be v itself.
func (v *Vector) Gather(src *Vector, rows Selection) {
	if src.HasNulls() {
		v.Nulls = Pick(v.Nulls, src.Nulls, rows)
	} else {
		v.Nulls = v.Nulls[:0]
	}
	switch v.Type.Layout() {
	case types.LayoutBool:
		v.Bools = Pick(v.Bools, src.Bools, rows)
	case types.LayoutInt:
		v.Ints = Pick(v.Ints, src.Ints, rows)
	case types.LayoutFloat:
		v.Floats = Pick(v.Floats, src.Floats, rows)
	case types.LayoutWide:
		v.Wides = Pick(v.Wides, src.Wides, rows)
	case types.LayoutBytes, types.LayoutList:
		v.Spans = Pick(v.Spans, src.Spans, rows)
		v.borrow(src.Bytes, src.Children)
	case types.LayoutStruct:
		v.rows = len(rows)
		for i, c := range v.Children {
			c.Gather(src.Children[i], rows)
		}
	}
}

// Append copies the given rows of src, or all if rows is nil, to the end of v,
// which then no longer depends on src. v must not be borrowing.
func (v *Vector) Append(src *Vector, rows Selection) {
	if rows == nil {
		v.AppendRange(src, 0, src.Len())
		return
	}
	switch {
	case src.HasNulls():
		v.Nulls = appendRows(v.NullMask(), src.Nulls, rows)
	case v.HasNulls():
		v.Nulls = Extend(v.Nulls, len(rows))
	}
	switch v.Type.Layout() {
	case types.LayoutBool:
		v.Bools = appendRows(v.Bools, src.Bools, rows)
	case types.LayoutInt:
		v.Ints = appendRows(v.Ints, src.Ints, rows)
	case types.LayoutFloat:
		v.Floats = appendRows(v.Floats, src.Floats, rows)
	case types.LayoutWide:
		v.Wides = appendRows(v.Wides, src.Wides, rows)
	case types.LayoutBytes, types.LayoutList:
		v.Spans = appendRows(v.Spans, src.Spans, rows)
		v.adopt(src, len(v.Spans)-len(rows))
	case types.LayoutStruct:
		v.rows += len(rows)
		for i, c := range v.Children {
			c.Append(src.Children[i], rows)
		}
	}
}

// AppendRange is [Vector.Append] for the rows from start up to end.
func (v *Vector) AppendRange(src *Vector, start, end int) {
	switch {
	case src.HasNulls():
		v.Nulls = appendAll(v.NullMask(), src.Nulls[start:end])
	case v.HasNulls():
		v.Nulls = Extend(v.Nulls, end-start)
	}
	switch v.Type.Layout() {
	case types.LayoutBool:
		v.Bools = appendAll(v.Bools, src.Bools[start:end])
	case types.LayoutInt:
		v.Ints = appendAll(v.Ints, src.Ints[start:end])
	case types.LayoutFloat:
		v.Floats = appendAll(v.Floats, src.Floats[start:end])
	case types.LayoutWide:
		v.Wides = appendAll(v.Wides, src.Wides[start:end])
	case types.LayoutBytes, types.LayoutList:
		v.Spans = appendAll(v.Spans, src.Spans[start:end])
		v.adopt(src, len(v.Spans)-(end-start))
	case types.LayoutStruct:
		v.rows += end - start
		for i, c := range v.Children {
			c.AppendRange(src.Children[i], start, end)
		}
	}
}

// adopt copies in what v's spans from row first on point to in src, and repoints them.
func (v *Vector) adopt(src *Vector, first int) {
	spans := v.Spans[first:]
	total := 0
	for i := range spans {
		if v.IsNull(first + i) {
			spans[i] = Span{}
		}
		total += int(spans[i].Len)
	}
	if v.Type.Layout() == types.LayoutList {
		for i, s := range spans {
			spans[i].Start = uint32(v.Children[0].Len())
			for f, c := range v.Children {
				c.AppendRange(src.Children[f], int(s.Start), int(s.End()))
			}
		}
		return
	}
	const word = 16 // a fixed-size move is much cheaper than a call to copy
	at := len(v.Bytes)
	if at+total > MaxBytes {
		panic(ErrTooLarge) // fails the task; operators spill long before their own buffers get here
	}
	to := reserve(v.Bytes, total+word)[:at+total+word]
	for i, s := range spans {
		if from := src.Bytes[s.Start:]; s.Len <= word && len(from) >= word {
			*(*[word]byte)(to[at:]) = [word]byte(from)
		} else {
			copy(to[at:], from[:s.Len])
		}
		spans[i].Start = uint32(at)
		at += int(s.Len)
	}
	v.Bytes = to[:at]
}

// Grow appends n rows that are zero or empty, for the caller to set.
func (v *Vector) Grow(n int) {
	if v.HasNulls() {
		v.Nulls = Extend(v.Nulls, n)
	}
	switch v.Type.Layout() {
	case types.LayoutBool:
		v.Bools = Extend(v.Bools, n)
	case types.LayoutInt:
		v.Ints = Extend(v.Ints, n)
	case types.LayoutFloat:
		v.Floats = Extend(v.Floats, n)
	case types.LayoutWide:
		v.Wides = Extend(v.Wides, n)
	case types.LayoutBytes, types.LayoutList:
		v.Spans = Extend(v.Spans, n)
	case types.LayoutStruct:
		v.rows += n
		for _, c := range v.Children {
			c.Grow(n)
		}
	}
}

// AppendNulls appends n NULL rows.
func (v *Vector) AppendNulls(n int) {
	first := v.Len()
	v.Grow(n)
	nulls := v.NullMask()[first:]
	for i := range nulls {
		nulls[i] = true
	}
}

func appendRows[T any](to, from []T, rows Selection) []T {
	to = reserve(to, len(rows))
	Pick(to[len(to):], from, rows)
	return to[:len(to)+len(rows)]
}

func appendAll[T any](to, from []T) []T { return append(reserve(to, len(from)), from...) }
