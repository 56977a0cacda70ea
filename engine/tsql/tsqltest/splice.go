// Package tsqltest helps to fuzz what reads T-SQL.
package tsqltest

import (
	"slices"
	"strings"

	"sqltoai/engine/tsql"
)

// Splicer changes a text by whole tokens. A fuzzer's own changes are to bytes, and few of those get past the parser.
type Splicer struct{ stock []string }

// NewSplicer returns a splicer that takes its tokens from the samples.
func NewSplicer(samples []string) Splicer {
	var s Splicer
	for _, sample := range samples {
		s.stock = append(s.stock, words(sample)...)
	}
	return s
}

// Splice makes an edit for each four bytes of edits: where, how many tokens go and come, and from where in the stock.
func (s Splicer) Splice(text string, edits []byte) string {
	const editBytes, mostEdits = 4, 8
	if len(edits) < editBytes {
		return text
	}
	tokens := words(text)
	for edit := range slices.Chunk(edits[:min(len(edits)/editBytes, mostEdits)*editBytes], editBytes) {
		at, from := int(edit[0])%(len(tokens)+1), (int(edit[2])<<8|int(edit[3]))%len(s.stock)
		end, to := min(at+int(edit[1]&3), len(tokens)), min(from+int(edit[1]>>2&7), len(s.stock))
		tokens = slices.Replace(tokens, at, end, s.stock[from:to]...)
	}
	return strings.Join(tokens, " ")
}

func words(text string) (all []string) {
	for _, token := range tsql.CodeTokens(text) {
		all = append(all, token.Text)
	}
	return all
}
