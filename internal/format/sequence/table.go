package sequence

import (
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

// NewTable returns the format of a table whose rows are the values of SequenceFiles, as c encodes them. Keys are ignored.
func NewTable(c *text.Codec) format.Format { return table{"SEQUENCEFILE", c} }

type table struct {
	blockfile.Kind
	codec *text.Codec
}

func (t table) Open(req *format.Request) (format.Reader, error) {
	if err := t.Check(req.File); err != nil {
		return nil, err
	}
	r, err := NewReader(req.File, req.File.Size(), req.Start, req.Length)
	if err != nil {
		return nil, err
	}
	if r.Value != Text && r.Value != Bytes {
		return nil, fmt.Errorf("the file's values are %s, but a table's rows must be Text or BytesWritable", r.Value)
	}
	return t.codec.With(req.Conf).NewRecordReader(&values{reader: r}, req), nil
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
	compression, err := text.OutputCodec(cfg)
	return &rowWriter{Writer: NewWriter(w, NewHeader(Bytes, Text, compression, cfg)), encoder: t.codec.With(cfg).NewEncoder()}, err
}

type rowWriter struct {
	*Writer
	encoder       *text.Encoder
	record, value []byte
}

func (w *rowWriter) Write(b *vector.Batch) (err error) {
	emptyKey := make([]byte, 4)
	for row := 0; row < b.Rows && err == nil; row++ {
		if w.record, err = w.encoder.AppendRecord(w.record[:0], b, row); err == nil {
			w.value = writable.AppendText(w.value[:0], w.record)
			err = w.Append(emptyKey, w.value)
		}
	}
	return err
}
