package tsql

import (
	"strings"
	"unicode/utf8"

	"sqltoai/engine/fault"
)

const maxNameLength = 128 // characters, as in SQL Server

// ParseName reads the name of an object, of one to four parts. Where the whole text is a name,
// a reserved word can mean nothing else, so dbo.Order needs no brackets here.
func ParseName(text string) (Name, error) {
	return parse(text, func(p *parser) Name {
		for i := range p.tokens {
			if token := &p.tokens[i]; token.Kind == ReservedToken {
				token.Kind, token.key = WordToken, ""
			}
		}
		return p.objectName()
	})
}

// NameOf returns the name whose last parts are given. Of more than four, the first ones are left out.
func NameOf(span Span, parts []string) Name {
	var all [4]string
	parts = parts[max(len(parts)-len(all), 0):]
	copy(all[len(all)-len(parts):], parts)
	return Name{span, all[0], all[1], all[2], all[3]}
}

// identifier reads one name, with or without quotes.
func (p *parser) identifier() string {
	if !p.tok.IsName() {
		p.expectedName("a name")
	}
	return p.checkedName()
}

// checkedName reads the current token as a name.
func (p *parser) checkedName() string {
	name := p.tok.Value()
	if name == "" || len(name) > maxNameLength && utf8.RuneCountInString(name) > maxNameLength {
		p.fail(p.tok.Start, fault.SQL, "A name must have 1 to %d characters. Write a string in single quotes.", maxNameLength)
	}
	p.next()
	return name
}

// nameParts reads a dotted name, in which a part that is left out is "". It stops before ".*".
func (p *parser) nameParts() []string {
	count := 1
	for p.peek(2*count-1).key == "." {
		count++
	}
	parts := append(make([]string, 0, count), p.namePart())
	for p.at(".") && !p.peek(1).Is("*") {
		p.next()
		parts = append(parts, p.namePart())
	}
	return parts
}

func (p *parser) namePart() string {
	switch p.tok.key {
	case ".":
		return ""
	case "IDENTITYCOL", "ROWGUIDCOL":
		return p.next().key
	}
	return p.identifier()
}

func (p *parser) objectName() Name {
	start := p.tok.Start
	return p.nameFrom(start, p.nameParts())
}

// nameFrom makes an object's name of the parts that were just read.
func (p *parser) nameFrom(start int, parts []string) Name {
	if len(parts) > 4 || parts[len(parts)-1] == "" {
		p.fail(start, fault.SQL, "Expected the name of an object, such as schema.table, with at most four parts.")
	}
	return NameOf(p.from(start), parts)
}

func (p *parser) columnRef() *ColumnRef {
	start := p.tok.Start
	parts := p.nameParts()
	return &ColumnRef{p.from(start), parts}
}

// optionalColumns reads a list of names in parentheses, if one comes next.
func (p *parser) optionalColumns() []string {
	if !p.at("(") || p.tok.holdsQuery {
		return nil
	}
	return enclosedList(p, (*parser).identifier)
}

func (p *parser) typeName() *TypeName {
	start := p.tok.Start
	typ := &TypeName{}
	switch {
	case p.accept("DOUBLE"):
		p.expect("PRECISION")
		typ.Name = "double precision"
	case p.accept("NATIONAL"):
		typ.Name = "national " + strings.ToLower(p.expectAny("CHAR", "CHARACTER", "TEXT"))
	case p.tok.IsName():
		if p.peek(1).Is(".") {
			typ.Schema = p.identifier()
			p.next()
		}
		typ.Name = strings.ToLower(p.identifier())
	default:
		p.expected("a data type")
	}
	if p.accept("VARYING") {
		typ.Name += " varying"
	}
	if p.at("(") && !p.tok.holdsQuery {
		typ.Args = enclosedList(p, (*parser).typeArgument)
	}
	typ.Span = p.from(start)
	return typ
}

// typeArgument reads a size, MAX, a vector's element type or an xml schema collection.
func (p *parser) typeArgument() string {
	if p.tok.Kind == NumberToken {
		return p.integer()
	}
	if !p.tok.IsName() {
		p.expected("a size or MAX")
	}
	prefix := ""
	if p.peek(1).IsName() {
		prefix = p.expectAny("CONTENT", "DOCUMENT") + " "
	}
	return strings.ToLower(prefix + strings.Join(p.nameParts(), "."))
}

// integer reads a number that has only digits.
func (p *parser) integer() string {
	if p.tok.Kind != NumberToken || digitsLength(p.tok.Text) < len(p.tok.Text) {
		p.expected("a whole number")
	}
	return p.next().Text
}

// stringValue reads a string literal.
func (p *parser) stringValue() string {
	if p.tok.Kind != StringToken {
		p.expected("a string")
	}
	return p.next().Value()
}
