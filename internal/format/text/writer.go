package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/howdah-mr/howdah/internal/codec"
	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/vector"
)

var compressOutput = conf.Bool("hive.exec.compress.output", false,
	"Whether queries compress the text, sequence, RC and Avro files that they write.")

// OutputCodec returns the codec that cfg asks a query's files to have, or nil for none.
func OutputCodec(cfg *conf.Conf) (*codec.Codec, error) {
	if !compressOutput.Get(cfg) {
		return nil, nil
	}
	return codec.ForClass(codec.OutputClass.Get(cfg))
}

// Suffix implements [format.Format].
func (l *Layout) Suffix(cfg *conf.Conf) string {
	if c, _ := OutputCodec(cfg); c != nil { // Create reports an unknown codec
		return c.Suffix
	}
	return ""
}

// CreateLines starts a file of the lines that appendLines makes of each batch. Where readers
// will skip lines, it writes some: names and then empty lines above, and empty lines below.
func (l *Layout) CreateLines(w io.Writer, cfg *conf.Conf, names string, appendLines func([]byte, *vector.Batch) ([]byte, error)) (format.Writer, error) {
	c, err := OutputCodec(cfg)
	if err != nil {
		return nil, err
	}
	lineEnd := cmp.Or(l.lineEnd, "\n")
	out := &writer{layout: l, to: w, appendLines: appendLines, footer: strings.Repeat(lineEnd, l.footer)}
	if c != nil {
		out.compressor = c.NewWriter(w)
		out.to = out.compressor
	}
	if l.charset != nil {
		out.encoder = l.charset.NewEncoder()
	}
	if l.header > 0 {
		out.text = []byte(names + strings.Repeat(lineEnd, l.header))
	}
	return out, nil
}

const (
	flushSize      = 256 << 10
	compressorSize = 1 << 20 // about what the codecs hold
)

type writer struct {
	layout      *Layout
	to          io.Writer
	compressor  io.WriteCloser
	encoder     *encoding.Encoder
	appendLines func([]byte, *vector.Batch) ([]byte, error)
	footer      string

	text, encoded []byte
}

func (w *writer) Write(b *vector.Batch) (err error) {
	if w.text, err = w.appendLines(w.text, b); err != nil || len(w.text) < flushSize {
		return err
	}
	return w.flush()
}

func (w *writer) flush() error {
	data := w.text
	w.text = w.text[:0]
	if len(data) == 0 {
		return nil
	}
	if w.encoder != nil {
		if err := w.encode(data); err != nil {
			return err
		}
		data = w.encoded
	}
	_, err := w.to.Write(data)
	return err
}

// encode converts text without resetting the encoder, which would repeat a byte order mark.
func (w *writer) encode(text []byte) error {
	const mostPerByte = 4
	w.encoded = vector.Resize(w.encoded, mostPerByte*(len(text)+1))
	n, used, err := w.encoder.Transform(w.encoded, text, true)
	w.encoded = w.encoded[:n]
	if err == nil || errors.Is(err, transform.ErrShortDst) {
		return err
	}
	r, _ := utf8.DecodeRune(text[used:])
	line, _, _ := bytes.Cut(text[bytes.LastIndexByte(text[:used], '\n')+1:], []byte("\n"))
	return fmt.Errorf("the row %s holds %q, which the table's serialization.encoding, %s, cannot spell", quote(line), r, w.layout.charsetName)
}

func (w *writer) Buffered() int64 {
	size := int64(cap(w.text) + cap(w.encoded))
	if w.compressor != nil {
		size += compressorSize
	}
	return size
}

func (w *writer) Close() error {
	w.text = append(w.text, w.footer...)
	err := w.flush()
	if w.compressor != nil {
		err = errors.Join(err, w.compressor.Close())
	}
	return err
}
