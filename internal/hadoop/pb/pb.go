// Package pb encodes Go structs as the proto2 messages that Hadoop speaks.
//
// A field is tagged with its number, as in `pb:"3"`, and optionally with "zigzag" (sint32,
// sint64), "fixed" (sfixed32, sfixed64) or "omitempty". Zero values are written out unless the
// field is omitempty or a nil pointer, because in proto2 an absent field means its declared
// default, which is often not zero. Unknown fields are skipped.
//
// Hadoop's protocols run to hundreds of messages. Declaring only the fields that we use keeps
// them readable, and nothing registers itself at start-up as generated code does.
package pb

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

// A Message is a pointer to a struct whose fields carry pb tags.
type Message = any

// Empty is a message with no fields, or one whose fields are of no interest.
type Empty struct{}

// maxDelimited bounds a message read from a stream, so that a garbled length allocates little.
const maxDelimited = 16 << 20

type field struct {
	index                    int
	number                   protowire.Number
	zigzag, fixed, omitEmpty bool
}

var fieldCache sync.Map // reflect.Type to []field

func fieldsOf(t reflect.Type) []field {
	if fields, ok := fieldCache.Load(t); ok {
		return fields.([]field)
	}
	var fields []field
	for i := range t.NumField() {
		tag, option, _ := strings.Cut(t.Field(i).Tag.Get("pb"), ",")
		if number, err := strconv.Atoi(tag); err == nil {
			fields = append(fields, field{i, protowire.Number(number), option == "zigzag", option == "fixed", option == "omitempty"})
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

// wireType returns how one value of type t is laid out.
func (f field) wireType(t reflect.Type) protowire.Type {
	switch kind := t.Kind(); {
	case kind == reflect.String, kind == reflect.Slice, kind == reflect.Struct, kind == reflect.Pointer:
		return protowire.BytesType
	case kind == reflect.Float32, f.fixed && kind == reflect.Int32:
		return protowire.Fixed32Type
	case f.fixed:
		return protowire.Fixed64Type
	}
	return protowire.VarintType
}

func isRepeated(v reflect.Value) bool {
	return v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8
}

// Append appends the encoding of m to b.
func Append(b []byte, m Message) []byte {
	return appendStruct(b, reflect.ValueOf(m).Elem())
}

// AppendDelimited appends the encoding of m, preceded by its length as a varint.
func AppendDelimited(b []byte, m Message) []byte {
	return protowire.AppendBytes(b, Append(nil, m))
}

func appendStruct(b []byte, s reflect.Value) []byte {
	for _, f := range fieldsOf(s.Type()) {
		switch v := s.Field(f.index); {
		case isRepeated(v):
			for i := range v.Len() {
				b = f.append(b, v.Index(i))
			}
		case (f.omitEmpty || v.Kind() == reflect.Pointer) && v.IsZero():
		default:
			b = f.append(b, v)
		}
	}
	return b
}

func (f field) append(b []byte, v reflect.Value) []byte {
	wire := f.wireType(v.Type())
	b = protowire.AppendTag(b, f.number, wire)
	var n uint64
	switch v = reflect.Indirect(v); {
	case v.Kind() == reflect.Struct:
		return protowire.AppendBytes(b, appendStruct(nil, v))
	case v.Kind() == reflect.String:
		return protowire.AppendString(b, v.String())
	case v.Kind() == reflect.Slice:
		return protowire.AppendBytes(b, v.Bytes())
	case v.Kind() == reflect.Bool:
		n = protowire.EncodeBool(v.Bool())
	case v.CanFloat():
		n = uint64(math.Float32bits(float32(v.Float())))
	case v.CanUint():
		n = v.Uint()
	case f.zigzag:
		n = protowire.EncodeZigZag(v.Int())
	default:
		n = uint64(v.Int())
	}
	switch wire {
	case protowire.Fixed32Type:
		return protowire.AppendFixed32(b, uint32(n))
	case protowire.Fixed64Type:
		return protowire.AppendFixed64(b, n)
	}
	return protowire.AppendVarint(b, n)
}

// Unmarshal decodes b into m. Byte slices in m share b's memory.
func Unmarshal(b []byte, m Message) error {
	if err := decodeStruct(b, reflect.ValueOf(m).Elem()); err != nil {
		return fmt.Errorf("malformed %T: %w", m, err)
	}
	return nil
}

// CutDelimited decodes the length-prefixed message at the start of b and returns what follows it.
func CutDelimited(b []byte, m Message) (rest []byte, err error) {
	body, n := protowire.ConsumeBytes(b)
	if n < 0 {
		return nil, fmt.Errorf("malformed %T: %w", m, protowire.ParseError(n))
	}
	return b[n:], Unmarshal(body, m)
}

// ReadDelimited reads one length-prefixed message.
func ReadDelimited(r *bufio.Reader, m Message) error {
	size, err := binary.ReadUvarint(r)
	if err != nil {
		return err
	}
	if size > maxDelimited {
		return fmt.Errorf("malformed %T: it claims to be %d bytes long", m, size)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r, body); err != nil {
		return err
	}
	return Unmarshal(body, m)
}

func decodeStruct(b []byte, s reflect.Value) error {
	fields := fieldsOf(s.Type())
	for len(b) > 0 {
		number, wire, size := protowire.ConsumeField(b)
		if size < 0 {
			return protowire.ParseError(size)
		}
		_, _, tagSize := protowire.ConsumeTag(b)
		for _, f := range fields {
			if f.number != number {
				continue
			}
			if err := f.decode(b[tagSize:size], wire, s.Field(f.index)); err != nil {
				return err
			}
		}
		b = b[size:]
	}
	return nil
}

// decode stores one well-formed occurrence of the field in v.
func (f field) decode(b []byte, wire protowire.Type, v reflect.Value) error {
	if isRepeated(v) {
		if wire == protowire.BytesType && f.wireType(v.Type().Elem()) == protowire.VarintType {
			return f.decodePacked(b, v)
		}
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		v = v.Index(v.Len() - 1)
	}
	if wire != f.wireType(v.Type()) {
		return fmt.Errorf("field %d has wire type %d", f.number, wire)
	}
	switch wire {
	case protowire.BytesType:
		body, _ := protowire.ConsumeBytes(b)
		return decodeBytes(body, v)
	case protowire.Fixed32Type:
		f.setNumber(v, uint64(binary.LittleEndian.Uint32(b)))
	case protowire.Fixed64Type:
		f.setNumber(v, binary.LittleEndian.Uint64(b))
	default:
		n, _ := protowire.ConsumeVarint(b)
		f.setNumber(v, n)
	}
	return nil
}

func (f field) decodePacked(b []byte, list reflect.Value) error {
	for b, _ = protowire.ConsumeBytes(b); len(b) > 0; {
		_, size := protowire.ConsumeVarint(b)
		if size < 0 {
			return protowire.ParseError(size)
		}
		if err := f.decode(b[:size], protowire.VarintType, list); err != nil {
			return err
		}
		b = b[size:]
	}
	return nil
}

func decodeBytes(body []byte, v reflect.Value) error {
	switch v.Kind() {
	case reflect.String:
		v.SetString(string(body))
	case reflect.Slice:
		v.SetBytes(body)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decodeStruct(body, v.Elem())
	default:
		return decodeStruct(body, v)
	}
	return nil
}

func (f field) setNumber(v reflect.Value, n uint64) {
	switch {
	case v.Kind() == reflect.Bool:
		v.SetBool(n != 0)
	case v.CanFloat():
		v.SetFloat(float64(math.Float32frombits(uint32(n))))
	case v.CanUint():
		v.SetUint(n)
	case f.zigzag:
		v.SetInt(protowire.DecodeZigZag(n))
	default:
		v.SetInt(int64(n))
	}
}
