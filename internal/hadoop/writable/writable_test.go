package writable

import (
	"encoding/hex"
	"math"
	"testing"
)

func TestVInt(t *testing.T) {
	for n, want := range map[int64]string{
		0: "00", 127: "7f", -112: "90", 128: "8f80", 256: "8e0100", -113: "8770", -257: "860100",
		math.MaxInt64: "887fffffffffffffff", math.MinInt64: "807fffffffffffffff",
	} {
		b := AppendVInt(nil, n)
		if got := hex.EncodeToString(b); got != want {
			t.Errorf("%d encodes as %s, want %s", n, got, want)
		}
		if got, size := VInt(b); got != n || size != len(b) {
			t.Errorf("%s decodes as %d in %d bytes", want, got, size)
		}
		if _, size := VInt(b[:len(b)-1]); size != 0 {
			t.Errorf("%s decodes without its last byte", want)
		}
	}
}
