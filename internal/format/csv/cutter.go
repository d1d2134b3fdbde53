package csv

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/howdah-mr/howdah/internal/codec/lines"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/format/text"
	"github.com/howdah-mr/howdah/internal/vector"
)

// A cutter finds the records and fields in chunks of lines. A field points into its chunk;
// the few records that need unescaping are rewritten where they lie.
type cutter struct {
	*files
	req     *format.Request
	source  text.Source
	atStart bool

	rows    text.Rows
	marks   []uint32
	record  record
	pending text.Chunk // the start of a record whose end is in a later chunk
	joined  []byte
}

const strayQuote = "a quoted field starts here but does not end properly; is a quote missing, or should quoteChar be another character?"

func (c *cutter) next() (*text.Rows, error) {
	if err := c.load(); err != nil {
		return nil, err
	}
	data := c.rows.Data
	c.rows.Starts, c.rows.Fields = c.rows.Starts[:0], c.rows.Fields[:0]
	c.marks = text.Marks(c.marks, data, c.separator)
	if c.atStart {
		c.atStart = false
		c.inspect(data)
	}
	marks, escape := c.marks, -1
	for start := 0; start < len(data); {
		if escape < start {
			escape = start + indexOrEnd(data[start:], c.escape)
		}
		if start, marks = c.cutPlain(start, escape, marks); start == len(data) {
			break
		}
		end, err := c.cutAny(start)
		if err != nil {
			return nil, err
		}
		for start = end; int(marks[0]) < start; {
			marks = marks[1:]
		}
	}
	return &c.rows, nil
}

func indexOrEnd(data []byte, b byte) int {
	if i := bytes.IndexByte(data, b); i >= 0 {
		return i
	}
	return len(data)
}

// load reads the next chunk, after what is pending.
func (c *cutter) load() error {
	chunk, err := c.source.Next()
	if err == io.EOF && len(c.pending.Data) > 0 {
		return text.RecordError(c.req, c.pending.Offset, strayQuote, c.pending.Data)
	} else if err != nil {
		return err
	}
	if c.rows.Chunk = chunk; len(c.pending.Data) == 0 && chunk.Records == nil {
		return nil
	}
	c.joined = append(c.joined[:0], c.pending.Data...)
	if chunk.Records == nil {
		c.joined = append(c.joined, chunk.Data...)
	}
	for _, line := range chunk.Records {
		c.joined = append(append(c.joined, chunk.Data[line.Start:line.End()]...), '\n')
	}
	if c.rows.Data = c.joined; len(c.pending.Data) > 0 {
		c.rows.Chunk = text.Chunk{Data: c.joined, Offset: c.pending.Offset}
	}
	c.pending.Data = c.pending.Data[:0]
	return nil
}

// cutPlain cuts records from start on, as long as each is one line before limit that has all the
// wanted fields and no quotes but those around a field. It returns where it stopped.
func (c *cutter) cutPlain(start, limit int, marks []uint32) (int, []uint32) {
	data, width, quote, separator := c.rows.Data, c.rows.Width, c.quote, c.separator
	for start < len(data) {
		n := len(c.rows.Fields)
		all := slices.Grow(c.rows.Fields, width)[:n+width]
		fields := all[n:]
		at, k, column := start, 0, 0
		for {
			end := int(marks[k])
			field := vector.Span{Start: uint32(at), Len: uint32(end - at)}
			if end >= limit {
				return start, marks
			}
			if first := data[at]; first == quote {
				closing := at + 1 + indexOrEnd(data[at+1:limit], quote)
				for ; end < closing && data[end] == separator; end = int(marks[k]) {
					k++
				}
				if end != closing+1 || end >= limit {
					return start, marks
				}
				field = vector.Span{Start: uint32(at + 1), Len: uint32(closing - at - 1)}
			} else if (first == ' ' || first == '\t') && bytes.IndexByte(data[at:end], quote) >= 0 {
				return start, marks
			}
			if column < len(fields) {
				fields[column] = field
			}
			if k, column, at = k+1, column+1, end+1; data[end] != separator {
				break
			}
		}
		if column < width || at == start+1 {
			return start, marks
		}
		if data[at-1] == '\r' && at < len(data) && data[at] == '\n' {
			k, at = k+1, at+1
		}
		c.rows.Fields, c.rows.Starts = all, append(c.rows.Starts, uint32(start))
		start, marks = at, marks[k:]
	}
	return start, marks
}

