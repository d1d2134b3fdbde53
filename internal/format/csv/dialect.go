package csv

import "bytes"

// dialect holds the grammar. A quote opens a field only at its start, blanks aside, so between
// lines there are just two states: within a quoted field, or not.
type dialect struct {
	separator, quote, escape byte
	// escapeDeclared is set if the table names its escape character. Then a quote is written after it, not doubled.
	escapeDeclared bool
}

// An ending is how a quoted field fares on one line, from the worst to the best.
type ending int

const (
	closedBadly ending = iota // other text follows the closing quote
	leftOpen
	closed
)

// closing finds the end of the quoted text that starts rest, a line or its tail. It returns where
// the closing quote is, and whether escapes count: they do unless the text is better formed without.
func (d dialect) closing(rest []byte) (at int, how ending, escapes bool) {
	at, how = d.scanQuoted(rest, true)
	if bytes.IndexByte(rest[:at], d.escape) < 0 {
		return at, how, false
	}
	literalAt, literalHow := d.scanQuoted(rest, false)
	if literalHow > how && (how == closedBadly || !d.escapeDeclared) || literalAt == at && literalHow == how && !d.usesEscapes(rest[:at]) {
		return literalAt, literalHow, false
	}
	return at, how, true
}

func (d dialect) scanQuoted(rest []byte, escapes bool) (int, ending) {
	for i := 0; i < len(rest); i++ {
		if c := rest[i]; c == d.quote || c == d.escape && escapes {
			if i+1 < len(rest) && (rest[i+1] == d.quote || rest[i+1] == c) {
				i++
			} else if after := d.skipBlanks(rest[i+1:]); c == d.quote && (len(after) == 0 || after[0] == d.separator) {
				return i, closed
			} else if c == d.quote {
				return i, closedBadly
			}
		}
	}
	return len(rest), leftOpen
}

// usesEscapes is false for text such as \\server\share, in which some escape character escapes nothing.
func (d dialect) usesEscapes(field []byte) bool {
	for {
		i := bytes.IndexByte(field, d.escape)
		if i < 0 {
			return true
		}
		if i+1 == len(field) || field[i+1] != d.escape && field[i+1] != d.quote {
			return false
		}
		field = field[i+2:]
	}
}

func (d dialect) skipBlanks(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') && text[0] != d.separator {
		text = text[1:]
	}
	return text
}

// appendUnescaped undoes escapes, if they count, and the doubling of quotes, if the text was quoted.
func (d dialect) appendUnescaped(to, text []byte, escapes, quoted bool) []byte {
	for i := 0; i < len(text); i++ {
		if c := text[i]; (c == d.quote && quoted || c == d.escape && escapes) && i+1 < len(text) && (text[i+1] == d.quote || text[i+1] == c) {
			i++
		}
		to = append(to, text[i])
	}
	return to
}

// A record is the fields of one or more lines, unquoted and back to back.
type record struct {
	text []byte
	ends []int // of each finished field in text
	open bool  // the last line ended within a quoted field
}

// addLine reads a line without its end. It returns false if a field that began on an earlier line
// closes badly, which is the sign of a stray quote.
func (d dialect) addLine(r *record, line []byte) bool {
	for continued, more := r.open, true; more; continued = false {
		if rest := d.skipBlanks(line); !r.open && len(rest) > 0 && rest[0] == d.quote {
			r.open, line = true, rest[1:]
		}
		var tail []byte
		if !r.open {
			tail, line, more = bytes.Cut(line, []byte{d.separator})
			r.text = d.appendUnescaped(r.text, tail, d.usesEscapes(tail), false)
			r.ends = append(r.ends, len(r.text))
			continue
		}
		at, how, escapes := d.closing(line)
		if r.text = d.appendUnescaped(r.text, line[:at], escapes, true); how == leftOpen {
			return true
		}
		if tail, line, more = bytes.Cut(line[at:], []byte{d.separator}); how == closedBadly {
			if continued {
				return false
			}
			r.text = append(r.text, bytes.TrimSuffix(tail, []byte{d.quote})...) // as in "a 5" nail"
		}
		r.open, r.ends = false, append(r.ends, len(r.text))
	}
	return true
}
