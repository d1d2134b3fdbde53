package json

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/howdah-mr/howdah/internal/format/text"
	"github.com/howdah-mr/howdah/internal/jsontext"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// The functions here take a position in data and return the one after what they pass, or -1 if the text is not JSON.

// inLiteral tells the bytes that a number or a word may hold.
var inLiteral = func() (set [256]bool) {
	for _, c := range "0123456789+-.eEtruefalsenullNaNInfinity" {
		set[c] = true
	}
	return set
}()

func skipValue(data []byte, at int) int {
	if at >= len(data) {
		return -1
	}
	switch data[at] {
	case '"':
		return jsontext.SkipString(data, at)
	case '{', '[':
		return skipNested(data, at)
	}
	start := at
	for at < len(data) && inLiteral[data[at]] {
		at++
	}
	if at == start {
		return -1
	}
	if data[start] > '9' {
		switch string(data[start:at]) {
		case "true", "false", "null", "NaN", "Infinity":
		default:
			return -1
		}
	}
	return at
}

// skipNested only balances brackets; what lies between is checked if it is read.
func skipNested(data []byte, at int) int {
	for depth := 0; at >= 0 && at < len(data); {
		switch data[at] {
		case '"':
			at = jsontext.SkipString(data, at)
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return at + 1
			}
		}
		at++
	}
	return -1
}

// An object cuts JSON objects into the fields of one row or struct type.
type object struct {
	byName map[string]int
	// expected holds the keys of the last object as it spelled them, colon and all. The next one
	// nearly always has the same, and then they are only compared.
	expected []member
	scratch  []byte
}

type member struct {
	spelling string
	field    int // -1 if no field has that name

	// The first 16 bytes of the spelling, and which bits of them count.
	words, masks [2]uint64
}

func (m *member) starts(text []byte) bool {
	return len(text) >= len(m.spelling) && string(text[:len(m.spelling)]) == m.spelling
}

func (f *files) newObject(fields []types.Field) *object {
	o := &object{byName: map[string]int{}}
	for i := range fields {
		o.byName["_col"+strconv.Itoa(i)] = i
	}
	for i, field := range fields {
		o.byName[strings.ToLower(f.key(field.Name))] = i
	}
	return o
}

func markAbsent(fields []vector.Span, at int) {
	for i := range fields {
		fields[i] = vector.Span{Start: uint32(at), Len: text.Absent}
	}
}

// cut sets fields, which may be only the first ones, to the JSON text of their values.
func (o *object) cut(data []byte, at int, fields []vector.Span) int {
	markAbsent(fields, at)
	at, more := jsontext.Enter(data, at, "{}")
	for n := 0; more; n++ {
		if n == len(o.expected) || !o.expected[n].starts(data[at:]) {
			if !o.learn(data, at, n) {
				return -1
			}
		}
		key := &o.expected[n]
		start := jsontext.SkipSpace(data, at+len(key.spelling))
		if at = skipValue(data, start); uint(key.field) < uint(len(fields)) {
			fields[key.field] = vector.Span{Start: uint32(start), Len: uint32(at - start)}
		}
		at, more = jsontext.AfterItem(data, at, '}')
	}
	return at
}

// learn reads the key at a position and expects it as the nth from now on.
func (o *object) learn(data []byte, at, n int) bool {
	keyEnd, next := jsontext.SkipKey(data, at)
	if next < 0 {
		return false
	}
	o.scratch = jsontext.AppendUnescaped(o.scratch[:0], data[at+1:keyEnd-1])
	field, ok := o.byName[string(o.scratch)]
	if !ok {
		if field, ok = o.byName[string(bytes.ToLower(o.scratch))]; !ok {
			field = -1
		}
	}
	if n == len(o.expected) {
		o.expected = append(o.expected, member{})
	}
	m := member{spelling: string(data[at:next]), field: field}
	for i, b := range data[at:min(next, at+16)] {
		m.words[i/8] |= uint64(b) << (i % 8 * 8)
		m.masks[i/8] |= 0xff << (i % 8 * 8)
	}
	o.expected[n] = m
	return true
}

// compact drops the blanks between the tokens of value, in place, and returns its new length.
func compact(value []byte) int {
	n := 0
	for at := jsontext.SkipSpace(value, 0); at < len(value); at = jsontext.SkipSpace(value, at) {
		end := at + 1
		if value[at] == '"' {
			end = max(end, jsontext.SkipString(value, at))
		}
		n, at = n+copy(value[n:], value[at:end]), end
	}
	return n
}
