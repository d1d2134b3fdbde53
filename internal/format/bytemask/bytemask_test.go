package bytemask

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestKernelsAgreeWithEachByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(0, 300).Draw(t, "size")
		data := rapid.SliceOfN(rapid.SampledFrom([]byte("\",\\\n\r#-a\x00\xa2\xff")), size, size).Draw(t, "data")
		want := make([]Word, size/64+1)
		for i, b := range data {
			w := &want[i/64]
			if mask := map[byte]*uint64{'"': &w.Quote, ',': &w.Separator, '\\': &w.Escape, '\n': &w.LineEnd, '\r': &w.LineEnd}[b]; mask != nil {
				*mask |= 1 << (i % 64)
			}
		}
		portable := make([]Word, len(want))
		classifyPortable(portable, data, &[5]byte{'"', ',', '\\', '\n', '\r'})
		if got := Classify(nil, data, '"', ',', '\\'); !slices.Equal(got, want) || !slices.Equal(portable, want) {
			t.Fatalf("got %x and, portably, %x; want %x", got, portable, want)
		}
	})
}
