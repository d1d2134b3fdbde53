package parquet

import (
	"encoding/binary"
	"math/bits"

	"github.com/howdah-mr/howdah/internal/format/bitpack"
	"github.com/howdah-mr/howdah/internal/format/columnar"
)

// runs decodes the hybrid of run lengths and bit packing that holds levels and dictionary codes.
type runs struct {
	input
	width int
	order bitpack.Order

	repeats  int // what is left of a run of value
	value    int32
	packed   []byte // or of a packed run: whole groups of eight, after those in group
	groups   int
	group    []int32
	spare    [8]int32
	bitsUsed int // of packed, by readBits
}

func (r *runs) reset(data []byte, width int) {
	*r = runs{input: input{data: data}, width: width}
	if width > 32 {
		r.fail()
	}
}

// resetPacked starts on n levels in the deprecated BIT_PACKED encoding.
func (r *runs) resetPacked(data []byte, width, n int) {
	*r = runs{width: width, order: bitpack.HighFirst, packed: data, groups: (n + 7) / 8}
}

func (r *runs) startRun() {
	head := r.uvarint()
	count := int(min(head>>1, 1<<31))
	if head&1 == 1 {
		// Some writers do not pad their last group.
		r.packed = r.take(uint64(min(count*r.width, len(r.data))))
		if r.groups = count; r.width > 0 {
			r.groups = (len(r.packed) + r.width - 1) / r.width
		}
		return
	}
	var value [4]byte
	copy(value[:], r.take(uint64(r.width+7)/8))
	r.repeats, r.value = count, int32(binary.LittleEndian.Uint32(value[:]))
}

// read fills out, unless it fails.
func (r *runs) read(out []int32) {
	for len(out) > 0 && !r.failed {
		var n int
		switch {
		case r.repeats > 0:
			n = min(r.repeats, len(out))
			fill(out[:n], r.value)
			r.repeats -= n
		case len(r.group) > 0:
			n = copy(out, r.group)
			r.group = r.group[n:]
		case r.groups > 0:
			n = r.unpack(out)
		default:
			var used int
			if n, used = bitpack.Repeats(out, r.data, r.width); used == 0 {
				r.startRun()
			}
			r.data = r.data[used:]
		}
		out = out[n:]
	}
}

// unpack moves whole groups to out, or else one to r.group.
func (r *runs) unpack(out []int32) int {
	groups := min(r.groups, len(out)/8)
	if groups*r.width > len(r.packed) {
		groups--
	}
	if groups > 0 {
		bitpack.Unpack(out[:8*groups], r.packed, r.width, r.order)
		r.packed, r.groups = r.packed[groups*r.width:], r.groups-groups
		return 8 * groups
	}
	var padded [32 + 32]byte
	r.packed, r.groups = r.packed[copy(padded[:r.width], r.packed):], r.groups-1
	bitpack.Unpack(r.spare[:], padded[:], r.width, r.order)
	r.group = r.spare[:]
	return 0
}

// readBits is read for values of one bit, which it adds to a bitmap. A page is read by one of the two alone.
func (r *runs) readBits(out *columnar.Presence, n int) {
	for n > 0 && !r.failed {
		var taken int
		switch {
		case r.repeats > 0:
			taken = min(r.repeats, n)
			out.AppendRun(r.value == 1, taken)
			r.repeats -= taken
		case r.bitsUsed < 8*len(r.packed):
			taken = min(8*len(r.packed)-r.bitsUsed, n)
			out.AppendBits(r.packed, r.bitsUsed, taken, r.order)
			r.bitsUsed += taken
		default:
			if taken = r.readWholeRuns(out, n); taken == 0 {
				r.packed, r.bitsUsed = nil, 0
				r.startRun()
			}
		}
		n -= taken
	}
}

// readWholeRuns is readBits for runs whose header is one byte, of which a column with scattered NULLs has many.
func (r *runs) readWholeRuns(out *columnar.Presence, most int) (taken int) {
	const longest = 1 + 64 + 8 // bytes, with the rest of the last word
	data := r.data
	for len(data) >= longest && data[0] < 0x80 {
		count, isPacked := int(data[0]>>1), data[0]&1 == 1
		switch {
		case isPacked && taken+8*count <= most:
			out.AppendBits(data[1:], 0, 8*count, bitpack.LowFirst)
			taken, data = taken+8*count, data[1+count:]
		case !isPacked && taken+count <= most:
			out.AppendRun(data[1] == 1, count)
			taken, data = taken+count, data[2:]
		default:
			r.data = data
			return taken
		}
	}
	r.data = data
	return taken
}

func fill(out []int32, value int32) {
	const few = 16
	for i := range out[:min(len(out), few)] {
		out[i] = value
	}
	for done := few; done < len(out); done *= 2 {
		copy(out[done:], out[:done])
	}
}

// widthOf returns the bits that values up to most need.
func widthOf(most int32) int { return bits.Len32(uint32(most)) }

// appendRuns encodes values. Only a long run is worth breaking the packing for.
func appendRuns(to []byte, values []int32, width int) []byte {
	const shortestRun = 32
	packedFrom := 0
	for at := 0; at+shortestRun <= len(values); {
		end := at + 1
		if values[at] == values[at+shortestRun-1] && values[at] == values[at+shortestRun/2] {
			for end < len(values) && values[end] == values[at] {
				end++
			}
		}
		if end-at < shortestRun {
			at += 8
			continue
		}
		to = appendRepeats(appendPacked(to, values[packedFrom:at], width), values[at], end-at, width)
		at, packedFrom = end, end
	}
	return appendPacked(to, values[packedFrom:], width)
}

func appendRepeats(to []byte, value int32, n, width int) []byte {
	to = binary.AppendUvarint(to, uint64(n)<<1)
	return binary.LittleEndian.AppendUint32(to, uint32(value))[:len(to)+(width+7)/8]
}

func appendPacked(to []byte, values []int32, width int) []byte {
	if len(values) == 0 {
		return to
	}
	groups := (len(values) + 7) / 8
	to = bitpack.Append(binary.AppendUvarint(to, uint64(groups)<<1|1), values, width, bitpack.LowFirst)
	return append(to, make([]byte, groups*width-bitpack.Size(len(values), width))...)
}
