package syntax

import (
	"slices"
	"strings"
)

func (p *parser) primary() Expr {
	pos := p.pos()
	switch t := p.peek(0); t.kind {
	case numberToken:
		return p.maybeInterval(p.number())
	case stringToken:
		return p.maybeInterval(&Literal{Pos: pos, Kind: StringLiteral, Text: p.str()})
	case wordToken:
		if x := p.keywordExpr(pos, t.text); x != nil {
			return x
		}
	case symbolToken:
		if t.is("(") {
			return p.parenthesized()
		}
	}
	return p.nameOrCall()
}

func (p *parser) number() *Literal {
	pos := p.pos()
	text := p.take().text
	digits := strings.TrimRight(text, "ysldfbYSLDFB")
	return &Literal{Pos: pos, Kind: NumberLiteral, Text: digits, Suffix: strings.ToUpper(text[len(digits):])}
}

// keywordExpr reads an expression that starts with a keyword, or returns nil if word starts none.
func (p *parser) keywordExpr(pos Pos, word string) Expr {
	next := p.peek(1)
	switch word {
	case "null":
		p.take()
		return &Literal{Pos: pos, Kind: NullLiteral}
	case "true", "false":
		return &Literal{Pos: pos, Kind: BoolLiteral, Text: p.take().text}
	case "case":
		return p.caseExpr()
	case "cast":
		return p.cast()
	case "exists":
		p.take()
		return &Subquery{Pos: pos, Kind: ExistsSubquery, Query: p.parenQuery()}
	case "current_date", "current_timestamp":
		if !next.is("(") {
			return call(pos, p.take().text)
		}
	case "interval":
		if next.kind == stringToken || next.kind == numberToken || next.is("(") || next.is("-") && p.unitAt(3) != "" {
			return p.interval()
		}
	}
	if kind, ok := typedLiteralKind(word); ok && next.kind == stringToken {
		p.take()
		return &Literal{Pos: pos, Kind: kind, Text: p.str()}
	}
	return nil
}

func typedLiteralKind(word string) (LiteralKind, bool) {
	switch word {
	case "date":
		return DateLiteral, true
	case "timestamp":
		return TimestampLiteral, true
	case "timestamplocaltz":
		return TimestampTZLiteral, true
	}
	return 0, false
}

func (p *parser) parenthesized() Expr {
	pos := p.pos()
	if p.atParenQuery() {
		return &Subquery{Pos: pos, Kind: ScalarSubquery, Query: p.parenQuery()}
	}
	items := parenList(p, p.expr)
	if len(items) > 1 {
		return call(pos, "struct", items...)
	}
	if literal, ok := items[0].(*Literal); ok {
		return p.maybeInterval(literal)
	}
	return items[0]
}

func (p *parser) caseExpr() Expr {
	c := &Case{Pos: p.pos()}
	p.take()
	if !p.at("when") {
		c.Operand = p.expr()
	}
	for p.expect("when"); ; {
		cond := p.expr()
		p.expect("then")
		c.Whens = append(c.Whens, When{Cond: cond, Then: p.expr()})
		switch p.expectAny("when", "else", "end") {
		case "else":
			c.Else = p.expr()
			p.expect("end")
			return c
		case "end":
			return c
		}
	}
}

func (p *parser) cast() Expr {
	c := &Cast{Pos: p.pos()}
	p.expect("cast", "(")
	c.X = p.expr()
	p.expect("as")
	c.Type = p.dataType()
	if c.HasFormat = p.accept("format"); c.HasFormat {
		c.Format = p.str()
	}
	p.expect(")")
	return c
}

// unitAt returns the singular of the time unit n tokens ahead, or "".
func (p *parser) unitAt(n int) string {
	t := p.peek(n)
	if t.kind != wordToken {
		return ""
	}
	switch unit := strings.TrimSuffix(t.text, "s"); unit {
	case "year", "month", "week", "day", "hour", "minute", "second":
		return unit
	}
	return ""
}

// maybeInterval reads the unit of an interval written without INTERVAL, as in d + 14 days.
func (p *parser) maybeInterval(value *Literal) Expr {
	if p.unitAt(0) == "" || value.Kind != NumberLiteral && value.Kind != StringLiteral {
		return value
	}
	return &Interval{Pos: value.Pos, Value: value, Unit: p.intervalUnit()}
}

func (p *parser) interval() Expr {
	x := &Interval{Pos: p.pos()}
	p.take()
	switch pos := p.pos(); {
	case p.accept("("):
		x.Value = p.expr()
		p.expect(")")
	default:
		x.Value = p.signedLiteral(pos)
	}
	x.Unit = p.intervalUnit()
	return x
}

// signedLiteral reads a string, or a number with its sign.
func (p *parser) signedLiteral(pos Pos) *Literal {
	sign := p.acceptAny("-")
	if p.peek(0).kind != numberToken {
		if sign != "" {
			p.unexpected("a number")
		}
		return &Literal{Pos: pos, Kind: StringLiteral, Text: p.str()}
	}
	n := p.number()
	n.Pos, n.Text = pos, sign+n.Text
	return n
}

func (p *parser) intervalUnit() string {
	unit := p.unitAt(0)
	if unit == "" {
		p.expectAny("year", "month", "week", "day", "hour", "minute", "second")
	}
	p.take()
	if p.accept("(") { // the standard's precision, which limits nothing here
		p.integer()
		p.expect(")")
	}
	switch {
	case unit == "year" && p.accept("to"):
		p.expectAny("month", "months")
		return "year to month"
	case unit == "day" && p.accept("to"):
		p.expectAny("second", "seconds")
		return "day to second"
	}
	return unit
}