// cutAny cuts the record at start by the whole grammar, and returns where the next starts.
func (c *cutter) cutAny(start int) (int, error) {
	data, r := c.rows.Data, &c.record
	*r = record{text: r.text[:0], ends: r.ends[:0]}
	c.rows.Starts = append(c.rows.Starts, uint32(start))
	offset := c.rows.FileOffset(len(c.rows.Starts) - 1)
	line, rest := lines.Cut(data[start:])
	if len(line) > 0 {
		c.addLine(r, line)
	} else if len(c.columns) > 1 {
		c.note(offset, "an empty line was read as a row", "Remove such lines, or filter the rows out")
	}
	for lineStart := start; r.open; {
		lineEnd := len(data) - len(rest)
		if lineEnd-start > maxSpanning {
			return 0, text.RecordError(c.req, offset, fmt.Sprintf("quoted text that starts here runs on for more than %d MiB; is a quote missing?", maxSpanning>>20), data[start:])
		}
		if len(rest) == 0 {
			c.rows.Starts = c.rows.Starts[:len(c.rows.Starts)-1]
			c.pending.Data, c.pending.Offset = append(c.pending.Data[:0], data[start:]...), offset
			return len(data), nil
		}
		r.text, lineStart = append(r.text, data[lineStart+len(line):lineEnd]...), lineEnd
		if line, rest = lines.Cut(rest); !c.addLine(r, line) {
			return 0, text.RecordError(c.req, offset, strayQuote, data[start:])
		}
	}
	copy(data[start:], r.text)
	for column, from := 0, 0; column < c.rows.Width; column++ {
		field := vector.Span{Start: uint32(start), Len: text.Absent}
		if column < len(r.ends) {
			field, from = vector.Span{Start: uint32(start + from), Len: uint32(r.ends[column] - from)}, r.ends[column]
		}
		c.rows.Fields = append(c.rows.Fields, field)
	}
	return len(data) - len(rest), nil
}

func (c *cutter) note(offset int64, what, cause string) {
	c.req.Problems.Add(1, func() format.Problem {
		return format.Problem{Path: c.req.Path, Offset: offset, What: what, Cause: cause}
	})
}

// inspect reports the ways in which a file's first line shows that it is not as the table declares.
func (c *cutter) inspect(data []byte) {
	const skipHeader = "If the line is a header or a title, skip it with TBLPROPERTIES ('skip.header.line.count'='1')"
	line, rest := lines.Cut(data)
	var first record
	if c.addLine(&first, line); first.open || len(line) == 0 {
		return
	}
	var names strings.Builder
	for _, column := range c.columns {
		names.WriteString(column.Name)
	}
	other := bytes.IndexAny(line, ",;\t|")
	switch sample := data[:min(len(data), 16<<10)]; {
	case len(first.ends) == 1 && len(c.columns) > 1 && other >= 0 && line[other] != c.separator:
		c.note(c.rows.Offset, fmt.Sprintf("the line has no %q but has %q", c.separator, line[other]), fmt.Sprintf("Set the SerDe property 'separatorChar'=%q", line[other]))
	case strings.EqualFold(strings.ReplaceAll(string(first.text), " ", ""), names.String()):
		c.note(c.rows.Offset, "the columns' names were read as a row", skipHeader)
	case len(first.ends) < len(c.columns) && len(rest) > 0:
		c.note(c.rows.Offset, fmt.Sprintf("the line has %d fields, and the table %d columns", len(first.ends), len(c.columns)), skipHeader)
	case !utf8.Valid(sample[:bytes.LastIndexAny(sample, "\r\n")+1]):
		c.note(c.rows.Offset, "the file is not UTF-8", "Name its character set with the SerDe property 'serialization.encoding', such as 'windows-1252' or 'GBK'")
	}
}
