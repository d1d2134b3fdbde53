package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const everyByte = 0x0101010101010101

var constants = map[[4]uint64]Mem{}

// table returns 32 bytes of read-only memory.
func table(words [4]uint64) Mem {
	if _, ok := constants[words]; !ok {
		constants[words] = GLOBL(fmt.Sprint("constant", len(constants)), RODATA|NOPTR)
		for i, w := range words {
			DATA(8*i, U64(w))
		}
	}
	return constants[words]
}

// lanes returns a constant that has w in each of the four lanes.
func lanes(w uint64) Mem { return table([4]uint64{w, w, w, w}) }

// apply emits a three-operand instruction and returns its result. As everywhere in
// Go's assembly, a subtraction, shift or comparison reads "b op a".
func apply(instruction func(...Op), a, b Op) VecVirtual {
	result := YMM()
	instruction(a, b, result)
	return result
}

// plain adapts the instructions that have no masked form to [apply].
func plain(instruction func(a, b, c Op)) func(...Op) {
	return func(ops ...Op) { instruction(ops[0], ops[1], ops[2]) }
}

var and, andNot, or, xor = plain(VPAND), plain(VPANDN), plain(VPOR), plain(VPXOR)

// parser holds the registers of a loop that parses four fields at a time, one in each lane.
type parser struct {
	data, spans, out, rows, at Register
	zero, failed               VecVirtual
}

func newParser() parser {
	Pragma("noescape")
	p := parser{
		Load(Param("data"), GP64()), Load(Param("spans"), GP64()), Load(Param("out"), GP64()),
		Load(Param("rows"), GP64()), GP64(), YMM(), YMM(),
	}
	XORQ(p.at, p.at)
	VPXOR(p.zero, p.zero, p.zero)
	VPXOR(p.failed, p.failed, p.failed)
	return p
}

// field returns the address of the ith field of the four. Plain loads are faster than a gather.
func (p parser) field(i int) Mem {
	start := GP64()
	MOVL(Mem{Base: p.spans, Index: p.at, Scale: 8, Disp: 8 * i}, start.As32())
	return Mem{Base: p.data, Index: start, Scale: 1}
}

func (p parser) lengths() VecVirtual {
	spans := YMM()
	VMOVDQU(Mem{Base: p.spans, Index: p.at, Scale: 8}, spans)
	return apply(VPSRLQ, U8(32), spans)
}

