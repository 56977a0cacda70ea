package guard

import (
	"strings"
	"testing"

	"sqltoai/engine/tsql"
	"sqltoai/engine/tsql/tsqltest"
)

// FuzzCheckWrite holds the write check against a plain scan of each batch, as the server would get it.
func FuzzCheckWrite(f *testing.F) {
	seeds := strings.Split(leavingWrites+"\n"+everydayWrites, "\n")
	seeds = append(seeds, "DELETE T\nGO\nDROP TABLE IF EXISTS T\r\n go -- x\nPRINT 'a'")
	for i, seed := range seeds {
		f.Add(seed, []byte{byte(i), 0, 0, byte(i * 7)})
	}
	splicer := tsqltest.NewSplicer(seeds)
	f.Fuzz(func(t *testing.T, text string, edits []byte) {
		text = splicer.Splice(text, edits)
		IsWrite(text)
		_, _ = CheckStored(text, sandbox)
		write, err := CheckWrite(text, sandbox)
		if err != nil {
			return
		}
		for _, batch := range write.Batches {
			_, _ = tsql.ParseWrite(batch)
			if _, err := CheckWrite(batch, sandbox); err != nil || leaves(codeTokens(batch)) {
				t.Fatalf("accepted %q, with the batch %q (%v)", text, batch, err)
			}
		}
	})
}

func leaves(tokens []tsql.Token) bool {
	for i := range tokens {
		namesErp := tokens[i].Kind != tsql.StringToken && strings.EqualFold(tokens[i].Value(), "Erp") && !isAt(tokens, i-1, ".")
		if tokens[i].Kind == tsql.BadToken || namesErp && isAt(tokens, i+1, ".") && (isAt(tokens, i+2, ".") || isAt(tokens, i+3, ".")) ||
			isAt(tokens, i, "COMMIT", "ROLLBACK", "SHUTDOWN", "GRANT", "DBCC", "BACKUP", "DATABASE", "OPENQUERY", "OPENROWSET") ||
			isAt(tokens, i, "EXEC", "EXECUTE") && isAt(tokens, i+1, "(") || isAt(tokens, i, "USE") && !isAt(tokens, i+1, "HINT", "PLAN") {
			return true
		}
	}
	return false
}
