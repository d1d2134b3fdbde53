package text

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// This file explains why a file may not match its table. It never changes what is read.

const (
	sampleLines = 100 // how many of a file's first lines are looked at closely
	sampleBytes = 16 << 10

	removeLines = "Remove such lines, or filter the rows out"
	useCSV      = "DELIMITED tables know no quotes; use ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
)

// inspect reports what is odd about the chunk just loaded, though every field may parse.
func (r *reader) inspect() {
	if r.req.Problems == nil || r.firstLine == noLines {
		return
	}
	if r.atFileStart {
		r.atFileStart = false
		if f, ok := r.codec.inspect(r.sample()); ok {
			r.req.Problems.Add(1, func() format.Problem { return r.problem(f.row, f.what, r.withHeader(f.row, f.cause)) })
			return
		}
	}
	if blank := r.table.blank; len(r.codec.columns) > 1 {
		r.req.Problems.Add(len(blank), func() format.Problem {
			return r.problem(blank[0], "an empty line was read as a row", removeLines)
		})
	}
}

func (r *reader) sample() [][]byte {
	var sample [][]byte
	for row, size := 0, 0; row < min(r.table.rows, sampleLines) && size < sampleBytes; row++ {
		sample = append(sample, r.table.line(row))
		size += len(sample[row])
	}
	return sample
}

func (r *reader) problem(row int, what, cause string) format.Problem {
	p := format.Problem{Path: r.req.Path, Offset: r.table.offset(row), Line: r.firstLine, What: what, Cause: cause}
	if p.Line > 0 {
		p.Line += int64(row)
	}
	return p
}

// isHeader stands for the advice to skip every line up to a finding's.
const isHeader = "header"

func (r *reader) withHeader(row int, cause string) string {
	if cause != isHeader {
		return cause
	}
	return fmt.Sprintf("If the line is a header or a title, add TBLPROPERTIES ('skip.header.line.count'='%d')", r.firstLine+int64(row))
}

type finding struct {
	row         int
	what, cause string
}

// inspect looks for the ways in which people's files differ from what a table declares.
func (c *Codec) inspect(sample [][]byte) (finding, bool) {
	if f, ok := c.otherDelimiter(sample); ok {
		return f, true
	}
	rows := make([][][]byte, len(sample))
	var all [][]byte
	for i, line := range sample {
		first := len(all)
		all = c.appendFields(all, line)
		rows[i] = all[first:]
	}
	for row, fields := range rows {
		if c.areNames(fields) {
			return finding{row, "the columns' names were read as a row", isHeader}, true
		}
	}
	for row := range rows {
		if what, cause := c.oddLine(sample[row], rows, row); what != "" {
			return finding{row, what, cause}, true
		}
	}
	return finding{}, false
}

func (c *Codec) appendFields(fields [][]byte, line []byte) [][]byte {
	for rest := (vector.Span{Len: uint32(len(line))}); rest.Len != absent; {
		var field vector.Span
		field, rest = c.cut(line, rest, c.delimiter)
		fields = append(fields, line[field.Start:field.End()])
	}
	return fields
}

func (c *Codec) otherDelimiter(sample [][]byte) (finding, bool) {
	between := len(c.columns) - 1
	having := func(delimiter []byte, least int) (lines int) {
		for _, line := range sample {
			lines += vector.Bit(bytes.Count(line, delimiter) >= least)
		}
		return lines
	}
	if between == 0 || 2*having(c.delimiter, between) > len(sample) {
		return finding{}, false
	}
	isAbsent := having(c.delimiter, 1) == 0
	for _, candidate := range []byte("\x01\t|;, ") {
		other := []byte{candidate}
		cause := "Declare ROW FORMAT DELIMITED FIELDS TERMINATED BY " + literal(other)
		fitting := having(other, between)
		hasTitle := len(sample) > 2 && !bytes.Contains(sample[0], other)
		fits := fitting+vector.Bit(hasTitle) == len(sample) && having(other, between+2) == 0
		switch {
		case isAbsent && (fits || candidate != ' ' && 2*having(other, 1) > len(sample)):
			return finding{0, fmt.Sprintf("no line has the delimiter %s; they have %s", literal(c.delimiter), literal(other)), cause}, true
		case fits && candidate != ' ': // as where the declared delimiter is a decimal comma
			return finding{0, fmt.Sprintf("the lines have too few of the delimiter %s; they all have %s", literal(c.delimiter), literal(other)), cause}, true
		}
	}
	return finding{}, false
}

func (c *Codec) areNames(fields [][]byte) bool {
	return len(fields) >= len(c.columns) && slices.EqualFunc(fields[:len(c.columns)], c.columns, func(field []byte, column types.Field) bool {
		return strings.EqualFold(string(bytes.Trim(field, `" `)), column.Name) && (len(c.columns) > 1 || len(column.Name) > 1)
	})
}

