package syntax

// Precedences, loosest first.
const (
	precOr = iota + 1
	precAnd
	precNot
	precIs
	precEqual
	precCompare
	precBitOr
	precBitAnd
	precConcat
	precAdd
	precMultiply
	precXor
	precUnary
)

func (p *parser) expr() Expr { return p.binary(precOr) }

// infixPrecedence returns the precedence of the operator that comes next, or 0 if none does.
func (p *parser) infixPrecedence() int {
	t := p.peek(0)
	if t.kind != wordToken && t.kind != symbolToken {
		return 0
	}
	switch t.text {
	case "or":
		return precOr
	case "and":
		return precAnd
	case "is":
		if p.peek(1).is("distinct") || p.peek(2).is("distinct") {
			return precEqual
		}
		return precIs
	case "=", "<>", "<=>":
		return precEqual
	case "<", "<=", ">", ">=", "like", "rlike", "regexp", "in", "between":
		return precCompare
	case "not":
		if p.peek(1).isAny("like", "rlike", "regexp", "in", "between") {
			return precCompare
		}
	case "|":
		return precBitOr
	case "&":
		return precBitAnd
	case "||":
		return precConcat
	case "+", "-":
		return precAdd
	case "*", "/", "%", "div":
		return precMultiply
	case "^":
		return precXor
	}
	return 0
}

// binary reads an expression whose operators bind at least as tightly as lowest.
func (p *parser) binary(lowest int) Expr {
	depth := p.depth
	p.deepen()
	x := p.prefix()
	for prec := p.infixPrecedence(); prec >= lowest; prec = p.infixPrecedence() {
		x = p.infix(x, prec)
		p.deepen()
	}
	p.depth = depth
	return x
}

func call(pos Pos, name string, args ...Expr) *Call { return &Call{Pos: pos, Name: name, Args: args} }

func negateIf(negate bool, x Expr) Expr {
	if negate {
		return call(x.Position(), "not", x)
	}
	return x
}

func (p *parser) prefix() Expr {
	pos := p.pos()
	switch t := p.peek(0); {
	case t.is("not"):
		p.take()
		return call(pos, "not", p.binary(precNot))
	case t.is("-"):
		p.take()
		x := p.binary(precUnary)
		// -128Y is a tinyint though 128Y is not.
		if n, ok := x.(*Literal); ok && n.Suffix != "" && n.Text[0] != '-' {
			return &Literal{Pos: pos, Kind: NumberLiteral, Text: "-" + n.Text, Suffix: n.Suffix}
		}
		return call(pos, "negative", x)
	case t.is("+"):
		p.take()
		return call(pos, "positive", p.binary(precUnary))
	case t.is("~"):
		p.take()
		return call(pos, "~", p.binary(precUnary))
	}
	return p.postfix(p.primary())
}

// infix reads one operator and what follows it; x is its left operand.
func (p *parser) infix(x Expr, prec int) Expr {
	pos := p.pos()
	op := p.take().text
	switch op {
	case "and", "or", "||":
		return p.chain(pos, op, x, prec)
	case "is":
		return p.isTest(pos, x)
	case "not":
		return negateIf(true, p.infix(x, prec))
	case "in":
		return p.in(pos, x)
	case "between":
		low := p.binary(precBitOr)
		p.expect("and")
		return call(pos, "between", x, low, p.binary(precBitOr))
	case "regexp":
		op = "rlike"
	}
	if (prec == precEqual || prec == precCompare) && p.peek(0).isAny("any", "some", "all") && p.peek(1).is("(") {
		return p.quantified(pos, op, x)
	}
	return call(pos, op, x, p.binary(prec+1))
}

// chain reads a run of one associative operator into a single call.
func (p *parser) chain(pos Pos, op string, x Expr, prec int) Expr {
	c := call(pos, op, x, p.binary(prec+1))
	for p.accept(op) {
		c.Args = append(c.Args, p.binary(prec+1))
	}
	if op == "||" {
		c.Name = "concat"
	}
	return c
}

func (p *parser) isTest(pos Pos, x Expr) Expr {
	not := p.acceptAny("not")
	switch word := p.expectAny("null", "true", "false", "unknown", "distinct"); word {
	case "distinct":
		p.expect("from")
		return negateIf(not == "", call(pos, "<=>", x, p.binary(precCompare)))
	case "unknown":
		return call(pos, "is"+not+"null", x)
	default:
		return call(pos, "is"+not+word, x)
	}
}

func (p *parser) in(pos Pos, x Expr) Expr {
	if p.atParenQuery() {
		return &Subquery{Pos: pos, Kind: AnySubquery, X: x, Op: "=", Query: p.parenQuery()}
	}
	return call(pos, "in", append([]Expr{x}, parenList(p, p.expr)...)...)
}

// quantified reads the rest of x op ANY (…) or x op ALL (…).
func (p *parser) quantified(pos Pos, op string, x Expr) Expr {
	kind, name := AnySubquery, "likeany"
	if p.take().text == "all" {
		kind, name = AllSubquery, "likeall"
	}
	if op == "like" {
		return call(pos, name, append([]Expr{x}, parenList(p, p.expr)...)...)
	}
	return &Subquery{Pos: pos, Kind: kind, X: x, Op: op, Query: p.parenQuery()}
}

// postfix reads the subscripts and field names that follow x.
func (p *parser) postfix(x Expr) Expr {
	for {
		switch pos := p.pos(); {
		case p.accept("["):
			x = call(pos, "index", x, p.expr())
			p.expect("]")
		case p.accept("."):
			quoted := p.peek(0).kind == quotedToken
			x = &Field{Pos: x.Position(), X: x, Name: p.anyIdent(), Quoted: quoted}
		default:
			return x
		}
		p.deepen()
	}
}

// exprOrStar reads an expression, * or t.*.
func (p *parser) exprOrStar() Expr {
	n := 0
	for p.peek(n).isName() && p.peek(n+1).is(".") {
		n += 2
	}
	if !p.peek(n).is("*") {
		return p.expr()
	}
	star := &Star{Pos: p.pos()}
	for !p.accept("*") {
		star.Qualifier = append(star.Qualifier, p.ident())
		p.take()
	}
	return star
}
