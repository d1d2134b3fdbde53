// Command bitpack writes the assembly of package bitpack.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	unpack(32)
	unpack(64)
	greatest()
	expand()
	repeats()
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
	pair, second := YMM(), YMM()
	VMOVDQU(codes, pair)
	VPMAXUD(codes.Offset(32), pair, pair)
	VMOVDQU(codes.Offset(64), second)
	VPMAXUD(codes.Offset(96), second, second)
	VPMAXUD(pair, second, pair)
	VPMAXUD(pair, most, most)
	ADDQ(U32(128), codes.Base)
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

func expand() {
	// For each byte of a bitmap, the position among eight values of each row's, or -1.
	positions := GLOBL("positions", RODATA|NOPTR)
	for present := range 256 {
		var word, next uint64
		for row := range 8 {
			position := uint64(0xff)
			if present>>row&1 == 1 {
				position, next = next, next+1
			}
			word |= position << (8 * row)
		}
		DATA(8*present, U64(word))
	}
	TEXT("expandAVX2", NOSPLIT, "func(out *int32, bitmap *byte, groups int, dense *int32, last int, filler int32) (done, used int)")
	Pragma("noescape")
	load := func(name string) Register { return Load(Param(name), GP64()) }
	out, bitmap, groups, dense, last := load("out"), load("bitmap"), load("groups"), load("dense"), load("last")
	table, done, used, filler := GP64(), GP64(), GP64(), YMM()
	LEAQ(positions, table)
	XORQ(done, done)
	XORQ(used, used)
	VMOVD(Load(Param("filler"), GP32()), filler.AsX())
	VPBROADCASTD(filler.AsX(), filler)

	Label("group")
	present, index, values := GP64(), YMM(), YMM()
	MOVBQZX(Mem{Base: bitmap, Index: done, Scale: 1}, present)
	VPMOVSXBD(Mem{Base: table, Index: present, Scale: 8}, index)
	VPERMD(Mem{Base: dense, Index: used, Scale: 4}, index, values)
	VBLENDVPS(index, filler, values, values)
	VMOVDQU(values, Mem{Base: out})
	POPCNTQ(present, present)
	ADDQ(present, used)
	ADDQ(U8(32), out)
	INCQ(done)
	CMPQ(used, last)
	JA(LabelRef("done"))
	CMPQ(done, groups)
	JB(LabelRef("group"))
	Label("done")
	Store(done, ReturnIndex(0))
	Store(used, ReturnIndex(1))
	VZEROUPPER()
	RET()
}

func repeats() {
	TEXT("repeatsAVX2", NOSPLIT, "func(out *int32, lastOut int, data *byte, lastAt, size int, mask uint32) (n, at int)")
	Pragma("noescape")
	load := func(name string) Register { return Load(Param(name), GP64()) }
	out, lastOut, data, lastAt, size := Mem{Base: load("out")}, load("lastOut"), Mem{Base: load("data")}, load("lastAt"), load("size")
	n, at, count, mask, value := GP64(), GP64(), GP64(), YMM(), YMM()
	XORQ(n, n)
	XORQ(at, at)
	VMOVD(Load(Param("mask"), GP32()), mask.AsX())
	VPBROADCASTD(mask.AsX(), mask)
	store := func(from, to int) {
		for offset := from; offset < to; offset += 8 {
			VMOVDQU(value, out.Idx(n, 4).Offset(4*offset))
		}
	}

	Label("run")
	MOVBLZX(data.Idx(at, 1), count.As32())
	TESTB(U8(0x81), count.As8())
	JNZ(LabelRef("done"))
	VPBROADCASTD(data.Idx(at, 1).Offset(1), value)
	VPAND(mask, value, value)
	SHRL(U8(1), count.As32())
	store(0, 16)
	CMPL(count.As32(), U8(16))
	JBE(LabelRef("filled"))
	store(16, 64)
	Label("filled")
	ADDQ(count, n)
	ADDQ(size, at)
	CMPQ(n, lastOut)
	JGT(LabelRef("done"))
	CMPQ(at, lastAt)
	JLE(LabelRef("run"))
	Label("done")
	Store(n, ReturnIndex(0))
	Store(at, ReturnIndex(1))
	VZEROUPPER()
	RET()
}
