package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func varints() {
	cutVarints()
	unzigzag("joinVarintsAVX2", true)
	unzigzag("unzigzagAVX2", false)
}

// cutVarints finds where varints end 64 bytes at a time, so that no value waits for the one before it.
func cutVarints() {
	TEXT("cutVarintsAVX2", NOSPLIT, "func(out *int64, n int, data *byte, size int) (count, used int)")
	Pragma("noescape")
	out, n := Load(Param("out"), GP64()), Load(Param("n"), GP64())
	data, last := Load(Param("data"), GP64()), Load(Param("size"), GP64())
	count, start := GP64(), GP64()
	LEAQ(Mem{Base: data, Index: last, Scale: 1, Disp: -72}, last)
	XORQ(count, count)
	XORQ(start, start)

	Label("block")
	ADDQ(start, data)
	XORQ(start, start)
	CMPQ(data, last)
	JA(LabelRef("done"))
	ends, upper, bytes := GP64(), GP64(), YMM()
	VMOVDQU(Mem{Base: data}, bytes)
	VPMOVMSKB(bytes, ends.As32())
	VMOVDQU(Mem{Base: data, Disp: 32}, bytes)
	VPMOVMSKB(bytes, upper.As32())
	SHLQ(U8(32), upper)
	ORQ(upper, ends)
	XORQ(I8(-1), ends)
	JZ(LabelRef("done"))

	Label("value")
	end, bits, word := GP64(), GP64(), GP64()
	TZCNTQ(ends, end)
	MOVQ(end, bits)
	SUBQ(start, bits)
	CMPQ(bits, U8(8))
	JAE(LabelRef("done"))
	LEAQ(Mem{Index: bits, Base: bits, Scale: 1, Disp: 2}, bits)
	SHLQ(U8(2), bits)
	BZHIQ(bits, Mem{Base: data, Index: start, Scale: 1}, word)
	MOVQ(word, Mem{Base: out, Index: count, Scale: 8})
	LEAQ(Mem{Base: end, Disp: 1}, start)
	INCQ(count)
	CMPQ(count, n)
	JAE(LabelRef("done"))
	BLSRQ(ends, ends)
	JNZ(LabelRef("value"))
	JMP(LabelRef("block"))

	Label("done")
	ADDQ(start, data)
	SUBQ(Load(Param("data"), GP64()), data)
	Store(count, ReturnIndex(0))
	Store(data, ReturnIndex(1))
	VZEROUPPER()
	RET()
}

// unzigzag undoes the zigzag of each word; if it is a varint, after closing the gaps between its groups of seven bits.
func unzigzag(name string, isVarint bool) {
	TEXT(name, NOSPLIT, "func(words *int64, fours int)")
	Pragma("noescape")
	words, fours := Mem{Base: Load(Param("words"), GP64())}, Load(Param("fours"), GP64())
	constant := func(value uint64) VecVirtual {
		r, v := GP64(), YMM()
		MOVQ(U64(value), r)
		VMOVQ(r, v.AsX())
		VPBROADCASTQ(v.AsX(), v)
		return v
	}
	low7, byteWeights, pairWeights := constant(0x7f7f7f7f7f7f7f7f), constant(0x8001800180018001), constant(0x4000000140000001)
	low32, one, zero := constant(1<<32-1), constant(1), constant(0)

	Label("four")
	v, other := YMM(), YMM()
	VMOVDQU(words, v)
	if isVarint {
		VPAND(low7, v, v)
		VPMADDUBSW(v, byteWeights, v)
		VPMADDWD(pairWeights, v, v)
		VPANDN(v, low32, other)
		VPSRLQ(U8(4), other, other)
		VPAND(low32, v, v)
		VPOR(other, v, v)
	}
	VPAND(one, v, other)
	VPSUBQ(other, zero, other)
	VPSRLQ(U8(1), v, v)
	VPXOR(other, v, v)
	VMOVDQU(v, words)
	ADDQ(U8(32), words.Base)
	DECQ(fours)
	JNZ(LabelRef("four"))
	VZEROUPPER()
	RET()
}
