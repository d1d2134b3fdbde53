// Package writable reads and writes the variable-length integers and byte strings of Hadoop's
// own serialization, which are not Protocol Buffers' varints.
package writable

import "math/bits"

// AppendVInt appends n as WritableUtils.writeVLong does.
func AppendVInt(b []byte, n int64) []byte {
	if -112 <= n && n <= 127 {
		return append(b, byte(n))
	}
	marker := -112
	if n < 0 {
		n, marker = ^n, -120
	}
	size := (bits.Len64(uint64(n)) + 7) / 8
	b = append(b, byte(marker-size))
	for i := size - 1; i >= 0; i-- {
		b = append(b, byte(n>>(8*i)))
	}
	return b
}

// VIntSize returns the length of the integer whose encoding starts with the given byte.
func VIntSize(first byte) int {
	switch marker := int(int8(first)); {
	case marker >= -112:
		return 1
	case marker < -120:
		return -119 - marker
	default:
		return -111 - marker
	}
}

// VInt decodes the integer at the start of b and returns its length, or 0 if b is too short.
func VInt(b []byte) (n int64, size int) {
	if len(b) == 0 || len(b) < VIntSize(b[0]) {
		return 0, 0
	}
	if size = VIntSize(b[0]); size == 1 {
		return int64(int8(b[0])), 1
	}
	for _, c := range b[1:size] {
		n = n<<8 | int64(c)
	}
	if int8(b[0]) < -120 {
		n = ^n
	}
	return n, size
}

// AppendText appends s preceded by its length, as Text.write does.
func AppendText[S ~string | ~[]byte](b []byte, s S) []byte {
	return append(AppendVInt(b, int64(len(s))), s...)
}

// Text returns the byte string at the start of b and the length of its encoding, or 0 if b is too short.
func Text(b []byte) (s []byte, size int) {
	n, size := VInt(b)
	if size == 0 || n < 0 || n > int64(len(b)-size) {
		return nil, 0
	}
	return b[size : size+int(n)], size + int(n)
}
