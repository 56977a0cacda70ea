package mssql

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"sqltoai/engine/catalog"
	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

// maxNameLength is the length of sysname, in characters.
const maxNameLength = 128

// The server's own objects have negative ids.
var (
	everythingSQL = sync.OnceValue(func() string { return catalogBatch(allObjects, "> 0") })
	namedSQL      = sync.OnceValue(func() string { return catalogBatch(namedObjects, "IN (SELECT id FROM @scope)") })
)

// LoadAll reads every user object, in one round trip.
func (b *Backend) LoadAll(ctx context.Context) (*catalog.Schema, error) {
	return b.load(ctx, request{sql: everythingSQL()}, true)
}

// LoadNamed reads the objects that have this name, system views and functions too, in one round trip.
func (b *Backend) LoadNamed(ctx context.Context, name string) (*catalog.Schema, error) {
	if utf8.RuneCountInString(name) > maxNameLength {
		name = "" // no object has either
	}
	return b.load(ctx, request{sql: namedSQL(), parameters: []value.Parameter{value.TextParameter("name", name)}}, false)
}

// load keeps what the server answers when it denies an optional part, since a denial ends only its own statement.
// Any other failure fails the load: a label that is missing by chance would leave a column unmasked.
func (b *Backend) load(ctx context.Context, req request, everything bool) (*catalog.Schema, error) {
	l := newLoader(everything)
	err := b.pool.send(ctx, req, listener{sink: l})
	if numbers := errorNumbers(err); err != nil && (len(numbers) == 0 || slices.ContainsFunc(numbers, isNoDenial)) {
		return nil, err
	}
	for _, part := range catalogParts() {
		if part.optional == "" && !l.answered[part.name] {
			if err == nil {
				err = fault.New(fault.SQL, "The server sent no %s when asked for its catalog.", part.name)
			}
			return nil, err
		}
	}
	return l.finish(), nil
}

func isNoDenial(number int32) bool { return number != errObjectDenied && number != errColumnDenied }

// catalogBatch joins the parts, with scope as the test that picks the objects' ids.
func catalogBatch(objects, scope string) string {
	var batch strings.Builder
	for _, part := range catalogParts() {
		sql := part.sql
		if part.name == "objects" {
			sql = objects
		}
		batch.WriteString(strings.ReplaceAll(sql, "{scope}", scope) + ";\n")
	}
	return batch.String()
}
