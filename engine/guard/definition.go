package guard

import (
	"strings"

	"sqltoai/engine/fault"
	"sqltoai/engine/tsql"
)

// CheckDefinition checks the stored text of a view, a function of any kind or a computed column, and returns the names
// of the objects that it may read or call. It refuses a text that reaches another server, calls a forbidden system
// function, runs a procedure or takes blocking locks. The error does not name the object, and has no line.
func CheckDefinition(text string) ([]tsql.Name, error) {
	c := &checker{stored: true}
	if definition, err := tsql.ParseDefinition(text); err == nil {
		tsql.Walk(definition, c.visit)
	} else {
		c.scan(codeTokens(text))
	}
	c.listQualifiedCalls()
	if c.err != nil {
		return nil, c.err
	}
	return c.objects, nil
}

// scan does by tokens what visit does by the tree, for a text outside the grammar. It errs towards listing a name.
func (c *checker) scan(tokens []tsql.Token) {
	for i := range tokens {
		switch token := &tokens[i]; {
		case token.Unbounded():
			c.refuse(token, fault.NotAllowed, "The definition cannot be checked: the end of a string, name or comment in it is unclear.")
		case token.Kind == tsql.ReservedToken && tsql.IsPassThrough(token.Value()):
			c.refuse(token, fault.NotAllowed, forbiddenFormat, token.Value(), "reaches another server or a file")
		case isAt(tokens, i, "EXEC", "EXECUTE") && !isAt(tokens, i+1, "AS"):
			// A function may run extended procedures, such as xp_cmdshell, and take their names from a variable.
			c.refuse(token, fault.NotAllowed, forbiddenFormat, "EXECUTE", "runs a procedure")
		case isAt(tokens, i, blockingHints...) && (token.Kind == tsql.ReservedToken || !isAt(tokens, i-1, ".", "AS")):
			c.tableHint(token, strings.ToUpper(token.Text))
		}
	}
	for run := range nameRuns(tokens) {
		c.scanName(run, isAt(tokens, run.next, "("))
	}
}

func (c *checker) scanName(run nameRun, called bool) {
	name := tsql.NameOf(run.Span, run.parts)
	switch {
	case called && len(run.parts) > 1:
		c.calls = append(c.calls, qualifiedCall{run.Span, run.parts})
	case called && run.isSource:
		if !rowsetFunctions().has(strings.ToUpper(name.Object)) {
			c.function(name)
		}
	case called && forbiddenBuiltin(name.Object) != "":
		c.refuse(name, fault.NotAllowed, forbiddenFormat, name, forbiddenBuiltin(name.Object))
	case run.isSource:
		c.object(name)
	}
	if run.isSource || len(run.parts) == 1 { // any plain name may be an alias
		c.sources = append(c.sources, name.Object)
	}
}
