package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// An expander runs through parsed units. Its d.in is a position within the blocks, until it leaves them.
type expander struct {
	decoder
	units
	base, i GPVirtual
}

// wide parses a kilobyte with vector instructions, and then expands it with no waits between units.
// It returns at a rare or faulty element, and a little past dLimit. A word must have been written before.
func wide() {
	TEXT("decodeAVX512", 0, "func(dst *byte, d, dLimit int, src *byte, s, sLimit int) (dEnd, sEnd int)")
	d, outLimit, inLimit := newDecoder()
	e, limit, near := expander{d, newUnits(), GP64(), GP64()}, AllocLocal(8), GP32()
	MOVQ(inLimit, limit)

	Label("parse")
	MOVQ(d.in, e.base)
	e.units.parse(d)
	KMOVD(compare(VPCMPUW, less, widen(every(64)), loaded(e.offsets)), near)
	POPCNTL(near, near)
	XORQ(e.i, e.i)

	Label("unit")
	Comment("A load stalls if it spans two recent stores. Sorted numbers copy from close by, so they move as single words.")
	CMPL(near, U8(8))
	JA(LabelRef("words"))
	e.loop("vectors", e.moveVector)
	e.loop("words", e.moveWords)

	Label("special")
	CMPQ(d.out, outLimit)
	JAE(LabelRef("full"))
	CMPB(d.size.As8(), U8(endOfUnits))
	JEQ(LabelRef("expanded"))
	CMPW(e.offsets.Idx(e.i, 2), U8(8))
	JNE(LabelRef("elements"))
	e.repeatWord()
	JMP(LabelRef("unit"))

	Label("expanded")
	e.leave()
	CMPQ(d.in, limit)
	JB(LabelRef("parse"))
	JMP(LabelRef("done"))
	Label("full")
	e.leave()
	Label("done")
	d.returnPositions()

	Label("elements")
	Comment("Any other unit is taken an element at a time.")
	e.leave()
	INCQ(e.i)
	Label("tag")
	d.expandElement()
	MOVWLZX(e.positions.Idx(e.i, 2), d.after.As32())
	ADDQ(e.base, d.after)
	CMPQ(d.in, d.after)
	JB(LabelRef("tag"))
	JMP(LabelRef("unit"))
	d.copyLong()
	d.copyOverlapping()
}

// leave points d.in at the unit at hand.
func (e expander) leave() {
	e.literal()
	ADDQ(e.base, e.in)
}

func (e expander) literal() Mem {
	MOVWLZX(e.positions.Idx(e.i, 2), e.in.(GPVirtual).As32())
	return Mem{Base: e.base, Index: e.in, Scale: 1, Disp: 1}
}

func (e expander) loop(name string, move func(source Mem)) {
	Label(name)
	for range 2 {
		MOVBLZX(e.sizes.Idx(e.i, 1), e.size.As32())
		TESTB(e.size.As8(), e.size.As8())
		JS(LabelRef("special"))
		MOVWLZX(e.offsets.Idx(e.i, 2), e.from.As32())
		NEGQ(e.from)
		move(Mem{Base: e.out, Index: e.from, Scale: 1})
		ADDQ(e.size, e.out)
		INCQ(e.i)
	}
	JMP(LabelRef(name))
}

func (e expander) moveVector(source Mem) {
	data, literal := XMM(), K()
	VMOVDQU(source, data)
	KMOVB(e.literalMasks.Idx(e.i, 1), literal)
	VMOVDQU8(e.literal(), literal, data)
	VMOVDQU(data, Mem{Base: e.out})
}

func (e expander) moveWords(source Mem) {
	word := e.moveFirstWord(source)
	MOVQ(source.Offset(8), word)
	MOVQ(word, Mem{Base: e.out, Disp: 8})
}

func (e expander) moveFirstWord(source Mem) GPVirtual {
	word, change, bits := e.after, GP64(), GP64()
	MOVQ(source, word)
	MOVQ(e.literal(), change)
	MOVBLZX(e.literalBits.Idx(e.i, 1), bits.As32())
	XORQ(word, change)
	BZHIQ(bits, change, change)
	XORQ(change, word)
	MOVQ(word, Mem{Base: e.out})
	return word
}

// repeatWord expands a special unit whose offset is a word.
func (e expander) repeatWord() {
	word := e.moveFirstWord(Mem{Base: e.out, Disp: -8})
	for at := 8; at <= 64; at += 8 {
		MOVQ(word, Mem{Base: e.out, Disp: at})
	}
	LEAQ(Mem{Base: e.out, Index: e.size, Scale: 1, Disp: -special}, e.out)
	INCQ(e.i)
}
