package syntax

import (
	"strconv"
	"strings"
)

// from reads what follows FROM. As in Hive, a comma binds like JOIN, from left to right.
func (p *parser) from() Relation {
	depth := p.queryDepth
	p.deepenQuery()
	left := p.laterals(p.relation())
	for {
		pos := p.pos()
		kind, ok := p.joinOperator()
		if !ok {
			p.queryDepth = depth
			return left
		}
		p.deepenQuery()
		if p.at("lateral") {
			left = p.laterals(left)
			continue
		}
		j := &Join{Pos: pos, Kind: kind, Left: left, Right: p.laterals(p.relation())}
		if p.accept("on") {
			j.On = p.expr()
		} else if p.accept("using") {
			j.Using = parenList(p, p.ident)
		}
		left = p.laterals(j)
	}
}

func (p *parser) joinOperator() (JoinKind, bool) {
	kind := InnerJoin
	switch p.acceptAny(",", "join", "inner", "cross", "left", "right", "full", "anti") {
	case "":
		return 0, false
	case ",", "join":
		return InnerJoin, true
	case "left":
		switch p.acceptAny("outer", "semi", "anti") {
		case "semi":
			kind = SemiJoin
		case "anti":
			kind = AntiJoin
		default:
			kind = LeftJoin
		}
	case "right":
		kind = RightJoin
		p.accept("outer")
	case "full":
		kind = FullJoin
		p.accept("outer")
	case "anti":
		kind = AntiJoin
	}
	p.expect("join")
	return kind, true
}

func (p *parser) relation() Relation {
	pos := p.pos()
	switch {
	case p.at("table", "("):
		p.take()
		fallthrough
	case p.atParenQuery():
		d := &Derived{Pos: pos, Query: p.parenQuery(), Alias: p.alias()}
		if d.Alias != "" && p.at("(") {
			d.Columns = parenList(p, p.ident)
		}
		return d
	case p.accept("("):
		r := p.from()
		p.expect(")")
		return r
	case p.at("uniquejoin"):
		fail(pos, "UNIQUEJOIN is not supported; write it as a FULL OUTER JOIN")
	}
	return p.table()
}

func (p *parser) table() *Table {
	t := &Table{Name: p.name()}
	if p.at("(") && p.peek(1).kind != stringToken {
		if p.peek(1).is("on") {
			fail(t.Pos, "partitioned table functions such as %s are not supported; use window functions", t.Name)
		}
		fail(t.Pos, "%s is not a table; call a table function with LATERAL VIEW", t.Name)
	}
	if p.accept("tblproperties") || p.at("(") {
		t.Properties = p.properties()
	}
	t.Sample, t.Alias = p.sample(), p.alias()
	if t.Sample == nil {
		t.Sample = p.sample()
	}
	return t
}

func (p *parser) sample() *Sample {
	pos := p.pos()
	if !p.accept("tablesample") {
		return nil
	}
	s := &Sample{Pos: pos}
	p.expect("(")
	switch {
	case p.accept("bucket"):
		s.Bucket = p.integer()
		p.expect("out", "of")
		if s.OutOf = p.integer(); p.accept("on") {
			s.On = list(p, p.expr)
		}
	case p.peek(1).is("percent"):
		percent, err := strconv.ParseFloat(p.peek(0).text, 64)
		if err != nil || !(percent >= 0 && percent <= 100) {
			p.unexpected("a percentage from 0 to 100")
		}
		s.Kind, s.Percent = SamplePercent, percent
		p.index += 2
	case p.peek(0).kind == wordToken:
		s.Kind, s.Size = SampleBytes, p.byteSize()
	default:
		s.Kind, s.Size = SampleRows, p.integer()
		p.expectAny("rows", "percent")
	}
	p.expect(")")
	return s
}

// byteSize reads a size such as 100M.
func (p *parser) byteSize() int64 {
	text := p.peek(0).text
	n, err := strconv.ParseInt(text[:len(text)-1], 10, 32)
	unit := strings.IndexByte("bkmg", text[len(text)-1])
	if err != nil || unit < 0 {
		p.unexpected("BUCKET, a number or a size such as 100M")
	}
	p.take()
	return n << (10 * unit)
}

// laterals reads the lateral views that follow input.
func (p *parser) laterals(input Relation) Relation {
	for p.at("lateral") {
		p.deepenQuery()
		v := p.lateralView()
		v.Input, input = input, v
	}
	return input
}

func (p *parser) lateralView() *LateralView {
	v := &LateralView{Pos: p.pos()}
	p.expect("lateral")
	if p.expectAny("view", "table") == "table" {
		return p.lateralValues(v)
	}
	v.Outer = p.accept("outer")
	v.Call = p.call(p.pos(), p.name().String())
	if !p.at("as") {
		v.Alias = p.ident()
	}
	if p.accept("as") {
		v.Columns = []string{p.ident()}
		// In "AS a, t x" and "AS a, db.t" the comma starts a join.
		for p.at(",") && p.peek(1).isName() && !p.peek(2).is(".") && !p.atAliasedTable() {
			p.take()
			v.Columns = append(v.Columns, p.ident())
		}
	}
	return v
}

// atAliasedTable reports whether a comma, a name and an alias come next.
func (p *parser) atAliasedTable() bool {
	index := p.index
	p.index += 2
	aliased := p.peek(0).is("as") || p.peek(0).isName() && !p.atSoftClause()
	p.index = index
	return aliased
}

// lateralValues reads the rest of LATERAL TABLE(VALUES …) t(a, b), which means inline(array(…)).
func (p *parser) lateralValues(v *LateralView) *LateralView {
	p.expect("(")
	rows := call(v.Pos, "array")
	for _, row := range p.values().Rows {
		rows.Args = append(rows.Args, call(v.Pos, "struct", row...))
	}
	p.expect(")")
	v.Call, v.Alias = call(v.Pos, "inline", rows), p.alias()
	if p.at("(") {
		v.Columns = parenList(p, p.ident)
	}
	return v
}
