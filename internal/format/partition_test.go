package format

import (
	"slices"
	"testing"
)

func TestPartitionName(t *testing.T) {
	for value, want := range map[string]string{
		"in/out": "k=in%2Fout", "9:30": "k=9%3A30", "a+b c}": "k=a+b c}", "5%": "k=5%25", "..": "k=..", "茶\n": "k=茶%0A",
	} {
		name := PartitionName([]string{"K"}, []string{value})
		_, values, ok := ParsePartitionName(name)
		if name != want || !ok || !slices.Equal(values, []string{value}) {
			t.Errorf("%q: name %q, want %q; parsed back as %q", value, name, want, values)
		}
	}
	if got := PartitionName([]string{"a", "b"}, []string{"", "1"}); got != "a=__HIVE_DEFAULT_PARTITION__/b=1" {
		t.Errorf("empty value: %q", got)
	}
	if got := UnescapePathName("%zz%4"); got != "%zz%4" {
		t.Errorf("stray percent signs: %q", got)
	}
}
