package json

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/format/bytemask"
	"github.com/howdah-mr/howdah/internal/format/text"
	"github.com/howdah-mr/howdah/internal/jsontext"
	"github.com/howdah-mr/howdah/internal/vector"
)

// A cutter cuts chunks of lines into the JSON text of each column's value.
type cutter struct {
	*files
	req    *format.Request
	source text.Source
	object *object

	rows    text.Rows
	records []vector.Span
	words   []bytemask.Word // in which Quote has only the quotes that are not escaped
}

func (c *cutter) next() (*text.Rows, error) {
	chunk, err := c.source.Next()
	if err != nil {
		return nil, err
	}
	c.words = bytemask.Classify(c.words, chunk.Data, '"', ',', '\\')
	dropEscapedQuotes(c.words)
	records := chunk.Records
	if records == nil {
		records = c.findLines(chunk.Data)
	}
	rows := &c.rows
	rows.Chunk, rows.Starts, rows.Fields = chunk, rows.Starts[:0], vector.Resize(rows.Fields, len(records)*rows.Width)
	for _, record := range records {
		fields := rows.Fields[len(rows.Starts)*rows.Width:][:rows.Width]
		rows.Starts = append(rows.Starts, record.Start)
		if !c.cutAlike(record, fields) {
			if err := c.cutAny(record, fields); err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

// dropEscapedQuotes clears each quote that follows an odd run of backslashes. Adding a run's first
// bit to the run carries to the byte after it, and the parities of the two places tell its length.
func dropEscapedQuotes(words []bytemask.Word) {
	const evenBits = 0x5555555555555555
	var firstEscaped uint64
	for i := range words {
		backslashes := words[i].Escape &^ firstEscaped
		follows := backslashes<<1 | firstEscaped
		var sum uint64
		sum, firstEscaped = bits.Add64(backslashes&^evenBits&^follows, backslashes, 0)
		words[i].Quote &^= (evenBits ^ sum<<1) & follows
	}
}

func (c *cutter) findLines(data []byte) []vector.Span {
	lines, start := c.records[:0], 0
	for i := range c.words {
		for ends := c.words[i].LineEnd; ends != 0; ends &= ends - 1 {
			end := 64*i + bits.TrailingZeros64(ends)
			if end > start || end == 0 || data[end] == '\r' || data[end-1] != '\r' { // not the rest of a CRLF
				lines = append(lines, vector.Span{Start: uint32(start), Len: uint32(end - start)})
			}
			start = end + 1
		}
	}
	if start < len(data) {
		lines = append(lines, vector.Span{Start: uint32(start), Len: uint32(len(data) - start)})
	}
	c.records = lines
	return lines
}

// cutAlike cuts a line that has the keys of those before it, or the first of them, spelled the
// same. It reports false for any other, and near the end of the chunk.
func (c *cutter) cutAlike(record vector.Span, fields []vector.Span) bool {
	data, words, at, end := c.rows.Data, c.words, int(record.Start), int(record.End())
	if end+16 > len(data) || data[at] != '{' {
		return false
	}
	markAbsent(fields, at)
	for n := range c.object.expected {
		key := &c.object.expected[n]
		if at++; data[at] == ' ' {
			at++
		}
		start := at + len(key.spelling)
		if start >= end {
			return false
		}
		found := data[at : at+16]
		if (binary.LittleEndian.Uint64(found)^key.words[0])&key.masks[0]|(binary.LittleEndian.Uint64(found[8:])^key.words[1])&key.masks[1] != 0 ||
			len(key.spelling) > 16 && !key.starts(data[at:]) {
			return false
		}
		switch first := data[start]; {
		case first == '"':
			at = afterQuote(words, start+1)
		case '0' <= first && first <= '9':
			at = afterDigits(data, start+1)
		default:
			at = skipValue(data[:end], start)
		}
		if uint(at) >= uint(end) {
			return false
		}
		if uint(key.field) < uint(len(fields)) {
			fields[key.field] = vector.Span{Start: uint32(start), Len: uint32(at - start)}
		}
		if data[at] != ',' {
			return data[at] == '}' && at+1 == end
		}
	}
	return false
}

// afterQuote returns the position after the first quote from at on, or -1.
func afterQuote(words []bytemask.Word, at int) int {
	from := ^uint64(0) << (uint(at) % 64)
	for i := uint(at) / 64; i < uint(len(words)); i, from = i+1, ^uint64(0) {
		if quotes := words[i].Quote & from; quotes != 0 {
			return int(64*i) + bits.TrailingZeros64(quotes) + 1
		}
	}
	return -1
}

// afterDigits passes the bytes from '.' to '9', eight at a time, or returns -1 near the end of data.
func afterDigits(data []byte, at int) int {
	const everyByte = 0x0101010101010101
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		if others := ((word - '.'*everyByte) | (word + (0x7f-'9')*everyByte) | word) & (0x80 * everyByte); others != 0 {
			return at + bits.TrailingZeros64(others)/8
		}
	}
	return -1
}

// cutAny cuts the line that is the last of the rows, and drops it if it is blank.
func (c *cutter) cutAny(record vector.Span, fields []vector.Span) error {
	line, row := c.rows.Data[:record.End()], len(c.rows.Starts)-1
	start := jsontext.SkipSpace(line, int(record.Start))
	switch end := c.object.cut(line, start, fields); {
	case start == len(line):
		if !c.is("text.null.empty.line", "true") {
			c.rows.Starts = c.rows.Starts[:row]
		}
	case end >= 0 && jsontext.SkipSpace(line, end) == len(line):
	case c.is("ignore.malformed.json", "true"):
		markAbsent(fields, start)
	case line[start] == '[' || len(bytes.TrimSpace(line[start:])) == 1:
		return text.RecordError(c.req, c.rows.FileOffset(row), "JsonSerDe needs one whole object on each line, not an array or indented JSON; jq -c makes that", line[start:])
	default:
		return text.RecordError(c.req, c.rows.FileOffset(row), "the line is not one JSON object", line[start:])
	}
	return nil
}
