package record

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"
)

// A scalar is a type without parts.
type scalar struct {
	coder
	text textFunc
}

// newScalar adapts typed functions to pointers.
func newScalar[T any](encode func([]byte, T) []byte, decode func([]byte) (T, []byte), text func([]byte, T) []byte) scalar {
	return scalar{
		coder{
			encode: func(dst []byte, p unsafe.Pointer) []byte { return encode(dst, *(*T)(p)) },
			decode: func(src []byte, p unsafe.Pointer) (rest []byte) {
				*(*T)(p), rest = decode(src)
				return rest
			},
		},
		func(dst []byte, p unsafe.Pointer) []byte { return text(dst, *(*T)(p)) },
	}
}

func scalarOf(t reflect.Type) (scalar, bool) {
	switch t.Kind() {
	case reflect.Bool:
		return scalar{integer[uint8]().coder, func(dst []byte, p unsafe.Pointer) []byte { return strconv.AppendBool(dst, *(*bool)(p)) }}, true
	case reflect.Int:
		return integer[int](), true
	case reflect.Int8:
		return integer[int8](), true
	case reflect.Int16:
		return integer[int16](), true
	case reflect.Int32:
		return integer[int32](), true
	case reflect.Int64:
		return integer[int64](), true
	case reflect.Uint:
		return integer[uint](), true
	case reflect.Uint8:
		return integer[uint8](), true
	case reflect.Uint16:
		return integer[uint16](), true
	case reflect.Uint32:
		return integer[uint32](), true
	case reflect.Uint64:
		return integer[uint64](), true
	case reflect.Float32:
		return float[float32](32), true
	case reflect.Float64:
		return float[float64](64), true
	case reflect.String:
		return newScalar(encodeString, decodeString, appendText[string]), true
	}
	if isBytes(t) {
		encode := func(dst, b []byte) []byte { return encodeString(dst, unsafe.String(unsafe.SliceData(b), len(b))) }
		return newScalar(encode, decodeBytes, appendText[[]byte]), true
	}
	if t == timeType() {
		return newScalar(encodeTime, decodeTime, func(dst []byte, t time.Time) []byte { return t.AppendFormat(dst, time.RFC3339Nano) }), true
	}
	return scalar{}, false
}

func appendText[T string | []byte](dst []byte, s T) []byte { return append(dst, s...) }

type integers interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

func integer[T integers]() scalar {
	return newScalar(encodeInteger[T], decodeInteger[T], func(dst []byte, v T) []byte {
		if v < 0 {
			return strconv.AppendInt(dst, int64(v), 10)
		}
		return strconv.AppendUint(dst, uint64(v), 10)
	})
}

// encodeInteger writes the significant bytes after their count: 0x80 plus it, or for a negative number 0x7f minus it.
func encodeInteger[T integers](dst []byte, v T) []byte {
	var sign uint64
	if v < 0 {
		sign = math.MaxUint64
	}
	n := (bits.Len64(uint64(v)^sign) + 7) / 8
	dst = append(dst, byte(0x80+n)^byte(sign))
	return binary.BigEndian.AppendUint64(dst, uint64(v)<<(64-8*n))[:len(dst)+n]
}

func decodeInteger[T integers](src []byte) (T, []byte) {
	var v uint64
	if src[0] < 0x80 {
		v = math.MaxUint64
	}
	end := 1 + int((src[0]^byte(v))&0x7f)
	for _, b := range src[1:end] {
		v = v<<8 | uint64(b)
	}
	return T(v), src[end:]
}

// float flips the sign bit of a positive number and every bit of a negative one.
func float[T float32 | float64](size int) scalar {
	const sign = 1 << 63
	return newScalar(
		func(dst []byte, v T) []byte {
			if v == 0 {
				v = 0 // and not -0, which is equal and so the same key
			}
			b := math.Float64bits(float64(v))
			return binary.BigEndian.AppendUint64(dst, b^(uint64(int64(b)>>63)|sign))
		},
		func(src []byte) (T, []byte) {
			b := binary.BigEndian.Uint64(src)
			return T(math.Float64frombits(b ^ (uint64(int64(^b)>>63) | sign))), src[8:]
		},
		func(dst []byte, v T) []byte { return strconv.AppendFloat(dst, float64(v), 'f', -1, size) },
	)
}

// encodeString writes a zero byte as 0 0xff, and ends with 0 1.
func encodeString(dst []byte, s string) []byte {
	for {
		i := strings.IndexByte(s, 0)
		if i < 0 {
			return append(append(dst, s...), 0, 1)
		}
		dst, s = append(append(dst, s[:i]...), 0, 0xff), s[i+1:]
	}
}

func decodeBytes(src []byte) (b, rest []byte) {
	for {
		i := bytes.IndexByte(src, 0)
		if src[i+1] == 1 {
			return append(b, src[:i]...), src[i+2:]
		}
		b, src = append(b, src[:i+1]...), src[i+2:]
	}
}

func decodeString(src []byte) (string, []byte) {
	b, rest := decodeBytes(src)
	return unsafe.String(unsafe.SliceData(b), len(b)), rest
}

func decodeWholeString(src []byte, p unsafe.Pointer) []byte {
	*(*string)(p) = string(src)
	return nil
}

func borrowWholeBytes(src []byte, p unsafe.Pointer) []byte {
	*(*[]byte)(p) = src[:len(src):len(src)]
	return nil
}

// encodeTime keeps the instant and not the zone, so that equal times are one key.
func encodeTime(dst []byte, t time.Time) []byte {
	return encodeInteger(encodeInteger(dst, t.Unix()), t.Nanosecond())
}

func decodeTime(src []byte) (time.Time, []byte) {
	seconds, src := decodeInteger[int64](src)
	nanoseconds, src := decodeInteger[int64](src)
	return time.Unix(seconds, nanoseconds).UTC(), src
}
