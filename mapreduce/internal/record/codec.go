// Package record encodes the keys and values of Go jobs.
//
// Encoded values order, as bytes, the way the values do, so the shuffle never
// decodes a key. A type is inspected once, when its codec is made: what runs for
// each record is plain functions over field offsets.
package record

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// A coder encodes and decodes the value at a pointer. decode returns the bytes that it left.
type coder struct {
	encode func(dst []byte, p unsafe.Pointer) []byte
	decode func(src []byte, p unsafe.Pointer) []byte
}

// A Codec encodes and decodes one type. It is for one goroutine at a time.
type Codec[T any] struct {
	coder
	// bytes is set if T is a string or a []byte, which is its own encoding.
	bytes bool
	value T // lives here, so that taking its address allocates nothing
	buf   []byte
}

// NewCodec returns the codec of T, or an error that names the part of T that has none.
func NewCodec[T any]() (*Codec[T], error) {
	t := reflect.TypeFor[T]()
	if t.Kind() == reflect.String {
		return &Codec[T]{bytes: true, coder: coder{decode: decodeWholeString}}, nil
	}
	if isBytes(t) {
		return &Codec[T]{bytes: true, coder: coder{decode: borrowWholeBytes}}, nil
	}
	c, err := coderOf(t, nil)
	return &Codec[T]{coder: c}, err
}

// NewPrefixCodec returns a codec that encodes only the first fields of the struct T.
// Its encoding of a value is a prefix of the whole one.
func NewPrefixCodec[T any](fields int) (*Codec[T], error) {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct || t == timeType() || fields < 1 || fields > t.NumField() {
		return nil, fmt.Errorf("%v is not a struct with %d or more fields", t, fields)
	}
	c, err := structCoder(t, fields, nil)
	return &Codec[T]{coder: c}, err
}

// Encode returns the encoding of v, which lasts until the next call and as long as v is unchanged.
func (c *Codec[T]) Encode(v T) []byte {
	if c.bytes {
		s := *(*string)(unsafe.Pointer(&v)) // a slice starts as a string does
		return unsafe.Slice(unsafe.StringData(s), len(s))
	}
	c.value = v
	c.buf = c.encode(c.buf[:0], unsafe.Pointer(&c.value))
	return c.buf
}

// Decode returns the value that src encodes. It shares memory with src only if T is a []byte.
func (c *Codec[T]) Decode(src []byte) T {
	c.decode(src, unsafe.Pointer(&c.value))
	return c.value
}

// IsFlat reports whether a T refers to no other memory.
func IsFlat[T any]() bool { return isFlat(reflect.TypeFor[T]()) }

func isFlat(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return t.Kind() <= reflect.Float64
	}
	for f := range t.Fields() {
		if !isFlat(f.Type) {
			return false
		}
	}
	return true
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

func timeType() reflect.Type { return reflect.TypeFor[time.Time]() }

// coderOf returns a coder whose encodings tell where they end. outer lists the types that contain t.
func coderOf(t reflect.Type, outer []reflect.Type) (coder, error) {
	if slices.Contains(outer, t) {
		return coder{}, fmt.Errorf("%v contains itself", t)
	}
	if s, ok := scalarOf(t); ok {
		return s.coder, nil
	}
	switch t.Kind() {
	case reflect.Struct:
		return structCoder(t, t.NumField(), append(outer, t))
	case reflect.Slice:
		return sliceCoder(t, append(outer, t))
	}
	return coder{}, fmt.Errorf("%v is not a number, bool, string or time.Time, nor a slice or struct of those", t)
}

func structCoder(t reflect.Type, fields int, outer []reflect.Type) (coder, error) {
	type field struct {
		coder
		offset uintptr
	}
	parts := make([]field, fields)
	for i := range parts {
		f := t.Field(i)
		c, err := coderOf(f.Type, outer)
		if err != nil {
			return coder{}, fmt.Errorf("field %s of %v: %w", f.Name, t, err)
		}
		if tag := f.Tag.Get("mapreduce"); tag == "desc" {
			c = descending(c)
		} else if tag != "" {
			return coder{}, fmt.Errorf("field %s of %v: the only tag is desc, not %q", f.Name, t, tag)
		}
		parts[i] = field{c, f.Offset}
	}
	return coder{
		encode: func(dst []byte, p unsafe.Pointer) []byte {
			for _, f := range parts {
				dst = f.encode(dst, unsafe.Add(p, f.offset))
			}
			return dst
		},
		decode: func(src []byte, p unsafe.Pointer) []byte {
			for _, f := range parts {
				src = f.decode(src, unsafe.Add(p, f.offset))
			}
			return src
		},
	}, nil
}

// descending reverses the order of c by inverting its bytes.
func descending(c coder) coder {
	invert := func(b []byte) []byte {
		for i := range b {
			b[i] = ^b[i]
		}
		return b
	}
	return coder{
		encode: func(dst []byte, p unsafe.Pointer) []byte {
			start := len(dst)
			dst = c.encode(dst, p)
			invert(dst[start:])
			return dst
		},
		decode: func(src []byte, p unsafe.Pointer) []byte {
			return src[len(src)-len(c.decode(invert(bytes.Clone(src)), p)):]
		},
	}
}

// elements returns the array and length of the slice at p.
func elements(p unsafe.Pointer) (unsafe.Pointer, int) {
	s := *(*[]byte)(p)
	return unsafe.Pointer(unsafe.SliceData(s)), len(s)
}

// sliceCoder puts a 1 before each element and a 0 after the last, so that a prefix orders first.
func sliceCoder(t reflect.Type, outer []reflect.Type) (coder, error) {
	element, err := coderOf(t.Elem(), outer)
	size := int(t.Elem().Size())
	return coder{
		encode: func(dst []byte, p unsafe.Pointer) []byte {
			array, n := elements(p)
			for i := range n {
				dst = element.encode(append(dst, 1), unsafe.Add(array, i*size))
			}
			return append(dst, 0)
		},
		decode: func(src []byte, p unsafe.Pointer) []byte {
			// Only reflect can allocate memory of a type known at run time.
			slice := reflect.NewAt(t, p).Elem()
			slice.SetZero()
			for n := 0; src[0] == 1; n++ {
				slice.Grow(1)
				slice.SetLen(n + 1)
				src = element.decode(src[1:], unsafe.Add(slice.UnsafePointer(), n*size))
			}
			return src[1:]
		},
	}, err
}
