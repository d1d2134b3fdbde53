package record

import (
	"bytes"
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

type everything struct {
	Small  int8
	Text   string
	Back   string `mapreduce:"desc"`
	Big    int64  `mapreduce:"desc"`
	Count  uint64
	Ratio  float64
	List   []string
	hidden bool
}

func compareEverything(a, b everything) int {
	number := map[bool]int{true: 1}
	return cmp.Or(cmp.Compare(a.Small, b.Small), cmp.Compare(a.Text, b.Text), cmp.Compare(b.Back, a.Back), cmp.Compare(b.Big, a.Big),
		cmp.Compare(a.Count, b.Count), cmp.Compare(a.Ratio, b.Ratio), slices.Compare(a.List, b.List), number[a.hidden]-number[b.hidden])
}

func drawEverything(t *rapid.T) everything {
	text := rapid.StringOfN(rapid.SampledFrom([]rune("\x00\x01aÿ")), 0, 3, -1)
	return everything{
		rapid.Int8().Draw(t, ""), text.Draw(t, ""), text.Draw(t, ""), rapid.Int64().Draw(t, ""), rapid.Uint64().Draw(t, ""),
		rapid.Float64Range(math.Inf(-1), math.Inf(1)).Draw(t, ""), append([]string(nil), rapid.SliceOfN(text, 0, 2).Draw(t, "")...), rapid.Bool().Draw(t, ""),
	}
}

func TestEncodingsOrderAsValuesDoAndDecode(t *testing.T) {
	codec, _ := NewCodec[everything]()
	prefix, _ := NewPrefixCodec[everything](3)
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawEverything(t), drawEverything(t)
		// Make ever more fields equal, so that each in turn decides.
		for field := range 8 {
			encoded := bytes.Clone(codec.Encode(a))
			if got := codec.Decode(encoded); !reflect.DeepEqual(got, a) {
				t.Fatalf("%+v came back as %+v", a, got)
			}
			if got, want := bytes.Compare(encoded, codec.Encode(b)), compareEverything(a, b); got != want {
				t.Fatalf("%+v and %+v compare as %d, want %d", a, b, got, want)
			}
			if same := a.Small == b.Small && a.Text == b.Text && a.Back == b.Back; bytes.HasPrefix(encoded, prefix.Encode(b)) != same {
				t.Fatalf("%+v and %+v: in one group should be %v", a, b, same)
			}
			if field < 7 {
				reflect.ValueOf(&b).Elem().Field(field).Set(reflect.ValueOf(a).Field(field))
			}
		}
	})
}

func TestEqualValuesAreOneKey(t *testing.T) {
	times, _ := NewCodec[time.Time]()
	instant := time.Date(1969, 7, 20, 20, 17, 40, 5, time.UTC)
	if got := times.Decode(times.Encode(instant.In(time.FixedZone("", 3600)))); got != instant {
		t.Errorf("got %v", got)
	}
	floats, _ := NewCodec[float64]()
	if zero := bytes.Clone(floats.Encode(0)); !bytes.Equal(zero, floats.Encode(math.Copysign(0, -1))) {
		t.Error("0 and -0 differ")
	}
}

func TestText(t *testing.T) {
	type point struct{ X, Y float32 }
	type row struct {
		Name    []byte
		Nothing struct{}
		Day     time.Weekday
		Path    []point
		Max     uint64
		When    time.Time
		OK      bool
	}
	p, err := NewPrinter[row]("\t")
	got := p.Append(nil, row{[]byte("a"), struct{}{}, time.Friday, []point{{0.1, -2}, {1e7, 0}}, math.MaxUint64, time.Unix(0, 0).UTC(), true})
	if want := "a\tFriday\t0.1:-2,10000000:0\t18446744073709551615\t1970-01-01T00:00:00Z\ttrue"; string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestUnsupportedTypesAreNamed(t *testing.T) {
	type tree struct{ Children []tree }
	_, pointer := NewCodec[struct{ P *int }]()
	_, recursive := NewCodec[tree]()
	_, printed := NewPrinter[map[int]int]("")
	_, prefix := NewPrefixCodec[string](1)
	for want, err := range map[string]error{"field P of": pointer, "contains itself": recursive, "map[int]int cannot": printed, "not a struct": prefix} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
