// Command bytesearch writes the vector kernels of package bytesearch.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	pairs()
	members()
	Generate()
}

func pairs() {
	TEXT("pairsAVX2", NOSPLIT, "func(data *byte, gap int, first, last byte) uint64")
	Pragma("noescape")
	Doc("pairsAVX2 marks which of 64 bytes are first and have last gap bytes further on.")
	data, gap := Load(Param("data"), GP64()), Load(Param("gap"), GP64())
	first, last := broadcast(Load(Param("first"), GP32())), broadcast(Load(Param("last"), GP32()))
	returnMarks(func(offset int) VecVirtual {
		a, b := YMM(), YMM()
		VPCMPEQB(Mem{Base: data, Disp: offset}, first, a)
		VPCMPEQB(Mem{Base: data, Index: gap, Scale: 1, Disp: offset}, last, b)
		VPAND(a, b, a)
		return a
	})
}

func members() {
	TEXT("membersAVX2", NOSPLIT, "func(data *byte, tables *[2][16]byte) uint64")
	Pragma("noescape")
	Doc("membersAVX2 marks which of 64 bytes have a bit in common between the first", "table's entry for their low half and the second's for their high half.")
	data, tables := Mem{Base: Load(Param("data"), GP64())}, Mem{Base: Load(Param("tables"), GP64())}
	byLow, byHigh, zero, fifteen := YMM(), YMM(), YMM(), GP32()
	VBROADCASTI128(tables, byLow)
	VBROADCASTI128(tables.Offset(16), byHigh)
	VPXOR(zero, zero, zero)
	MOVL(U32(15), fifteen)
	half := broadcast(fifteen)
	returnMarks(func(offset int) VecVirtual {
		low, high := YMM(), YMM()
		VMOVDQU(data.Offset(offset), low)
		VPSRLW(Imm(4), low, high)
		VPAND(half, low, low)
		VPAND(half, high, high)
		VPSHUFB(low, byLow, low)
		VPSHUFB(high, byHigh, high)
		VPAND(low, high, low)
		VPCMPEQB(zero, low, low)
		VPCMPEQB(zero, low, low)
		return low
	})
}

func broadcast(b Register) VecVirtual {
	all := YMM()
	VMOVD(b, all.AsX())
	VPBROADCASTB(all.AsX(), all)
	return all
}

// returnMarks returns the top bits of the bytes that mark gives for each 32.
func returnMarks(mark func(offset int) VecVirtual) {
	low, high := GP64(), GP64()
	VPMOVMSKB(mark(0), low.As32())
	VPMOVMSKB(mark(32), high.As32())
	SHLQ(Imm(32), high)
	ORQ(high, low)
	VZEROUPPER()
	Store(low, ReturnIndex(0))
	RET()
}
