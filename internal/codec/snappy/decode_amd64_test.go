package snappy

import (
	"testing"

	"golang.org/x/sys/cpu"
)

func TestNarrowKernelAgreesWithTheLibrary(t *testing.T) {
	if !cpu.X86.HasAVX {
		t.Skip("the processor lacks AVX")
	}
	agree(t, func(dst, src []byte) bool { return decodeWithKernels(dst, src, false) })
}
