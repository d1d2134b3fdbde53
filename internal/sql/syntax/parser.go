package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Limits on one statement.
const (
	// MaxLength is the size of the longest statement, in bytes.
	MaxLength = 64 << 20
	// MaxDepth bounds the nesting of expressions. Each operator of a + b + … is one level.
	MaxDepth = 10_000
	// MaxQueryDepth bounds the nesting of queries and types. Each join of a chain is one level.
	MaxQueryDepth = 1_000
)

// Parse reads one statement. Positions in the tree and in errors count from start.
func Parse(text string, start Pos) (Statement, error) {
	return parse(text, start, (*parser).statement)
}

// ParseQuery reads a stored query, such as the text of a view.
func ParseQuery(text string) (*Query, error) {
	return parse(text, Pos{}, (*parser).query)
}

// ParseExpr reads a stored expression, such as the text of a CHECK constraint.
func ParseExpr(text string) (Expr, error) {
	return parse(text, Pos{}, (*parser).expr)
}

// parse applies one rule to the whole text. The first error unwinds to here as a panic, which
// keeps the rules as short as the grammar.
func parse[T any](text string, start Pos, rule func(*parser) T) (result T, err error) {
	start.Line, start.Col = max(start.Line, 1), max(start.Col, 1)
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			err = r
		default:
			panic(r)
		}
	}()
	if len(text) > MaxLength {
		fail(start, "the statement has %d bytes, and the limit is %d; load data from a file instead", len(text), MaxLength)
	}
	p := &parser{src: text, file: start.File, tokens: lex(text, start)}
	tree := rule(p)
	p.accept(";")
	if p.peek(0).kind != endToken {
		p.unexpected("the end of the statement")
	}
	return tree, nil
}

func fail(pos Pos, format string, args ...any) {
	panic(&Error{Pos: pos, Msg: fmt.Sprintf(format, args...)})
}

type parser struct {
	src, file string
	tokens    []token
	index     int
	tried     []string // keywords that would have fitted at tokens[triedAt]
	triedAt   int

	depth, queryDepth int
}

// peek returns the token n places ahead, or the end token.
func (p *parser) peek(n int) *token { return &p.tokens[min(p.index+n, len(p.tokens)-1)] }

func (p *parser) take() *token {
	t := p.peek(0)
	p.index = min(p.index+1, len(p.tokens)-1)
	return t
}

func (p *parser) pos() Pos {
	t := p.peek(0)
	return Pos{File: p.file, Line: int(t.line), Col: int(t.col)}
}

// is reports whether t is the given keyword or symbol.
func (t *token) is(text string) bool {
	return t.text == text && (t.kind == wordToken || t.kind == symbolToken)
}

func (t *token) isAny(texts ...string) bool { return slices.ContainsFunc(texts, t.is) }

// at reports whether the given keywords and symbols come next.
func (p *parser) at(words ...string) bool {
	for i, w := range words {
		if !p.peek(i).is(w) {
			p.noteTried(p.index+i, w)
			return false
		}
	}
	return true
}

// noteTried remembers the keywords that fail furthest into the text, for a suggestion.
func (p *parser) noteTried(index int, word string) {
	if index > p.triedAt {
		p.tried, p.triedAt = p.tried[:0], index
	}
	if index == p.triedAt {
		p.tried = append(p.tried, word)
	}
}

// accept consumes the given keywords and symbols if they all come next.
func (p *parser) accept(words ...string) bool {
	if !p.at(words...) {
		return false
	}
	p.index += len(words)
	return true
}

// acceptAny consumes one of the words and returns it, or returns "".
func (p *parser) acceptAny(words ...string) string {
	for _, w := range words {
		if p.accept(w) {
			return w
		}
	}
	return ""
}

func (p *parser) expect(words ...string) {
	for _, w := range words {
		p.expectAny(w)
	}
}

func (p *parser) expectAny(words ...string) string {
	w := p.acceptAny(words...)
	if w == "" {
		p.unexpected(describeChoice(words))
	}
	return w
}

