package javatext

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// frame is a way to go on after a failure.
type frame struct {
	pc    int // the instruction that made the choice; if negative, ^pc is a slot to set back to at
	at    int
	bound int // opRun: the shortest end; opLazyRun: how many more characters it may take
}

// maxFrames bounds the memory of one search.
const maxFrames = 1 << 23

// run matches from instruction pc at an offset, and returns the end of the match or -1.
// If target is not negative, the match must end there.
func (m *Matcher) run(pc, at, target int) int {
	text, program, base := m.text, m.program, len(m.stack)
	for {
		in := &program[pc]
		pc++
		switch in.op {
		case opText:
			if rest := text[at:]; len(rest) >= len(in.text) && rest[0] == in.text[0] && (len(in.text) == 1 || rest[:len(in.text)] == in.text) {
				at += len(in.text)
				continue
			}
		case opChar:
			if at = in.class.skipOne(text, at); at >= 0 {
				continue
			}
		case opRun, opKeptRun, opLazyRun:
			if at = m.startRun(in, pc-1, at); at >= 0 {
				continue
			}
		case opSave:
			if len(m.stack) > 0 {
				m.stack = append(m.stack, frame{pc: ^in.n, at: m.slots[in.n]})
			}
			m.slots[in.n] = at
			continue
		case opSplit:
			if in.mayFollow(text, at) {
				m.stack = append(m.stack, frame{pc: pc - 1, at: at})
			} else {
				pc = in.n
			}
			continue
		case opLazy:
			m.stack, pc = append(m.stack, frame{pc: pc - 1, at: at}), in.n
			continue
		case opJump:
			pc = in.n
			continue
		case opLoop:
			if m.slots[in.least] != at {
				pc = in.n
			}
			if !m.exhausted() {
				continue
			}
		case opEnd, opAccept:
			if (target < 0 || at == target) && (in.op == opEnd || !m.whole || at == len(text)) {
				return at
			}
		default:
			if pc, at = m.test(in, pc, at); at >= 0 {
				continue
			}
		}
		if pc, at = m.backtrack(base); at < 0 {
			return -1
		}
	}
}

func (in *instruction) mayFollow(text string, at int) bool {
	return in.follow == nil || at >= len(text) || in.follow[text[at]]
}

// startRun returns the first end to try for a run of characters, or -1.
func (m *Matcher) startRun(in *instruction, pc, at int) int {
	text, c := m.text, in.class
	for range in.least {
		if at = c.skipOne(text, at); at < 0 {
			return -1
		}
	}
	end := at
	switch {
	case in.op == opLazyRun:
		m.stack = append(m.stack, frame{pc, at, in.most - in.least})
		return at
	case in.most == unbounded:
		end = c.skipAll(text, at)
	case in.most > in.least:
		end, _ = c.skip(text, at, in.most-in.least)
	}
	if m.steps += (end - at) >> 4; in.op == opRun && end > at {
		m.stack = append(m.stack, frame{pc, end, at})
	}
	return end
}

// backtrack returns the instruction and offset of the latest untried choice above base, or an offset of -1.
func (m *Matcher) backtrack(base int) (pc, at int) {
	for top := len(m.stack) - 1; top >= base && !m.exhausted(); top-- {
		f := &m.stack[top]
		m.stack = m.stack[:top]
		if f.pc < 0 {
			m.slots[^f.pc] = f.at
			continue
		}
		switch in := &m.program[f.pc]; {
		case in.op == opSplit:
			return in.n, f.at
		case in.op == opLazy:
			return f.pc + 1, f.at
		case in.op == opRun && m.shorten(in, f), in.op == opLazyRun && m.lengthen(in, f):
			m.stack = m.stack[:top+1]
			return f.pc + 1, f.at
		}
	}
	return 0, -1
}

func (m *Matcher) shorten(in *instruction, f *frame) bool {
	for at, text := f.at-1, m.text; at >= f.bound; at-- {
		if in.mayFollow(text, at) && utf8.RuneStart(text[at]) {
			f.at = at
			return true
		}
	}
	return false
}

func (m *Matcher) lengthen(in *instruction, f *frame) bool {
	for at, left, text := f.at, f.bound, m.text; left > 0; left-- {
		if at = in.class.skipOne(text, at); at < 0 {
			break
		}
		if in.mayFollow(text, at) {
			f.at, f.bound = at, left-1
			return true
		}
	}
	return false
}

