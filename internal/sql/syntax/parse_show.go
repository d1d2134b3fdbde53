package syntax

import "strings"

func (p *parser) show(start Start) Statement {
	s := &Show{Start: start, Sorted: p.accept("sorted"), Extended: p.accept("extended")}
	p.refuseMissing()
	word := p.expectAny("databases", "schemas", "tables", "views", "functions", "columns", "partitions",
		"tblproperties", "create", "table", "conf", "locks")
	switch s.Kind = ShowKind(strings.ToUpper(word)); word {
	case "databases", "schemas":
		s.Kind, s.Pattern = ShowDatabases, p.showPattern()
	case "tables", "views":
		if s.Database = p.showDatabase(); word == "tables" && p.accept("where") {
			p.expect("table_type", "=")
			s.TableType = p.str()
		} else {
			s.Pattern = p.showPattern()
		}
	case "functions", "conf":
		s.Pattern = p.showPattern()
	case "columns":
		p.showColumns(s)
	case "partitions":
		p.showPartitions(s)
	case "tblproperties":
		if s.Table = p.name(); p.accept("(") {
			s.Pattern = p.str()
			p.expect(")")
		}
	case "create":
		if p.expectAny("table", "database", "schema") == "table" {
			s.Kind, s.Table = ShowCreateTable, p.name()
		} else {
			s.Kind, s.Database = ShowCreateDatabase, p.ident()
		}
	case "table":
		p.expect("extended")
		s.Kind, s.Database, s.Pattern, s.Partition = ShowTableExtended, p.showDatabase(), p.showPattern(), p.partitionSpec()
	case "locks":
		if p.peek(0).isName() && !p.at("extended") {
			s.Table, s.Partition = p.name(), p.partitionSpec()
		}
		s.Extended = p.accept("extended")
	}
	return s
}

func (p *parser) showDatabase() string {
	if p.acceptAny("from", "in") == "" {
		return ""
	}
	return p.ident()
}

func (p *parser) showPattern() string {
	like := p.accept("like")
	switch t := p.peek(0); {
	case t.isName():
		return p.take().text
	case like, t.kind == stringToken:
		return p.str()
	}
	return ""
}

func (p *parser) showColumns(s *Show) {
	p.expectAny("from", "in")
	s.Table = p.name()
	if database := p.showDatabase(); database != "" {
		if s.Table.Database != "" {
			fail(s.Table.Pos, "the database of %s is given twice", s.Table)
		}
		s.Table.Database = database
	}
	s.Pattern = p.showPattern()
}

func (p *parser) showPartitions(s *Show) {
	s.Table, s.Partition = p.name(), p.partitionFilter()
	if p.accept("where") {
		s.Where = p.expr()
	}
	if p.accept("order", "by") {
		s.OrderBy = p.sortKeys()
	}
	s.Limit = p.limit()
}

func (p *parser) describe(start Start) Statement {
	if p.peek(1).kind != endToken {
		switch p.acceptAny("database", "schema", "function") {
		case "database", "schema":
			return &DescribeDatabase{Start: start, Extended: p.accept("extended"), Name: p.ident()}
		case "function":
			return &DescribeFunction{Start: start, Extended: p.accept("extended"), Name: p.functionName()}
		}
	}
	d := &Describe{Start: start, Extended: p.accept("extended"), Formatted: p.accept("formatted")}
	p.accept("table")
	d.Table, d.Partition = p.name(), p.partitionSpec()
	if p.peek(0).isName() {
		for d.Column = []string{p.ident()}; p.accept("."); {
			part := p.acceptAny("$elem$", "$key$", "$value$")
			if part == "" {
				part = p.anyIdent()
			}
			d.Column = append(d.Column, part)
		}
	}
	if d.Partition == nil {
		d.Partition = p.partitionSpec()
	}
	return d
}

// functionName reads the name of a function, which may be a keyword, an operator or a string.
func (p *parser) functionName() string {
	switch t := p.peek(0); {
	case t.isName():
		return p.name().String()
	case t.kind == endToken:
		p.unexpected("a function's name")
	}
	return strings.ToLower(p.take().text)
}
