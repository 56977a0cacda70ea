package tsql

// Source is an item of a FROM clause. Parentheses around a join leave no node.
type Source interface {
	Node
	source()
}

// Alias is the name that a source is given, with its column list if it has one.
type Alias struct {
	Name    string
	Columns []string
}

// Table is a table, view, synonym or CTE, a temporary table (its name starts with #) or a table variable.
type Table struct {
	Span
	Variable   bool // the name, which keeps its @, is a variable's; [@Name] in brackets is an ordinary table
	Name       Name
	Alias      Alias
	SystemTime *SystemTime
	Sample     *Sample
	Hints      []*Hint
}

// SystemTime is FOR SYSTEM_TIME.
type SystemTime struct {
	Span
	Kind  string // "AS OF", "FROM", "BETWEEN", "CONTAINED IN" or "ALL"
	Times []Expr
}

// Sample is TABLESAMPLE.
type Sample struct {
	Span
	Size, Seed Expr
	Rows       bool // the size is in rows, not percent
}

// TableFunction is a user's or a built-in table-valued function. A built-in one has only Name.Object, in upper case.
// Where an argument names a table (CONTAINSTABLE, CHANGETABLE, VECTOR_SEARCH), that table is in Table and not in Args.
type TableFunction struct {
	Span
	Name  Name
	Table *Table
	Args  []Expr
	With  []*WithColumn // OPENJSON (...) WITH (...)
	Alias Alias
	Hints []*Hint
}

// WithColumn is one column in the WITH clause of a rowset function.
type WithColumn struct {
	Span
	Name      string
	Type      *TypeName
	Path      string
	AsJSON    bool
	Collation string
}

// Nodes is "x.nodes('path') AS t(c)".
type Nodes struct {
	Span
	Target Expr
	Path   Expr
	Alias  Alias
}

// Derived is a subquery in FROM.
type Derived struct {
	Span
	Query   *Query
	Alias   Alias
	ForPath bool // it takes part in a graph's SHORTEST_PATH; a table has the hint "FOR PATH" instead
}

// Values is "(VALUES (...), (...)) AS t(a, b)".
type Values struct {
	Span
	Rows  [][]Expr
	Alias Alias
}

// Join joins or applies Right to Left.
type Join struct {
	Span
	Kind        string // "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "CROSS APPLY" or "OUTER APPLY"
	Hint        string // "LOOP", "HASH", "MERGE" or "REMOTE"
	Left, Right Source
	On          Expr
}

// Pivot is "Input PIVOT (Aggregate FOR For IN (In)) AS Alias".
type Pivot struct {
	Span
	Input     Source
	Aggregate *Call
	For       *ColumnRef
	In        []string
	Alias     Alias
}

// Unpivot is "Input UNPIVOT (Value FOR For IN (In)) AS Alias".
type Unpivot struct {
	Span
	Input      Source
	Value, For string
	In         []*ColumnRef
	Alias      Alias
}

func (*Table) source()         {}
func (*TableFunction) source() {}
func (*Nodes) source()         {}
func (*Derived) source()       {}
func (*Values) source()        {}
func (*Join) source()          {}
func (*Pivot) source()         {}
func (*Unpivot) source()       {}
