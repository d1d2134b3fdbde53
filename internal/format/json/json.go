// Package json reads and writes the text files of Hive's JsonSerDe: one object on each line.
//
// Keys match columns in any case, and other keys are passed over. A line is only cut into its
// members at first; a value is parsed when its column is asked for. One that does not suit its
// column is NULL and is reported, but a line that is not JSON is an error.
package json

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/format/text"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

type files struct {
	text.Container
	columns    []types.Field
	properties map[string]string
}

// New returns the format of s, whose records lie in container.
func New(s *format.Storage, container text.Container) (format.Format, error) {
	_, err := text.NewLiteralCodec(nil, s.Properties)
	return &files{container, s.Columns, s.Properties}, err
}

func (f *files) is(property, value string) bool {
	return strings.EqualFold(f.properties[property], value)
}

// key returns the key of a column or field, which OpenX's SerDe lets a property change.
func (f *files) key(name string) string {
	if key, ok := f.properties["mapping."+name]; ok {
		return key
	}
	return name
}

func (f *files) Open(req *format.Request) (format.Reader, error) {
	source, err := f.OpenLines(req)
	if err != nil {
		return nil, err
	}
	c := &cutter{files: f, req: req, source: source, object: f.newObject(f.columns), rows: text.Rows{Width: text.Width(req)}}
	return text.NewFieldReader(f.columns, req, source, c.next, func(column int) text.FieldDecoder {
		return f.newDecoder(f.columns[column].Type, req.Conf)
	}), nil
}

func (f *files) Create(w io.Writer, cfg *conf.Conf) (format.Writer, error) {
	e := &encoder{files: f, zone: types.Zone(cfg)}
	return f.CreateLines(w, cfg, "", func(to []byte, b *vector.Batch) ([]byte, error) {
		for row := range b.Rows {
			to = append(e.appendObject(to, f.columns, b.Columns, row), '\n')
		}
		return to, e.err
	})
}

type encoder struct {
	*files
	zone    *time.Location
	scratch []byte
	err     error
}

func (e *encoder) appendObject(to []byte, fields []types.Field, values []*vector.Vector, row int) []byte {
	to = append(to, '{')
	for i, field := range fields {
		if i > 0 {
			to = append(to, ',')
		}
		to = e.appendValue(append(vector.AppendJSONString(to, []byte(e.key(field.Name))), ':'), values[i], row)
	}
	return append(to, '}')
}

func (e *encoder) appendValue(to []byte, v *vector.Vector, row int) []byte {
	switch t := v.Type; {
	case v.IsNull(row):
		return append(to, "null"...)
	case t.Kind == types.KindStruct:
		return e.appendObject(to, t.Fields, v.Children, row)
	case t.Kind == types.KindUnion:
		tag := v.Children[0].Ints[row]
		return append(e.appendValue(fmt.Appendf(to, `{"%d":`, tag), v.Children[1+tag], row), '}')
	case t.IsComplex():
		return e.appendList(to, v, row)
	case t.Layout() == types.LayoutFloat && (math.IsNaN(v.Floats[row]) || math.IsInf(v.Floats[row], 0)):
	case t.IsNumeric(), t.Kind == types.KindBoolean:
		return v.AppendText(to, row, e.zone)
	}
	return e.appendString(to, v, row)
}

func (e *encoder) appendString(to []byte, v *vector.Vector, row int) []byte {
	if v.Type.Kind == types.KindBinary && !e.is(binaryFormat, "rawstring") {
		return append(base64.StdEncoding.AppendEncode(append(to, '"'), v.At(row)), '"')
	}
	e.scratch = v.AppendText(e.scratch[:0], row, e.zone)
	return vector.AppendJSONString(to, e.scratch)
}

const binaryFormat = "json.binary.format"

func (e *encoder) appendList(to []byte, v *vector.Vector, row int) []byte {
	span, isMap, brackets := v.Spans[row], v.Type.Kind == types.KindMap, "[]"
	if isMap {
		brackets = "{}"
	}
	to = append(to, brackets[0])
	for at := int(span.Start); at < int(span.End()); at++ {
		if at > int(span.Start) {
			to = append(to, ',')
		}
		if isMap {
			if v.Children[0].IsNull(at) {
				e.err = errors.New("a map's key is NULL, which JSON does not allow")
			}
			to = append(e.appendString(to, v.Children[0], at), ':')
		}
		to = e.appendValue(to, v.Children[len(v.Children)-1], at)
	}
	return append(to, brackets[1])
}
