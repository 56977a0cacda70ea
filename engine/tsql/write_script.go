package tsql

import (
	"slices"
	"strings"

	"sqltoai/engine/fault"
)

// IsGoLine reports whether a token is the GO that client tools put between batches, on a line of its own.
func IsGoLine(text string, token *Token) bool {
	if !startsLineWithGo(text, token) {
		return false
	}
	rest, _, _ := strings.Cut(text[token.End:], "\n")
	rest = strings.Trim(rest, " \t\r;")
	return rest == "" || strings.HasPrefix(rest, "--")
}

// Statement is one of the everyday statements that ParseWrite reads: an *Insert, *Change, *CreateTable, *CreateIndex,
// *Drop, *If or *Print, a *Query, or the *Assignment of a DECLARE or SET.
type Statement = Node

// If is an IF.
type If struct {
	Span
	Test       *Query // has a row when the condition holds
	Then, Else []Statement
}

// Print is a PRINT.
type Print struct {
	Span
	Text *Query
}

// The variables that stand in a write for @@ROWCOUNT, and for SCOPE_IDENTITY() and @@IDENTITY. No text can spell them.
const (
	RowCountVariable = " rowcount"
	IdentityVariable = " identity"
)

// ParseWrite reads one batch of everyday DML and DDL. Any other statement is refused as unsupported.
// Spans refer to the text, which must have no byte order mark.
func ParseWrite(text string) ([]Statement, error) {
	return parse(text, func(p *parser) (statements []Statement) {
		p.readSessionAsVariables()
		for p.skipSemicolons(); p.tok.Kind != endToken; {
			statements = append(statements, p.writeStatements()...)
		}
		return statements
	})
}

func (p *parser) readSessionAsVariables() {
	tokens := make([]Token, 0, len(p.tokens))
	for p.tok.Kind != endToken {
		token, name := *p.tok, ""
		switch {
		case !p.peek(-1).Is(".") && p.accept("SCOPE_IDENTITY", "(", ")"), isOneOf(p.next().Text, "@@IDENTITY"):
			name = IdentityVariable
		case isOneOf(token.Text, "@@ROWCOUNT"):
			name = RowCountVariable
		}
		if name != "" {
			token = Token{Span: p.from(token.Start), Kind: VariableToken, Text: "@" + name}
		}
		tokens = append(tokens, token)
	}
	tokens = append(tokens, *p.tok)
	p.tokens, p.pos = tokens, 0
	p.tok = &p.tokens[0]
}

// unsupported refuses what SQL Server may well take.
func (p *parser) unsupported(what string) {
	p.fail(p.tok.Start, fault.Unsupported, "%s is not supported on SQLite databases. A write there can INSERT, UPDATE, DELETE, "+
		"and CREATE or DROP tables and indexes.", what)
}

// writeStatements reads one statement or block, which may come to any number of Statements, and its semicolons.
func (p *parser) writeStatements() (statements []Statement) {
	p.descend()
	switch start := p.tok.Start; {
	case !p.peek(1).Is("TRY") && p.accept("BEGIN"):
		for p.skipSemicolons(); !p.accept("END"); {
			statements = append(statements, p.writeStatements()...)
		}
	case p.accept("IF"):
		p.chain = 0
		condition := p.condition()
		choice := &If{Span: p.from(start), Test: QueryOf(&Literal{p.from(start), IntegerLiteral, "1"})}
		choice.Test.Body.(*Select).Where, choice.Then = condition, p.writeStatements()
		if p.accept("ELSE") {
			choice.Else = p.writeStatements()
		}
		statements = append(statements, choice)
	case p.accept("DECLARE"):
		for _, declared := range list(p, (*parser).declaration) {
			statements = append(statements, declared)
		}
	case p.accept("SET", "NOCOUNT"), p.accept("SET", "XACT_ABORT"):
		p.expectAny("ON", "OFF")
	case p.accept("SET", "ANSI_NULLS", "ON"), p.accept("SET", "QUOTED_IDENTIFIER", "ON"), p.accept("SET", "ANSI_PADDING", "ON"):
	case p.accept("SET", "IDENTITY_INSERT"):
		p.objectName()
		p.expectAny("ON", "OFF")
	default:
		statements = append(statements, p.writeStatement())
	}
	p.ascend()
	p.skipSemicolons()
	return statements
}

func (p *parser) writeStatement() Statement {
	p.chain = 0
	query := &Query{Span: p.tok.Span}
	p.withClause(query)
	switch start := p.tok.Start; {
	case p.accept("INSERT"):
		return p.insert(query)
	case p.at("UPDATE") && !p.peek(1).Is("STATISTICS"), p.at("DELETE"):
		return p.change(query)
	case p.at("SELECT"), p.at("("):
		p.queryRest(query)
		p.writeOptions(query)
		return query
	case query.With != nil:
	case p.at("SET") && p.peek(1).Kind == VariableToken:
		return p.setVariable()
	case p.accept("PRINT"):
		text := p.scalar()
		return &Print{p.from(start), QueryOf(text)}
	case p.accept("CREATE", "TABLE"):
		return p.createTable(start)
	case p.at("CREATE") && slices.ContainsFunc([]string{"INDEX", "UNIQUE", "CLUSTERED", "NONCLUSTERED"}, p.peek(1).Is):
		return p.createIndex()
	case p.at("DROP", "TABLE"), p.at("DROP", "INDEX"):
		return p.drop()
	case p.at("CREATE"), p.at("ALTER"), p.at("DROP"), p.at("UPDATE"), p.at("SET"), p.at("BEGIN"):
		p.unsupported(p.tok.key + " " + strings.ToUpper(p.peek(1).Text))
	}
	if !startsStatement(p.tok) {
		p.expected("the next statement")
	}
	p.unsupported(p.tok.key)
	return nil
}
