package pb

import (
	"encoding/hex"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

type inner struct {
	N int32 `pb:"1"`
}

type sample struct {
	Name     string  `pb:"2,omitempty"`
	Inner    *inner  `pb:"3"`
	List     []int32 `pb:"4"`
	Zigzag   int32   `pb:"5,zigzag"`
	Fixed    int32   `pb:"6,fixed"`
	Wide     int64   `pb:"7,fixed"`
	Fraction float32 `pb:"8"`
	Flag     bool    `pb:"9"`
	Items    []inner `pb:"10"`
}

// The expected bytes follow from the encoding guide of Protocol Buffers.
func TestEncoding(t *testing.T) {
	for want, m := range map[string]Message{
		"089601":                 &inner{150},
		"0800":                   &inner{},
		"08ffffffffffffffffff01": &inner{-1},
		"1a03089601" + "2841" + "35feffffff" + "390100000000000000" + "450000803f" + "4801": &sample{
			Inner: &inner{150}, Zigzag: -33, Fixed: -2, Wide: 1, Fraction: 1, Flag: true,
		},
	} {
		if got := hex.EncodeToString(Append(nil, m)); got != want {
			t.Errorf("%+v encodes as %s, want %s", m, got, want)
		}
	}
}

func TestPackedAndUnknownFields(t *testing.T) {
	b, _ := hex.DecodeString("0801" + "2206038e029ea705")
	var got sample
	if err := Unmarshal(b, &got); err != nil || !reflect.DeepEqual(got.List, []int32{3, 270, 86942}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRoundTripAndDamage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Make[sample]().Draw(t, "message")
		b := Append(nil, &want)
		var got sample
		if err := Unmarshal(b, &got); err != nil || !reflect.DeepEqual(Append(nil, &got), b) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
		b[rapid.IntRange(0, len(b)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		_ = Unmarshal(b, &got) // may fail, must not panic
	})
}
