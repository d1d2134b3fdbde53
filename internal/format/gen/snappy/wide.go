package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	blocks       = 16          // of 64 bytes, parsed before any is expanded
	mostElements = 32 * blocks // as an element has at least two bytes
	literalBias  = 64          // keeps a literal's position from looking like the offset of an overlapping copy
)

// elements are the parsed elements of some blocks, on the stack. A size has its top bit set unless one move
// of 16 bytes will do. A literal, and a rare element, has its position in the input for an offset.
type elements struct{ sizes, isLiteral, offsets Mem }

// wide parses a kilobyte with vector instructions, and then expands it with no waits between elements.
// If it nears the end of dst or finds a fault, it goes back to the start of that kilobyte and gives up.
func wide() {
	TEXT("decodeAVX512", 0, "func(dst *byte, d, dLimit int, src *byte, s, sLimit int) (dEnd, sEnd int, again bool)")
	d, outLimit, inLimit := newDecoder()
	stack := AllocLocal(4*mostElements + 16)
	e := elements{stack, stack.Offset(mostElements), stack.Offset(2 * mostElements)}
	firstOut, next := stack.Offset(4*mostElements), stack.Offset(4*mostElements+8)
	count, i, again := GP64(), GP64(), GP8()

	Label("parse")
	MOVQ(d.out, firstOut)
	e.parse(d.in, count, next)
	XORQ(i, i)

	Label("element")
	MOVBLZX(e.sizes.Idx(i, 1), d.size.As32())
	MOVWLZX(e.offsets.Idx(i, 2), d.offset.As32())
	MOVQ(d.out, d.from)
	SUBQ(d.offset, d.from)
	CMPQ(d.from, d.start)
	JLT(LabelRef("done"))
	LEAQ(Mem{Base: d.in, Index: d.offset, Scale: 1, Disp: 1 - literalBias}, d.after)
	CMPB(e.isLiteral.Idx(i, 1), U8(0))
	CMOVQNE(d.after, d.from)
	TESTB(d.size.As8(), d.size.As8())
	JS(LabelRef("special"))
	d.move16(0)
	Label("copied")
	ADDQ(d.size, d.out)
	CMPQ(d.out, outLimit)
	JAE(LabelRef("done"))
	INCQ(i)
	CMPQ(i, count)
	JB(LabelRef("element"))
	MOVQ(next, d.in)
	CMPQ(d.in, inLimit)
	JB(LabelRef("parse"))
	JMP(LabelRef("pause"))

	Label("rare")
	LEAQ(Mem{Base: d.from, Disp: -1}, d.in)
	Label("pause")
	MOVB(U8(1), again)
	JMP(LabelRef("return"))
	Label("done")
	MOVQ(firstOut, d.out)
	MOVB(U8(0), again)
	Label("return")
	Store(again, ReturnIndex(2))
	d.returnPositions()

	Label("special")
	ANDL(U8(127), d.size.As32())
	d.copyLong("rare")
	d.copyOverlapping()
}

func apply(instruction func(...Op), a, b Op) VecVirtual {
	v := ZMM()
	instruction(a, b, v)
	return v
}

func compare(instruction func(...Op), operands ...Op) OpmaskVirtual {
	k := K()
	instruction(append(operands, k)...)
	return k
}

func constant(name string, entry func(i int) int) VecVirtual {
	v := ZMM()
	VMOVDQU64(table(name, 64, entry), v)
	return v
}

func every(b int) VecVirtual { return constant(fmt.Sprint("every", b), func(int) int { return b }) }

// Predicates of the comparisons.
const (
	less    = U8(1)
	atLeast = U8(5)
	greater = U8(6)
)

