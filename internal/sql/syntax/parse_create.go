package syntax

func (p *parser) create(start Start) Statement {
	if p.accept("or", "replace") {
		p.expect("view")
		return p.createView(&CreateView{Start: start, OrReplace: true})
	}
	t := &CreateTable{Start: start, Temporary: p.accept("temporary"), Transactional: p.accept("transactional")}
	t.External = p.acceptAny("external", "managed") == "external"
	if t.External || t.Transactional {
		p.expect("table")
		return p.createTable(t)
	}
	p.refuseMissing()
	switch word := p.expectAny("table", "view", "database", "schema", "function", "macro"); {
	case word == "table":
		return p.createTable(t)
	case word == "function":
		return p.createFunction(&CreateFunction{Start: start, Temporary: t.Temporary})
	case word == "macro":
		return p.createMacro(start)
	case t.Temporary:
		fail(start.Pos, "only tables, functions and macros can be temporary")
	case word == "view":
		return p.createView(&CreateView{Start: start})
	}
	return &CreateDatabase{
		Start: start, IfNotExists: p.ifNotExists(), Name: p.ident(), Comment: p.strAfter("comment"),
		Location: p.strAfter("location"), ManagedLocation: p.strAfter("managedlocation"),
		Properties: p.propertiesAfter("with", "dbproperties"),
	}
}

func (p *parser) createTable(t *CreateTable) Statement {
	t.IfNotExists, t.Name = p.ifNotExists(), p.name()
	if p.accept("like") {
		like := p.name()
		t.Like = &like
	} else if p.at("(") {
		t.Columns, t.Constraints = p.tableElements()
	}
	t.Comment = p.strAfter("comment")
	if p.accept("partitioned", "by") {
		if p.peek(2).isAny(",", ")") {
			t.PartitionNames = parenList(p, p.ident)
		} else {
			var constraints []Constraint
			t.PartitionedBy, constraints = p.tableElements()
			t.Constraints = append(t.Constraints, constraints...)
		}
	}
	t.Buckets, t.Skew = p.buckets(), p.skew()
	t.RowFormat, t.FileFormat = p.rowFormat(), p.storedAs()
	t.Location, t.Properties = p.strAfter("location"), p.propertiesAfter("tblproperties")
	if t.Like == nil && p.accept("as") {
		switch {
		case t.Columns != nil, t.PartitionedBy != nil:
			fail(t.Pos, "CREATE TABLE … AS takes its columns from the query, and PARTITIONED BY only their names; or create the table and INSERT")
		case t.Buckets != nil:
			fail(t.Buckets.Pos, "CREATE TABLE … AS cannot make buckets; create the table and INSERT")
		}
		t.As = p.query()
	}
	return t
}

func (p *parser) createView(v *CreateView) Statement {
	v.IfNotExists, v.Name = p.ifNotExists(), p.name()
	if v.IfNotExists && v.OrReplace {
		fail(v.Pos, "a view takes OR REPLACE or IF NOT EXISTS, not both")
	}
	if p.at("(") {
		v.Columns = parenList(p, func() ColumnDef {
			return ColumnDef{Pos: p.pos(), Name: p.ident(), Comment: p.strAfter("comment")}
		})
	}
	v.Comment = p.strAfter("comment")
	if p.accept("partitioned", "on") {
		v.PartitionedOn = parenList(p, p.ident)
	}
	v.Properties = p.propertiesAfter("tblproperties")
	p.expect("as")
	v.As, v.Text = p.queryWithText()
	return v
}

func (p *parser) queryWithText() (*Query, string) {
	first := p.index
	q := p.query()
	return q, p.textFrom(first)
}

func (p *parser) createFunction(f *CreateFunction) Statement {
	f.Name = p.name()
	p.expect("as")
	if f.Class = p.str(); p.accept("using") {
		f.Resources = list(p, func() string {
			p.expectAny("jar", "file", "archive")
			return p.str()
		})
	}
	return f
}

