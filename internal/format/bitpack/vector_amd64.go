package bitpack

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// maxVectorWidth is the widest value that lies within four bytes wherever it starts.
const maxVectorWidth = 25

// recipe tells the kernels how to take eight values apart. They load 16 bytes for each four,
// shuffle the bytes that hold a value into its lane, and shift and mask that.
type recipe struct {
	shuffle [32]byte
	shifts  [8]uint32
}

var recipes = sync.OnceValue(func() *[2][maxVectorWidth + 1]recipe {
	all := new([2][maxVectorWidth + 1]recipe)
	for width := range maxVectorWidth + 1 {
		low, high := &all[LowFirst][width], &all[HighFirst][width]
		for lane := range 8 {
			bit := lane*width - lane/4*8*(width/2)
			low.shifts[lane], high.shifts[lane] = uint32(bit%8), uint32(32-width-bit%8)
			for b := range 4 {
				low.shuffle[4*lane+b], high.shuffle[4*lane+3-b] = byte(bit/8+b), byte(bit/8+b)
			}
		}
	}
	return all
})

// unpackGroups unpacks as many groups of eight as a kernel can, and returns the number of values.
func unpackGroups[T Integer](out []T, data []byte, width int, order Order) int {
	groups := min(len(out)/8, (cap(data)-16)/width)
	if groups <= 0 || width > maxVectorWidth || !cpu.X86.HasAVX2 {
		return 0
	}
	to, r := unsafe.Pointer(&out[0]), &recipes()[order][width].shuffle[0]
	if unsafe.Sizeof(out[0]) == 4 {
		unpack32AVX2((*int32)(to), &data[0], groups, width, r)
	} else {
		unpack64AVX2((*int64)(to), &data[0], groups, width, r)
	}
	return 8 * groups
}

// greatestOfGroups returns the greatest of the first n codes.
func greatestOfGroups(codes []int32) (greatest uint32, n int) {
	if len(codes) < 32 || !cpu.X86.HasAVX2 {
		return 0, 0
	}
	return greatestAVX2(&codes[0], len(codes)/32), len(codes) &^ 31
}

// varintGroups is [Varints] for values of up to eight bytes that are not near the end of data.
func varintGroups(out []int64, data []byte) (count, used int) {
	if len(out) < 4 || len(data) < 72 || !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2 {
		return 0, 0
	}
	count, used = cutVarintsAVX2(&out[0], len(out)&^3, &data[0], len(data))
	if count > 0 {
		joinVarintsAVX2(&out[0], (count+3)/4)
	}
	return count, used
}

func unzigzagGroups[T Integer](values []T) int {
	if len(values) < 4 || unsafe.Sizeof(values[0]) != 8 || !cpu.X86.HasAVX2 {
		return 0
	}
	unzigzagAVX2((*int64)(unsafe.Pointer(&values[0])), len(values)/4)
	return len(values) &^ 3
}

// expandGroups is [Expand] for groups of eight rows, as long as eight values remain to be loaded.
func expandGroups(out, dense []int32, bitmap []byte, filler int32) (rows, used int) {
	if len(out) < 8 || cap(dense) < 8 || !cpu.X86.HasAVX2 {
		return 0, 0
	}
	groups, used := expandAVX2(&out[0], &bitmap[:len(out)/8][0], len(out)/8, unsafe.SliceData(dense), cap(dense)-8, filler)
	return 8 * groups, used
}

// repeatGroups is [Repeats] for out and data that have room for a first run.
func repeatGroups(out []int32, data []byte, size int, mask uint32) (n, used int) {
	if !cpu.X86.HasAVX2 {
		return 0, 0
	}
	return repeatsAVX2(&out[0], len(out)-longestRepeat, &data[0], len(data)-8, size, mask)
}
