package tsql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sqltoai/engine/fault"
)

// Insert is an INSERT.
type Insert struct {
	Span
	Table   Name
	Columns []string
	Output  []*SelectItem
	Rows    *Query // VALUES are given as a query too; nil for DEFAULT VALUES
	// Defaults lists the places, from 0, where each row of VALUES says DEFAULT. Rows has NULL there.
	Defaults []int
}

// Change is an UPDATE or, without Set, a DELETE.
type Change struct {
	Span
	// Rows selects the rows of Target that change, with the new value of each column of Set.
	Rows   *Query
	Target *Table // one of the sources of Rows
	Set    []*ColumnRef
	Output []*SelectItem
}

// QueryOf returns the query that selects one expression.
func QueryOf(e Expr) *Query {
	span := e.Bounds()
	return &Query{Span: span, Body: &Select{Span: span, Items: []*SelectItem{{Span: span, Expr: e}}}}
}

func (p *parser) writeOptions(query *Query) {
	if p.accept("OPTION") {
		query.Options = enclosedList(p, (*parser).queryHint)
	}
	query.Span = p.from(query.Start)
}

func (p *parser) writeTarget() *Table {
	if p.tok.Kind == VariableToken || strings.HasPrefix(p.tok.Text, "#") {
		p.unsupported("A temporary table or table variable")
	}
	target := &Table{Name: p.objectName()}
	if p.accept("WITH") {
		target.Hints = p.tableHints()
	}
	target.Span = target.Name.Span
	return target
}

func (p *parser) outputClause() (items []*SelectItem) {
	if p.accept("OUTPUT") {
		items = list(p, (*parser).selectItem)
	}
	if p.at("INTO") {
		p.unsupported("OUTPUT ... INTO")
	}
	return items
}

// insertedRows reads the rows after VALUES.
func (p *parser) insertedRows(insert *Insert) [][]Expr {
	first := true
	return list(p, func(p *parser) []Expr {
		var defaults []int
		place := -1
		row := enclosedList(p, func(p *parser) Expr {
			if place++; !p.at("DEFAULT") {
				return p.scalar()
			}
			defaults = append(defaults, place)
			return &Literal{Span: p.next().Span, Kind: NullLiteral}
		})
		if len(defaults) == len(row) || !first && !slices.Equal(defaults, insert.Defaults) {
			p.unsupported("DEFAULT for every column, or in only some of the rows,")
		}
		insert.Defaults, first = defaults, false
		return row
	})
}

func (p *parser) insert(query *Query) *Insert {
	if p.at("TOP") {
		p.unsupported("INSERT TOP")
	}
	p.accept("INTO")
	insert := &Insert{Table: p.writeTarget().Name, Rows: query}
	insert.Columns = p.optionalColumns()
	insert.Output = p.outputClause()
	switch start := p.tok.Start; {
	case p.accept("DEFAULT", "VALUES"):
		insert.Rows = nil
	case p.accept("VALUES"):
		values := &Values{Rows: p.insertedRows(insert)}
		values.Span, values.Alias.Name = p.from(start), "VALUES"
		for i := range values.Rows[0] {
			values.Alias.Columns = append(values.Alias.Columns, "value "+strconv.Itoa(i+1))
		}
		body := QueryOf(&Star{Span: values.Span}).Body.(*Select)
		body.From, query.Body = []Source{values}, body
	case p.at("EXEC"), p.at("EXECUTE"):
		p.unsupported("INSERT ... EXEC")
	default:
		p.queryRest(query)
	}
	p.writeOptions(query)
	insert.Span = query.Span
	return insert
}

func (p *parser) change(query *Query) *Change {
	rows := &Select{Span: p.tok.Span}
	updates := p.next().key == "UPDATE"
	rows.Top = p.optionalTop()
	if !updates {
		p.accept("FROM")
	}
	change := &Change{Rows: query, Target: p.writeTarget()}
	if updates {
		p.expect("SET")
		rows.Items = list(p, func(p *parser) *SelectItem { return p.setColumn(change) })
	} else {
		rows.Items = []*SelectItem{{Span: rows.Span, Expr: &Literal{rows.Span, IntegerLiteral, "1"}}}
	}
	change.Output = p.outputClause()
	if p.accept("FROM") {
		rows.From = list(p, (*parser).source)
	}
	if p.accept("WHERE") {
		rows.Where = p.condition()
	}
	rows.Span, query.Body = p.from(rows.Start), rows
	p.writeOptions(query)
	change.Span = query.Span
	p.placeTarget(change, rows)
	return change
}

// setColumn reads "column = value", or the same with an operator such as +=.
func (p *parser) setColumn(change *Change) *SelectItem {
	if p.tok.Kind == VariableToken {
		p.unsupported("Setting a variable in an UPDATE")
	}
	column := p.columnRef()
	change.Set = append(change.Set, column)
	op := p.assignmentOperator()
	if p.at("DEFAULT") {
		p.unsupported("DEFAULT in an UPDATE")
	}
	value := p.scalar()
	if op != "" {
		value = &Binary{p.from(column.Start), op, column, value}
	}
	return &SelectItem{Span: p.from(column.Start), Expr: value}
}

// placeTarget finds the target in the FROM clause as SQL Server does: by its alias, or as the one mention of its
// table, or as the one mention without an alias. A target that is not there is joined to the other sources.
func (p *parser) placeTarget(change *Change, rows *Select) {
	var aliased, bare, mentions []*Table
	wanted := change.Target.Name
	var visit func(Source)
	visit = func(source Source) {
		switch s := source.(type) {
		case *Join:
			visit(s.Left)
			visit(s.Right)
		case *Table:
			if wanted.Schema == "" && strings.EqualFold(s.Alias.Name, wanted.Object) {
				aliased = append(aliased, s)
			}
			if strings.EqualFold(s.Name.Object, wanted.Object) && strings.EqualFold(cmp.Or(s.Name.Schema, "dbo"), cmp.Or(wanted.Schema, "dbo")) {
				if mentions = append(mentions, s); s.Alias.Name == "" {
					bare = append(bare, s)
				}
			}
		}
	}
	for _, source := range rows.From {
		visit(source)
	}
	for _, found := range [][]*Table{aliased, bare, mentions} {
		if len(found) == 1 {
			change.Target = found[0]
			return
		}
	}
	if len(mentions) > 0 {
		p.fail(wanted.Start, fault.SQL, "The table %s is ambiguous. Name the alias of the one to change.", wanted)
	}
	rows.From = slices.Insert(rows.From, 0, Source(change.Target))
}
