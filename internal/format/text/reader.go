package text

import (
	"errors"
	"io"

	"github.com/howdah-mr/howdah/internal/codec/lines"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// A Chunk is one or more records, borrowed until the next is asked for.
type Chunk struct {
	Data    []byte
	Offset  int64         // of Data in the file
	Records []vector.Span // ascending; nil if Data is whole lines with their line ends
	Offsets []int64       // where each of Records starts in the file; nil if that follows from Offset
}

// AppendRecords appends where each record lies in Data, without its line end.
func (c Chunk) AppendRecords(to []vector.Span) []vector.Span {
	if c.Records != nil {
		return append(to, c.Records...)
	}
	for rest := c.Data; len(rest) > 0; {
		line, after := lines.Cut(rest)
		to = append(to, vector.Span{Start: uint32(len(c.Data) - len(rest)), Len: uint32(len(line))})
		rest = after
	}
	return to
}

// A Source yields the records of a piece of a file, and then io.EOF.
type Source interface {
	Next() (Chunk, error)
	io.Closer
}

// NewReader reads all the columns of the lines in a stream, such as a script's output.
// problems may be nil; name stands for the stream in them.
func (c *Codec) NewReader(stream io.Reader, name string, problems *format.Problems) format.Reader {
	req := &format.Request{Path: name, Problems: problems}
	for i := range c.columns {
		req.Columns = append(req.Columns, i)
	}
	r := c.newReader(&lineSource{lines: lines.NewReader(stream), to: noEnd}, req)
	r.firstLine = 1
	return r
}

// NewRecordReader decodes the records of source as req asks. Closing it closes source.
func (c *Codec) NewRecordReader(source Source, req *format.Request) format.Reader {
	return c.newReader(source, req)
}

// The values of reader.firstLine that are no line number, as in [format.Problem].
const (
	lineUnknown = 0
	noLines     = -1
)

type reader struct {
	codec  *Codec
	req    *format.Request
	source Source
	table  *table

	firstLine   int64 // the number of the chunk's first line
	atFileStart bool  // the next chunk is the first of a text file
	base, rows  int   // the batch, within the chunk

	decoders []*Decoder // nil for the offset column
	offsets  *vector.Vector
	fields   []vector.Span
}

func (c *Codec) newReader(source Source, req *format.Request) *reader {
	r := &reader{codec: c, req: req, source: source, firstLine: noLines, decoders: make([]*Decoder, len(req.Columns))}
	width := 0
	for i, column := range req.Columns {
		if column == format.OffsetColumn {
			r.offsets = vector.New(types.BigInt)
			continue
		}
		r.decoders[i] = c.NewDecoder(column)
		width = max(width, column+1)
	}
	r.table = newTable(c, width)
	return r
}

func (r *reader) Next() (int, error) {
	r.base += r.rows
	r.rows = 0
	for r.base == r.table.rows {
		chunk, err := r.source.Next()
		if errors.Is(err, io.EOF) {
			return 0, nil
		} else if err != nil {
			return 0, err
		}
		if r.firstLine > 0 {
			r.firstLine += int64(r.table.rows)
		}
		r.table.load(chunk)
		r.base = 0
		r.inspect()
	}
	// Equal batches, so that a chunk does not end in a tiny one.
	left, most := r.table.rows-r.base, r.req.BatchRows()
	batches := (left + most - 1) / most
	r.rows = (left + batches - 1) / batches
	return r.rows, nil
}

func (r *reader) Column(i int, rows vector.Selection) (*vector.Vector, error) {
	n := r.rows
	if rows != nil {
		n = len(rows)
	}
	d := r.decoders[i]
	if d == nil {
		return r.offsetColumn(rows), nil
	}
	buffer := &r.fields // shared, to stay in the nearest cache
	if d.keepsFields() {
		buffer = &d.out.Spans
	}
	*buffer = vector.Resize(*buffer, n)
	r.table.column(*buffer, r.req.Columns[i], r.base, rows)
	v, bad := d.Decode(r.table.chunk.Data, *buffer)
	r.req.Problems.Add(bad.Count, func() format.Problem { return r.badField(bad, r.req.Columns[i]) })
	return v, nil
}

func (r *reader) offsetColumn(rows vector.Selection) *vector.Vector {
	r.offsets.Reset(r.rows)
	for i := range r.rows {
		r.offsets.Ints[i] = r.table.offset(r.base + i)
	}
	if rows != nil {
		r.offsets.Ints = vector.Pick(r.offsets.Ints, r.offsets.Ints, rows)
	}
	return r.offsets
}

func (r *reader) Close() error {
	if r.table == nil {
		return nil
	}
	r.table.release()
	r.table = nil
	return r.source.Close()
}
