package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/howdah-mr/howdah/internal/codec"
	"github.com/howdah-mr/howdah/internal/codec/lines"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/fs"
	"github.com/howdah-mr/howdah/internal/vector"
)

// Layout says how a text file holds records, whatever its SerDe: as lines between a header
// and a footer, in some character set, perhaps compressed. It has those methods of
// [format.Format] that do not depend on the SerDe.
type Layout struct {
	header, footer int
	lineEnd        string // textinputformat.record.delimiter, if the table sets it
	charset        encoding.Encoding
	charsetName    string
	wide           bool // the character set does not spell a line end as ASCII does
}

// NewLayout returns the layout that a table's properties describe.
func NewLayout(s *format.Storage) (*Layout, error) {
	l := &Layout{
		lineEnd:     s.Properties[lines.Delimiter.Name()],
		charsetName: s.Properties["serialization.encoding"],
	}
	var headerErr, footerErr, charsetErr error
	l.header, headerErr = lineCount(s.Properties, "skip.header.line.count")
	l.footer, footerErr = lineCount(s.Properties, "skip.footer.line.count")
	if l.charset, charsetErr = findCharset(l.charsetName); l.charset != nil {
		lineEnd, _ := l.charset.NewEncoder().String("\n")
		l.wide = lineEnd != "\n"
	}
	return l, errors.Join(headerErr, footerErr, charsetErr)
}

func lineCount(properties map[string]string, name string) (int, error) {
	text, ok := properties[name]
	if !ok {
		return 0, nil
	}
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 24)
	if err != nil {
		return 0, fmt.Errorf("the table property %s is %q; want a number of lines", name, text)
	}
	return int(n), nil
}

// Splittable implements [format.Format].
func (l *Layout) Splittable(path string) bool {
	return !l.wide && !l.needsWhole(path) && lines.Splittable(path, l.lineEnd)
}

// needsWhole reports whether there is a header or footer whose place a piece of the file cannot tell.
func (l *Layout) needsWhole(path string) bool {
	return l.header+l.footer > 0 && codec.ForFile(path) != nil
}

// Check implements [format.Format].
func (l *Layout) Check(file fs.File) error { return format.CheckMagic(file, "TEXTFILE") }

// Summarize implements [format.Format].
func (l *Layout) Summarize(*format.Request) (*format.Summary, error) { return nil, nil }

const noEnd = math.MaxInt64

// OpenLines returns the records in the piece of a file that req names, as UTF-8.
func (l *Layout) OpenLines(req *format.Request) (Source, error) {
	if req.Start == 0 {
		if err := l.Check(req.File); err != nil {
			return nil, err
		}
	}
	s := &lineSource{lineEnd: []byte(l.lineEndFor(req)), to: noEnd}
	var err error
	if l.header > 0 {
		s.from, err = l.headerEnd(req)
	}
	if l.footer > 0 && err == nil {
		s.to, err = l.footerStart(req)
	}
	if err != nil {
		return nil, err
	}
	if l.charset != nil && !l.wide {
		s.decoder = l.charset.NewDecoder()
	}
	if s.lines, err = l.openRange(req, req.Start, req.Length); err != nil {
		return nil, err
	}
	return s, nil
}

func (l *Layout) lineEndFor(req *format.Request) string {
	if l.lineEnd != "" {
		return l.lineEnd
	}
	return lines.Delimiter.Get(req.Conf)
}

func (l *Layout) openRange(req *format.Request, start, length int64) (*lines.Reader, error) {
	if l.needsWhole(req.Path) {
		length = req.File.Size() * int64(vector.Bit(start == 0))
	}
	if !l.wide {
		return lines.NewSplitReader(req.File, req.File.Size(), req.Path, start, length, l.lineEndFor(req))
	}
	if l.lineEndFor(req) != "" || codec.ForFile(req.Path) != nil {
		return nil, fmt.Errorf("text in %s can be neither compressed nor cut at %s; convert it to UTF-8", l.charsetName, lines.Delimiter.Name())
	}
	return lines.NewReader(transform.NewReader(fs.NewReader(req.File), withoutMark(l.charset))), nil
}

