package bitpack

import "encoding/binary"

// Varints fills out with the zigzag varints that start data, as far as they
// go and fit 64 bits. It returns their number and the bytes that they took.
func Varints(out []int64, data []byte) (count, used int) {
	count, used = varintGroups(out, data)
	for ; count < len(out); count++ {
		value, n := binary.Varint(data[used:])
		if n <= 0 {
			break
		}
		out[count], used = value, used+n
	}
	return count, used
}

// Unzigzag turns 0, 1, 2, 3... into 0, -1, 1, -2...
func Unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

// Zigzag is the inverse of [Unzigzag].
func Zigzag(n int64) uint64 { return uint64(n<<1 ^ n>>63) }

// UnzigzagAll is [Unzigzag] for each of values, in place.
func UnzigzagAll[T Integer](values []T) {
	for i := unzigzagGroups(values); i < len(values); i++ {
		values[i] = T(Unzigzag(uint64(values[i])))
	}
}