// exhausted counts a step, and now and then checks that the search is within its limits.
func (m *Matcher) exhausted() bool {
	const stepsPerCheck = 1 << 16
	m.steps++
	return m.steps >= stepsPerCheck && m.overLimit()
}

func (m *Matcher) overLimit() bool {
	switch {
	case m.err != nil:
	case len(m.stack) > maxFrames:
		m.err = fmt.Errorf("regular expression %.200q has more than %d choices open in one value; make its repeated groups simpler", m.pattern, maxFrames)
	case !m.timing: // most searches end before they need a clock
		m.steps, m.timing, m.deadline = 0, true, time.Now().Add(m.limit)
	case m.limit > 0 && time.Now().After(m.deadline):
		m.err = fmt.Errorf("regular expression %.200q took more than %v on the value %.60q; avoid nested repeats such as (a+)+", m.pattern, m.limit, m.text)
	default:
		m.steps = 0
	}
	return m.err != nil
}

// test runs one of the rarer instructions. It returns where to go on, with an offset of -1 if it failed.
func (m *Matcher) test(in *instruction, pc, at int) (int, int) {
	holds := false
	switch in.op {
	case opBackref:
		return pc, m.skipGroup(in, at)
	case opAssert:
		holds = m.holds(in, at)
	case opAtomic:
		return in.n, m.runOnce(pc, at, -1)
	case opAhead:
		holds, pc = m.runOnce(pc, at, -1) >= 0 != in.flag, in.n
	case opBehind:
		holds, pc = m.precedes(in, pc, at) != in.flag, in.n
	}
	if !holds || m.err != nil {
		return pc, -1
	}
	return pc, at
}

// runOnce is run for a part whose choices are then final. What it captured can still be undone.
func (m *Matcher) runOnce(pc, at, target int) int {
	m.stack = append(m.stack, frame{pc: ^0}) // so that captures are noted; slot 0 is set last of all
	base := len(m.stack)
	end := m.run(pc, at, target)
	m.stack = append(m.stack[:base-1], slices.DeleteFunc(m.stack[base:], func(f frame) bool { return f.pc >= 0 })...)
	return end
}

func (m *Matcher) precedes(in *instruction, pc, end int) bool {
	for n, start := 0, end; n <= in.most && start >= 0 && !m.exhausted(); n, start = n+1, previousRune(m.text, start) {
		if n >= in.least && m.runOnce(pc, start, end) >= 0 {
			return true
		}
	}
	return false
}

func (m *Matcher) skipGroup(in *instruction, at int) int {
	if in.n > m.groups {
		return -1
	}
	group, ok := m.Group(in.n)
	end := at + len(group)
	if ok && end <= len(m.text) && (m.text[at:end] == group || in.flag && strings.EqualFold(m.text[at:end], group)) {
		return end
	}
	return -1
}

type assertion int

// The assertions; the first are in the order of assertionLetters.
const (
	atTextStart assertion = iota
	atWordBoundary
	atNoWordBoundary
	atSearchStart
	atTextEnd
	atFinalLineEnd
	atLineEnd
	atLineStart

	assertionLetters = "AbBGzZ"
)

func (a assertion) looksForLineEnd() bool { return atTextEnd <= a && a <= atLineEnd }

// holds tests an assertion, whose class is the line terminators.
func (m *Matcher) holds(in *instruction, at int) bool {
	text, a := m.text, assertion(in.n)
	pairs := in.class.bytes['\r'] // CR LF is one terminator
	insidePair := pairs && at > 0 && strings.HasPrefix(text[at-1:], "\r\n")
	switch a {
	case atTextStart:
		return at == 0
	case atSearchStart:
		return at == m.from
	case atTextEnd:
		return at == len(text)
	case atFinalLineEnd:
		return at == len(text) || !insidePair && (in.class.skipOne(text, at) == len(text) || pairs && text[at:] == "\r\n")
	case atLineEnd:
		return at == len(text) || !insidePair && in.class.skipOne(text, at) >= 0
	case atLineStart:
		return at < len(text) && (at == 0 || !insidePair && in.class.skipOne(text, previousRune(text, at)) >= 0)
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return isWordChar(before) != isWordChar(after) == (a == atWordBoundary)
}

func isWordChar(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }
