package syntax

func (p *parser) alter(start Start) Statement {
	p.refuseMissing()
	word := p.expectAny("table", "view", "database", "schema")
	if word == "database" || word == "schema" {
		return p.alterDatabase(start)
	}
	a := &AlterTable{Start: start, View: word == "view", Name: p.name()}
	if p.accept("partition", "column") {
		p.expect("(")
		a.Action = &ChangePartitionColumn{Column: p.columnDef()}
		p.expect(")")
		return a
	}
	a.Partition = p.partitionSpec()
	pos := p.pos()
	if a.Action = p.alterAction(a); a.View && !suitsView(a.Action) {
		fail(pos, "ALTER VIEW changes only a view's name, properties, owner, partitions or query")
	}
	return a
}

func suitsView(action AlterAction) bool {
	switch action.(type) {
	case *Rename, *SetProperties, *UnsetProperties, *SetOwner, *AddPartitions, *DropPartitions, *SetQuery:
		return true
	}
	return false
}

func (p *parser) alterDatabase(start Start) Statement {
	a := &AlterDatabase{Start: start, Name: p.ident()}
	p.expect("set")
	switch p.expectAny("dbproperties", "owner", "location", "managedlocation") {
	case "dbproperties":
		a.Properties = p.properties()
	case "owner":
		a.Owner = p.principal()
	case "location":
		a.Location = p.str()
	case "managedlocation":
		a.ManagedLocation = p.str()
	}
	return a
}

func (p *parser) principal() string {
	p.expectAny("user", "group", "role")
	return p.ident()
}

func (p *parser) alterAction(a *AlterTable) AlterAction {
	switch {
	case a.View && (p.accept("as") || p.at("select") || p.at("with")):
		q, text := p.queryWithText()
		return &SetQuery{As: q, Text: text}
	case p.at("clustered"):
		b := p.buckets()
		if b == nil {
			p.expect("clustered", "by")
		}
		return &SetBuckets{Buckets: b}
	case p.at("into"):
		return &SetBuckets{Buckets: &Buckets{Pos: p.pos(), Count: p.bucketCount()}}
	case p.at("skewed", "by"):
		return &SetSkew{Skew: p.skew()}
	}
	if !p.at("update") {
		p.refuseMissing()
	}
	switch p.expectAny("rename", "add", "replace", "change", "drop", "set", "unset", "exchange", "touch",
		"concatenate", "update", "not") {
	case "rename":
		if p.expect("to"); a.Partition != nil {
			return &RenamePartition{To: p.requiredPartition()}
		}
		return &Rename{To: p.name()}
	case "add":
		return p.alterAdd()
	case "replace":
		p.expect("columns")
		return p.addColumns(true)
	case "change":
		return p.changeColumn()
	case "drop":
		return p.alterDrop()
	case "set":
		return p.alterSet()
	case "unset":
		serDe := p.expectAny("tblproperties", "serdeproperties") == "serdeproperties"
		return &UnsetProperties{SerDe: serDe, IfExists: p.ifExists(), Keys: parenList(p, p.str)}
	case "exchange":
		spec := p.requiredPartition()
		p.expect("with", "table")
		return &ExchangePartition{Spec: spec, From: p.name()}
	case "touch":
		if a.Partition == nil {
			a.Partition = p.partitionSpec()
		}
		return &Touch{}
	case "concatenate":
		return &Concatenate{}
	case "update":
		if p.accept("columns") {
			return &UpdateColumns{Cascade: p.cascade()}
		}
		return p.updateStatistics()
	}
	return p.alterNot()
}

func (p *parser) requiredPartition() PartitionSpec {
	p.expect("partition")
	return p.partitionValues([]string{"="})
}

func (p *parser) alterAdd() AlterAction {
	switch {
	case p.accept("columns"):
		return p.addColumns(false)
	case p.atTableConstraint():
		return &AddConstraint{Constraint: p.tableConstraint()}
	}
	add := &AddPartitions{IfNotExists: p.ifNotExists()}
	for {
		add.Partitions = append(add.Partitions, NewPartition{Spec: p.requiredPartition(), Location: p.strAfter("location")})
		if !p.accept(",") && !p.at("partition") {
			return add
		}
	}
}

func (p *parser) addColumns(replace bool) AlterAction {
	columns, constraints := p.tableElements()
	return &AddColumns{Replace: replace, Columns: columns, Constraints: constraints, Cascade: p.cascade()}
}

func (p *parser) changeColumn() AlterAction {
	p.accept("column")
	c := &ChangeColumn{Old: p.ident()}
	c.Column, c.Constraints = p.constrainedColumn()
	if c.First = p.accept("first"); !c.First && p.accept("after") {
		c.After = p.ident()
	}
	c.Cascade = p.cascade()
	return c
}

func (p *parser) alterDrop() AlterAction {
	switch {
	case p.accept("constraint"):
		return &DropConstraint{Name: p.ident()}
	case p.accept("column"):
		return &DropColumn{IfExists: p.ifExists(), Name: p.ident(), Cascade: p.cascade()}
	}
	drop := &DropPartitions{IfExists: p.ifExists()}
	drop.Specs = list(p, func() PartitionSpec {
		if !p.at("partition") {
			p.unexpected("PARTITION")
		}
		return p.partitionFilter()
	})
	p.accept("ignore", "protection")
	drop.Purge = p.accept("purge")
	return drop
}

func (p *parser) alterSet() AlterAction {
	switch p.expectAny("tblproperties", "serde", "serdeproperties", "fileformat", "location", "owner") {
	case "tblproperties":
		return &SetProperties{Properties: p.properties()}
	case "serde":
		return &SetSerDe{Class: p.str(), Properties: p.propertiesAfter("with", "serdeproperties")}
	case "serdeproperties":
		return &SetSerDe{Properties: p.properties()}
	case "fileformat":
		return &SetFileFormat{Format: p.fileFormat()}
	case "location":
		return &SetLocation{Location: p.str()}
	}
	return &SetOwner{Owner: p.principal()}
}

func (p *parser) updateStatistics() AlterAction {
	p.expect("statistics")
	if p.expectAny("set", "for") == "set" {
		return &SetProperties{Properties: p.properties()}
	}
	p.accept("column")
	column := p.ident()
	p.expect("set")
	return &SetColumnStatistics{Column: column, Properties: p.properties()}
}

func (p *parser) alterNot() AlterAction {
	switch p.expectAny("clustered", "sorted", "skewed", "stored") {
	case "clustered":
		return &SetBuckets{}
	case "sorted":
		return &NotSorted{}
	case "stored":
		p.expect("as", "directories")
	}
	return &SetSkew{}
}