// headerEnd returns the offset of the first line after the header.
func (l *Layout) headerEnd(req *format.Request) (int64, error) {
	r, err := l.openRange(req, 0, req.File.Size())
	if err != nil {
		return 0, err
	}
	defer r.Close()
	for range l.header + 1 {
		if _, err := r.Next(); errors.Is(err, io.EOF) {
			return noEnd, nil
		} else if err != nil {
			return 0, err
		}
	}
	return r.Offset(), nil
}

// footerStart returns the offset of the footer's first line, reading ever more of the file's end.
func (l *Layout) footerStart(req *format.Request) (int64, error) {
	size := req.File.Size()
	for tail := int64(4 << 10); ; tail *= 8 {
		if tail > size || !l.Splittable(req.Path) || !lines.Splittable(req.Path, l.lineEndFor(req)) {
			tail = size
		}
		offsets, err := l.lastLines(req, size-tail)
		switch {
		case err != nil:
			return 0, err
		case len(offsets) == l.footer:
			return offsets[0], nil
		case tail == size:
			return 0, nil
		}
	}
}

// lastLines returns the offsets of as many lines after start as the footer has, or of all if they are fewer.
func (l *Layout) lastLines(req *format.Request, start int64) ([]int64, error) {
	r, err := l.openRange(req, start, req.File.Size()-start)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var offsets []int64
	for {
		if _, err := r.Next(); errors.Is(err, io.EOF) {
			return offsets, nil
		} else if err != nil {
			return nil, err
		}
		offsets = append(offsets[max(len(offsets)+1-l.footer, 0):], r.Offset())
	}
}

// lineSource yields the lines that start from offset from up to offset to.
type lineSource struct {
	lines    *lines.Reader
	from, to int64
	lineEnd  []byte            // empty for the usual ones
	decoder  *encoding.Decoder // nil for UTF-8

	records []vector.Span
	offsets []int64
	decoded []byte
}

func (s *lineSource) Next() (Chunk, error) {
	for {
		data, err := s.lines.Chunk()
		start := s.lines.Offset()
		if err != nil {
			return Chunk{}, err
		} else if start >= s.to {
			return Chunk{}, io.EOF
		}
		from, to := max(s.from, start), min(s.to, start+int64(len(data)))
		if from >= to {
			continue
		}
		chunk := Chunk{Data: data[from-start : to-start], Offset: from}
		if len(s.lineEnd) > 0 {
			chunk.Records = s.cutRecords(chunk.Data)
		}
		if s.decoder != nil {
			return s.decode(chunk)
		}
		return chunk, nil
	}
}

func (s *lineSource) cutRecords(data []byte) []vector.Span {
	s.records = s.records[:0]
	for rest := data; len(rest) > 0; {
		record, after, _ := bytes.Cut(rest, s.lineEnd)
		s.records = append(s.records, vector.Span{Start: uint32(len(data) - len(rest)), Len: uint32(len(record))})
		rest = after
	}
	return s.records
}

// decode converts each record by itself, as a damaged character must not swallow a line end.
func (s *lineSource) decode(chunk Chunk) (Chunk, error) {
	s.records, s.offsets, s.decoded = chunk.AppendRecords(s.records[:0]), s.offsets[:0], s.decoded[:0]
	for i, record := range s.records {
		start := len(s.decoded)
		var err error
		if s.decoded, _, err = transform.Append(s.decoder, s.decoded, chunk.Data[record.Start:record.End()]); err != nil {
			return Chunk{}, err
		}
		s.records[i] = vector.Span{Start: uint32(start), Len: uint32(len(s.decoded) - start)}
		s.offsets = append(s.offsets, chunk.Offset+int64(record.Start))
		s.decoded = append(s.decoded, '\n') // gives an empty record a position of its own
	}
	return Chunk{Data: s.decoded, Offset: chunk.Offset, Records: s.records, Offsets: s.offsets}, nil
}

func (s *lineSource) Close() error { return s.lines.Close() }
