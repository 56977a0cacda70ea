package engine

import (
	"context"
	"slices"

	"sqltoai/engine/config"
	"sqltoai/engine/privacy"
	"sqltoai/engine/value"
)

// compiler is a backend that can find the mistakes in a query without running any of it.
type compiler interface {
	Compile(ctx context.Context, query *privacy.Approved) error
}

// Compile has the database check a request against its schema, for what Validate does not know: the rules of
// grouping, and which types go together. It runs nothing, and no parameter's value leaves the process.
func (e *Engine) Compile(ctx context.Context, request Request) error {
	ctx, cancel := context.WithTimeout(ctx, e.timeout(request))
	defer cancel()
	q, err := e.inspect(ctx, request, config.SchemaOnly, true)
	if err != nil {
		return e.refuse(ctx, request, err)
	}
	database, compiles := q.db.backend.(compiler)
	if !compiles {
		return nil
	}
	nulls := slices.Clone(q.resolved.Parameters)
	for i := range nulls {
		nulls[i].Value = value.Value{}
	}
	approve := privacy.Clear
	if q.checked != nil {
		approve = privacy.Own // so that its errors quote no data
	}
	return database.Compile(ctx, approve(q.resolved.Query, q.bound, nulls))
}