func (p *parser) createMacro(start Start) Statement {
	m := &CreateMacro{Start: start, Name: p.ident()}
	if !p.accept("(", ")") {
		m.Params = parenList(p, p.columnDef)
	}
	m.Body = p.expr()
	return m
}

func (p *parser) properties() []Property {
	return parenList(p, func() Property {
		key := p.str()
		p.expect("=")
		return Property{Key: key, Value: p.str()}
	})
}

// propertiesAfter reads the properties that follow the given keywords, or returns nil.
func (p *parser) propertiesAfter(words ...string) []Property {
	if p.accept(words...) {
		return p.properties()
	}
	return nil
}

func (p *parser) buckets() *Buckets {
	pos := p.pos()
	if !p.accept("clustered", "by") {
		return nil
	}
	b := &Buckets{Pos: pos, Columns: parenList(p, p.ident)}
	if p.accept("sorted", "by") {
		b.SortedBy = parenList(p, func() SortColumn {
			c := SortColumn{Name: p.ident()}
			c.Descending, _ = p.direction()
			return c
		})
	}
	b.Count = p.bucketCount()
	return b
}

func (p *parser) bucketCount() int {
	const most = 100_000 // Hive names a bucket's file with six digits, and caps a job's files here
	p.expect("into")
	n := p.integerIn("the number of buckets", 1, most)
	p.expect("buckets")
	return n
}

func (p *parser) skew() *Skew {
	if !p.accept("skewed", "by") {
		return nil
	}
	s := &Skew{Columns: parenList(p, p.ident)}
	p.expect("on")
	value := func() string { return p.signedLiteral(p.pos()).Text }
	s.Values = parenList(p, func() []string {
		if p.at("(") {
			return parenList(p, value)
		}
		return []string{value()}
	})
	s.AsDirectories = p.accept("stored", "as", "directories")
	return s
}

// rowFormat reads ROW FORMAT, or returns nil.
func (p *parser) rowFormat() *RowFormat {
	pos := p.pos()
	if !p.accept("row", "format") {
		return nil
	}
	f := &RowFormat{Pos: pos}
	if p.expectAny("delimited", "serde") == "serde" {
		f.SerDe, f.Properties = p.str(), p.propertiesAfter("with", "serdeproperties")
		return f
	}
	clause := func(key string, words ...string) (value string, ok bool) {
		if ok = p.accept(words...); ok {
			value = p.str()
			f.Properties = append(f.Properties, Property{Key: key, Value: value})
		}
		return value, ok
	}
	if delimiter, ok := clause("field.delim", "fields", "terminated", "by"); ok {
		f.Properties = append(f.Properties, Property{Key: "serialization.format", Value: delimiter})
	}
	clause("escape.delim", "escaped", "by")
	clause("collection.delim", "collection", "items", "terminated", "by")
	clause("mapkey.delim", "map", "keys", "terminated", "by")
	pos = p.pos()
	if end, ok := clause("line.delim", "lines", "terminated", "by"); ok && end != "\n" && end != "10" {
		fail(pos, `lines can only be terminated by '\n', not %q; reading takes LF, CRLF and CR alike`, end)
	}
	clause("serialization.null.format", "null", "defined", "as")
	return f
}

// storedAs reads STORED AS or STORED BY, or returns nil.
func (p *parser) storedAs() *FileFormat {
	pos := p.pos()
	if !p.accept("stored") {
		return nil
	}
	if p.expectAny("as", "by") == "as" {
		return p.fileFormat()
	}
	f := &FileFormat{Pos: pos}
	if p.peek(0).isName() {
		f.Handler = p.ident()
	} else {
		f.Handler = p.str()
	}
	if f.Properties = p.propertiesAfter("with", "serdeproperties"); p.accept("stored", "as") {
		f.Name = p.ident()
	}
	return f
}

func (p *parser) fileFormat() *FileFormat {
	f := &FileFormat{Pos: p.pos()}
	if !p.accept("inputformat") {
		f.Name = p.ident()
		return f
	}
	f.InputFormat = p.str()
	p.expect("outputformat")
	f.OutputFormat, f.SerDe = p.str(), p.strAfter("serde")
	return f
}
