package parquet

import (
	"encoding/binary"
	"iter"

	"github.com/howdah-mr/howdah/internal/format/bitpack"
)

// Footers and page headers are in Thrift's compact protocol. A wide file has a large footer,
// so this decoder allocates nothing and passes quickly over what is not wanted.

// The protocol's type codes.
const (
	thriftTrue = 1 + iota
	thriftFalse
	thriftByte
	thriftI16
	thriftI32
	thriftI64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
	thriftUUID
)

// input reads bytes and varints. Past the end, or after any other fault, it is failed and yields zeros.
type input struct {
	data   []byte
	failed bool
}

func (in *input) fail() { in.data, in.failed = nil, true }

func (in *input) take(n uint64) []byte {
	if n > uint64(len(in.data)) {
		in.fail()
		return nil
	}
	taken := in.data[:n]
	in.data = in.data[n:]
	return taken
}

func (in *input) byte() byte {
	if b := in.take(1); len(b) == 1 {
		return b[0]
	}
	return 0
}

func (in *input) uint32() uint32 {
	if b := in.take(4); len(b) == 4 {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

func (in *input) uvarint() uint64 {
	if len(in.data) > 0 && in.data[0] < 0x80 {
		value := uint64(in.data[0])
		in.data = in.data[1:]
		return value
	}
	value, n := binary.Uvarint(in.data)
	if n <= 0 {
		in.fail()
		return 0
	}
	in.data = in.data[n:]
	return value
}

func (in *input) varint() int64 { return bitpack.Unzigzag(in.uvarint()) }

// decoder reads Thrift values. A field or item that a loop's body does not read is skipped.
type decoder struct {
	input
	kind  byte // of the value at hand; 0 once it is read
	depth int
}

func newDecoder(data []byte) *decoder {
	return &decoder{input: input{data: data}, kind: thriftStruct}
}

// expect claims the value at hand, which must be of a kind from low to high.
func (d *decoder) expect(low, high byte) bool {
	if d.kind < low || d.kind > high {
		d.fail()
	}
	d.kind = 0
	return !d.failed
}

func (d *decoder) int() int64 {
	if d.kind == thriftByte {
		d.kind = 0
		return int64(int8(d.byte()))
	}
	d.expect(thriftI16, thriftI64)
	return d.varint()
}

func (d *decoder) bool() bool {
	value := d.kind == thriftTrue
	return d.expect(thriftTrue, thriftFalse) && value
}

func (d *decoder) bytes() []byte {
	d.expect(thriftBinary, thriftBinary)
	return d.take(d.uvarint())
}

// fields yields the id of each field of the struct at hand.
func (d *decoder) fields() iter.Seq[int] {
	return func(yield func(int) bool) {
		d.expect(thriftStruct, thriftStruct)
		for id := 0; ; d.skip() {
			head := d.byte()
			if head == 0 {
				return
			}
			if id += int(head >> 4); head>>4 == 0 {
				id = int(d.varint())
			}
			if d.kind = head & 15; !yield(id) {
				return
			}
		}
	}
}

// items yields the position of each item of the list at hand.
func (d *decoder) items() iter.Seq[int] {
	return func(yield func(int) bool) {
		d.expect(thriftList, thriftSet)
		head := d.byte()
		n := uint64(head >> 4)
		if n == 15 {
			n = d.uvarint()
		}
		for i := 0; uint64(i) < n && !d.failed; i++ {
			if d.kind = max(head&15, thriftByte); !yield(i) { // a boolean item takes a byte
				return
			}
			d.skip()
		}
	}
}

func (d *decoder) skip() {
	switch d.kind {
	case 0, thriftTrue, thriftFalse:
	case thriftByte, thriftI16, thriftI32, thriftI64:
		d.int()
	case thriftDouble:
		d.take(8)
	case thriftUUID:
		d.take(16)
	case thriftBinary:
		d.bytes()
	default:
		d.skipComposite()
	}
	d.kind = 0
}

func (d *decoder) skipComposite() {
	const maxDepth = 32
	switch d.depth++; {
	case d.depth > maxDepth:
		d.fail()
	case d.kind == thriftStruct:
		d.fields()(func(int) bool { return true })
	case d.kind == thriftMap:
		d.skipMap()
	default:
		d.items()(func(int) bool { return true })
	}
	d.depth--
}

func (d *decoder) skipMap() {
	n := d.uvarint()
	if n == 0 {
		return
	}
	for kinds := d.byte(); n > 0 && !d.failed; n-- {
		for _, kind := range [2]byte{kinds >> 4, kinds & 15} {
			d.kind = max(kind, thriftByte)
			d.skip()
		}
	}
}

// encoder appends Thrift fields, which must come in order of id.
type encoder struct {
	data []byte
	id   int
}

func (e *encoder) head(id int, kind byte) {
	e.data, e.id = append(e.data, byte(id-e.id)<<4|kind), id
}

func (e *encoder) i32(id, value int) {
	e.head(id, thriftI32)
	e.data = binary.AppendVarint(e.data, int64(int32(value)))
}

func (e *encoder) i64(id int, value int64) {
	e.head(id, thriftI64)
	e.data = binary.AppendVarint(e.data, value)
}

func (e *encoder) bool(id int, value bool) {
	if value {
		e.head(id, thriftTrue)
	} else {
		e.head(id, thriftFalse)
	}
}

func (e *encoder) text(id int, value string) {
	e.head(id, thriftBinary)
	e.textItem(value)
}

func (e *encoder) textItem(value string) {
	e.data = append(binary.AppendUvarint(e.data, uint64(len(value))), value...)
}

// list starts a list, whose items the caller then appends.
func (e *encoder) list(id int, kind byte, n int) {
	e.head(id, thriftList)
	if e.data = append(e.data, byte(min(n, 15))<<4|kind); n >= 15 {
		e.data = binary.AppendUvarint(e.data, uint64(n))
	}
}

func (e *encoder) object(id int, fields func()) {
	e.head(id, thriftStruct)
	e.objectItem(fields)
}

func (e *encoder) objectItem(fields func()) {
	outer := e.id
	e.id = 0
	fields()
	e.data, e.id = append(e.data, 0), outer
}
