// Command bitpack writes the assembly of package bitpack.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
	unpack(32)
	unpack(64)
	greatest()
	varints()
	Generate()
}

func unpack(outBits int) {
	TEXT(fmt.Sprintf("unpack%dAVX2", outBits), NOSPLIT, fmt.Sprintf("func(out *int%d, data *byte, groups, width int, recipe *byte)", outBits))
	Pragma("noescape")
	out, data := Mem{Base: Load(Param("out"), GP64())}, Mem{Base: Load(Param("data"), GP64())}
	groups, width, recipe := Load(Param("groups"), GP64()), Load(Param("width"), GP64()), Mem{Base: Load(Param("recipe"), GP64())}
	shuffle, shifts, mask, half := YMM(), YMM(), YMM(), GP64()
	VMOVDQU(recipe, shuffle)
	VMOVDQU(recipe.Offset(32), shifts)
	XORQ(half, half)
	BTSQ(width, half)
	DECQ(half)
	VMOVQ(half, mask.AsX())
	VPBROADCASTD(mask.AsX(), mask)
	MOVQ(width, half)
	SHRQ(U8(1), half)

	Label("group")
	values := YMM()
	VMOVDQU(data, values.AsX())
	VINSERTI128(U8(1), data.Idx(half, 1), values, values)
	VPSHUFB(shuffle, values, values)
	VPSRLVD(shifts, values, values)
	VPAND(mask, values, values)
	if outBits == 64 {
		upper := YMM()
		VEXTRACTI128(U8(1), values, upper.AsX())
		VPMOVZXDQ(upper.AsX(), upper)
		VMOVDQU(upper, out.Offset(32))
		VPMOVZXDQ(values.AsX(), values)
	}
	VMOVDQU(values, out)
	ADDQ(U8(outBits), out.Base)
	ADDQ(width, data.Base)
	DECQ(groups)
	JNZ(LabelRef("group"))
	VZEROUPPER()
	RET()
}

func greatest() {
	TEXT("greatestAVX2", NOSPLIT, "func(codes *int32, groups int) uint32")
	Pragma("noescape")
	codes, groups := Mem{Base: Load(Param("codes"), GP64())}, Load(Param("groups"), GP64())
	most, other, result := YMM(), XMM(), GP32()
	VPXOR(most, most, most)
	Label("group")
	VPMAXUD(codes, most, most)
	ADDQ(U8(32), codes.Base)
	DECQ(groups)
	JNZ(LabelRef("group"))
	VEXTRACTI128(U8(1), most, other)
	for _, swap := range []U8{0x4e, 0xb1} {
		VPMAXUD(most.AsX(), other, other)
		VPSHUFD(swap, other, most.AsX())
	}
	VPMAXUD(most.AsX(), other, other)
	VMOVD(other, result)
	Store(result, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
