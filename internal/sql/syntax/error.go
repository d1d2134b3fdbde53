package syntax

import (
	"fmt"
	"strings"
)

// Pos is a place in a script. Lines and columns count from 1; a column counts characters.
type Pos struct {
	File      string // empty for text that came from no file
	Line, Col int
}

// Position returns p. Nodes embed a Pos, which makes them a [Node].
func (p Pos) Position() Pos { return p }

// String returns "file:line:col", or "line L:C" for text that came from no file.
func (p Pos) String() string {
	if p.File == "" {
		return fmt.Sprintf("line %d:%d", p.Line, p.Col)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col)
}

// advance returns the position that follows text, when text starts at p.
func (p Pos) advance(text string) Pos {
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n', c == '\r' && !strings.HasPrefix(text[i+1:], "\n"):
			p.Line++
			p.Col = 1
		case c&0xc0 != 0x80: // not the continuation of a character
			p.Col++
		}
	}
	return p
}

// An Error is a fault in the form of a statement. Hive calls it a ParseException.
type Error struct {
	Pos Pos
	Msg string
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Msg }
