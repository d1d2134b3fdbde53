package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	blocks    = 16          // of 64 bytes, parsed before any is expanded
	mostUnits = 32 * blocks // as a unit has at least two bytes

	special    = 128 // is added to the size of a unit that one move of 16 bytes cannot expand
	endOfUnits = 255 // is the size after the last
)

// units are the parsed units of some blocks, on the stack. A unit is a copy together with any literal of up to a word
// before it, which is how a column of numbers compresses; or else it is a lone literal, whose offset is zero.
// A position is that of a unit's first tag, and one more follows the last unit's.
type units struct{ sizes, literalBits, literalMasks, offsets, positions Mem }

func newUnits() units {
	array := func(width int) Mem { return AllocLocal(width*mostUnits + 64) }
	return units{array(1), array(1), array(1), array(2), array(2)}
}

// Predicates of the comparisons.
const (
	less    = U8(1)
	atLeast = U8(5)
	greater = U8(6)
)

// parse fills u from the blocks at d.in, up to the first that has a rare element. It makes three passes,
// because each is a chain of waits, and only short ones let the processor work on several blocks at once.
func (u units) parse(d decoder) {
	p := parser{units: u, in: d.in, at: GP64(), starts: AllocLocal(64 * blocks), copies: AllocLocal(64 * blocks)}
	p.findJumps()
	end := p.followJumps()
	count := p.decode(d)
	ADDQ(p.at, end)
	MOVW(end.As16(), u.positions.Idx(count, 2))
	MOVB(U8(endOfUnits), u.sizes.Idx(count, 1))
}

type parser struct {
	units
	in             Register
	at             GPVirtual // of the block at hand
	starts, copies Mem       // for each block: the positions within it of its units, and of their copies
}

func (p parser) eachBlock(name string, body func()) {
	XORQ(p.at, p.at)
	Label(name)
	body()
	ADDQ(U8(64), p.at)
	CMPQ(p.at, U32(64*blocks))
	JB(LabelRef(name))
}

func (p parser) block(shift int) Mem { return Mem{Base: p.in, Index: p.at, Scale: 1, Disp: shift} }

// findJumps notes where the next unit would be, and the copy of this one, if each byte were a tag.
func (p parser) findJumps() {
	one, two, three, eight, low6 := every(1), every(2), every(3), every(8), every(63)
	own, following := constant("own", func(i int) int { return i }), constant("following", func(i int) int { return i + 1 })
	p.eachBlock("jumps", func() {
		bytes, copies := loaded(p.block(0)), ZMM()
		jumps, lengths, isLiteral := apply(VPANDD, three, bytes), apply(VPANDD, low6, apply(VPSRLW, U8(2), bytes)), compare(VPTESTNMB, three, bytes)
		VPADDB(one, lengths, isLiteral, jumps)
		jumps = apply(VPADDB, following, jumps)
		secondKinds := apply(VPSUBB, one, apply(VPANDD, three, pick(jumps, bytes, p.block(64))))
		isPair := compare(VPCMPUB, less, two, secondKinds, compare(VPCMPUB, less, eight, lengths, isLiteral))
		VPBLENDMB(jumps, own, isPair, copies)
		VPADDB(apply(VPADDB, two, secondKinds), jumps, isPair, jumps)
		VMOVDQU64(jumps, p.starts.Idx(p.at, 1))
		VMOVDQU64(copies, p.copies.Idx(p.at, 1))
	})
}

// followJumps keeps only the real units, and returns how far the last one reaches past the blocks. It doubles
// the jumps, and takes lane n as many on from where the block is entered. A position past the block stays put.
func (p parser) followJumps() GPVirtual {
	beyond, low6, entry, end := constant("beyond", func(i int) int { return i + 64 }), every(63), every(0), GP64()
	var taking []OpmaskVirtual
	for _, lanes := range []uint32{0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0, 0xff00ff00, 0xffff0000} {
		taking = append(taking, K())
		MOVL(U32(lanes), end.As32())
		KMOVD(end.As32(), taking[len(taking)-1])
	}
	p.eachBlock("follow", func() {
		jumps, positions := loaded(p.starts.Idx(p.at, 1)), loaded(entry)
		for _, lanes := range taking {
			VPERMI2B(beyond, jumps, lanes, positions)
			jumps = pick(jumps, jumps, beyond)
		}
		VPANDD(low6, apply(VPERMB, jumps, entry), entry)
		VMOVDQU64(positions, p.starts.Idx(p.at, 1))
	})
	VMOVD(entry.AsX(), end.As32())
	MOVBLZX(end.As8(), end.As32())
	return end
}

