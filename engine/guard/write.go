package guard

import (
	"slices"
	"strings"
	"unicode"

	"sqltoai/engine/fault"
	"sqltoai/engine/tsql"
)

// Scope is the database that a write must stay in, and the others that its server is known to have.
type Scope struct {
	Database string
	Others   []string
}

// Effects is what a text that stays in its database may do there.
type Effects struct {
	// Names lists each name that is, or may be, an object. Columns and aliases are among them.
	Names []Use
	// Defines is set when it may change the schema, and Drops when that may take a name away from its object.
	Defines, Drops bool
	// Outputs counts the OUTPUT clauses that return rows.
	Outputs int
}

// Use is a name in the text's own database.
type Use struct {
	Schema, Object string
	// MustExist is set when, without a user's object of this name, the server would run or read something unchecked.
	MustExist bool
}

// MayBeMasters reports whether the server also looks for the name in master and among its own procedures.
func (u Use) MayBeMasters() bool {
	folded := fold(u.Object)
	return len(folded) > 2 && (mayHaveStem(folded, "sp") || mayHaveStem(folded, "xp"))
}

// Write is a text whose own tokens keep it in its database. What the objects that it names do is still to be checked.
type Write struct {
	Effects
	// Batches are the parts between GO lines. Each starts with the line ends before it, so that line numbers hold.
	Batches []string
}

// maxBatches bounds the requests of one write.
const maxBatches = 1000

// CheckWrite checks a caller's write by its tokens. It needs no grammar, since it judges each token by its neighbours.
func CheckWrite(text string, scope Scope) (*Write, error) {
	text = strings.TrimPrefix(text, "\uFEFF")
	tokens, err := tsql.StrictTokens(text)
	if err != nil {
		return nil, err
	}
	c := &writeChecker{checker: checker{text: text}, scope: scope}
	write := &Write{}
	for start, first, i := 0, 0, 0; i <= len(tokens) && c.err == nil; i++ {
		end := len(text)
		if i < len(tokens) {
			if end = tokens[i].Start; !tsql.IsGoLine(text, &tokens[i]) {
				continue
			}
		}
		if c.batch(tokens[first:i]) {
			write.Batches = append(write.Batches, strings.Repeat("\n", strings.Count(text[:start], "\n"))+text[start:end])
		}
		if len(write.Batches) > maxBatches {
			return nil, fault.New(fault.OverLimit, "The write has more than %d batches. Send it in parts.", maxBatches)
		}
		start, first = end+len("GO"), i+1
	}
	if c.err == nil && len(write.Batches) == 0 {
		return nil, fault.New(fault.SQL, "The text has no statement.")
	}
	if c.err != nil {
		return nil, c.err
	}
	write.Effects = c.Effects
	return write, nil
}

// CheckStored is CheckWrite for what a write may set off: a module, a constraint's expression or a synonym's target.
// Only the owner can have stored transaction control or an EXECUTE AS clause, so their harmless forms pass.
func CheckStored(text string, scope Scope) (*Effects, error) {
	c := &writeChecker{checker: checker{stored: true}, scope: scope, tokens: codeTokens(text)}
	c.check()
	return &c.Effects, c.err
}

// IsWrite reports whether a text that is no read-only query holds a statement that changes something.
func IsWrite(text string) bool {
	if _, err := Check(text); err == nil {
		return false
	}
	tokens := codeTokens(text)
	for i := range tokens {
		if isAt(tokens, i, "INSERT", "UPDATE", "DELETE", "TRUNCATE", "CREATE", "ALTER", "DROP", "EXEC", "EXECUTE", "INTO", "TRIGGER") ||
			isAt(tokens, i, "MERGE") && !isAt(tokens, i+1, "JOIN", "UNION") {
			return true
		}
	}
	return false
}

type writeChecker struct {
	checker
	Effects
	scope  Scope
	tokens []tsql.Token
	listed map[Use]bool

	module bool // the batch makes a module, which may call a procedure that is made later
	began  bool // there was a BEGIN TRANSACTION
}

func (c *writeChecker) at(i int, words ...string) bool { return isAt(c.tokens, i, words...) }

// spells is at for words that are not reserved, which a forgiving collation might read in other spellings too.
func (c *writeChecker) spells(i int, words ...string) bool {
	return c.kind(i) == tsql.WordToken && slices.Contains(words, strings.ToUpper(fold(c.tokens[i].Text)))
}

