package orc

import (
	"github.com/howdah-mr/howdah/internal/format/bitpack"
)

// Kinds of run in version 2 of the integer encoding.
const (
	shortRepeat = iota
	direct
	patchedBase
	delta
)

const maxRun = 512

// widths are the numbers of bits that a run's header can name.
var widths = [32]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 40, 48, 56, 64}

// widthCode returns the position in widths of the least that is at least width.
func widthCode(width int) int {
	code := min(max(width-1, 0), 23)
	for code < len(widths)-1 && widths[code] < width {
		code++
	}
	return code
}

// intRuns decodes either version of the integer encoding.
type intRuns[T bitpack.Integer] struct {
	in           *stream
	signed, isV2 bool

	// What is left of the run at hand: values in steps, or ones that are decoded already.
	steps       int
	value, step T
	ready       []T
	buffer      []T
}

func (r *intRuns[T]) reset(in *stream, signed, isV2 bool) {
	*r = intRuns[T]{in: in, signed: signed, isV2: isV2, buffer: r.buffer}
}

func (r *intRuns[T]) read(out []T) {
	for len(out) > 0 && r.in.err == nil {
		var n int
		switch {
		case r.steps > 0:
			n = min(r.steps, len(out))
			value, step := r.value, r.step
			for i := range out[:n] {
				out[i] = value
				value += step
			}
			r.value, r.steps = value, r.steps-n
		case len(r.ready) > 0:
			n = copy(out, r.ready)
			r.ready = r.ready[n:]
		default:
			n = r.startRun(out)
		}
		out = out[n:]
	}
}

// skipRepeats moves past up to n values for as long as they are runs of value, and returns their number.
func (r *intRuns[T]) skipRepeats(value T, n int) (skipped int) {
	for skipped < n && r.in.err == nil && len(r.ready) == 0 {
		if r.steps == 0 {
			r.startRun(nil)
			continue
		}
		if r.value != value || r.step != 0 {
			break
		}
		more := min(r.steps, n-skipped)
		r.steps, skipped = r.steps-more, skipped+more
	}
	return skipped
}

// startRun reads a run. If out has room for it, it may decode it there, and returns how many values it did.
func (r *intRuns[T]) startRun(out []T) int {
	head := int(r.in.byte())
	switch {
	case !r.isV2 && head < 128:
		r.steps, r.step = head+3, T(int8(r.in.byte()))
		r.value = T(r.in.varint(r.signed))
		return 0
	case !r.isV2:
		run, placed := r.room(out, 256-head)
		for i := range run {
			run[i] = T(r.in.varint(r.signed))
		}
		return placed
	case head>>6 == shortRepeat:
		u := r.in.bigEndian(head>>3&7 + 1)
		if r.steps, r.step, r.value = head&7+3, 0, T(u); r.signed {
			r.value = T(bitpack.Unzigzag(u))
		}
		return 0
	}
	code, n := head>>1&31, (head&1<<8|int(r.in.byte()))+1
	if head>>6 == delta && code == 0 {
		r.steps, r.value = n, T(r.in.varint(r.signed))
		r.step = T(r.in.varint(true))
		return 0
	}
	run, placed := r.room(out, n)
	switch head >> 6 {
	case direct:
		if unpack(r.in, run, widths[code]); r.signed {
			bitpack.UnzigzagAll(run)
		}
	case patchedBase:
		r.readPatched(run, widths[code])
	default:
		r.readDeltas(run, widths[code])
	}
	return placed
}

// room returns where a run of n values is to go, and how many values that adds to out.
func (r *intRuns[T]) room(out []T, n int) (run []T, placed int) {
	if n <= len(out) {
		return out[:n], n
	}
	if r.buffer == nil {
		r.buffer = make([]T, maxRun)
	}
	r.ready = r.buffer[:n]
	return r.ready, 0
}

func unpack[T bitpack.Integer](in *stream, out []T, width int) {
	if packed := in.take(bitpack.Size(len(out), width)); in.err == nil {
		bitpack.Unpack(out, packed, width, bitpack.HighFirst)
	}
}

func (r *intRuns[T]) readDeltas(run []T, width int) {
	value := T(r.in.varint(r.signed))
	first := r.in.varint(true)
	if len(run) < 2 {
		r.in.fail(errStream)
		return
	}
	run[0], value = value, value+T(first)
	run[1], run = value, run[2:]
	unpack(r.in, run, width)
	sign := T(first>>63 | 1)
	for i, step := range run {
		value += sign * step
		run[i] = value
	}
}

// readPatched decodes offsets from a base, of which the few large ones have their high bits in a list of patches.
func (r *intRuns[T]) readPatched(run []T, width int) {
	third, fourth := int(r.in.byte()), int(r.in.byte())
	baseSize, patchWidth, gapWidth := third>>5+1, widths[third&31], fourth>>5+1
	base := int64(r.in.bigEndian(baseSize))
	if sign := int64(1) << (8*baseSize - 1); base&sign != 0 {
		base = -(base &^ sign)
	}
	unpack(r.in, run, width)
	var list [31]int64
	patches := list[:fourth&31]
	unpack(r.in, patches, widths[widthCode(patchWidth+gapWidth)])
	at := uint64(0)
	for _, patch := range patches {
		if at += uint64(patch) >> patchWidth; at >= uint64(len(run)) || patchWidth+gapWidth > 64 {
			r.in.fail(errStream)
			return
		}
		run[at] |= T(patch & (1<<patchWidth - 1) << width)
	}
	for i := range run {
		run[i] += T(base)
	}
}
