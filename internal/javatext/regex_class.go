package javatext

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// runeSet is sorted ranges of characters that neither overlap nor touch.
type runeSet []runeRange

type runeRange struct{ low, high rune }

// setOf makes a set of pairs of first and last characters.
func setOf(bounds string) runeSet {
	var set runeSet
	for pair := range slices.Chunk([]rune(bounds), 2) {
		set = append(set, runeRange{pair[0], pair[1]})
	}
	return set.union(nil)
}

func setOfTables(tables ...*unicode.RangeTable) runeSet {
	var set runeSet
	add := func(low, high, stride rune) {
		for ; stride > 1 && low < high; low += stride {
			set = append(set, runeRange{low, low})
		}
		set = append(set, runeRange{low, high})
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return set.union(nil)
}

func (s runeSet) union(other runeSet) runeSet {
	all := slices.Concat(s, other)
	slices.SortFunc(all, func(a, b runeRange) int { return cmp.Compare(a.low, b.low) })
	joined := all[:0]
	for _, r := range all {
		if last := len(joined) - 1; last >= 0 && r.low <= joined[last].high+1 {
			joined[last].high = max(joined[last].high, r.high)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

func (s runeSet) negate() runeSet {
	var rest runeSet
	next := rune(0)
	for _, r := range s {
		if r.low > next {
			rest = append(rest, runeRange{next, r.low - 1})
		}
		next = r.high + 1
	}
	if next <= unicode.MaxRune {
		rest = append(rest, runeRange{next, unicode.MaxRune})
	}
	return rest
}

func (s runeSet) negateIf(negate bool) runeSet {
	if negate {
		return s.negate()
	}
	return s
}

func (s runeSet) intersect(other runeSet) runeSet { return s.negate().union(other.negate()).negate() }

func (s runeSet) has(c rune) bool {
	i, _ := slices.BinarySearchFunc(s, c, func(r runeRange, c rune) int { return cmp.Compare(r.high, c) })
	return i < len(s) && s[i].low <= c
}

// withBothCases adds the other cases of the letters up to last.
func (s runeSet) withBothCases(last rune) runeSet {
	var others runeSet
	for _, r := range s {
		for c := r.low; c <= min(r.high, last); c++ {
			for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
				if other <= last {
					others = append(others, runeRange{other, other})
				}
			}
		}
	}
	return s.union(others)
}

const (
	lineTerminators = "\n\n\r\r\u0085\u0085\u2028\u2029"
	verticalSpace   = "\n\r\u0085\u0085\u2028\u2029"
	horizontalSpace = "\t\t  \u00A0\u00A0\u1680\u1680\u180E\u180E\u2000\u200A\u202F\u202F\u205F\u205F\u3000\u3000"
)

// property returns the set that \p{name} stands for. The POSIX names cover just ASCII unless wide is true.
func property(name string, wide bool) (runeSet, bool) {
	posix := map[string]string{
		"Lower": "az", "Upper": "AZ", "ASCII": "\x00\x7F", "Alpha": "azAZ", "Digit": "09", "Alnum": "azAZ09", "Word": "azAZ09__",
		"Punct": "!/:@[`{~", "Graph": "!~", "Print": " ~", "Blank": "\t\t  ", "Cntrl": "\x00\x1F\x7F\x7F", "XDigit": "09afAF", "Space": "\t\r  ",
	}
	bounds, isPOSIX := posix[name]
	if isPOSIX && !wide {
		return setOf(bounds), true
	}
	if _, value, found := strings.Cut(name, "="); found {
		name = value
	}
	if block, found := strings.CutPrefix(name, "In"); found && blocks(looseName(block)) != "" {
		return setOf(blocks(looseName(block))), true
	}
	if tables := unicodeTables(strings.TrimPrefix(strings.TrimPrefix(name, "Is"), "java")); tables != nil {
		return setOfTables(tables...), true
	}
	return setOf(bounds), isPOSIX
}

func looseName(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", " ", "", "-", "").Replace(name))
}

func unicodeTables(name string) []*unicode.RangeTable {
	if table := unicode.Categories[name]; table != nil {
		return []*unicode.RangeTable{table}
	}
	alphabetic := []*unicode.RangeTable{unicode.L, unicode.Nl, unicode.Other_Alphabetic}
	switch name = looseName(name); name {
	case "alpha", "alphabetic":
		return alphabetic
	case "alnum", "letterordigit":
		return append(alphabetic, unicode.Nd)
	case "word":
		return append(alphabetic, unicode.Nd, unicode.M, unicode.Pc)
	}
	name = cmp.Or(map[string]string{
		"letter": "l", "lower": "ll", "lowercase": "ll", "upper": "lu", "uppercase": "lu", "digit": "nd",
		"punct": "p", "punctuation": "p", "control": "cc", "cntrl": "cc", "space": "whitespace",
	}[name], name)
	for _, tables := range []map[string]*unicode.RangeTable{unicode.Categories, unicode.Scripts, unicode.Properties} {
		for known, table := range tables {
			if strings.EqualFold(strings.ReplaceAll(known, "_", ""), name) {
				return []*unicode.RangeTable{table}
			}
		}
	}
	return nil
}

// blocks returns the bounds of the Unicode blocks that patterns commonly name.
func blocks(name string) string {
	return map[string]string{
		"basiclatin": "\x00\x7F", "latin1supplement": "\u0080\u00FF", "latinextendeda": "\u0100\u017F", "latinextendedb": "\u0180\u024F",
		"combiningdiacriticalmarks": "\u0300\u036F", "greek": "\u0370\u03FF", "cyrillic": "\u0400\u04FF", "hebrew": "\u0590\u05FF",
		"arabic": "\u0600\u06FF", "devanagari": "\u0900\u097F", "thai": "\u0E00\u0E7F", "generalpunctuation": "\u2000\u206F",
		"cjksymbolsandpunctuation": "\u3000\u303F", "hiragana": "\u3040\u309F", "katakana": "\u30A0\u30FF",
		"cjkunifiedideographs": "\u4E00\u9FFF", "hangulsyllables": "\uAC00\uD7AF", "halfwidthandfullwidthforms": "\uFF00\uFFEF",
		"emoticons": "\U0001F600\U0001F64F",
	}[name]
}

type byteSet [256]bool

// class is a [runeSet] made ready for scanning UTF-8.
type class struct {
	bytes   byteSet // those that are surely inside; the bytes of other characters must be decoded if mixed is true
	set     runeSet
	ascii   bool // it has no other characters
	mixed   bool // it has some characters beyond ASCII, but not all
	allBut  int  // the one byte that is outside it, or -1
	isEvery bool
}

func newClass(set runeSet) *class {
	c := &class{set: set, ascii: len(set) == 0 || set[len(set)-1].high < utf8.RuneSelf, allBut: -1}
	outside := set.negate()
	allWide := len(outside) == 0 || outside[len(outside)-1].high < utf8.RuneSelf
	c.mixed, c.isEvery = !c.ascii && !allWide, len(outside) == 0
	for _, r := range set {
		for b := r.low; b <= min(r.high, utf8.RuneSelf-1); b++ {
			c.bytes[b] = true
		}
	}
	for b := utf8.RuneSelf; b < len(c.bytes); b++ {
		c.bytes[b] = allWide
	}
	if allWide && len(outside) == 1 && outside[0].low == outside[0].high {
		c.allBut = int(outside[0].low)
	}
	return c
}

// startsWith reports whether a character of the class can start with byte b.
func (c *class) startsWith(b int) bool { return c.bytes[b] || c.mixed && b >= utf8.RuneSelf }

// skipOne returns the end of the character at an offset if it is in the class, and otherwise -1.
func (c *class) skipOne(text string, at int) int {
	if at < len(text) && text[at] < utf8.RuneSelf && c.bytes[text[at]] {
		return at + 1
	}
	return c.skipWide(text, at)
}

func (c *class) skipWide(text string, at int) int {
	if c.ascii || at >= len(text) || text[at] < utf8.RuneSelf {
		return -1
	}
	if r, size := utf8.DecodeRuneInString(text[at:]); !c.mixed || c.set.has(r) {
		return at + size
	}
	return -1
}

// skipAll returns the end of the run of the class's characters that starts at an offset.
func (c *class) skipAll(text string, at int) int {
	if c.allBut >= 0 || c.isEvery {
		if n := strings.IndexByte(text[at:], byte(c.allBut)); n >= 0 && !c.isEvery {
			return at + n
		}
		return len(text)
	}
	for {
		for at < len(text) && c.bytes[text[at]] {
			at++
		}
		if !c.mixed {
			return at
		}
		next := c.skipWide(text, at)
		if next < 0 {
			return at
		}
		at = next
	}
}

// skip is skipAll for at most limit characters. It returns their number too.
func (c *class) skip(text string, at, limit int) (end, n int) {
	for ; n < limit; n++ {
		next := c.skipOne(text, at)
		if next < 0 {
			break
		}
		at = next
	}
	return at, n
}