func (c *writeChecker) kind(i int) tsql.TokenKind {
	if i < 0 || i >= len(c.tokens) {
		return tsql.CommentToken
	}
	return c.tokens[i].Kind
}

func (c *writeChecker) forbid(i int, what, reason string) {
	c.refuse(c.tokens[i], fault.NotAllowed, "%s is not allowed in a write: %s", what, reason)
}

// batch checks the tokens of one batch, and reports whether it has a statement.
func (c *writeChecker) batch(tokens []tsql.Token) bool {
	first := slices.IndexFunc(tokens, func(t tsql.Token) bool { return !t.Is(";") })
	if first < 0 {
		return false
	}
	c.tokens = tokens[first:]
	if c.kind(0) != tsql.ReservedToken && !c.at(0, "(") && (!c.at(0, "ENABLE", "DISABLE") || !c.at(1, "TRIGGER")) &&
		(!c.at(0, "THROW") || c.kind(1) != tsql.NumberToken) {
		c.refuse(c.tokens[0], fault.NotAllowed, "A write must start with a statement's keyword. To run a procedure, write EXEC before its name.")
	}
	c.module = c.at(0, "CREATE", "ALTER") && c.at(1, "OR", "PROC", "PROCEDURE", "TRIGGER")
	c.check()
	return true
}

func (c *writeChecker) check() {
	for i := range c.tokens {
		switch token := &c.tokens[i]; {
		case c.err != nil:
			return
		case token.Unbounded(), token.Kind == tsql.BadToken && len(token.Text) > 1 && strings.ContainsFunc(token.Text, unicode.IsLetter):
			c.refuse(token, fault.NotAllowed, "Its text cannot be checked: the server might split it into words in another way.")
		case token.Kind == tsql.ReservedToken:
			c.keyword(i)
		case token.Kind == tsql.WordToken:
			c.word(i)
		}
	}
	c.names()
}

const (
	oneTransaction = "the whole write is one transaction, which is committed for you. Leave it out, and fail with THROW."
	serverLevel    = "it acts on the server, its files or its permissions. The owner can run it in another tool."
	otherIdentity  = "it changes who the write runs as. Leave it out."
)

func (c *writeChecker) keyword(i int) {
	switch word := c.tokens[i].Value(); word {
	case "USE":
		if !c.at(i-1, "(", ",") || !c.at(i+1, "HINT", "PLAN") {
			c.forbid(i, word, "it leaves the database. Name the database in the call.")
		}
	case "BACKUP", "RESTORE", "DBCC", "KILL", "SHUTDOWN", "RECONFIGURE", "CHECKPOINT", "BULK", "GRANT", "DENY", "REVOKE", "EXTERNAL", "DISTRIBUTED":
		c.forbid(i, word, serverLevel)
	case "DATABASE":
		if !c.stored || !c.at(i-1, "ON") {
			c.forbid(i, word, serverLevel)
		}
	case "SETUSER", "REVERT":
		c.forbid(i, word, otherIdentity)
	case "COMMIT", "ROLLBACK", "SAVE", "TRAN", "TRANSACTION":
		c.transaction(i, word)
	case "EXEC", "EXECUTE":
		c.execute(i)
	case "CREATE", "ALTER", "DROP":
		c.definition(i, word)
	case "INTO":
		c.Defines = c.Defines || !c.at(i-1, "INSERT", "MERGE") && c.kind(i+1) != tsql.VariableToken
	case "TRIGGER", "STATISTICS":
		c.Defines = c.Defines || c.at(i-1, "ENABLE", "DISABLE", "UPDATE")
	default:
		if tsql.IsPassThrough(word) {
			c.forbid(i, word, "it reaches another server or a file.")
		}
	}
}

func (c *writeChecker) transaction(i int, word string) {
	c.began = c.began || c.at(i-1, "BEGIN") && c.at(i, "TRAN", "TRANSACTION")
	switch {
	case word == "TRANSACTION" && c.at(i+1, "ISOLATION") && c.at(i+2, "LEVEL") && !c.at(i-1, "BEGIN"):
	case !c.stored:
		c.forbid(i, "Transaction control", oneTransaction)
	case word == "COMMIT" && !c.began:
		c.forbid(i, "A COMMIT without its own BEGIN TRANSACTION", "it would commit a part of the write.")
	}
}

