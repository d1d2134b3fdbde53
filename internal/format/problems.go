package format

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/howdah-mr/howdah/internal/fs"
)

// Problems counts the fields that were read as NULL because they did not parse, and
// keeps the first. It is plain data: each attempt fills one, and the driver merges
// them and prints one message. It is not safe for concurrent use.
type Problems struct {
	Count int64
	First Problem
}

// Problem is one field that did not parse, or one sign that a file does not match its table.
type Problem struct {
	Path   string
	Offset int64  // where its line starts in the file
	Line   int64  // from 1; 0 if the reader began mid-file, -1 if the format has no lines
	What   string // such as `"1,5" is not a double (column price)`
	Cause  string // the likely cause and the clause that mends it; may be empty
}

// Add counts n problems. It calls describe only for the first, so that may be slow.
// A nil Problems ignores them.
func (p *Problems) Add(n int, describe func() Problem) {
	if p == nil || n == 0 {
		return
	}
	if p.Count == 0 {
		p.First = describe()
	}
	p.Count += int64(n)
}

// Merge adds other's problems. Which one is first does not depend on the order of merging.
func (p *Problems) Merge(other Problems) {
	if other.Count == 0 {
		return
	}
	a, b := other.First, p.First
	if p.Count == 0 || cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Offset, b.Offset), strings.Compare(a.What, b.What)) < 0 {
		p.First = a
	}
	p.Count += other.Count
}

// Message returns the one line to show the user, or "" if there were no problems.
// It calls open only if it has to count lines.
func (p *Problems) Message(open func(path string) (fs.File, error)) string {
	if p.Count == 0 {
		return ""
	}
	message := p.First.place(open) + ": " + p.First.What
	if p.Count > 1 {
		message += fmt.Sprintf("; %d values in all were not read as declared", p.Count)
	}
	if p.First.Cause != "" {
		message += ". " + p.First.Cause
	}
	return message
}

func (p Problem) place(open func(path string) (fs.File, error)) string {
	if p.Line == 0 {
		if file, err := open(p.Path); err == nil {
			p.Line = LineAt(file, p.Offset)
			_ = file.Close() // it was only read
		}
	}
	if p.Line <= 0 {
		return fmt.Sprintf("%s, byte %d", p.Path, p.Offset)
	}
	return fmt.Sprintf("%s:%d", p.Path, p.Line)
}

// LineAt returns the number of the line that starts at offset, or 0 if the file cannot be read.
func LineAt(file fs.File, offset int64) int64 {
	in := bufio.NewReaderSize(io.NewSectionReader(file, 0, offset), 1<<16)
	line, previous := int64(1), byte(0)
	for range offset {
		c, err := in.ReadByte()
		if err != nil {
			return 0
		}
		if c == '\r' || c == '\n' && previous != '\r' {
			line++
		}
		previous = c
	}
	return line
}
