package syntax

import "strings"

func (p *parser) query() *Query { return p.queryAfter(p.pos(), p.with(), nil) }

func (p *parser) with() []CTE {
	if !p.accept("with") {
		return nil
	}
	if p.peek(0).is("recursive") && p.peek(1).isName() {
		fail(p.pos(), "HiveQL has no recursive queries")
	}
	return list(p, func() CTE {
		cte := CTE{Pos: p.pos(), Name: p.ident()}
		if p.at("(") {
			cte.Columns = parenList(p, p.ident)
		}
		p.expect("as")
		cte.Query = p.parenQuery()
		return cte
	})
}

// queryAfter reads the rest of a query whose WITH clause, and perhaps a leading FROM, has been read.
func (p *parser) queryAfter(pos Pos, with []CTE, from Relation) *Query {
	depth := p.queryDepth
	q := &Query{Pos: pos, With: with, Body: p.queryTerm(from)}
	var last *SetOp
	for {
		op := p.setOperator()
		if op == nil {
			break
		}
		if last == nil || last.Op != op.Op || last.All != op.All {
			p.deepenQuery()
			op.Inputs = []QueryBody{q.Body}
			last, q.Body = op, op
		}
		last.Inputs = append(last.Inputs, p.queryTerm(nil))
	}
	p.queryDepth = depth
	p.resultClauses(q)
	if op := p.setOperator(); op != nil {
		fail(op.Pos, "ORDER BY, LIMIT and the like apply to a whole %s; put this branch in parentheses", op.Op)
	}
	return q
}

func (p *parser) setOperator() *SetOp {
	pos := p.pos()
	word := p.acceptAny("union", "intersect", "except", "minus")
	switch word {
	case "":
		return nil
	case "minus":
		word = "except"
	}
	return &SetOp{Pos: pos, Op: SetOperator(strings.ToUpper(word)), All: p.acceptAny("all", "distinct") == "all"}
}

func (p *parser) queryTerm(from Relation) QueryBody {
	switch {
	case from != nil:
	case p.at("("):
		return p.parenQuery()
	case p.at("values"):
		return p.values()
	case p.accept("from"):
		from = p.from()
	}
	s := p.selectClause()
	if s.From = from; from == nil && p.accept("from") {
		s.From = p.from()
	}
	p.filterClauses(s)
	return s
}

func (p *parser) parenQuery() *Query {
	p.expect("(")
	p.deepenQuery()
	q := p.query()
	p.queryDepth--
	p.expect(")")
	return q
}

// atParenQuery reports whether a query in parentheses comes next, rather than an expression or
// a join that merely starts with one, as in ((SELECT …) + 1).
func (p *parser) atParenQuery() bool {
	if !p.peek(0).is("(") {
		return false
	}
	i := p.index + 1
	for ; p.tokens[i].is("(") && i-p.index <= MaxQueryDepth; i++ {
		after := &p.tokens[p.tokens[i].match+1]
		if !after.isAny(")", "union", "intersect", "except", "minus", "order", "limit") {
			return false
		}
	}
	t := &p.tokens[i]
	if t.isAny("map", "reduce") { // MAP x USING, but not map(…)
		return p.tokens[i+1].isName() || p.tokens[i+1].is("*")
	}
	return t.isAny("select", "with", "from") || t.is("values") && p.tokens[i+1].is("(")
}

func (p *parser) values() *Values {
	v := &Values{Pos: p.pos()}
	p.expect("values")
	v.Rows = list(p, func() []Expr {
		first := len(v.Names) == 0
		if !p.at("(") {
			return []Expr{p.value()}
		}
		return parenList(p, func() Expr {
			x := p.value()
			if first {
				v.Names = append(v.Names, p.alias())
			}
			return x
		})
	})
	return v
}

func (p *parser) value() Expr {
	if pos := p.pos(); p.peek(1).isAny(",", ")") && p.accept("default") {
		return &Default{Pos: pos}
	}
	return p.expr()
}

// selectClause reads SELECT, MAP or REDUCE, up to where FROM would be.
func (p *parser) selectClause() *Select {
	s := &Select{Pos: p.pos()}
	if !p.accept("select") {
		if p.acceptAny("map", "reduce") == "" {
			p.unexpected("SELECT")
		}
		s.Transform = p.transform(s.Pos, list(p, p.exprOrStar))
		return s
	}
	if p.at("transform", "(") {
		pos := p.pos()
		p.take()
		var args []Expr
		if !p.accept("(", ")") {
			args = parenList(p, p.exprOrStar)
		}
		s.Transform = p.transform(pos, args)
		return s
	}
	s.Distinct = p.acceptAny("distinct", "all") == "distinct"
	s.Items = list(p, p.selectItem)
	return s
}

func (p *parser) selectItem() SelectItem {
	item := SelectItem{Expr: p.exprOrStar()}
	if _, ok := item.Expr.(*Star); ok {
		return item
	}
	if p.at("as", "(") {
		p.take()
		item.Aliases = parenList(p, p.ident)
	} else if alias := p.alias(); alias != "" {
		item.Aliases = []string{alias}
	}
	return item
}

// alias reads [AS] name, or returns "".
func (p *parser) alias() string {
	if p.accept("as") {
		if p.peek(0).kind == stringToken { // the standard's "quoted name"
			return strings.ToLower(p.take().text)
		}
		return p.ident()
	}
	if !p.peek(0).isName() || p.atSoftClause() {
		return ""
	}
	return p.take().text
}

