package bitpack

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

// The first is the example in Parquet's specification.
func TestKnownBytes(t *testing.T) {
	values := []int32{0, 1, 2, 3, 4, 5, 6, 7}
	for order, want := range map[Order]string{LowFirst: "\x88\xc6\xfa", HighFirst: "\x05\x39\x77"} {
		if got := Append(nil, values, 3, order); string(got) != want {
			t.Errorf("order %d: got %x, want %x", order, got, want)
		}
	}
}

func TestKernelsAndPortableCodeUndoAppend(t *testing.T) {
	roundTrip[int32](t, 31)
	roundTrip[int64](t, 64)
}

func roundTrip[T Integer](t *testing.T, widest int) {
	random := rand.New(rand.NewPCG(1, 1))
	for width := range widest + 1 {
		for _, order := range []Order{LowFirst, HighFirst} {
			want := make([]T, 100+random.IntN(200))
			for i := range want {
				want[i] = T(random.Uint64() >> (64 - width))
			}
			data := slices.Clip(Append(nil, want, width, order))
			got, portable := make([]T, len(want)), make([]T, len(want))
			Unpack(got, data, width, order)
			unpackPortable(portable, data, width, order)
			if !slices.Equal(got, want) || !slices.Equal(portable, want) {
				t.Fatalf("width %d, order %d: values differ", width, order)
			}
		}
	}
}

func TestAllBelow(t *testing.T) {
	for at := range 21 {
		for _, code := range []int32{5, -1} {
			codes := make([]int32, 21)
			codes[at] = code
			if AllBelow(codes, 5) || AllBelow(codes, 6) != (code == 5) {
				t.Errorf("%d at %d was misjudged", code, at)
			}
		}
	}
}

func TestVarintsAgreeWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for widest := 1; widest <= 64; widest++ {
		var data []byte
		want := make([]int64, 1+random.IntN(500))
		for i := range want {
			want[i] = int64(random.Uint64()) >> (63 - random.IntN(widest))
			data = binary.AppendVarint(data, want[i])
		}
		got := make([]int64, len(want))
		count, used := Varints(got, append(data, make([]byte, random.IntN(150))...))
		if count != len(want) || used != len(data) || !slices.Equal(got, want) {
			t.Fatalf("values of up to %d bits differ", widest)
		}
	}
}

func TestExpand(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	for rows := range 300 {
		bitmap := make([]byte, rows/8+1)
		var want, dense []int32
		for row := range rows {
			if want = append(want, -1); random.IntN(10) < rows%11 {
				bitmap[row/8] |= 1 << (row % 8)
				want[row], dense = int32(row), append(dense, int32(row))
			}
		}
		got := make([]int32, rows)
		if Expand(got, dense, bitmap, -1); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestRepeats(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for width := range 33 {
		var data []byte
		var want []int32
		for range 40 {
			count, value := random.IntN(64), uint32(random.Uint64()&(1<<width-1))
			data = binary.LittleEndian.AppendUint32(append(data, byte(2*count)), value)[:len(data)+1+(width+7)/8]
			want = append(want, slices.Repeat([]int32{int32(value)}, count)...)
		}
		got := make([]int32, len(want)+longestRepeat)
		n, used := Repeats(got, append(data, 3, 0, 0, 0, 0, 0, 0, 0, 0), width)
		if used != len(data) || !slices.Equal(got[:n], want) {
			t.Fatalf("width %d: took %d of %d bytes and gave %v, want %v", width, used, len(data), got[:n], want)
		}
	}
}
