// Package regex reads the text files of Hive's RegexSerDe: a pattern matches each line, and its groups are the columns.
//
// A line that does not match is a row of NULLs, and is reported.
package regex

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/format/text"
	"github.com/howdah-mr/howdah/internal/javatext"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// timeLimit ends a match that backtracks without end.
const timeLimit = 10 * time.Second

type files struct {
	text.Container
	columns  []types.Field
	codec    *text.Codec
	pattern  *javatext.Regex
	template string
}

// New returns the format of s, whose records lie in container.
func New(s *format.Storage, container text.Container) (format.Format, error) {
	pattern, ok := s.Properties["input.regex"]
	if !ok {
		return nil, errors.New("RegexSerDe needs a pattern: add WITH SERDEPROPERTIES ('input.regex'='...')")
	}
	flags := "(?s)"
	if strings.EqualFold(s.Properties["input.regex.case.insensitive"], "true") {
		flags = "(?si)"
	}
	f := &files{Container: container, columns: s.Columns, template: s.Properties["output.format.string"]}
	var err error
	if f.pattern, err = javatext.CompileRegex(flags + pattern); err != nil {
		return nil, fmt.Errorf("input.regex: %w", err)
	}
	for _, column := range s.Columns {
		if column.Type.IsComplex() || column.Type.Kind == types.KindBinary {
			return nil, fmt.Errorf("column %s: RegexSerDe cannot hold %s", column.Name, column.Type)
		}
	}
	f.codec, err = text.NewLiteralCodec(s.Columns, s.Properties)
	return f, err
}

func (f *files) Open(req *format.Request) (format.Reader, error) {
	if groups := f.pattern.Groups(); groups != len(f.columns) {
		return nil, fmt.Errorf("input.regex has %d groups, but the table has %d columns; (?:...) groups without capturing", groups, len(f.columns))
	}
	source, err := f.OpenLines(req)
	if err != nil {
		return nil, err
	}
	c := &cutter{req: req, source: source, matcher: f.pattern.NewMatcher(timeLimit), rows: text.Rows{Width: text.Width(req)}}
	codec := f.codec.With(req.Conf)
	return text.NewFieldReader(f.columns, req, source, c.next, func(column int) text.FieldDecoder { return codec.NewDecoder(column) }), nil
}

type cutter struct {
	req     *format.Request
	source  text.Source
	matcher *javatext.Matcher
	rows    text.Rows
	records []vector.Span
}

func (c *cutter) next() (*text.Rows, error) {
	chunk, err := c.source.Next()
	if err != nil {
		return nil, err
	}
	rows := &c.rows
	rows.Chunk, rows.Starts, rows.Fields = chunk, rows.Starts[:0], rows.Fields[:0]
	c.records = chunk.AppendRecords(c.records[:0])
	for row, record := range c.records {
		rows.Starts = append(rows.Starts, record.Start)
		line := chunk.Data[record.Start:record.End()]
		matched := rows.Width == 0 || c.matcher.Match(unsafe.String(unsafe.SliceData(line), len(line)))
		if err := c.matcher.Err(); err != nil {
			return nil, text.RecordError(c.req, rows.FileOffset(row), "input.regex: "+err.Error(), line)
		}
		if !matched {
			c.req.Problems.Add(1, func() format.Problem {
				return format.Problem{Path: c.req.Path, Offset: rows.FileOffset(row), What: fmt.Sprintf("input.regex does not match the whole of %.120q", line)}
			})
		}
		for group := 1; group <= rows.Width; group++ {
			field := vector.Span{Start: record.Start, Len: text.Absent}
			if start, end := c.matcher.Span(group); matched && start >= 0 {
				field = vector.Span{Start: record.Start + uint32(start), Len: uint32(end - start)}
			}
			rows.Fields = append(rows.Fields, field)
		}
	}
	return rows, nil
}

// A piece of output.format.string is some text and then a column, or -1 for none.
type piece struct {
	text   string
	column int
}

// parseTemplate reads %s, %1$s and %%.
func parseTemplate(template string, columns int) (pieces []piece, err error) {
	for next := 0; template != ""; {
		before, rest, found := strings.Cut(template, "%")
		p := piece{before, -1}
		spec, after, isString := strings.Cut(rest, "s")
		switch number, err := strconv.Atoi(strings.TrimSuffix(spec, "$")); {
		case !found:
		case strings.HasPrefix(rest, "%"):
			p.text, after = p.text+"%", rest[1:]
		case isString && spec == "" && next < columns:
			p.column, next = next, next+1
		case isString && err == nil && strings.HasSuffix(spec, "$") && 1 <= number && number <= columns:
			p.column = number - 1
		default:
			return nil, fmt.Errorf("output.format.string: at %%%s: want %%s or %%N$s for one of %d columns", rest, columns)
		}
		pieces, template = append(pieces, p), after
	}
	if pieces == nil {
		return nil, errors.New("a RegexSerDe table can be read but not written, unless it has the SerDe property output.format.string")
	}
	return pieces, nil
}

func (f *files) Create(w io.Writer, cfg *conf.Conf) (format.Writer, error) {
	pieces, err := parseTemplate(f.template, len(f.columns))
	if err != nil {
		return nil, err
	}
	zone := types.Zone(cfg)
	return f.CreateLines(w, cfg, "", func(to []byte, b *vector.Batch) ([]byte, error) {
		for row := range b.Rows {
			start := len(to)
			for _, p := range pieces {
				switch to = append(to, p.text...); {
				case p.column < 0:
				case b.Columns[p.column].IsNull(row):
					to = append(to, "null"...)
				default:
					to = b.Columns[p.column].AppendText(to, row, zone)
				}
			}
			if bytes.ContainsAny(to[start:], "\r\n") {
				return nil, fmt.Errorf("the row %.120q holds a line end, and would be read back as two", to[start:])
			}
			to = append(to, '\n')
		}
		return to, nil
	})
}
