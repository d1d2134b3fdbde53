package syntax

import "strings"

func (p *parser) statement() Statement {
	start := Start{p.pos()}
	if p.peek(0).isAny("select", "with", "from", "insert", "values", "map", "reduce", "(") {
		return p.queryOrInsert(start)
	}
	switch p.acceptAny("create", "drop", "alter", "use", "load", "truncate", "msck", "analyze", "show",
		"describe", "desc", "explain", "select", "insert", "with", "from") {
	case "create":
		return p.create(start)
	case "drop":
		return p.drop(start)
	case "alter":
		return p.alter(start)
	case "use":
		return &Use{Start: start, Database: p.ident()}
	case "load":
		return p.load(start)
	case "truncate":
		p.accept("table")
		return &Truncate{Start: start, Table: p.name(), Partition: p.partitionSpec(), Force: p.accept("force")}
	case "msck":
		return p.msck(start)
	case "analyze":
		return p.analyze(start)
	case "show":
		return p.show(start)
	case "describe", "desc":
		return p.describe(start)
	case "explain":
		return p.explain(start)
	}
	p.refuseMissing()
	p.unexpected("a statement")
	return nil
}

func (p *parser) queryOrInsert(start Start) Statement {
	with := p.with()
	var from Relation
	if p.accept("from") {
		from = p.from()
	}
	if !p.at("insert") {
		return p.queryAfter(start.Pos, with, from)
	}
	insert := &Insert{Start: start, With: with, From: from}
	if from == nil {
		branch := p.insertTarget()
		branch.Query = p.query()
		insert.Branches = []InsertBranch{branch}
		return insert
	}
	for p.at("insert") {
		branch := p.insertTarget()
		branch.Query = p.branchQuery()
		insert.Branches = append(insert.Branches, branch)
	}
	return insert
}

// branchQuery reads the query of one branch of FROM … INSERT.
func (p *parser) branchQuery() *Query {
	s := p.selectClause()
	for p.at("lateral") {
		s.Laterals = append(s.Laterals, *p.lateralView())
	}
	p.filterClauses(s)
	q := &Query{Pos: s.Pos, Body: s}
	p.resultClauses(q)
	return q
}

func (p *parser) insertTarget() InsertBranch {
	b := InsertBranch{Pos: p.pos()}
	p.expect("insert")
	b.Overwrite = p.expectAny("into", "overwrite") == "overwrite"
	if !b.Overwrite {
		p.accept("table")
	} else if word := p.expectAny("table", "local", "directory"); word != "table" {
		if word == "local" {
			p.expect("directory")
		}
		b.Directory = &Directory{Local: word == "local", Path: p.str()}
		b.Directory.Storage = Storage{RowFormat: p.rowFormat(), FileFormat: p.storedAs()}
		return b
	}
	b.Table, b.Partition, b.IfNotExists = p.name(), p.partitionSpec(), p.ifNotExists()
	if p.at("(") && !p.atParenQuery() {
		b.Columns = parenList(p, p.ident)
	}
	return b
}

func (p *parser) ifExists() bool    { return p.accept("if", "exists") }
func (p *parser) ifNotExists() bool { return p.accept("if", "not", "exists") }

// partitionSpec reads PARTITION (k=v, k), or returns nil.
func (p *parser) partitionSpec() PartitionSpec { return p.partitionWith("=") }

// partitionFilter is partitionSpec with any comparison.
func (p *parser) partitionFilter() PartitionSpec {
	return p.partitionWith("=", "<>", "<", "<=", ">", ">=", "like")
}

func (p *parser) partitionWith(operators ...string) PartitionSpec {
	if !p.accept("partition") {
		return nil
	}
	return p.partitionValues(operators)
}

func (p *parser) partitionValues(operators []string) PartitionSpec {
	return parenList(p, func() PartitionValue {
		v := PartitionValue{Pos: p.pos(), Column: p.ident(), Op: p.acceptAny(operators...)}
		switch {
		case v.Op == "":
		case p.peek(0).is("-"):
			v.Expr = p.signedLiteral(p.pos())
		default:
			v.Expr = p.primary()
		}
		if v.Op != "" && p.peek(0).isAny("-", "/", ":") {
			fail(v.Pos, "the value of partition column %q needs quotes, as in %[1]s='2024-12-31'", v.Column)
		}
		if literal, ok := v.Expr.(*Literal); ok {
			if v.Value = literal.Text; literal.Kind == NullLiteral {
				v.Value = "null"
			}
		}
		return v
	})
}

func (p *parser) load(start Start) Statement {
	p.expect("data")
	l := &Load{Start: start, Local: p.accept("local")}
	p.expect("inpath")
	l.Path, l.Overwrite = p.str(), p.accept("overwrite")
	p.expect("into", "table")
	l.Table, l.Partition = p.name(), p.partitionSpec()
	return l
}

func (p *parser) drop(start Start) Statement {
	d := &Drop{Start: start, Temporary: p.accept("temporary")}
	p.refuseMissing()
	word := p.expectAny("table", "view", "database", "schema", "function", "macro")
	if d.Kind = ObjectKind(strings.ToUpper(word)); word == "schema" {
		d.Kind = DatabaseObject
	}
	d.IfExists, d.Name = p.ifExists(), p.name()
	switch d.Kind {
	case TableObject:
		d.Purge = p.accept("purge")
	case DatabaseObject:
		d.Cascade = p.cascade()
	}
	return d
}

func (p *parser) cascade() bool { return p.acceptAny("cascade", "restrict") == "cascade" }

func (p *parser) msck(start Start) Statement {
	m := &Msck{Start: start, Repair: p.accept("repair")}
	p.expect("table")
	m.Table, m.Partition = p.name(), p.partitionFilter()
	word := p.acceptAny("add", "drop", "sync")
	m.Add, m.Drop = word != "drop", word == "drop" || word == "sync"
	if word != "" {
		if p.expect("partitions"); p.at("(") {
			m.Partition = p.partitionValues([]string{"=", "<>", "<", "<=", ">", ">=", "like"})
		}
	}
	return m
}

func (p *parser) analyze(start Start) Statement {
	p.expect("table")
	a := &Analyze{Start: start, Table: p.name(), Partition: p.partitionSpec()}
	p.expect("compute", "statistics")
	a.NoScan, a.ForColumns = p.accept("noscan"), p.accept("for", "columns")
	if a.ForColumns && p.peek(0).isName() {
		a.Columns = list(p, p.ident)
	}
	return a
}

func (p *parser) explain(start Start) Statement {
	e := &Explain{Start: start}
	for !p.at("analyze", "table") {
		option := p.acceptAny("extended", "formatted", "analyze", "cbo", "cost", "joincost", "logical", "ast",
			"dependency", "authorization", "locks", "vectorization", "only", "summary", "operator", "expression", "detail")
		if option == "" {
			break
		}
		e.Options = append(e.Options, option)
	}
	if p.at("explain") {
		p.unexpected("a statement to explain")
	}
	e.Statement = p.statement()
	return e
}
