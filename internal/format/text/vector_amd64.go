package text

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/howdah-mr/howdah/internal/vector"
)

func hasAVX2() bool { return cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT }

func hasAVX512() bool { return cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI2 }

// mark is [markPortable] from a base of 0. marks must have len(data)+markSlack entries.
func mark(data []byte, marks []uint32, delimiter byte) (count, ends int) {
	whole := len(data) &^ 63
	_ = marks[len(data)+markSlack-1]
	switch {
	case whole == 0:
	case hasAVX512():
		count, ends = markAVX512(&data[0], whole, &marks[0], delimiter)
	case hasAVX2():
		count, ends = markAVX2(&data[0], whole, &marks[0], delimiter)
	default:
		whole = 0
	}
	moreMarks, moreEnds := markPortable(data[whole:], whole, marks[count:], delimiter)
	return count + moreMarks, ends + moreEnds
}

// vectorRows returns how many of the first fields a kernel can take: it reads 16 bytes of four at a time.
func vectorRows(data []byte, fields []vector.Span) int {
	n := len(fields) &^ 3
	for n > 0 && int(fields[n-1].Start)+16 > cap(data) {
		n -= 4
	}
	return n * vector.Bit(hasAVX2())
}

func spanWords(fields []vector.Span) *uint64 { return (*uint64)(unsafe.Pointer(&fields[0])) }

// parse tries the first n fields, and sets out to [unparsed] where it gives up, if not all parse.
func (k *numberKernel) parse(data []byte, fields []vector.Span, out []int64) (n int, all bool) {
	if n = vectorRows(data, fields); n == 0 {
		return 0, true
	}
	kernel := shortNumbersAVX2
	if k.long {
		kernel = longNumbersAVX2
	}
	return n, kernel(unsafe.SliceData(data), spanWords(fields), &out[:n][0], n, &k.factors, k.limit)
}

// parseDates is [numberKernel.parse] for dates.
func parseDates(data []byte, fields []vector.Span, out []int64) (n int, all bool) {
	if n = vectorRows(data, fields); n == 0 {
		return 0, true
	}
	return n, datesAVX2(unsafe.SliceData(data), spanWords(fields), &out[:n][0], n)
}