// atSoftClause reports whether the next word, though it could be a name, starts a clause.
func (p *parser) atSoftClause() bool {
	t, next := p.peek(0), p.peek(1)
	if t.kind != wordToken {
		return false
	}
	switch t.text {
	case "sort", "distribute", "cluster":
		return next.is("by")
	case "limit", "offset":
		return next.kind == numberToken
	case "window":
		return p.peek(2).is("as")
	case "anti", "semi":
		return next.is("join")
	case "natural": // Hive takes it for an alias, and makes a cross join
		return next.isAny("join", "inner", "left", "right", "full")
	case "minus", "qualify", "map", "reduce":
		return next.kind != endToken && !next.isAny(",", ")", "from", "where", "on", "join")
	}
	return false
}

func (p *parser) transform(pos Pos, args []Expr) *Transform {
	t := &Transform{Pos: pos, Args: args, Input: p.rowFormat(), RecordWriter: p.strAfter("recordwriter")}
	p.expect("using")
	t.Command = p.str()
	if p.accept("as") {
		if p.at("(") {
			t.Columns = parenList(p, p.transformColumn)
		} else {
			t.Columns = list(p, p.transformColumn)
		}
	}
	t.Output, t.RecordReader = p.rowFormat(), p.strAfter("recordreader")
	return t
}

// filterClauses reads the clauses from WHERE to QUALIFY.
func (p *parser) filterClauses(s *Select) {
	if p.accept("where") {
		s.Where = p.expr()
	}
	if p.at("group", "by") {
		s.GroupBy = p.groupBy()
	}
	if p.accept("having") {
		s.Having = p.expr()
	}
	p.windowClause(s)
	if p.accept("qualify") {
		s.Qualify = p.expr()
	}
}

func (p *parser) windowClause(s *Select) {
	if !p.accept("window") {
		return
	}
	s.Windows = append(s.Windows, list(p, func() NamedWindow {
		name := p.ident()
		p.expect("as")
		return NamedWindow{Name: name, Window: p.window()}
	})...)
}

func (p *parser) groupBy() *GroupBy {
	g := &GroupBy{Pos: p.pos()}
	p.expect("group", "by")
	switch {
	case p.at("rollup", "("), p.at("cube", "("):
		g.Rollup = p.take().text == "rollup"
		g.Cube = !g.Rollup
		g.Keys = parenList(p, p.expr)
		return g
	case p.accept("(", ")"):
		return g
	case !p.at("grouping", "sets"):
		g.Keys = p.keys()
	}
	g.Rollup, g.Cube = p.accept("with", "rollup"), p.accept("with", "cube")
	if p.accept("grouping", "sets") {
		g.Sets = parenList(p, p.groupingSet)
	}
	return g
}

func (p *parser) groupingSet() []Expr {
	switch {
	case p.accept("(", ")"):
		return nil
	case p.atWrappedList() || p.peek(0).is("(") && p.afterParens().is(","):
		return parenList(p, p.expr)
	}
	return []Expr{p.expr()}
}

// afterParens returns the token after the parenthesis that closes the next one.
func (p *parser) afterParens() *token { return &p.tokens[p.peek(0).match+1] }

// atWrappedList reports whether the next parentheses hold a whole clause's list, as in
// GROUP BY (a, b), and not just its first operand, as in GROUP BY (a + b) * 2.
func (p *parser) atWrappedList() bool {
	if !p.peek(0).is("(") || p.peek(0).match == 0 || p.atParenQuery() {
		return false
	}
	index := p.index
	p.index = int(p.peek(0).match) + 1
	wrapped := p.infixPrecedence() == 0 && !p.peek(0).isAny(",", ".", "[", "asc", "desc", "nulls")
	p.index = index
	return wrapped
}

func (p *parser) keys() []Expr {
	if p.atWrappedList() {
		return parenList(p, p.expr)
	}
	return list(p, p.expr)
}

func (p *parser) sortKeys() []SortKey {
	if p.atWrappedList() {
		return parenList(p, p.sortKey)
	}
	return list(p, p.sortKey)
}

func (p *parser) sortKey() SortKey {
	key := SortKey{Expr: p.expr()}
	key.Descending, key.Nulls = p.direction()
	return key
}

func (p *parser) direction() (descending bool, nulls NullOrder) {
	descending = p.acceptAny("asc", "desc") == "desc"
	if p.accept("nulls") {
		if nulls = NullsLast; p.expectAny("first", "last") == "first" {
			nulls = NullsFirst
		}
	}
	return descending, nulls
}

// resultClauses reads the clauses from ORDER BY to LIMIT.
func (p *parser) resultClauses(q *Query) {
	if p.accept("order", "by") {
		q.OrderBy = p.sortKeys()
	}
	if p.accept("cluster", "by") {
		q.ClusterBy = p.keys()
	}
	if p.accept("distribute", "by") {
		q.DistributeBy = p.keys()
	}
	if p.accept("sort", "by") {
		q.SortBy = p.sortKeys()
	}
	if s, ok := q.Body.(*Select); ok {
		p.windowClause(s) // where Hive 1 had it
	}
	q.Limit = p.limit()
}

func (p *parser) limit() *Limit {
	pos := p.pos()
	if !p.accept("limit") {
		return nil
	}
	l := &Limit{Pos: pos, Count: p.integer()}
	if p.accept(",") {
		l.Offset, l.Count = l.Count, p.integer()
	} else if p.accept("offset") {
		l.Offset = p.integer()
	}
	return l
}
