package json

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/howdah-mr/howdah/internal/conf"
	"github.com/howdah-mr/howdah/internal/format"
	"github.com/howdah-mr/howdah/internal/format/text"
	"github.com/howdah-mr/howdah/internal/jsontext"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// newDecoder returns a decoder of JSON values of type t. It may rewrite their text where it lies.
func (f *files) newDecoder(t *types.Type, cfg *conf.Conf) text.FieldDecoder {
	if !t.IsComplex() {
		parsed := t
		if t.Kind == types.KindBinary && f.is(binaryFormat, "rawstring") {
			parsed = types.String
		}
		codec, _ := text.NewLiteralCodec([]types.Field{{Type: parsed}}, f.properties) // New has checked the properties
		return &primitive{t: t, parser: codec.With(cfg).NewDecoder(0)}
	}
	d := &nested{out: vector.New(t), parts: make([][]vector.Span, len(t.Fields))}
	fields := t.Fields
	if t.Kind == types.KindUnion { // {"0":...} holds the first alternative
		fields = make([]types.Field, len(t.Fields))
		for i := range fields {
			fields[i].Name = strconv.Itoa(i - 1)
		}
	}
	d.object, d.members = f.newObject(fields), make([]vector.Span, len(fields))
	for _, field := range t.Fields {
		d.children = append(d.children, f.newDecoder(field.Type, cfg))
	}
	return d
}

func isNull(data []byte, value vector.Span) bool {
	return value.Len == text.Absent || data[value.Start] == 'n'
}

type primitive struct {
	t      *types.Type
	parser *text.Decoder
}

func (p *primitive) Decode(data []byte, values []vector.Span) (*vector.Vector, text.Bad) {
	hasEscapes := false
	if len(values) > 0 {
		last := values[len(values)-1]
		hasEscapes = bytes.IndexByte(data[values[0].Start:last.Start+last.Len%text.Absent], '\\') >= 0
	}
	for i, value := range values {
		if value.Len == text.Absent {
			continue
		}
		switch data[value.Start] {
		case '"':
			if values[i] = (vector.Span{Start: value.Start + 1, Len: value.Len - 2}); hasEscapes {
				inner := data[value.Start+1 : value.End()-1]
				values[i].Len = uint32(len(jsontext.AppendUnescaped(inner[:0], inner)))
			}
		case 'n':
			values[i].Len = text.Absent
		case '{', '[':
			values[i].Len = uint32(compact(data[value.Start:value.End()]))
		}
	}
	v, bad := p.parser.Decode(data, values)
	if v.Type = p.t; bad.Count > 0 {
		bad = retry(v, data, values)
	}
	return v, bad
}

// retry gives the values that did not parse as Hive's text a chance in JSON's other spellings.
func retry(v *vector.Vector, data []byte, values []vector.Span) (bad text.Bad) {
	for i, value := range values {
		if value.Len == text.Absent || value.Len == 0 || !v.IsNull(i) {
			continue
		}
		if v.Nulls[i] = !setLoosely(v, i, data[value.Start:value.End()]); v.Nulls[i] {
			bad = merge(bad, text.Bad{Count: 1, First: value, Type: v.Type})
		}
	}
	return bad
}

func setLoosely(v *vector.Vector, i int, value []byte) bool {
	number, isNumber := types.ParseFloat(value, 64)
	switch t := v.Type; {
	case t.Kind == types.KindBoolean && isNumber:
		v.Bools[i] = number != 0
		return true
	case t.IsInteger() && isNumber && math.Abs(number) < 1<<53:
		least, greatest := types.IntRange(t.Kind)
		v.Ints[i] = int64(number)
		return least <= v.Ints[i] && v.Ints[i] <= greatest
	case t.Kind == types.KindTimestamp:
		var ok bool
		v.Wides[i], ok = types.ParseTimestampLocalTZ(value, time.UTC) // a date alone, or with a zone
		return ok
	}
	return false
}

func merge(a, b text.Bad) text.Bad {
	if a.Count == 0 || b.Count > 0 && b.First.Start < a.First.Start {
		a, b = b, a
	}
	a.Count += b.Count
	return a
}

// nested cuts arrays and objects into parts, and hands those, as columns, to its children.
type nested struct {
	out      *vector.Vector
	children []text.FieldDecoder
	parts    [][]vector.Span
	object   *object
	members  []vector.Span
}

func (d *nested) Decode(data []byte, values []vector.Span) (*vector.Vector, text.Bad) {
	v := d.out
	v.Reset(len(values))
	for k := range d.parts {
		d.parts[k] = d.parts[k][:0]
	}
	cut := d.cutObject
	if v.Type.Layout() == types.LayoutList {
		cut = d.cutList
	}
	var bad text.Bad
	for i, value := range values {
		present := !isNull(data, value)
		if !present {
			value.Len = 0
		}
		if !cut(data[:value.End()], int(value.Start), i) {
			if v.SetNull(i); present {
				bad = merge(bad, text.Bad{Count: 1, First: value, Type: v.Type})
			}
		}
	}
	for k, child := range d.children {
		if v.Type.Kind == types.KindUnion && k == 0 {
			continue
		}
		part, partBad := child.Decode(data, d.parts[k])
		v.Children[k].Reset(0)
		v.Children[k].Append(part, nil)
		bad = merge(bad, partBad)
	}
	if v.Type.Kind == types.KindMap {
		format.DropRepeatedKeys(v, format.FirstValue)
	}
	return v, bad
}

func (d *nested) cutObject(data []byte, at, row int) bool {
	ok := d.object.cut(data, at, d.members) >= 0
	if !ok {
		markAbsent(d.members, at)
	}
	if d.out.Type.Kind == types.KindUnion {
		tag := slices.IndexFunc(d.members[1:], func(s vector.Span) bool { return s.Len != text.Absent })
		d.out.Children[0].Ints[row], ok = int64(max(tag, 0)), tag >= 0
	}
	for k, value := range d.members {
		d.parts[k] = append(d.parts[k], value)
	}
	return ok
}

func (d *nested) cutList(data []byte, at, row int) bool {
	isMap, brackets, first := len(d.parts) == 2, "[]", len(d.parts[0])
	if isMap {
		brackets = "{}"
	}
	add := func(k, start, end int) {
		d.parts[k] = append(d.parts[k], vector.Span{Start: uint32(start), Len: uint32(end - start)})
	}
	at, more := jsontext.Enter(data, at, brackets)
	for more {
		if isMap {
			keyEnd, next := jsontext.SkipKey(data, at)
			if add(0, at, keyEnd); next < 0 {
				at = -1
				break
			}
			at = next
		}
		end := skipValue(data, at)
		add(len(d.parts)-1, at, end)
		at, more = jsontext.AfterItem(data, end, brackets[1])
	}
	for k := 0; at < 0 && k < len(d.parts); k++ {
		d.parts[k] = d.parts[k][:first]
	}
	d.out.Spans[row] = vector.Span{Start: uint32(first), Len: uint32(len(d.parts[0]) - first)}
	return at >= 0
}