// decode fills the units' arrays, and returns their number.
func (p parser) decode(d decoder) GPVirtual {
	one, two, three, four, seven, eight := every(1), every(2), every(3), every(4), every(7), every(8)
	sixteen, sixty, low6, sixtyFour, top := every(16), every(60), every(63), every(64), every(special)
	masks := constant("masks", func(i int) int { return 1<<min(i%16, 8) - 1 })
	base, step, nearest, farthest, count := every(0), widen(sixtyFour), widen(eight), reachOf(d), GP64()
	XORQ(count, count)
	p.eachBlock("decode", func() {
		positions := loaded(p.starts.Idx(p.at, 1))
		copies := apply(VPERMB, p.copies.Idx(p.at, 1), positions)
		byteAt := func(shift int) VecVirtual { return pick(copies, loaded(p.block(shift)), p.block(64+shift)) }
		tags, low, high := byteAt(0), byteAt(1), byteAt(2)
		kinds, quarters := apply(VPANDD, three, tags), apply(VPANDD, low6, apply(VPSRLW, U8(2), tags))
		isNear, isCopy, isRare := compare(VPCMPEQB, one, kinds), compare(VPCMPEQB, two, kinds), compare(VPCMPEQB, three, kinds)
		KORD(compare(VPCMPUB, atLeast, sixty, quarters, compare(VPTESTNMB, three, tags)), isRare, isRare)
		KORD(isNear, isCopy, isCopy)

		literals := apply(VPMINUB, eight, apply(VPSUBUSB, one, apply(VPSUBB, positions, copies)))
		sizes, offsets := apply(VPADDB, one, quarters), ZMM()
		VPADDB(four, apply(VPANDD, seven, quarters), isNear, sizes)
		sizes = apply(VPADDB, literals, sizes)
		VMOVDQU8(apply(VPANDD, seven, apply(VPSRLW, U8(5), tags)), isNear, high)
		VPADDW_Z(widen(low), apply(VPSLLW, U8(8), widen(high)), isCopy, offsets)
		isSpecial := compare(VPCMPUW, less, apply(VPMAXUW, nearest, widen(sizes)), offsets)
		KORD(compare(VPCMPUW, greater, farthest, offsets), isSpecial, isSpecial)
		KORD(compare(VPCMPUB, greater, sixteen, sizes), isSpecial, isSpecial)
		VPADDB(top, sizes, isSpecial, sizes)

		VMOVDQU64(sizes.AsY(), p.sizes.Idx(count, 1))
		VMOVDQU64(apply(VPSLLW, U8(3), literals).AsY(), p.literalBits.Idx(count, 1))
		VMOVDQU64(apply(VPSHUFB, literals, masks).AsY(), p.literalMasks.Idx(count, 1))
		VMOVDQU64(offsets, p.offsets.Idx(count, 2))
		VMOVDQU64(apply(VPADDW, base, widen(positions)), p.positions.Idx(count, 2))
		VPADDW(step, base, base)

		inBlock, found := compare(VPCMPUB, less, sixtyFour, positions), GP64()
		KMOVD(inBlock, found.As32())
		POPCNTL(found.As32(), found.As32())
		ADDQ(found, count)
		KTESTD(inBlock, isRare)
		JNZ(LabelRef("decoded"))
	})
	Label("decoded")
	return count
}

// reachOf returns, in each word, the greatest offset that is sure to lie within the output.
func reachOf(d decoder) VecVirtual {
	reach, written, most := ZMM(), GP64(), GP64()
	MOVQ(d.out, written)
	SUBQ(d.start, written)
	MOVL(U32(0xffff), most.As32())
	CMPQ(written, most)
	CMOVQHI(most, written)
	VPBROADCASTW(written.As32(), reach)
	return reach
}

func loaded(from Op) VecVirtual {
	v := ZMM()
	VMOVDQU64(from, v)
	return v
}

// pick returns the bytes at positions among the 128 of first and second.
func pick(positions, first VecVirtual, second Op) VecVirtual {
	found := loaded(positions)
	VPERMI2B(second, first, found)
	return found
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

func constant(name string, entry func(i int) int) VecVirtual { return loaded(table(name, 64, entry)) }

func every(b int) VecVirtual { return constant(fmt.Sprint("every", b), func(int) int { return b }) }

// widen turns the first 32 bytes of v into words.
func widen(v VecVirtual) VecVirtual {
	words := ZMM()
	VPMOVZXBW(v.AsY(), words)
	return words
}
