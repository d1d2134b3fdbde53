package vector

import (
	"unsafe"

	"github.com/howdah-mr/howdah/internal/memory"
	"github.com/howdah-mr/howdah/internal/types"
)

// A page is a batch as one run of bytes, for the shuffle, scratch data and spills. It holds
// the row count and then each vector's slices, each as a count and the elements as they lie
// in memory, padded to eight bytes. Pages last only as long as a query, and every platform
// that we build for is little-endian, so the form needs neither a version nor a byte order.
const pageAlignment = 8

// Page encodes b. Its vectors should have been filled by Append, since all that their spans
// may point into is written.
func (b *Batch) Page() []byte {
	page := appendCount(memory.Mapped[byte](b.PageSize())[:0], b.Rows)
	for _, c := range b.Columns {
		page = c.appendTo(page)
	}
	return page
}

// PageSize returns a close upper bound on the length of [Batch.Page].
func (b *Batch) PageSize() int {
	size := pageAlignment
	for _, c := range b.Columns {
		size += c.pageSize()
	}
	return size
}

func (v *Vector) pageSize() int {
	size := 4*pageAlignment + padded(len(v.Nulls)) + padded(len(v.Bools)) + padded(len(v.Bytes)) +
		8*(len(v.Ints)+len(v.Floats)+len(v.Spans)) + 16*len(v.Wides)
	for _, c := range v.Children {
		size += c.pageSize()
	}
	return size
}

func (v *Vector) appendTo(page []byte) []byte {
	page = appendSlice(page, v.Nulls)
	switch v.Type.Layout() {
	case types.LayoutBool:
		page = appendSlice(page, v.Bools)
	case types.LayoutInt:
		page = appendSlice(page, v.Ints)
	case types.LayoutFloat:
		page = appendSlice(page, v.Floats)
	case types.LayoutWide:
		page = appendSlice(page, v.Wides)
	case types.LayoutBytes, types.LayoutList:
		page = appendSlice(appendSlice(page, v.Spans), v.Bytes)
	case types.LayoutStruct:
		page = appendCount(page, v.rows)
	}
	for _, c := range v.Children {
		page = c.appendTo(page)
	}
	return page
}

// PageReader shows pages as batches without copying them.
type PageReader struct{ batch *Batch }

// NewPageReader returns a reader for pages with the given columns.
func NewPageReader(columns []*types.Type) PageReader { return PageReader{NewBatch(columns)} }

// Read returns the batch in page, which must be aligned to eight bytes. The
// batch is read-only and valid until the next call.
func (r PageReader) Read(page []byte) *Batch {
	r.batch.Rows, page = readCount(page)
	for _, c := range r.batch.Columns {
		page = c.readFrom(page)
	}
	return r.batch
}

func (v *Vector) readFrom(page []byte) []byte {
	v.Nulls, page = readSlice[bool](page)
	switch v.Type.Layout() {
	case types.LayoutBool:
		v.Bools, page = readSlice[bool](page)
	case types.LayoutInt:
		v.Ints, page = readSlice[int64](page)
	case types.LayoutFloat:
		v.Floats, page = readSlice[float64](page)
	case types.LayoutWide:
		v.Wides, page = readSlice[types.Int128](page)
	case types.LayoutBytes, types.LayoutList:
		v.Spans, page = readSlice[Span](page)
		v.Bytes, page = readSlice[byte](page)
	case types.LayoutStruct:
		v.rows, page = readCount(page)
	}
	for _, c := range v.Children {
		page = c.readFrom(page)
	}
	return page
}

func appendCount(page []byte, n int) []byte { return append(page, asBytes([]int64{int64(n)})...) }

func readCount(page []byte) (int, []byte) {
	return int(fromBytes[int64](page[:pageAlignment])[0]), page[pageAlignment:]
}

func appendSlice[T any](page []byte, s []T) []byte {
	page = append(appendCount(page, len(s)), asBytes(s)...)
	return page[:padded(len(page))]
}

func readSlice[T any](page []byte) ([]T, []byte) {
	n, page := readCount(page)
	size := n * int(unsafe.Sizeof(*new(T)))
	return fromBytes[T](page[:size]), page[padded(size):]
}

func padded(n int) int { return (n + pageAlignment - 1) &^ (pageAlignment - 1) }

func asBytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(*new(T))))
}

func fromBytes[T any](b []byte) []T {
	if len(b) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(*new(T))))
}