// execute allows only the call of a procedure by its name.
func (c *writeChecker) execute(i int) {
	if c.at(i+1, "AS") {
		if inHeader := c.at(i-1, "WITH", ","); !inHeader || !c.stored && !c.at(i+2, "CALLER") {
			c.forbid(i, "EXECUTE AS", otherIdentity)
		}
		return
	}
	target := i + 1
	if c.kind(target) == tsql.VariableToken && c.at(target+1, "=") {
		target += 2
	}
	if kind := c.kind(target); kind != tsql.WordToken && kind != tsql.QuotedToken {
		c.forbid(i, "Dynamic SQL", "what it runs cannot be checked. Write out the statement, or the procedure's name.")
	} else if next := readName(c.tokens, target).next; c.at(next, ";") && c.kind(next+1) == tsql.NumberToken {
		c.forbid(i, "A numbered procedure", "its text cannot be checked.")
	}
}

// definition allows CREATE, ALTER and DROP for the kinds of object that lie within one database's schemas.
func (c *writeChecker) definition(i int, verb string) {
	c.Defines = true
	c.Drops = c.Drops || verb == "DROP" && !c.isTemporaryTable(i+1) || verb == "ALTER" && c.at(i+1, "SCHEMA")
	switch {
	case c.at(i+1, "TABLE", "VIEW", "PROC", "PROCEDURE", "FUNCTION", "TRIGGER", "SYNONYM", "SEQUENCE", "TYPE", "SCHEMA", "STATISTICS", "PARTITION",
		"INDEX", "UNIQUE", "CLUSTERED", "NONCLUSTERED", "COLUMNSTORE", "SPATIAL", "PRIMARY", "SELECTIVE", "XML", "JSON", "VECTOR"):
	case verb == "CREATE" && c.at(i+1, "OR"):
	case verb != "CREATE" && c.at(i+1, "COLUMN") && !c.at(i+3, "KEY"):
	case verb == "DROP" && c.at(i+1, "CONSTRAINT", "PERIOD", "NOT", "PERSISTED", "SPARSE", "HIDDEN", "ROWGUIDCOL", "MASKED"):
	default:
		c.forbid(i, "This "+verb, "only tables, columns, constraints, indexes, statistics, views, routines, triggers, synonyms, "+
			"sequences, types, partitions and schemas can be changed here.")
	}
}

func (c *writeChecker) isTemporaryTable(i int) bool {
	return c.at(i, "TABLE") && c.kind(i+1) == tsql.WordToken && c.tokens[i+1].Text[0] == '#' && !c.at(i+2, ",")
}

// word judges the keywords that are not reserved, by their neighbours: each may also be a name.
func (c *writeChecker) word(i int) {
	switch {
	case c.at(i-1, "SET", ",") && c.at(i+1, "ON", "OFF", ",") && c.spells(i, "IMPLICIT_TRANSACTIONS", "ANSI_DEFAULTS", "REMOTE_PROC_TRANSACTIONS",
		"NOEXEC", "PARSEONLY", "FMTONLY", "SHOWPLAN_ALL", "SHOWPLAN_TEXT", "SHOWPLAN_XML"):
		c.forbid(i, "SET "+c.tokens[i].Text, "it changes whether the write runs and commits. Leave it out.")
	case c.at(i-2, "ON") && c.at(i-1, "ALL") && c.spells(i, "SERVER"):
		c.forbid(i, "ON ALL SERVER", serverLevel)
	case c.at(i+1, "TO") && c.spells(i, "SIGNATURE"):
		c.forbid(i, "ADD SIGNATURE", otherIdentity)
	case c.at(i-1, "BEGIN") && c.spells(i, "DIALOG"),
		(c.at(i-1, "BEGIN", "END") && !c.at(i+1, ",", "FROM") || c.spells(i-1, "MOVE", "GET") || c.at(i-1, "ON") && c.spells(i-2, "SEND")) && c.spells(i, "CONVERSATION"):
		c.forbid(i, "Service Broker", "its messages may reach other databases.")
	case c.at(i, "OUTPUT") && c.returnsChangedRows(i+1):
		c.Outputs++
	}
}

// returnsChangedRows reports whether the list of an OUTPUT clause starts at a token, and has no INTO.
func (c *writeChecker) returnsChangedRows(i int) (found bool) {
	for ; i < len(c.tokens) && !c.at(i, "INTO", "OUTPUT", "FROM", "WHERE", "VALUES", "SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", ";"); i++ {
		name := strings.ToUpper(c.tokens[i].Value())
		found = found || name == "$ACTION" || (name == "INSERTED" || name == "DELETED") && c.at(i+1, ".")
	}
	return found && !c.at(i, "INTO")
}
