package tsql

import "slices"

// CreateTable is a CREATE TABLE. A column's constraints are listed with the table's.
type CreateTable struct {
	Span
	Name        Name
	Columns     []*ColumnDefinition
	Constraints []*Constraint
}

// ColumnDefinition is a column of a CREATE TABLE.
type ColumnDefinition struct {
	Span
	Name              string
	Type              *TypeName
	NotNull, Identity bool
	Default           Expr
}

// Constraint is a constraint of a CREATE TABLE.
type Constraint struct {
	Span
	Name    string
	Kind    string // "PRIMARY KEY", "UNIQUE", "FOREIGN KEY" or "CHECK"
	Keys    []IndexKey
	Check   Expr
	Target  Name     // of a foreign key
	Targets []string // its columns, if they are given
	Actions []string // such as "ON DELETE CASCADE"
}

// IndexKey is a key column of an index or a constraint.
type IndexKey struct {
	Column     string
	Descending bool
}

// CreateIndex is a CREATE INDEX. Its WITH options are left out.
type CreateIndex struct {
	Span
	Name     string
	Unique   bool
	Table    Name
	Keys     []IndexKey
	Includes []string
	Where    Expr
}

// Drop is DROP TABLE or, with an Index, DROP INDEX.
type Drop struct {
	Span
	IfExists bool
	Tables   []Name // one for an index
	Index    string
}

func (p *parser) createTable(start int) *CreateTable {
	table := &CreateTable{Name: p.writeTarget().Name}
	p.open()
	for more := true; more; more = p.accept(",") && !p.at(")") {
		if !p.tok.IsName() && p.constraint(table, nil) {
			continue
		}
		p.columnDefinition(table)
	}
	p.close()
	p.storage()
	if p.accept("TEXTIMAGE_ON") {
		p.identifier()
	}
	table.Span = p.from(start)
	return table
}

func (p *parser) columnDefinition(table *CreateTable) {
	if p.at("INDEX") {
		p.unsupported("An index inside CREATE TABLE")
	}
	column := &ColumnDefinition{Span: p.tok.Span, Name: p.identifier()}
	if p.at("AS") {
		p.unsupported("A computed column")
	}
	column.Type = p.typeName()
	table.Columns = append(table.Columns, column)
	for !p.at(",") && !p.at(")") {
		switch {
		case p.accept("NULL"):
		case p.accept("NOT", "NULL"):
			column.NotNull = true
		case p.accept("IDENTITY"):
			if column.Identity = true; p.at("(") && !slices.Equal(enclosedList(p, (*parser).integer), []string{"1", "1"}) {
				p.unsupported("An IDENTITY other than (1, 1)")
			}
		case p.constraint(table, column):
		case p.tok.Kind == WordToken || p.tok.Kind == ReservedToken:
			p.unsupported("The column option " + p.tok.Text)
		default:
			p.expected(`"," or ")"`)
		}
	}
}

// constraint reads a constraint of the table, or of a column if one is given, and reports whether there was one.
func (p *parser) constraint(table *CreateTable, column *ColumnDefinition) bool {
	c := &Constraint{Span: p.tok.Span}
	if p.accept("CONSTRAINT") {
		c.Name = p.identifier()
	}
	switch {
	case column != nil && p.accept("DEFAULT"):
		column.Default = p.scalar()
		return true
	case p.accept("CHECK"):
		c.Kind, c.Check = "CHECK", enclosed(p, (*parser).condition)
	case p.accept("PRIMARY", "KEY"):
		c.Kind = "PRIMARY KEY"
	case p.accept("UNIQUE"):
		c.Kind = "UNIQUE"
	case p.accept("FOREIGN", "KEY"), p.at("REFERENCES"):
		c.Kind = "FOREIGN KEY"
	case c.Name != "":
		p.expected("PRIMARY KEY, UNIQUE, FOREIGN KEY, CHECK or DEFAULT")
	default:
		return false
	}
	if p.acceptAny("CLUSTERED", "NONCLUSTERED"); c.Check == nil && (column == nil || p.at("(")) {
		c.Keys = enclosedList(p, (*parser).indexKey)
	} else if c.Check == nil {
		c.Keys = []IndexKey{{Column: column.Name}}
	}
	if c.Kind == "FOREIGN KEY" {
		p.references(c)
	} else if c.Check == nil {
		p.storage()
	}
	table.Constraints = append(table.Constraints, c)
	return true
}

func (p *parser) references(c *Constraint) {
	p.expect("REFERENCES")
	c.Target, c.Targets = p.objectName(), p.optionalColumns()
	for p.accept("ON") {
		action := "ON " + p.expectAny("DELETE", "UPDATE") + " "
		switch {
		case p.accept("NO", "ACTION"):
			action += "NO ACTION"
		case p.accept("SET"):
			action += "SET " + p.expectAny("NULL", "DEFAULT")
		default:
			action += p.expectAny("CASCADE")
		}
		c.Actions = append(c.Actions, action)
	}
}

func (p *parser) indexKey() IndexKey {
	return IndexKey{Column: p.identifier(), Descending: p.acceptAny("ASC", "DESC") == "DESC"}
}

func (p *parser) createIndex() *CreateIndex {
	start := p.next().Start
	index := &CreateIndex{Unique: p.accept("UNIQUE")}
	if p.acceptAny("CLUSTERED", "NONCLUSTERED"); !p.accept("INDEX") {
		p.unsupported("This kind of index")
	}
	index.Name = p.identifier()
	p.expect("ON")
	index.Table, index.Keys = p.objectName(), enclosedList(p, (*parser).indexKey)
	if p.accept("INCLUDE") {
		index.Includes = enclosedList(p, (*parser).identifier)
	}
	if p.accept("WHERE") {
		index.Where = p.condition()
	}
	p.storage()
	index.Span = p.from(start)
	return index
}

// storage reads the options and the filegroup of a table, key or index.
func (p *parser) storage() {
	if p.at("WITH", "(") {
		p.next()
		enclosedList(p, (*parser).storageOption)
	}
	if p.accept("ON") {
		p.identifier()
	}
}

// storageOption reads an option of an index that changes no result.
func (p *parser) storageOption() string {
	option := p.acceptAny("ONLINE", "FILLFACTOR", "PAD_INDEX", "SORT_IN_TEMPDB", "DATA_COMPRESSION", "MAXDOP", "RESUMABLE",
		"ALLOW_ROW_LOCKS", "ALLOW_PAGE_LOCKS", "STATISTICS_NORECOMPUTE", "OPTIMIZE_FOR_SEQUENTIAL_KEY")
	if option == "" && p.peek(2).Is("OFF") {
		option = p.acceptAny("IGNORE_DUP_KEY", "DROP_EXISTING", "STATISTICS_INCREMENTAL")
	}
	if option == "" {
		p.unsupported("The index option " + p.tok.Text)
	}
	p.expect("=")
	p.next()
	return option
}

func (p *parser) drop() *Drop {
	start := p.next().Start
	isIndex := p.next().key == "INDEX"
	drop := &Drop{IfExists: p.accept("IF", "EXISTS")}
	switch {
	case !isIndex:
		drop.Tables = list(p, func(p *parser) Name { return p.writeTarget().Name })
	case p.peek(1).Is("."): // the older form, table.index
		name := p.objectName()
		drop.Index, drop.Tables = name.Object, []Name{{Span: name.Span, Database: name.Server, Schema: name.Database, Object: name.Schema}}
	default:
		drop.Index = p.identifier()
		p.expect("ON")
		drop.Tables = []Name{p.objectName()}
	}
	drop.Span = p.from(start)
	return drop
}
