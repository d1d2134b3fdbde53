package syntax

import (
	"fmt"
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, tc := range []struct {
		name, script string
		want         []string // line:column text
	}{
		{"last needs no semicolon", "a; b", []string{"1:1 a", "1:4 b"}},
		{"empty commands", ";; -- x;\n/* ; */ ;", nil},
		{"semicolon in a comment", "-- h; x\nSELECT 1 -- it's; so\n + 1;", []string{"2:1 SELECT 1 -- it's; so\n + 1"}},
		{"quotes", `SELECT "p;q", 'say "x;y', 'a\';', ` + "`c;`;x", []string{`1:1 SELECT "p;q", 'say "x;y', 'a\';', ` + "`c;`", "1:40 x"}},
		{"escaped semicolon", `set a=1\;2; b`, []string{"1:1 set a=1;2", "1:13 b"}},
		{"mark and CRLF", "\uFEFFa;\r\n-- c\r\n b;\r\n", []string{"1:1 a", "3:2 b"}},
		{"lone CR ends a comment", "-- c\ra", []string{"2:1 a"}},
		{"columns count characters", "/* 茶叶 */ a", []string{"1:10 a"}},
		{"a glob is no comment", "dfs -ls /a/*; b", []string{"1:1 dfs -ls /a/*", "1:15 b"}},
		{"a flag is no comment", "!ls --all; b", []string{"1:1 !ls --all", "1:12 b"}},
		{"apostrophe in a setting", "set a=it's;\nSELECT 'x'", []string{"1:1 set a=it's", "2:1 SELECT 'x'"}},
		{"open comment is kept", "a; /* b; c", []string{"1:1 a", "1:4 /* b; c"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var got []string
			for _, c := range Split("", tc.script) {
				got = append(got, fmt.Sprintf("%d:%d %s", c.Line, c.Col, c.Text))
			}
			if !slices.Equal(got, tc.want) {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestClassify(t *testing.T) {
	for _, tc := range []struct {
		text string
		kind CommandKind
		args string
	}{
		{"SET a = b", Set, "a = b"},
		{"set", Set, ""},
		{"settle", SQL, "settle"},
		{"! echo hi", Shell, "echo hi"},
		{"DELETE FILE x", DeleteResource, "FILE x"},
		{"DELETE FROM t", SQL, "DELETE FROM t"},
		{"exit", Quit, ""},
	} {
		if kind, args := Classify(tc.text); kind != tc.kind || args != tc.args {
			t.Errorf("Classify(%q) = %v, %q; want %v, %q", tc.text, kind, args, tc.kind, tc.args)
		}
	}
}

func TestRequote(t *testing.T) {
	const text, want = `SELECT "a""b", '"c"' /* " */ FROM "t`, "SELECT `a\"b`, '\"c\"' /* \" */ FROM \"t"
	if got := Requote(text); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
