package token

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestBothVersions(t *testing.T) {
	want := Credentials{
		Tokens:  []Token{{[]byte("id"), []byte("pw"), "K", "s"}},
		Secrets: map[string][]byte{"n": []byte("v")},
	}
	version0 := "HDTS\x00\x01\x01s\x02id\x02pw\x01K\x01s\x01\x01n\x01v"
	version1 := "HDTS\x01\x1d\x0a\x13\x0a\x01s\x12\x0e\x0a\x02id\x12\x02pw\x1a\x01K\x22\x01s\x12\x06\x0a\x01n\x1a\x01v"
	if got := string(want.Marshal()); got != version0 {
		t.Errorf("Marshal gives %q", got)
	}
	for _, file := range []string{version0, version1} {
		if got, err := Parse([]byte(file)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%q) = %v, %v", file, got, err)
		}
		for n := range len(file) {
			if _, err := Parse([]byte(file[:n])); err == nil {
				t.Errorf("Parse(%q) succeeds", file[:n])
			}
		}
	}
}

func TestPrintingHidesThePassword(t *testing.T) {
	tok := &Token{Password: []byte("hunter2"), Kind: "K", Service: "s"}
	if got := fmt.Sprintf("%s %+v", tok, *tok); got != strings.Repeat(" K for s", 2)[1:] {
		t.Errorf("prints as %q", got)
	}
}