// parse fills e from the blocks at in, up to the first that has a rare element. It sets next to the first tag after them.
func (e elements) parse(in Register, count GPVirtual, next Mem) {
	one, three, seven, low6, sixtyFour := every(1), every(3), every(7), every(63), every(64)
	four, sixteen, sixty, top, ones := every(4), every(16), every(60), every(128), every(255)
	following := constant("following", func(i int) int { return i + 1 })
	beyond := constant("beyond", func(i int) int { return i + 64 })
	step := constant("step", func(i int) int { return 64 * (1 - i%2) })
	base := constant("bias", func(i int) int { return literalBias * (1 - i%2) })
	entry, at := every(0), GP64()
	XORQ(count, count)
	XORQ(at, at)
	quarter := func(tags VecVirtual) VecVirtual { return apply(VPANDD, low6, apply(VPSRLW, U8(2), tags)) }

	Label("block")
	Comment("Where would the next tag be, if each byte were one?")
	block, bytes := Mem{Base: in, Index: at, Scale: 1}, ZMM()
	VMOVDQU64(block, bytes)
	jumps := apply(VPANDD, three, bytes)
	VPADDB(one, quarter(bytes), compare(VPTESTNMB, three, bytes), jumps)
	jumps = apply(VPADDB, following, jumps)

	Comment("Double the jumps, and take lane n as many on from the entry. A position past the block stays put.")
	positions := ZMM()
	VMOVDQA64(entry, positions)
	for _, lanes := range []uint32{0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0, 0xff00ff00, 0xffff0000} {
		taking, doubled := K(), ZMM()
		KMOVD(table(fmt.Sprintf("lanes%x", lanes), 8, func(i int) int { return int(uint64(lanes) >> (8 * i) & 0xff) }), taking)
		VPERMI2B(beyond, jumps, taking, positions)
		VMOVDQA64(jumps, doubled)
		VPERMI2B(beyond, jumps, doubled)
		jumps = doubled
	}
	VPANDD(low6, apply(VPERMB, jumps, entry), entry)

	tags, low, high := apply(VPERMB, bytes, positions), apply(VPERMB, block.Offset(1), positions), apply(VPERMB, block.Offset(2), positions)
	kinds, quarters := apply(VPANDD, three, tags), quarter(tags)
	isNear, isLiteral, isRare := compare(VPCMPEQB, one, kinds), compare(VPTESTNMB, three, tags), compare(VPCMPEQB, three, kinds)
	KORD(compare(VPCMPUB, atLeast, sixty, quarters, isLiteral), isRare, isRare)
	KORD(isRare, isLiteral, isLiteral)
	sizes := apply(VPADDB, one, quarters)
	VPADDB(four, apply(VPANDD, seven, quarters), isNear, sizes)
	VMOVDQU8(apply(VPANDD, seven, apply(VPSRLW, U8(5), tags)), isNear, high)
	offsets := apply(VPORD, widen(low), apply(VPSLLW, U8(8), widen(high)))
	VPADDW(base, widen(positions), isLiteral, offsets)
	isSpecial, flags := compare(VPCMPUW, less, widen(sizes), offsets), ZMM()
	KORD(compare(VPCMPUB, greater, sixteen, sizes), isSpecial, isSpecial)
	VPADDB(top, sizes, isSpecial, sizes)
	VMOVDQU8(ones, isRare, sizes)
	VPMOVM2B(isLiteral, flags)
	VMOVDQU64(sizes.AsY(), e.sizes.Idx(count, 1))
	VMOVDQU64(flags.AsY(), e.isLiteral.Idx(count, 1))
	VMOVDQU64(offsets, e.offsets.Idx(count, 2))

	inBlock, found := compare(VPCMPUB, less, sixtyFour, positions), GP64()
	KMOVD(inBlock, found.As32())
	POPCNTL(found.As32(), found.As32())
	ADDQ(found, count)
	VPADDW(step, base, base)
	ADDQ(U8(64), at)
	KTESTD(inBlock, isRare)
	JNZ(LabelRef("parsed"))
	CMPQ(at, U32(64*blocks))
	JB(LabelRef("block"))

	Label("parsed")
	VMOVD(entry.AsX(), found.As32())
	MOVBLZX(found.As8(), found.As32())
	ADDQ(found, at)
	ADDQ(in, at)
	MOVQ(at, next)
}

// widen turns the first 32 bytes of v into words.
func widen(v VecVirtual) VecVirtual {
	words := ZMM()
	VPMOVZXBW(v.AsY(), words)
	return words
}
