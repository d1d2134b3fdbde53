package text

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// The parsers here take the commonest spellings eight bytes at a time. Whatever they
// decline goes to package types, which alone defines what is valid.

const everyByte = 0x0101010101010101

// unparsed is what a kernel leaves in place of a value that it declines.
const unparsed = math.MinInt64

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// leadingDigits returns the value and the number of the digits, at most limit and 8, that start text.
// It may look at 8 bytes however short the field is.
func leadingDigits(text []byte, limit int) (value int64, n int) {
	word := binary.LittleEndian.Uint64(text) ^ '0'*everyByte
	n = min(bits.TrailingZeros64((word+0x76*everyByte|word)&(0x80*everyByte))/8, limit)
	word <<= uint(64 - 8*n)
	word = (word * (10<<8 + 1)) >> 8 & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1)) >> 16 & 0x0000ffff0000ffff
	return int64((word * (10000<<32 + 1)) >> 32), n
}

// plainNumber is a number spelled with digits, perhaps a minus and perhaps a point.
type plainNumber struct {
	magnitude int64 // of all the digits, ignoring the point
	digits    int
	fraction  int // how many digits follow the point
	negative  bool
}

// parsePlainNumber reads a field of at most 18 bytes that has 8 bytes of spare capacity.
func parsePlainNumber(field []byte) (number plainNumber, ok bool) {
	size := len(field)
	if size == 0 || size > 18 || cap(field) < size+8 {
		return number, false
	}
	text, at, point := field[:size+8], 0, -1
	if text[0] == '-' {
		number.negative, at = true, 1
	}
	for at < size {
		value, n := leadingDigits(text[at:], size-at)
		number.magnitude = number.magnitude*powersOfTen[n] + value
		number.digits += n
		if at += n; n < 8 && at < size {
			if text[at] != '.' || point >= 0 {
				return number, false
			}
			point = number.digits
			at++
		}
	}
	if point >= 0 {
		number.fraction = number.digits - point
	}
	return number, number.digits > 0
}

// scaled returns the number in units of 10^-scale, if that is exact and at most limit.
func (n plainNumber) scaled(scale int, limit int64) (int64, bool) {
	shift := scale - n.fraction
	if shift < 0 || n.digits+shift >= len(powersOfTen) {
		return 0, false
	}
	value := n.magnitude * powersOfTen[shift]
	if n.negative {
		return -value, value <= limit
	}
	return value, value <= limit
}

// float returns the nearest float64, if both operands of the one division are exact.
func (n plainNumber) float() (float64, bool) {
	value := float64(n.magnitude) / float64(powersOfTen[n.fraction])
	if n.negative {
		value = -value
	}
	return value, n.magnitude <= 1<<53
}
