package codec

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/dsnet/compress/bzip2"
)

// A bzip2 block, and the end of a stream, start with one of these at any bit. A checksum follows either.
const (
	bzip2BlockMark = 0x314159265359
	bzip2EndMark   = 0x177245385090
	bzip2MarkBits  = 48
)

// bzip2Scanner cuts a file at its marks.
type bzip2Scanner struct {
	r      *bufio.Reader
	offset int64  // of the next byte
	window uint64 // the last 8 bytes
	kept   []byte // the bytes from the one in which the last mark starts

	mark uint64
	bit  int64 // where in the file the last mark starts
}

// advance moves on to the next mark. Until the next call, it returns the bytes from the last one on.
func (s *bzip2Scanner) advance() ([]byte, error) {
	if s.mark != 0 {
		s.kept = append(s.kept[:0], s.kept[len(s.kept)-int(s.offset-s.bit/8):]...)
	}
	for {
		b, err := s.r.ReadByte()
		if err != nil {
			return nil, err
		}
		if len(s.kept) > maxBlock {
			return nil, errors.New("a block has no end")
		}
		s.offset, s.window, s.kept = s.offset+1, s.window<<8|uint64(b), append(s.kept, b)
		for shift := range 8 {
			if mark := s.window >> shift & (1<<bzip2MarkBits - 1); mark == bzip2BlockMark || mark == bzip2EndMark {
				s.mark, s.bit = mark, 8*s.offset-bzip2MarkBits-int64(shift)
				return s.kept, nil
			}
		}
	}
}

func findBzip2Blocks(file io.ReaderAt, size, start, end int64) (func() ([]byte, bool, error), error) {
	s := &bzip2Scanner{r: bufio.NewReaderSize(io.NewSectionReader(file, start, size-start), 64<<10), offset: start, window: 1<<64 - 1}
	if magic, _ := s.r.Peek(3); start == 0 && string(magic) != "BZh" {
		return nil, errors.New("it does not start as a bzip2 file does")
	}
	var stream []byte
	var plain bytes.Buffer
	z, err := bzip2.NewReader(nil, nil)
	return func() ([]byte, bool, error) {
		for s.mark != bzip2BlockMark {
			if _, err := s.advance(); err != nil {
				return nil, false, err
			}
		}
		from := s.bit
		data, err := s.advance()
		if err != nil {
			return nil, false, noEOF(err)
		}
		stream = appendBzip2Stream(stream[:0], data, int(from%8), int(s.bit-from))
		plain.Reset()
		if err = z.Reset(bytes.NewReader(stream)); err == nil {
			_, err = plain.ReadFrom(z)
		}
		return plain.Bytes(), from/8 < end, err
	}, err
}

// appendBzip2Stream makes a stream of one block, which lies in data from bit skip on and is followed by a mark.
func appendBzip2Stream(to, data []byte, skip, length int) []byte {
	const header, trailerBits = "BZh9", bzip2MarkBits + 32
	to = append(to, header...)
	for i := range length/8 + 1 {
		to = append(to, data[i]<<skip|data[i+1]>>(8-skip))
	}
	// The checksum of a stream with one block is the block's.
	var trailer [trailerBits / 8]byte
	binary.BigEndian.PutUint64(trailer[:], bzip2EndMark<<16)
	copy(trailer[bzip2MarkBits/8:], to[len(header)+bzip2MarkBits/8:])
	used := length % 8
	to[len(to)-1] &^= 0xff >> used
	for _, b := range trailer {
		to[len(to)-1] |= b >> used
		to = append(to, b<<(8-used))
	}
	if used == 0 {
		return to[:len(to)-1]
	}
	return to
}
