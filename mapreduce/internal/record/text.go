package record

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// A textFunc appends the text of the value at a pointer.
type textFunc func(dst []byte, p unsafe.Pointer) []byte

// A Printer writes one type as text. It is for one goroutine at a time.
type Printer[T any] struct {
	text  textFunc // nil if T has no content
	value T
}

// NewPrinter returns a printer that puts separator between the fields of a
// struct and a comma between the elements of a slice. A type with a String method prints by that.
func NewPrinter[T any](separator string) (*Printer[T], error) {
	text, err := textOf(reflect.TypeFor[T](), separator, nil)
	return &Printer[T]{text: text}, err
}

// IsEmpty reports whether T is a struct without content, which takes no column.
func (p *Printer[T]) IsEmpty() bool { return p.text == nil }

// Append appends the text of v.
func (p *Printer[T]) Append(dst []byte, v T) []byte {
	if p.text == nil {
		return dst
	}
	p.value = v
	return p.text(dst, unsafe.Pointer(&p.value))
}

func textOf(t reflect.Type, separator string, outer []reflect.Type) (textFunc, error) {
	if t != timeType() && reflect.PointerTo(t).Implements(reflect.TypeFor[fmt.Stringer]()) {
		return func(dst []byte, p unsafe.Pointer) []byte {
			return append(dst, reflect.NewAt(t, p).Interface().(fmt.Stringer).String()...)
		}, nil
	}
	if s, ok := scalarOf(t); ok {
		return s.text, nil
	}
	if !slices.Contains(outer, t) {
		switch t.Kind() {
		case reflect.Struct:
			return structText(t, separator, append(outer, t))
		case reflect.Slice:
			return sliceText(t, append(outer, t))
		}
	}
	return nil, fmt.Errorf("%v cannot be written as text; give it a String method", t)
}

func structText(t reflect.Type, separator string, outer []reflect.Type) (textFunc, error) {
	var texts []textFunc
	var offsets []uintptr
	for f := range t.Fields() {
		text, err := textOf(f.Type, separator, outer)
		if err != nil {
			return nil, fmt.Errorf("field %s of %v: %w", f.Name, t, err)
		}
		if text != nil {
			texts, offsets = append(texts, text), append(offsets, f.Offset)
		}
	}
	if texts == nil {
		return nil, nil
	}
	return func(dst []byte, p unsafe.Pointer) []byte {
		for i, text := range texts {
			if i > 0 {
				dst = append(dst, separator...)
			}
			dst = text(dst, unsafe.Add(p, offsets[i]))
		}
		return dst
	}, nil
}

func sliceText(t reflect.Type, outer []reflect.Type) (textFunc, error) {
	text, err := textOf(t.Elem(), ":", outer)
	if text == nil {
		return nil, err
	}
	size := int(t.Elem().Size())
	return func(dst []byte, p unsafe.Pointer) []byte {
		array, n := elements(p)
		for i := range n {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = text(dst, unsafe.Add(array, i*size))
		}
		return dst
	}, nil
}
