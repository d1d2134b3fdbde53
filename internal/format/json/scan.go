package json

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/howdah-mr/howdah/internal/format/text"
	"github.com/howdah-mr/howdah/internal/types"
	"github.com/howdah-mr/howdah/internal/vector"
)

// The functions here take a position in data and return the one after what they pass, or -1 if the text is not JSON.

func skipSpace(data []byte, at int) int {
	for at < len(data) && data[at] <= ' ' {
		at++
	}
	return at
}

const everyByte = 0x0101010101010101

// firstEqual sets the top bit of the first byte of word that equals c; later bits may be set falsely.
func firstEqual(word uint64, c byte) uint64 {
	word ^= uint64(c) * everyByte
	return (word - everyByte) &^ word & (0x80 * everyByte)
}

// skipString passes a string from its opening quote.
func skipString(data []byte, at int) int {
	for at++; at < len(data); {
		if at+8 <= len(data) {
			word := binary.LittleEndian.Uint64(data[at:])
			found := firstEqual(word, '"') | firstEqual(word, '\\')
			if at += bits.TrailingZeros64(found) / 8; found == 0 {
				continue
			}
		}
		switch data[at] {
		case '"':
			return at + 1
		case '\\':
			at++
		}
		at++
	}
	return -1
}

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
		return skipString(data, at)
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
			at = skipString(data, at)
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

// afterItem passes what follows an item: a comma, and then there is more, or the closing bracket.
func afterItem(data []byte, at int, closing byte) (next int, more bool) {
	if at < 0 {
		return -1, false
	}
	switch at = skipSpace(data, at); {
	case at < len(data) && data[at] == ',':
		return skipSpace(data, at+1), true
	case at < len(data) && data[at] == closing:
		return at + 1, false
	}
	return -1, false
}

// enter passes an opening bracket, and the closing one too if there are no items.
func enter(data []byte, at int, brackets string) (next int, more bool) {
	if at >= len(data) || data[at] != brackets[0] {
		return -1, false
	}
	if at = skipSpace(data, at+1); at < len(data) && data[at] == brackets[1] {
		return at + 1, false
	}
	return at, true
}

// skipKey passes a key and its colon, and also returns where the key's string ends.
func skipKey(data []byte, at int) (keyEnd, next int) {
	if at >= len(data) || data[at] != '"' {
		return -1, -1
	}
	if keyEnd = skipString(data, at); keyEnd < 0 {
		return -1, -1
	}
	if at = skipSpace(data, keyEnd); at == len(data) || data[at] != ':' {
		return -1, -1
	}
	return keyEnd, skipSpace(data, at+1)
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
	at, more := enter(data, at, "{}")
	for n := 0; more; n++ {
		if n == len(o.expected) || !o.expected[n].starts(data[at:]) {
			if !o.learn(data, at, n) {
				return -1
			}
		}
		key := &o.expected[n]
		start := skipSpace(data, at+len(key.spelling))
		if at = skipValue(data, start); uint(key.field) < uint(len(fields)) {
			fields[key.field] = vector.Span{Start: uint32(start), Len: uint32(at - start)}
		}
		at, more = afterItem(data, at, '}')
	}
	return at
}

// learn reads the key at a position and expects it as the nth from now on.
func (o *object) learn(data []byte, at, n int) bool {
	keyEnd, next := skipKey(data, at)
	if next < 0 {
		return false
	}
	o.scratch = appendUnescaped(o.scratch[:0], data[at+1:keyEnd-1])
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

// appendUnescaped appends the text between a string's quotes. The result is never longer, so to may be text[:0].
func appendUnescaped(to, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 || i+1 == len(text) {
			return append(to, text...)
		}
		escape := text[i+1]
		r, ok := codeUnit(text[i:])
		to, text = append(to, text[:i]...), text[i+2:]
		if !ok {
			if k := strings.IndexByte("bfnrt", escape); k >= 0 {
				escape = "\b\f\n\r\t"[k]
			}
			to = append(to, escape)
			continue
		}
		text = text[4:]
		if low, ok := codeUnit(text); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
			r, text = utf16.DecodeRune(r, low), text[6:]
		}
		to = utf8.AppendRune(to, r)
	}
}

// codeUnit reads a \uXXXX at the start of text.
func codeUnit(text []byte) (rune, bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(n), err == nil
}

// compact drops the blanks between the tokens of value, in place, and returns its new length.
func compact(value []byte) int {
	n := 0
	for at := skipSpace(value, 0); at < len(value); at = skipSpace(value, at) {
		end := at + 1
		if value[at] == '"' {
			end = max(end, skipString(value, at))
		}
		n, at = n+copy(value[n:], value[at:end]), end
	}
	return n
}
