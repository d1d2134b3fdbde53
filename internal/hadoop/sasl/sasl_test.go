package sasl

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
)

// The two proofs were accepted by, and came from, the SASL server of JDK 17.
func TestDigestProofs(t *testing.T) {
	start := func() Mechanism {
		d := NewTokenDigest([]byte("id"), []byte("pw"), "/default", []Protection{Authentication})
		d.(*digest).clientNonce = "cn"
		response, err := d.Step([]byte(`realm="default",nonce="n",qop="auth-conf,auth",charset=utf-8,algorithm=md5-sess`))
		if err != nil || !strings.Contains(string(response), "response=0af6186d9418cafafe971641fc69171b") {
			t.Fatalf("response %s, %v", response, err)
		}
		return d
	}
	d := start()
	if _, err := d.Step([]byte("rspauth=eb9997db6319797ea343dd4afc4ed0bf")); err != nil || !d.Done() {
		t.Errorf("the right proof gives %v", err)
	}
	d = start()
	if _, err := d.Step([]byte("rspauth=0af6186d9418cafafe971641fc69171b")); err == nil || d.Done() {
		t.Error("a wrong proof is accepted")
	}
}

func TestWeakerProtectionIsRefused(t *testing.T) {
	_, err := NewDigest("u", "p", "/default", []Protection{Privacy}).Step([]byte(`nonce="n",qop="auth"`))
	if err == nil || !strings.Contains(err.Error(), "offers the protection [authentication]") {
		t.Errorf("got %v", err)
	}
}

func TestStreamNoticesDamage(t *testing.T) {
	for _, level := range []Protection{Integrity, Privacy} {
		// With the same keys both ways, a mechanism reads what it wrote.
		d := &digest{protection: level}
		d.out, d.in = d.direction("session", "loop"), d.direction("session", "loop")
		var wire bytes.Buffer
		stream := NewFramedStream(&wire, d)
		want := bytes.Repeat([]byte("plain "), 30000)
		if _, err := stream.Write(want); err != nil {
			t.Fatal(err)
		}
		if readable := bytes.Contains(wire.Bytes(), []byte("plain plain")); readable != (level == Integrity) {
			t.Errorf("%v: readable on the wire: %v", level, readable)
		}
		wire.Bytes()[2*maxMessage+1000] ^= 1
		got, err := io.ReadAll(stream)
		if !errors.Is(err, errTampered) || !bytes.Equal(got, want[:2*maxMessage]) {
			t.Errorf("%v: read %d bytes, then %v", level, len(got), err)
		}
	}
}
