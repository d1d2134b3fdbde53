package csv

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/howdah-mr/howdah/internal/codec/lines"
	"github.com/howdah-mr/howdah/internal/types"
)

// sampleLines is how many of a file's first lines are looked at closely.
const sampleLines = 20

// inspect looks in the first lines of a file for a sign that it is not as its table declares, and
// returns where that is. It never changes what is read.
func (f *files) inspect(data []byte) (at int, what, cause string) {
	const skipHeader = "If it belongs to a header or a title, skip more lines with TBLPROPERTIES ('skip.header.line.count'='N')"
	for n, rest := 0, data; n < sampleLines && len(rest) > 0; n++ {
		start := len(data) - len(rest)
		var line []byte
		var r record
		line, rest = lines.Cut(rest)
		if f.addLine(&r, line); r.open {
			break
		}
		switch fields := len(r.ends); {
		case !utf8.Valid(line):
			return start, "the file is not UTF-8", "Name its character set with the SerDe property 'serialization.encoding', such as 'windows-1252' or 'GBK'"
		case f.areNames(&r):
			return start, "the columns' names were read as a row", skipHeader
		case fields == len(f.columns) || len(line) == 0 || what != "":
		case fields > len(f.columns) && f.otherSeparator(line) == 0: // a table may leave out the last columns
		default:
			at, what, cause = start, fmt.Sprintf("the line has %d fields, and the table %d columns", fields, len(f.columns)), skipHeader
			if other := f.otherSeparator(line); other != 0 {
				cause = fmt.Sprintf("If fields are separated by %q, set the SerDe property 'separatorChar' to that", other)
			}
		}
	}
	return at, what, cause
}

// otherSeparator returns a character by which line would have just the table's columns, or 0.
func (f *files) otherSeparator(line []byte) byte {
	for _, candidate := range []byte(",;\t|") {
		var r record
		d := f.dialect
		d.separator = candidate
		if d.addLine(&r, line); len(r.ends) == len(f.columns) && bytes.IndexByte(line, candidate) >= 0 {
			return candidate
		}
	}
	return 0
}

// areNames reports whether the fields of r are the columns' names, in any order.
func (f *files) areNames(r *record) bool {
	start := 0
	for _, end := range r.ends {
		field := strings.ReplaceAll(strings.TrimSpace(string(r.text[start:end])), " ", "_")
		if !slices.ContainsFunc(f.columns, func(c types.Field) bool { return strings.EqualFold(c.Name, field) }) {
			return false
		}
		start = end
	}
	return len(r.ends) == len(f.columns)
}