func describeChoice(words []string) string {
	names := make([]string, len(words))
	for i, w := range words {
		if names[i] = strings.ToUpper(w); !isLetter(w[0]) {
			names[i] = strconv.Quote(w)
		}
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// unexpected fails at the next token, where wanted should have been.
func (p *parser) unexpected(wanted string) {
	const longest = 40
	if p.triedAt > p.index && p.peek(0).kind == wordToken && isReserved(p.peek(0).text) { // as in GROUP without BY
		p.index, wanted = p.triedAt, describeChoice(slices.Compact(p.tried))
	}
	t := p.peek(0)
	found := "the end of the statement"
	if t.kind != endToken {
		found = fmt.Sprintf("%.*q", longest, p.src[t.start:t.end])
	}
	fail(p.pos(), "expected %s but found %s%s", wanted, found, p.advice(wanted))
}

// advice guesses the cause of an unexpected token.
func (p *parser) advice(wanted string) string {
	t := p.peek(0)
	if p.index > 0 && p.peek(-1).is(",") && (t.kind == endToken || t.isAny("from", ")")) {
		return "; remove the comma before it"
	}
	if wanted == "a name" && t.kind == wordToken {
		return fmt.Sprintf("; it is a keyword, so write `%s` to use it as a name", t.text)
	}
	if t.is("natural") {
		return "; HiveQL has no NATURAL JOIN, so write JOIN … USING"
	}
	if t.is(":") && p.peek(1).is(":") {
		return "; write CAST(x AS type)"
	}
	if t.is("(") && p.index > 0 && p.peek(-1).is("filter") {
		return "; HiveQL has no FILTER, so put if(condition, x, NULL) inside the aggregate"
	}
	// A misspelt keyword is often taken for an alias, and the error shows one token later.
	for i := min(p.triedAt, len(p.tokens)-1); i >= max(p.index-1, 0); i-- {
		if suspect := &p.tokens[i]; suspect.kind == wordToken && !isReserved(suspect.text) {
			keyword := closest(suspect.text, p.tried)
			if keyword != "" && (i >= p.index || keyword[0] == suspect.text[0]) {
				return fmt.Sprintf("; did you mean %s?", strings.ToUpper(keyword))
			}
		}
	}
	if t.isAny("select", "create", "insert", "drop", "set", "alter", "use") && p.index > 0 && t.line > p.peek(-1).line {
		return "; is a semicolon missing before it?"
	}
	return ""
}

// deepen counts one more level of an expression. The caller restores p.depth.
func (p *parser) deepen() {
	if p.depth++; p.depth > MaxDepth {
		fail(p.pos(), "the expression is nested more than %d levels deep", MaxDepth)
	}
}

// deepenQuery counts one more level of a query or a type. The caller restores p.queryDepth.
func (p *parser) deepenQuery() {
	if p.queryDepth++; p.queryDepth > MaxQueryDepth {
		fail(p.pos(), "queries, joins or types are nested more than %d levels deep", MaxQueryDepth)
	}
}

// textFrom returns the source from the token at index to the last token consumed.
func (p *parser) textFrom(index int) string { return p.src[p.tokens[index].start:p.peek(-1).end] }

// list reads items separated by commas.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// parenList reads a list in parentheses.
func parenList[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := list(p, item)
	p.expectAny(",", ")")
	return items
}

// isReserved reports whether a word needs backticks to be a name. Hive 4 reserves more, such
// as date and user, which older scripts use freely; we reserve only what the grammar must.
func isReserved(word string) bool {
	switch word {
	case "all", "and", "as", "between", "by", "case", "cast", "create", "cross", "distinct", "else", "end",
		"except", "exists", "false", "from", "full", "group", "having", "in", "inner", "insert", "intersect",
		"into", "is", "join", "lateral", "left", "like", "not", "null", "on", "or", "order", "outer", "over",
		"partition", "right", "rlike", "select", "table", "tablesample", "then", "true", "union", "using",
		"when", "where", "with":
		return true
	}
	return false
}

func (t *token) isName() bool {
	return t.kind == quotedToken || t.kind == wordToken && !isReserved(t.text)
}

func (p *parser) ident() string {
	if !p.peek(0).isName() {
		p.unexpected("a name")
	}
	return p.take().text
}

// anyIdent reads a name in a place where no keyword could be meant, such as after a dot.
func (p *parser) anyIdent() string {
	if p.peek(0).kind == wordToken {
		return p.take().text
	}
	return p.ident()
}

// name reads table or database.table, which may be in one pair of backticks.
func (p *parser) name() Name {
	n := Name{Pos: p.pos(), Name: p.ident()}
	if p.accept(".") {
		n.Database, n.Name = n.Name, p.anyIdent()
	} else if database, name, ok := strings.Cut(n.Name, "."); ok {
		n.Database, n.Name = database, name
	}
	return n
}

// str reads a string. Adjacent strings join.
func (p *parser) str() string {
	if p.peek(0).kind != stringToken {
		p.unexpected("a string in quotes")
	}
	first := p.take().text
	if p.peek(0).kind != stringToken {
		return first
	}
	parts := []string{first}
	for p.peek(0).kind == stringToken {
		parts = append(parts, p.take().text)
	}
	return strings.Join(parts, "")
}

// strAfter reads the string that follows the given keywords, or returns "" if they are absent.
func (p *parser) strAfter(words ...string) string {
	if p.accept(words...) {
		return p.str()
	}
	return ""
}

// integer reads a whole number without a sign.
func (p *parser) integer() int64 {
	t := p.peek(0)
	n, err := strconv.ParseInt(t.text, 10, 64)
	if t.kind != numberToken || err != nil {
		p.unexpected("a whole number")
	}
	p.take()
	return n
}

// integerIn reads a whole number that must lie from low to high.
func (p *parser) integerIn(what string, low, high int) int {
	pos, n := p.pos(), p.integer()
	if n < int64(low) || n > int64(high) {
		fail(pos, "%s must be from %d to %d, not %d", what, low, high, n)
	}
	return int(n)
}