func (p *parser) nameOrCall() Expr {
	pos, t := p.pos(), p.peek(0)
	switch {
	case (t.isName() || t.isAny("left", "right", "like", "rlike")) && p.peek(1).is("("):
		return p.call(pos, p.take().text)
	case !t.isName():
		p.unexpected("an expression")
	case p.peek(1).is(".") && p.peek(2).isName() && p.peek(3).is("("):
		return p.call(pos, p.name().String())
	}
	p.take()
	return &Ident{Pos: pos, Name: t.text, Quoted: t.kind == quotedToken}
}

// call reads the arguments of a function and the clauses that follow them.
func (p *parser) call(pos Pos, name string) *Call {
	c := call(pos, name)
	p.expect("(")
	if !p.standardArguments(c) && !p.at(")") {
		c.Distinct = p.acceptAny("distinct", "all") == "distinct"
		c.Args = list(p, p.exprOrStar)
		p.keywordArguments(c)
	}
	p.nullTreatment(c)
	p.expectAny(",", ")")
	p.nullTreatment(c)
	if p.accept("within", "group") {
		p.expect("(", "order", "by")
		c.WithinGroup = list(p, p.sortKey)
		p.expect(")")
	}
	if p.accept("over") {
		c.Over = p.window()
	}
	return c
}

func (p *parser) nullTreatment(c *Call) {
	if p.accept("ignore", "nulls") {
		c.IgnoreNulls = true
	} else {
		p.accept("respect", "nulls")
	}
}

// standardArguments reads the forms that start with a keyword: EXTRACT(unit FROM x) and
// TRIM(side [characters] FROM x). It reports whether there was one.
func (p *parser) standardArguments(c *Call) bool {
	switch {
	case c.Name == "extract":
		c.Name = p.expectAny("year", "quarter", "month", "week", "day", "dayofweek", "hour", "minute", "second")
		if c.Name == "week" {
			c.Name = "weekofyear"
		}
		p.expect("from")
		c.Args = []Expr{p.expr()}
	case c.Name == "trim" && p.peek(0).isAny("leading", "trailing", "both", "from") && !p.peek(1).isAny(")", ","):
		switch p.acceptAny("leading", "trailing", "both") {
		case "leading":
			c.Name = "ltrim"
		case "trailing":
			c.Name = "rtrim"
		}
		if !p.at("from") {
			c.Args = []Expr{p.expr()}
		}
		p.expect("from")
		c.Args = slices.Insert(c.Args, 0, p.expr())
	default:
		return false
	}
	return true
}

// keywordArguments reads what follows the first argument in SUBSTRING(x FROM a FOR b),
// TRIM(characters FROM x) and FLOOR(x TO unit).
func (p *parser) keywordArguments(c *Call) {
	switch {
	case len(c.Args) != 1:
	case (c.Name == "substring" || c.Name == "substr") && p.accept("from"):
		if c.Args = append(c.Args, p.expr()); p.accept("for") {
			c.Args = append(c.Args, p.expr())
		}
	case c.Name == "trim" && p.accept("from"):
		c.Args = slices.Insert(c.Args, 0, p.expr())
	case c.Name == "floor" && p.accept("to"):
		c.Name += "_" + p.expectAny("year", "quarter", "month", "week", "day", "hour", "minute", "second")
	}
}

// window reads a window's name or its definition in parentheses.
func (p *parser) window() *Window {
	w := &Window{Pos: p.pos()}
	if !p.accept("(") {
		w.Base = p.ident()
		return w
	}
	if p.peek(0).isName() && !p.peek(1).is("by") && !p.peek(0).isAny("rows", "range") {
		w.Base = p.ident()
	}
	if p.accept("cluster", "by") {
		w.PartitionBy = p.keys()
		for _, key := range w.PartitionBy {
			w.OrderBy = append(w.OrderBy, SortKey{Expr: key})
		}
	}
	if p.accept("partition", "by") || p.accept("distribute", "by") {
		w.PartitionBy = p.keys()
	}
	if p.accept("order", "by") || p.accept("sort", "by") {
		w.OrderBy = p.sortKeys()
	}
	if p.at("rows") || p.at("range") {
		w.Frame = p.frame()
	}
	p.expect(")")
	return w
}

func (p *parser) frame() *Frame {
	f := &Frame{Pos: p.pos(), Range: p.take().text == "range", End: Bound{Kind: CurrentRow}}
	between := p.accept("between")
	if f.Start = p.bound(); between {
		p.expect("and")
		f.End = p.bound()
	}
	switch {
	case f.Start.Kind == UnboundedFollowing:
		fail(f.Pos, "a window frame cannot start at UNBOUNDED FOLLOWING")
	case f.End.Kind == UnboundedPreceding:
		fail(f.Pos, "a window frame cannot end at UNBOUNDED PRECEDING")
	case f.Start.Kind > f.End.Kind:
		fail(f.Pos, "the window frame starts after its end")
	}
	return f
}

func (p *parser) bound() Bound {
	if p.accept("current", "row") {
		return Bound{Kind: CurrentRow}
	}
	b, after := Bound{Kind: UnboundedPreceding}, UnboundedFollowing
	if !p.accept("unbounded") {
		b, after = Bound{Kind: Preceding, Offset: p.integer()}, Following
	}
	if p.expectAny("preceding", "following") == "following" {
		b.Kind = after
	}
	return b
}
