// Command snappy writes the assembly of package snappy.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	narrow()
	wide()
	Generate()
}

func load(name string) Register { return Load(Param(name), GP64()) }

// newDecoder turns the positions that a kernel is given into addresses.
func newDecoder() (d decoder, outLimit, inLimit Register) {
	Pragma("noescape")
	d = decoder{start: load("dst"), out: load("d"), in: load("s"), size: GP64(), offset: GP64(), from: GP64(), after: GP64()}
	outLimit, inLimit, src := load("dLimit"), load("sLimit"), load("src")
	ADDQ(d.start, d.out)
	ADDQ(d.start, outLimit)
	ADDQ(src, d.in)
	ADDQ(src, inLimit)
	return d, outLimit, inLimit
}

func (d decoder) returnPositions() {
	SUBQ(d.start, d.out)
	SUBQ(load("src"), d.in)
	Store(d.out, ReturnIndex(0))
	Store(d.in, ReturnIndex(1))
	VZEROUPPER()
	RET()
}

// narrow takes one element at a time. It is bound by the wait for each tag's position.
func narrow() {
	TEXT("decodeAVX", NOSPLIT, "func(dst *byte, d, dLimit int, src *byte, s, sLimit int) (dEnd, sEnd int)")
	d, outLimit, inLimit := newDecoder()

	Label("tag")
	d.expandElement()
	CMPQ(d.in, inLimit)
	JAE(LabelRef("done"))
	CMPQ(d.out, outLimit)
	JB(LabelRef("tag"))

	Label("done")
	d.returnPositions()
	d.copyLong()
	d.copyOverlapping()
}

type decoder struct {
	start, out, in            Register  // addresses
	size, offset, from, after GPVirtual // of the tag at hand; a literal's offset is its size
}

var tables = map[string]Mem{}

func table(name string, size int, entry func(i int) int) Mem {
	if data, ok := tables[name]; ok {
		return data
	}
	data := GLOBL(name, RODATA|NOPTR)
	tables[name] = data
	for at := 0; at < size; at += 8 {
		var word uint64
		for i := range 8 {
			word |= uint64(entry(at+i)) << (8 * i)
		}
		DATA(at, U64(word))
	}
	return data
}

// sizeOf returns the bytes that a tag yields, or 255 for the rare tags that are left to the caller.
func sizeOf(tag int) int {
	switch {
	case tag&3 == 3, tag&3 == 0 && tag>>2 >= 60:
		return 255
	case tag&3 == 1:
		return tag>>2&7 + 4
	}
	return tag>>2 + 1
}

// expandElement moves past one element, or goes to "done" if it is rare or faulty.
func (d decoder) expandElement() {
	d.parse()
	d.copyShort()
	Label("copied")
	MOVQ(d.after, d.in)
	ADDQ(d.size, d.out)
}

// parse reads a tag as every kind at once and then chooses, as a branch on the kind could not be predicted.
func (d decoder) parse() {
	tag, kind, source := GP64(), GP64(), GP64()
	MOVBLZX(Mem{Base: d.in}, tag.As32())
	LEAQ(table("sizes", 256, sizeOf), kind)
	MOVBLZX(Mem{Base: kind, Index: tag, Scale: 1}, d.size.As32())
	MOVL(tag.As32(), kind.As32())
	ANDL(U8(3), kind.As32())
	MOVL(tag.As32(), d.after.As32())
	SHRL(U8(2), d.after.As32())
	LEAQ(Mem{Base: d.in, Index: d.after, Scale: 1, Disp: 2}, d.after)

	SHRL(U8(5), tag.As32())
	SHLL(U8(8), tag.As32())
	MOVB(Mem{Base: d.in, Disp: 1}, tag.As8())
	MOVWLZX(Mem{Base: d.in, Disp: 1}, d.offset.As32())
	CMPL(kind.As32(), U8(1))
	CMOVLEQ(tag.As32(), d.offset.As32())
	MOVQ(d.out, d.from)
	SUBQ(d.offset, d.from)
	MOVQ(d.from, source)

	LEAQ(Mem{Base: d.in, Disp: 1}, tag)
	TESTL(kind.As32(), kind.As32())
	LEAQ(Mem{Base: tag, Index: kind, Scale: 1}, kind)
	CMOVQNE(kind, d.after)
	CMOVQEQ(tag, d.from)
	CMOVQEQ(d.size, d.offset)
	CMOVQEQ(d.start, source)
	CMPQ(source, d.start)
	JLT(LabelRef("done"))
}

func (d decoder) move16(at int) {
	data := XMM()
	VMOVDQU(Mem{Base: d.from, Disp: at}, data)
	VMOVDQU(data, Mem{Base: d.out, Disp: at})
}

func (d decoder) copyShort() {
	CMPQ(d.size, U8(16))
	JA(LabelRef("long"))
	CMPQ(d.offset, d.size)
	JB(LabelRef("overlapping"))
	d.move16(0)
}

func (d decoder) copyLong() {
	Label("long")
	CMPQ(d.size, U8(64))
	JA(LabelRef("done"))
	CMPQ(d.offset, U8(16))
	JB(LabelRef("overlapping"))
	for at := 0; at < 64; at += 16 {
		d.move16(at)
	}
	JMP(LabelRef("copied"))
}

// copyOverlapping repeats fewer than 16 bytes.
func (d decoder) copyOverlapping() {
	// For each offset, a shuffle that repeats that many bytes; then its greatest multiple up to 16, which is at least 9.
	repeats := table("repeats", 16*17, func(i int) int {
		if i >= 256 {
			return 16 - 16%max(i-256, 1)
		}
		return i % 16 % max(i/16, 1)
	})
	Label("overlapping")
	TESTQ(d.offset, d.offset)
	JZ(LabelRef("done"))
	base, step, data := GP64(), GP64(), XMM()
	LEAQ(repeats, base)
	MOVBLZX(Mem{Base: base, Index: d.offset, Scale: 1, Disp: 256}, step.As32())
	SHLQ(U8(4), d.offset)
	VMOVDQU(Mem{Base: d.from}, data)
	VPSHUFB(Mem{Base: base, Index: d.offset, Scale: 1}, data, data)
	MOVQ(d.out, d.from)
	for range 7 {
		VMOVDQU(data, Mem{Base: d.from})
		ADDQ(step, d.from)
	}
	JMP(LabelRef("copied"))
}