func (c *Codec) oddLine(line []byte, rows [][][]byte, row int) (what, cause string) {
	fields, width := rows[row], len(c.columns)
	typical := len(rows[len(rows)/2])
	switch {
	case !utf8.Valid(line) && c.delimiter[0] < utf8.RuneSelf && !slices.ContainsFunc(c.columns, mayNotBeText):
		if bytes.HasPrefix(line, []byte("\x1f\x8b")) {
			return "the file holds gzip data", "Compression is known by a file's suffix: add .gz to its name"
		}
		return quote(line) + " is not UTF-8", "Name the file's character set, as in TBLPROPERTIES ('serialization.encoding'='windows-1252')"
	case width == 1:
		return "", ""
	case slices.ContainsFunc(fields, func(field []byte) bool { return bytes.HasPrefix(field, []byte(`"`)) }):
		return quote(line) + " has quoted fields, whose quotes were read as text", useCSV
	case len(fields) == 1 && len(bytes.TrimSpace(line)) == 0 && len(line) > 0:
		return "a blank line was read as a row", removeLines
	case row == 0 && len(fields) == 1 && typical >= width:
		return quote(line) + " has no delimiter, but was read as a row", isHeader
	case len(fields) > width && len(fields[width]) > 0 && !c.takesRest && slices.ContainsFunc(rows, func(other [][]byte) bool { return len(other) == width }):
		return fmt.Sprintf("%s has %d fields, where the table and other lines have %d", quote(line), len(fields), width),
			"If a value holds the delimiter, escape it and declare ESCAPED BY, or choose another delimiter"
	}
	return "", ""
}

func mayNotBeText(column types.Field) bool {
	return column.Type.Kind == types.KindBinary || column.Type.IsComplex()
}

func (r *reader) badField(bad Bad, column int) format.Problem {
	row := r.table.rowAt(bad.First.Start)
	what, cause := bad.Describe(r.table.chunk.Data, r.codec.columns[column].Name)
	text := r.table.chunk.Data[bad.First.Start:bad.First.End()]
	if cause == "" && r.firstLine == 1 && row <= 2 && !bytes.ContainsAny(text, "0123456789") {
		cause = r.withHeader(row, isHeader)
	}
	return r.problem(row, what, cause)
}

// Describe returns the What and the Cause of a [format.Problem] for the first bad field in data.
func (b Bad) Describe(data []byte, column string) (what, cause string) {
	text := data[b.First.Start:b.First.End()]
	return fmt.Sprintf("%s is not a valid %s (column %s), so it was read as NULL", quote(text), b.Type, column), likelyCause(string(text), b.Type)
}

func likelyCause(text string, t *types.Type) string {
	const asString = "declare the column STRING and convert it with "
	hasDigit := strings.ContainsAny(text, "0123456789")
	switch {
	case slices.Contains([]string{"null", "na", "n/a", "#n/a", "none", "nil", "-", `\n`}, strings.ToLower(text)):
		return "If it stands for NULL, declare NULL DEFINED AS " + literal([]byte(text))
	case text[0] == '"' || text[len(text)-1] == '"':
		return useCSV
	case strings.TrimSpace(text) != text:
		return "Blanks around a field count; " + asString + "trim()"
	case t.Kind == types.KindBoolean:
		return "Only true and false count; for 1, 0, t and f, SET hive.lazysimple.extended_boolean_literal=true"
	case !hasDigit:
		return ""
	case t.Kind == types.KindDate:
		return "Dates are spelled yyyy-MM-dd; " + asString + "to_date(from_unixtime(unix_timestamp(x, pattern)))"
	case t.Kind == types.KindTimestamp:
		return "Timestamps are spelled yyyy-MM-dd HH:mm:ss; name another pattern in the SerDe property timestamp.formats"
	case !t.IsNumeric():
		return ""
	case strings.Trim(text, "+-.0123456789") == "" && strings.Count(text, ".") < 2 && !strings.ContainsAny(text[1:], "+-"):
		return "The number is too large for the column; declare a wider type"
	case strings.Trim(text, "+-.,' \u00a0\u202f0123456789") == "":
		return "Numbers have a decimal point and no thousands separator; " + asString + "replace()"
	}
	return "Numbers have no unit or currency sign; " + asString + "regexp_replace()"
}

// quote spells the start of some text for a message.
func quote(text []byte) string {
	const most = 80
	if len(text) > most {
		return strconv.Quote(strings.ToValidUTF8(string(text[:most]), "")) + "..."
	}
	return strconv.Quote(string(text))
}

// literal spells text as a HiveQL string.
func literal(text []byte) string {
	out := []byte{'\''}
	for _, c := range text {
		switch {
		case c == '\t':
			out = append(out, `\t`...)
		case c < ' ':
			out = fmt.Appendf(out, `\%03o`, c)
		case c == '\'' || c == '\\':
			out = append(out, '\\', c)
		default:
			out = append(out, c)
		}
	}
	return string(out) + "'"
}