// finish stores the values, or the least int64 in lanes where bad is not zero, and closes the loop.
func (p parser) finish(values, bad VecVirtual) {
	VPOR(bad, p.failed, p.failed)
	result := loaded(lanes(1 << 63))
	VPBLENDVB(apply(VPCMPEQQ, p.zero, bad), values, result, result)
	VMOVDQU(result, Mem{Base: p.out, Index: p.at, Scale: 8})
	ADDQ(U8(4), p.at)
	CMPQ(p.at, p.rows)
	JB(LabelRef("four"))
	all := GP8()
	VPTEST(p.failed, p.failed)
	SETEQ(all)
	Store(all, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// shortDigits loads fields of up to eight bytes as digits at the end of each lane, with a zero for a leading minus.
func (p parser) shortDigits(length VecVirtual) (digits, negative VecVirtual) {
	text := YMM()
	VPBROADCASTQ(p.field(0), text)
	for i := 1; i < 4; i++ {
		word := YMM()
		VPBROADCASTQ(p.field(i), word)
		VPBLENDD(U8(3<<(2*i)), word, text, text)
	}
	negative = apply(VPCMPEQQ, lanes('-'), apply(and, lanes(0xff), text))
	digits = apply(xor, apply(and, lanes('-'^'0'), negative), apply(xor, lanes('0'*everyByte), text))
	return apply(VPSLLVQ, apply(VPSLLQ, U8(3), apply(VPSUBQ, length, loaded(lanes(8)))), digits), negative
}

// longDigits is shortDigits for up to sixteen bytes, of which those before the last eight go to leading.
func (p parser) longDigits(length VecVirtual) (leading, digits, negative VecVirtual) {
	var halves, signs [2]VecVirtual
	for i := range halves {
		text := p.twoFields(i)
		signs[i] = apply(VPCMPEQQ, lanes('-'), apply(and, table([4]uint64{0xff, 0, 0xff, 0}), text))
		text = apply(xor, apply(and, lanes('-'^'0'), signs[i]), apply(xor, lanes('0'*everyByte), text))
		const before, last = 0xf7f6f5f4f3f2f1f0, 0xfffefdfcfbfaf9f8 // -16 to -1; a negative position gives zero
		positions := apply(VPADDB, table([4]uint64{before, last, before, last}), apply(VPSHUFB, lanes(8*uint64(i)*everyByte), length))
		halves[i] = apply(VPSHUFB, positions, text)
	}
	return apply(VPUNPCKLQDQ, halves[1], halves[0]), apply(VPUNPCKHQDQ, halves[1], halves[0]), apply(VPUNPCKLQDQ, signs[1], signs[0])
}

// twoFields loads 16 bytes of the ith field and of the one two further on.
func (p parser) twoFields(i int) VecVirtual {
	text := YMM()
	VMOVDQU(p.field(i), text.AsX())
	VINSERTI128(U8(1), p.field(i+2), text, text)
	return text
}

func loaded(m Mem) VecVirtual {
	v := YMM()
	VMOVDQU(m, v)
	return v
}

func notDigits(digits VecVirtual) VecVirtual { return apply(VPSUBUSB, lanes(9*everyByte), digits) }

func valueOf(digits VecVirtual) VecVirtual {
	pairs := apply(VPMADDUBSW, lanes(0x010a010a010a010a), digits)
	fours := apply(VPMADDWD, lanes(0x0001006400010064), pairs)
	return apply(VPADDQ, apply(VPMULUDQ, lanes(10000), fours), apply(VPSRLQ, U8(32), fours))
}

func numbersAVX2(name string, longest uint64) {
	TEXT(name, NOSPLIT, "func(data *byte, spans *uint64, out *int64, rows int, factors *[8]uint32, limit int64) (all bool)")
	p := newParser()
	factors, limit := loaded(Mem{Base: Load(Param("factors"), GP64())}), YMM()
	VMOVQ(Load(Param("limit"), GP64()), limit.AsX())
	VPBROADCASTQ(limit.AsX(), limit)

	Label("four")
	var leading, digits, negative VecVirtual
	length := p.lengths()
	if longest == 8 {
		digits, negative = p.shortDigits(length)
	} else {
		leading, digits, negative = p.longDigits(length)
	}

	Comment("Close the gap at the first point; a second one fails the test for digits.")
	points := apply(VPCMPEQB, lanes(('.'^'0')*everyByte), digits)
	noPoint := apply(VPCMPEQQ, p.zero, points)
	through := apply(xor, points, apply(VPSUBQ, lanes(1), points)) // the bits up to the point's lowest
	after := apply(VPCMPEQB, p.zero, through)
	fraction := apply(plain(VPSADBW), p.zero, apply(and, lanes(everyByte), after))
	closed := YMM()
	VPBLENDVB(apply(or, noPoint, after), digits, apply(VPSLLQ, U8(8), digits), closed)

	Comment("There must not be too many bytes, nothing but digits, and at least one of those.")
	bad := apply(or, notDigits(closed), apply(VPCMPGTQ, lanes(longest), length))
	count := apply(VPSUBQ, noPoint, apply(VPADDQ, negative, length)) // one more than the digits
	bad = apply(or, bad, apply(VPCMPEQQ, p.zero, apply(VPCMPGTQ, lanes(1), count)))

	value, factor := valueOf(closed), apply(and, lanes(1<<32-1), apply(VPERMD, factors, fraction))
	if leading == nil {
		value = apply(VPMULUDQ, factor, value)
	} else {
		weight := apply(VPADDQ, lanes(1e7), apply(and, lanes(9e7), noPoint))
		value = apply(VPADDQ, value, apply(VPMULUDQ, weight, valueOf(leading)))
		upper := apply(VPMULUDQ, factor, apply(VPSRLQ, U8(32), value))
		bad = apply(or, bad, apply(or, notDigits(leading), apply(VPSRLQ, U8(30), upper)))
		value = apply(VPADDQ, apply(VPSLLQ, U8(32), upper), apply(VPMULUDQ, factor, value))
	}
	bad = apply(or, bad, apply(or, apply(VPCMPEQQ, p.zero, factor), apply(VPCMPGTQ, limit, value)))
	p.finish(apply(VPSUBQ, negative, apply(xor, negative, value)), bad)
}

func datesAVX2() {
	TEXT("datesAVX2", NOSPLIT, "func(data *byte, spans *uint64, out *int64, rows int) (all bool)")
	p := newParser()

	Label("four")
	Comment("Sort each yyyy-mm-dd into a lane of digits and a lane of dashes.")
	const digitBytes, dashBytes = 0x0908060503020100, 0x8080808080800704
	var halves [2]VecVirtual
	for i := range halves {
		halves[i] = apply(VPSHUFB, table([4]uint64{digitBytes, dashBytes, digitBytes, dashBytes}), p.twoFields(i))
	}
	digits := apply(xor, lanes('0'*everyByte), apply(VPUNPCKLQDQ, halves[1], halves[0]))
	bad := apply(xor, lanes('-'<<8|'-'), apply(VPUNPCKHQDQ, halves[1], halves[0]))
	bad = apply(or, bad, notDigits(digits))
	bad = apply(or, bad, apply(xor, lanes(10), p.lengths()))

	pairs := apply(VPMADDUBSW, lanes(0x010a010a010a010a), digits)
	year := apply(VPMADDWD, lanes(0x00010064), pairs)
	month := apply(and, lanes(0xff), apply(VPSRLQ, U8(32), pairs))
	day := apply(VPSRLQ, U8(48), pairs)

	Comment("February 29 is left to the caller, and so is the year 0.")
	const early, late = 0x1f1e1f1e1f1c1f00, 0x0000001f1e1f1e1f
	monthDays := apply(VPSHUFB, apply(VPMINUB, lanes(13), month), loaded(table([4]uint64{early, late, early, late})))
	bad = apply(or, bad, apply(VPCMPGTQ, monthDays, day))
	bad = apply(or, bad, apply(VPCMPEQQ, p.zero, apply(VPMULUDQ, year, day)))

	Comment("Count in years that start in March, so that a leap day comes last.")
	spring := apply(VPCMPGTQ, lanes(2), month)
	year = apply(VPSUBQ, spring, apply(VPSUBQ, lanes(1), year))
	month = apply(VPADDQ, month, apply(andNot, lanes(12), spring))
	century := apply(VPSRLQ, U8(19), apply(VPMULUDQ, lanes(5243), year))
	days := apply(VPSRLQ, U8(2), apply(VPMULUDQ, lanes(1461), year))
	days = apply(VPADDQ, apply(VPSUBQ, century, days), apply(VPSRLQ, U8(2), century))
	days = apply(VPADDQ, days, apply(VPSRLQ, U8(5), apply(VPSUBQ, lanes(2919), apply(VPMULUDQ, lanes(979), month))))
	p.finish(apply(VPADDQ, days, apply(VPSUBQ, lanes(719469), day)), bad)
}
