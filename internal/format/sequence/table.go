package sequence

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/format/blockfile"
	"github.com/howdah-mr/howdah/internal/format/text"
	"github.com/howdah-mr/howdah/internal/hadoop/writable"
	"github.com/howdah-mr/howdah/internal/vector"
)

// Container is the [text.Container] of a table whose records are the values of SequenceFiles. Keys are ignored.
type Container struct{ blockfile.Kind }

// NewContainer returns the container.
func NewContainer() Container { return Container{"SEQUENCEFILE"} }

// OpenLines implements [text.Container].
func (c Container) OpenLines(req *format.Request) (text.Source, error) {
	if err := c.Check(req.File); err != nil {
		return nil, err
	}
	r, err := NewReader(req.File, req.File.Size(), req.Start, req.Length)
	if err != nil {
		return nil, err
	}
	if r.Value != Text && r.Value != Bytes {
		return nil, fmt.Errorf("the file's values are %s, but a table's rows must be Text or BytesWritable", r.Value)
	}
	return &values{reader: r}, nil
}

// CreateLines implements [text.Container].
func (Container) CreateLines(w io.Writer, cfg *conf.Conf, _ string, appendLines func([]byte, *vector.Batch) ([]byte, error)) (format.Writer, error) {
	var lines []byte
	return newRowWriter(w, cfg, func(to []byte, b *vector.Batch, row int) (_ []byte, err error) {
		if row == 0 {
			lines, err = appendLines(nil, b)
		}
		var line []byte
		line, lines, _ = bytes.Cut(lines, []byte("\n"))
		return append(to, line...), err
	})
}

// NewTable returns the format of such a table whose rows c encodes.
func NewTable(c *text.Codec) format.Format { return table{NewContainer(), c} }

type table struct {
	Container
	codec *text.Codec
}

func (t table) Open(req *format.Request) (format.Reader, error) {
	source, err := t.OpenLines(req)
	if err != nil {
		return nil, err
	}
	return t.codec.With(req.Conf).NewRecordReader(source, req), nil
}

// values gathers records into chunks.
type values struct {
	reader *Reader
	chunk  text.Chunk
}

func (v *values) Next() (text.Chunk, error) {
	const chunkSize = 256 << 10
	c := &v.chunk
	c.Data, c.Records, c.Offsets = c.Data[:0], c.Records[:0], c.Offsets[:0]
	for len(c.Data) < chunkSize {
		_, value, err := v.reader.Next()
		if errors.Is(err, io.EOF) && len(c.Records) > 0 {
			break
		} else if err != nil {
			return text.Chunk{}, err
		}
		record, ok := v.reader.Value.Contents(value)
		if !ok {
			return text.Chunk{}, v.reader.in.Failf("a value does not have the length that it states")
		}
		c.Records = append(c.Records, vector.Span{Start: uint32(len(c.Data)), Len: uint32(len(record))})
		c.Offsets = append(c.Offsets, v.reader.Offset())
		c.Data = append(append(c.Data, record...), '\n') // gives an empty record a position of its own
	}
	return *c, nil
}

func (v *values) Close() error { return nil }

func (t table) Create(w io.Writer, cfg *conf.Conf) (format.Writer, error) {
	return newRowWriter(w, cfg, t.codec.With(cfg).NewEncoder().AppendRecord)
}

// A rowEncoder is called for the rows of a batch in order.
type rowEncoder func(to []byte, b *vector.Batch, row int) ([]byte, error)

func newRowWriter(w io.Writer, cfg *conf.Conf, encode rowEncoder) (format.Writer, error) {
	compression, err := text.OutputCodec(cfg)
	return &rowWriter{Writer: NewWriter(w, NewHeader(Bytes, Text, compression, cfg)), encode: encode}, err
}

type rowWriter struct {
	*Writer
	encode        rowEncoder
	record, value []byte
}

func (w *rowWriter) Write(b *vector.Batch) (err error) {
	emptyKey := make([]byte, 4)
	for row := 0; row < b.Rows && err == nil; row++ {
		if w.record, err = w.encode(w.record[:0], b, row); err == nil {
			w.value = writable.AppendText(w.value[:0], w.record)
			err = w.Append(emptyKey, w.value)
		}
	}
	return err
}
