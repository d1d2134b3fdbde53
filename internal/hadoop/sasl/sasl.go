// Package sasl is the client side of the two SASL mechanisms that Hadoop uses: DIGEST-MD5
// (RFC 2831) for tokens and GSSAPI (RFC 4752) for Kerberos, each with its integrity and
// privacy layers.
//
// A mechanism never settles for less protection than its caller allows. How its messages are
// framed is up to the protocol that carries them.
package sasl

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A Mechanism runs one authentication and then protects the messages that follow.
// Wrap and Unwrap may run at the same time, but neither at the same time as itself.
type Mechanism interface {
	// Step answers a challenge. The first challenge of GSSAPI is empty.
	Step(challenge []byte) (response []byte, err error)
	// Done reports whether the server has proved itself and no challenge is to come.
	Done() bool
	// Protection is the level agreed on. Wrap and Unwrap apply only above Authentication.
	Protection() Protection
	Wrap(message []byte) ([]byte, error)
	Unwrap(wrapped []byte) ([]byte, error)
}

// Protection is SASL's "quality of protection". The values are GSSAPI's bits.
type Protection byte

// The levels, weakest first.
const (
	Authentication Protection = 1 << iota
	Integrity
	Privacy
)

var levels = [...]Protection{Authentication, Integrity, Privacy}

// String returns the level's name in Hadoop's configuration.
func (p Protection) String() string {
	return [...]string{Authentication: "authentication", Integrity: "integrity", Privacy: "privacy"}[p]
}

// qop returns the level's name in DIGEST-MD5 and in Hive's configuration.
func (p Protection) qop() string {
	return [...]string{Authentication: "auth", Integrity: "auth-int", Privacy: "auth-conf"}[p]
}

// ParseProtection reads a comma-separated list of levels, most wanted first, under either kind of name.
func ParseProtection(list string) ([]Protection, error) {
	var parsed []Protection
	for name := range strings.SplitSeq(strings.ToLower(list), ",") {
		name = strings.TrimSpace(name)
		i := slices.IndexFunc(levels[:], func(p Protection) bool { return name == p.String() || name == p.qop() })
		if i < 0 {
			return nil, fmt.Errorf("%q is not authentication, integrity or privacy", name)
		}
		parsed = append(parsed, levels[i])
	}
	return parsed, nil
}

// choose returns the first allowed level among the offered bits.
func choose(allowed []Protection, offered Protection) (Protection, error) {
	for _, p := range allowed {
		if p&offered != 0 {
			return p, nil
		}
	}
	theirs := slices.DeleteFunc(slices.Clone(levels[:]), func(p Protection) bool { return p&offered == 0 })
	return 0, fmt.Errorf("the server offers the protection %v and our configuration asks for %v; make them agree", theirs, allowed)
}

const (
	// maxMessage leaves room for a mechanism's overhead in the 64 KiB that Java accepts.
	maxMessage = 60 << 10
	// maxFrame bounds a frame from the server, which wraps whole replies whatever size we asked for.
	maxFrame = 256 << 20
)

// A Stream turns a sequence of protected messages into a stream of bytes.
type Stream struct {
	Mechanism Mechanism
	Receive   func() (wrapped []byte, err error)
	Send      func(wrapped []byte) error
	unread    []byte
}

// NewFramedStream protects rw with m, sending each message after its length in four bytes.
func NewFramedStream(rw io.ReadWriter, m Mechanism) *Stream {
	return &Stream{
		Mechanism: m,
		Receive:   func() ([]byte, error) { return ReadFrame(rw) },
		Send:      func(wrapped []byte) error { return WriteFrame(rw, wrapped) },
	}
}

func (s *Stream) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		wrapped, err := s.Receive()
		if err != nil {
			return 0, err
		}
		if s.unread, err = s.Mechanism.Unwrap(wrapped); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *Stream) Write(p []byte) (n int, err error) {
	for message := range slices.Chunk(p, maxMessage) {
		wrapped, err := s.Mechanism.Wrap(message)
		if err == nil {
			err = s.Send(wrapped)
		}
		if err != nil {
			return n, err
		}
		n += len(message)
	}
	return n, nil
}

// ReadFrame reads a big-endian length of four bytes, and then that many bytes.
func ReadFrame(r io.Reader) ([]byte, error) {
	var prefix [4]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(prefix[:])
	if size > maxFrame {
		return nil, fmt.Errorf("the reply starts with %q, which is not this protocol; check the port", prefix[:])
	}
	frame := make([]byte, size)
	_, err := io.ReadFull(r, frame)
	return frame, err
}

// WriteFrame writes what [ReadFrame] reads.
func WriteFrame(w io.Writer, frame []byte) error {
	_, err := w.Write(append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(frame)), uint32(len(frame))), frame...))
	return err
}
