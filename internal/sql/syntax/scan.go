package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The splitter and the lexer share these functions, so they agree on where things end.

// skipBlank returns the offset of the first byte from i on that is in no blank or comment.
// It stops at a comment that is never closed.
func skipBlank(text string, i int) int {
	for i < len(text) {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case unicode.IsSpace(r), r == '\uFEFF': // scripts joined with cat have marks inside
			i += size
		case isCommentStart(text[i:]):
			end, closed := commentEnd(text, i)
			if !closed {
				return i
			}
			i = end
		default:
			return i
		}
	}
	return i
}

func isCommentStart(text string) bool {
	return strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*")
}

// commentEnd returns the offset after the comment that starts at i.
func commentEnd(text string, i int) (end int, closed bool) {
	if text[i] == '-' {
		if n := strings.IndexAny(text[i:], "\r\n"); n >= 0 {
			return i + n, true
		}
		return len(text), true
	}
	if n := strings.Index(text[i+2:], "*/"); n >= 0 {
		return i + n + 4, true
	}
	return len(text), false
}

// quoteEnd returns the offset after the string or quoted name that starts at i.
func quoteEnd(text string, i int) (end int, closed bool) {
	quote := text[i]
	if quote == '`' {
		return nameEnd(text, i)
	}
	for i++; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case quote:
			return i + 1, true
		}
	}
	return len(text), false
}

// nameEnd is quoteEnd for a name, which has no escapes but a doubled quote.
func nameEnd(text string, i int) (end int, closed bool) {
	quote := text[i]
	for i++; i < len(text); i++ {
		if text[i] != quote {
			continue
		}
		if i++; i == len(text) || text[i] != quote {
			return i, true
		}
	}
	return len(text), false
}

// wordEnd returns the offset after the letters, digits and underscores that start at i.
func wordEnd(text string, i int) int {
	for i < len(text) && (isDigit(text[i]) || isLetter(text[i]) || text[i] == '_') {
		i++
	}
	return i
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
