package guard

import (
	"slices"
	"strings"

	"sqltoai/engine/fault"
	"sqltoai/engine/tsql"
)

// names refuses each name that may lie in another database, and lists the others.
func (c *writeChecker) names() {
	dropListGoesOn := -1
	for run := range nameRuns(c.tokens) {
		if c.err != nil {
			return
		}
		first, _ := slices.BinarySearchFunc(c.tokens, run.Start, func(t tsql.Token, start int) int { return t.Start - start })
		dropped := c.at(first-2, "DROP") || c.at(first-4, "DROP") && c.at(first-1, "EXISTS") || first == dropListGoesOn
		if dropped && c.at(run.next, ",") {
			dropListGoesOn = run.next + 1
		}
		name := tsql.NameOf(run.Span, run.parts)
		switch {
		case c.at(run.next, ".") && !c.at(run.next+1, "*", "IDENTITYCOL", "ROWGUIDCOL"),
			c.at(first-1, ".") && !c.at(first-2, ")") && c.kind(first-2) != tsql.VariableToken:
			c.refuse(name, fault.NotAllowed, "A dotted name next to %s is incomplete. Write schema.object, with reserved words in [brackets].", name)
		case len(run.parts) > 3:
			c.refuse(name, fault.NotAllowed, "%s has four parts, so it may reach a linked server. Write schema.object, or alias.column.", name)
		case len(run.parts) < 3 || c.scope.isHome(name.Database):
			c.use(name, run, first)
		case !c.scope.mayBeOther(name.Database) && c.isColumn(run, first, dropped):
		default:
			c.refuse(name, fault.NotAllowed, "%s may lie in another database, and a write stays in %s. Write schema.object, or alias.column.", name, c.scope.Database)
		}
	}
}

func (c *writeChecker) use(name tsql.Name, run nameRun, first int) {
	if strings.HasPrefix(fold(name.Object), "##") {
		c.refuse(name, fault.NotAllowed, "%s is shared by all databases of the server. Write it with one #.", name)
	}
	if c.at(run.next, "(") {
		if reason := forbiddenBuiltin(name.Object); reason != "" {
			c.refuse(name, fault.NotAllowed, "%s is not allowed in a write: it %s.", name, reason)
		}
	}
	use := Use{Schema: name.Schema, Object: name.Object}
	switch called := c.isCalled(first); {
	case strings.HasPrefix(name.Object, "#") && !called:
		return // the session is new, so only checked text can have made it
	case use.MayBeMasters():
		takesArgument := c.kind(run.next) == tsql.StringToken || c.kind(run.next) == tsql.VariableToken
		use.MustExist = called || run.isSource || first == 0 || takesArgument && c.at(first-1, "AS", "BEGIN", ";") ||
			c.at(first-1, "FOR", "INTO", "INSERT", "UPDATE", "DELETE", "MERGE", ")") || c.at(first-1, "TABLE") && !c.at(first-2, "CREATE")
	case called:
		use.MustExist = !c.module
	}
	if !c.listed[use] {
		if c.listed == nil {
			c.listed = map[Use]bool{}
		}
		c.listed[use] = true
		c.Names = append(c.Names, use)
	}
}

// isCalled reports whether the name that starts at a token is the procedure of an EXECUTE.
func (c *writeChecker) isCalled(first int) bool {
	return c.at(first-1, "EXEC", "EXECUTE") || c.at(first-1, "=") && c.at(first-3, "EXEC", "EXECUTE")
}

// isColumn reports whether a name of three parts stands where only schema.table.column or alias.column.method() can.
// That must hold even for a database that the login cannot list.
func (c *writeChecker) isColumn(run nameRun, first int, dropped bool) bool {
	called := c.at(run.next, "(")
	switch middle := fold(run.parts[1]); {
	case run.parts[1] == "", middle == "dbo", middle == "sys", middle == "information_schema", c.isCalled(first):
		return false
	case dropped:
		return c.at(first-1, "STATISTICS")
	case called && !isBuiltinMethod(run.parts[2]):
		return c.at(first-1, "SET", ",") && !run.isSource && c.at(run.next-1, "WRITE", "MODIFY")
	case run.isSource:
		return called && c.at(first-1, "APPLY") && c.at(run.next-1, "NODES") && c.kind(run.next+1) == tsql.StringToken
	case c.at(first-1, "ON"):
		return c.at(run.next, "=", "<", ">", "<=", ">=", "<>", "!=", "+", "-", "IS", "IN", "LIKE", "BETWEEN", "NOT", "COLLATE")
	}
	return c.at(first-2, "TOP") || c.at(first-1, "(", ",", "=", "<", ">", "<=", ">=", "<>", "!=", "+", "-", "*", "/", "%", "&", "|", "^",
		"SELECT", "DISTINCT", "WHERE", "HAVING", "AND", "OR", "NOT", "BY", "CASE", "WHEN", "THEN", "ELSE", "SET", "LIKE", "BETWEEN")
}

// isHome reports whether a name can mean no database but the scope's own.
func (s Scope) isHome(name string) bool {
	return name == s.Database || len(name) == len(s.Database) && strings.EqualFold(name, s.Database) && !s.mayBeOther(name)
}

func (s Scope) mayBeOther(name string) bool {
	spelled := func(other string) bool { return MaySpell(name, other) }
	return slices.ContainsFunc(s.Others, spelled) || slices.ContainsFunc([]string{"master", "tempdb", "model", "msdb"}, spelled)
}

// MaySpell reports whether some collation might take two names for the same.
func MaySpell(a, b string) bool {
	const longestStem = 59
	a, b = fold(a), fold(b)
	if strings.ContainsRune(b, anyLetters) {
		a, b = b, a
	}
	if !strings.ContainsRune(a, anyLetters) {
		return a == b
	}
	return strings.ContainsRune(b, anyLetters) || len(b) > longestStem || mayHaveStem(a, b)
}
