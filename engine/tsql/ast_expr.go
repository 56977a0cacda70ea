package tsql

// Expr is a scalar expression or a condition. Parentheses leave no node.
type Expr interface {
	Node
	expr()
}

// LiteralKind tells literals apart.
type LiteralKind uint8

// The kinds of literal.
const (
	NullLiteral    LiteralKind = iota
	IntegerLiteral             // digits only
	DecimalLiteral             // with a point
	FloatLiteral               // with an exponent
	MoneyLiteral               // its Value lacks the currency sign
	BinaryLiteral              // its Value starts with 0x
	StringLiteral
	NStringLiteral
)

// Literal is a constant. The Value of a string is its text as the server reads it, without the quotes.
type Literal struct {
	Span
	Kind  LiteralKind
	Value string
}

// Variable is @name, a declared variable or a parameter. Its Name lacks the @.
type Variable struct {
	Span
	Name string
}

// ColumnRef is a dotted name in an expression. Only the binder can tell "t.c" from "c.Property".
// A part that was left out is empty. IDENTITYCOL, ROWGUIDCOL and the words that start with $ are parts too.
type ColumnRef struct {
	Span
	Parts []string
}

// Star is * or "t.*", in a select list or as an argument.
type Star struct {
	Span
	Qualifier []string
}

// Keyword is an argument that is not a value, in upper case: a date part as written ("DD"), DEFAULT,
// LEADING, TRAILING or BOTH, or a mode such as ARRAY in ISJSON and CHANGES in CHANGETABLE.
type Keyword struct {
	Span
	Word string
}

// Unary is +x, -x or ~x.
type Unary struct {
	Span
	Op      string
	Operand Expr
}

// Binary is arithmetic, concatenation or a bit operation: + - * / % & | ^ << >> ||.
type Binary struct {
	Span
	Op          string
	Left, Right Expr
}

// Call is a function call, however it is spelled. A built-in function has one name part, in upper case. That
// includes CURRENT_TIMESTAMP and its kin, @@VERSION (named with its @@), COALESCE, NULLIF, IIF, CONTAINS, and
// {fn NAME(...)}. With more parts it is a user's function or, as only the binder can tell, a method of a column.
//
// Special forms become plain arguments: TRIM(side chars FROM x) has the arguments x, chars and the Keyword side,
// as far as they are given; JSON_OBJECT has keys and values in turn; a column list in CONTAINS is a *Grouping;
// MATCH has no arguments, and its pattern, which names only aliases, as its one option.
type Call struct {
	Span
	Name     []string
	Args     []Expr
	Distinct bool
	ODBC     bool         // written as {fn ...}
	Options  []string     // such as "IGNORE NULLS" or "ABSENT ON NULL"
	OrderBy  []*OrderItem // from WITHIN GROUP, or an ORDER BY among the arguments
	Over     *Window
}

// Member is a method or property of something that is not a dotted name: of a variable, a call or an
// expression in parentheses (Target), or of a type (Type, as in geography::Point).
type Member struct {
	Span
	Target Expr
	Type   *TypeName
	Name   string
	Method bool
	Args   []Expr
}

// Cast is a conversion. {d '...'}, {t '...'}, {ts '...'} and {guid '...'} are casts of their string.
type Cast struct {
	Span
	Func    string // "CAST", "CONVERT", "PARSE", or one of them after "TRY_"
	Operand Expr
	Type    *TypeName
	Style   Expr // CONVERT's style or PARSE's culture
}

// Case is a simple CASE (with an Operand) or a searched one.
type Case struct {
	Span
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one branch of a CASE.
type When struct{ Test, Result Expr }

// Subquery is a query that gives one value.
type Subquery struct {
	Span
	Query *Query
}

// Collate is "x COLLATE name".
type Collate struct {
	Span
	Operand   Expr
	Collation string
}

// AtTimeZone is "x AT TIME ZONE zone".
type AtTimeZone struct {
	Span
	Operand, Zone Expr
}

// NextValue is NEXT VALUE FOR.
type NextValue struct {
	Span
	Sequence Name
	Over     *Window
}

// Grouping is ROLLUP, CUBE or GROUPING SETS in a GROUP BY, or (with an empty Kind) a list in parentheses.
type Grouping struct {
	Span
	Kind  string
	Items []Expr
}

// Compare is a comparison. Op is = <> < <= > >=, "IS DISTINCT FROM" or "IS NOT DISTINCT FROM":
// != is kept as <>, !< as >= and !> as <=.
type Compare struct {
	Span
	Op          string
	Left, Right Expr
}

// Quantified is "x = ANY (query)". SOME is kept as ANY.
type Quantified struct {
	Span
	Op    string
	All   bool
	Left  Expr
	Query *Query
}

// Logical is two or more conditions joined by one operator, "AND" or "OR".
type Logical struct {
	Span
	Op       string
	Operands []Expr
}

// Not negates a condition.
type Not struct {
	Span
	Operand Expr
}

// IsNull is "x IS [NOT] NULL".
type IsNull struct {
	Span
	Operand Expr
	Not     bool
}

// Between is "x [NOT] BETWEEN low AND high".
type Between struct {
	Span
	Operand, Low, High Expr
	Not                bool
}

// In is "x [NOT] IN (...)" with either a list or a query.
type In struct {
	Span
	Operand Expr
	List    []Expr
	Query   *Query
	Not     bool
}

// Like is "x [NOT] LIKE pattern [ESCAPE c]".
type Like struct {
	Span
	Operand, Pattern, Escape Expr
	Not                      bool
}

// Exists is "EXISTS (query)".
type Exists struct {
	Span
	Query *Query
}

func (*Literal) expr()    {}
func (*Variable) expr()   {}
func (*ColumnRef) expr()  {}
func (*Star) expr()       {}
func (*Keyword) expr()    {}
func (*Unary) expr()      {}
func (*Binary) expr()     {}
func (*Call) expr()       {}
func (*Member) expr()     {}
func (*Cast) expr()       {}
func (*Case) expr()       {}
func (*Subquery) expr()   {}
func (*Collate) expr()    {}
func (*AtTimeZone) expr() {}
func (*NextValue) expr()  {}
func (*Grouping) expr()   {}
func (*Compare) expr()    {}
func (*Quantified) expr() {}
func (*Logical) expr()    {}
func (*Not) expr()        {}
func (*IsNull) expr()     {}
func (*Between) expr()    {}
func (*In) expr()         {}
func (*Like) expr()       {}
func (*Exists) expr()     {}
